package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"rein/internal/crash"
	"rein/internal/safetext"
	"rein/internal/shell"
	"rein/tools/serverio"
)

// patience is how long a server may take to start, or to take in a message.
const patience = time.Minute

// maxRate ends a server that sends this much with nothing new to look at. A message has two lines, so it allows about 50,000.
var maxRate = serverio.Rate{Bytes: 16 << 20, Period: time.Minute, LineCost: 128}

var (
	errClosed = errors.New("rein ended it")
	errFlood  = errors.New("it sent too much")
	errStuck  = errors.New("it does not answer")
)

// session is one run of a server.
type session struct {
	*Options
	program
	ctx   context.Context // ends with the session; its cause says why
	end   context.CancelCauseFunc
	ended chan struct{} // closed once the process is gone

	traffic serverio.Meter
	stderr  serverio.Tail

	// turn is held by whoever shows the server files: its start, a refresh or a check. It guards the fields below it.
	turn   chan struct{}
	conn   *jsonrpc2.Conn
	ask    asker            // nil for a server that only publishes
	stamps map[string]stamp // the files on disk as the server knows them
	clock  int              // numbers the documents' versions, and their uses

	mu         sync.Mutex
	reports             // guarded by mu, as is all below
	toOpen     []string // by the next refresh or check
	refreshing bool
	late       bool // it missed a write's wait, and has said nothing since
	toldLate   bool
}

// start returns at once. Whoever takes the turn next finds the server ready, or the session ended.
func start(options *Options, p program) *session {
	s := &session{Options: options, program: p, ended: make(chan struct{}), turn: make(chan struct{}, 1), reports: newReports()}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	s.traffic.Limit, s.traffic.Flooded = maxRate, func() { s.end(errFlood) }
	s.turn <- struct{}{}
	go func() {
		defer crash.Guard()
		defer close(s.ended)
		s.end(s.run())
		s.tellEnd()
	}()
	return s
}

func (s *session) run() error {
	cmd := serverio.Command(s.Command, s.Args, s.Workspace.Root, s.Env, s.program.Env)
	cmd.Stderr = io.MultiWriter(&s.stderr, &s.traffic)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return err
	}
	process, err := shell.Start(cmd)
	if err != nil {
		return err
	}
	defer process.Stop()
	link := &pipes{stdout: io.TeeReader(stdout, &s.traffic), WriteCloser: stdin}
	stream := jsonrpc2.NewBufferedStream(link, jsonrpc2.VSCodeObjectCodec{})
	s.conn = jsonrpc2.NewConn(s.ctx, stream, s, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	go s.initialize()

	<-s.conn.DisconnectNotify()
	// Either its output has ended, or it printed something else. Then it gets a moment to exit, as after a usage message.
	if link.drained.Load() {
		process.Stop() // one that is already ending keeps its own status
	}
	select {
	case <-s.ctx.Done():
		return nil
	case <-process.Done():
		return cmp.Or(process.Wait(), errors.New("exit status 0"))
	case <-time.After(time.Second):
		return errors.New("its output is not the Language Server Protocol")
	}
}

// pipes is a server's stdin and stdout.
type pipes struct {
	io.WriteCloser
	stdout  io.Reader
	drained atomic.Bool // stdout has ended
}

func (p *pipes) Read(data []byte) (int, error) {
	n, err := p.stdout.Read(data)
	p.drained.Store(err != nil)
	return n, err
}

func (s *session) initialize() {
	defer crash.Guard()
	defer s.endIfStuck()()
	root := uriOf(s.Workspace.Root)
	s.scan(nil) // before the server reads the files, so that no change falls between
	var result initializeResult
	err := s.conn.Call(s.ctx, "initialize", initializeParams{
		ProcessID: os.Getpid(), RootURI: root, Folders: []folder{{root, filepath.Base(s.Workspace.Root)}},
		Capabilities: json.RawMessage(capabilities), Options: s.options,
	}, &result)
	if err != nil {
		if _, broken := errors.AsType[*os.PathError](err); !broken && !errors.Is(err, jsonrpc2.ErrClosed) { // else run knows more
			s.end(err)
		}
		return
	}
	if can := result.Capabilities; slices.Contains(can.ExecuteCommandProvider.Commands, tsserverRequest) {
		s.mu.Lock()
		s.ask, s.onlyAsked = s.askTSServer, true
		s.mu.Unlock()
	} else if can.DiagnosticProvider != nil {
		s.ask = s.askStandard
	}
	s.notify("initialized", struct{}{})
	s.notify("workspace/didChangeConfiguration", json.RawMessage(`{"settings": {}}`)) // pyright waits for it
	s.endTurn()
}

// endIfStuck ends the session unless done is called in time.
func (s *session) endIfStuck() (done func() bool) {
	return time.AfterFunc(patience, func() { s.end(errStuck) }).Stop
}

func (s *session) notify(method string, params any) {
	defer s.endIfStuck()()
	_ = s.conn.Notify(s.ctx, method, params) // a broken connection ends the session
}

// takeTurn waits for the turn, and reports false if ctx ended first.
func (s *session) takeTurn(ctx context.Context) bool {
	select {
	case s.turn <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *session) endTurn() { <-s.turn }

// Handle takes what the server sends. Its requests get an empty answer: it can edit, run and open nothing through rein.
func (s *session) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	defer crash.Guard()
	params := *cmp.Or(request.Params, &json.RawMessage{})
	switch {
	case !request.Notif:
		var asked struct{ Items []json.RawMessage } // workspace/configuration takes a null for each
		_ = json.Unmarshal(params, &asked)
		clear(asked.Items)
		go func() { _ = conn.Reply(ctx, request.ID, asked.Items) }() // a full pipe must not stop the reading
	case request.Method == "textDocument/publishDiagnostics":
		if published := (publishParams{}); json.Unmarshal(params, &published) == nil {
			s.onPublish(published)
		}
	case request.Method == "$/progress":
		if progress := (progressParams{}); json.Unmarshal(params, &progress) == nil {
			s.onProgress(progress)
		}
	}
}

// tellEnd is the one notice of a server that failed, unless the user has just been told that it is slow.
func (s *session) tellEnd() {
	s.mu.Lock()
	late := s.late
	s.mu.Unlock()
	cause := context.Cause(s.ctx)
	if late || errors.Is(cause, errClosed) {
		return
	}
	why := s.oneLine(cause.Error())
	lines := s.stderr.Lines(s.Secrets.Mask)
	if _, exited := errors.AsType[*exec.ExitError](cause); exited && len(lines) > 0 {
		telling := func(line string) bool {
			return strings.HasPrefix(line, "panic") || strings.Contains(strings.ToLower(line), "error")
		}
		if at := slices.IndexFunc(lines, telling); at >= 0 {
			lines = lines[:at+1]
		}
		why += ": " + s.oneLine(lines[len(lines)-1])
	}
	s.Notice(fmt.Sprintf("The language server %s has stopped (%s). Edits go on without it; /lsp starts it again.", s.name, why), true)
}

// oneLine makes a server's words plain, masked and short. Control codes go first, since one could split a secret.
func (s *session) oneLine(text string) string {
	const most = 300
	if text = safetext.OneLine(s.Secrets.Mask(safetext.Clean(text))); len(text) > most {
		return safetext.Head(text, most) + "…"
	}
	return text
}

// close ends the server, if there is one. It holds nothing that is worth a polite goodbye.
func (s *session) close() {
	if s != nil {
		s.end(errClosed)
		<-s.ended
	}
}
