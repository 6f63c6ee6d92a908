package lsp

import (
	"bytes"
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
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"rein/internal/crash"
	"rein/internal/safetext"
	"rein/internal/shell"
)

const (
	// patience is how long a server may take to start, or to take in a message.
	patience = time.Minute
	// A server that sends more than this within floodSpan, and with nothing new to look at, is ended.
	floodBytes, floodMessages, floodSpan = 16 << 20, 50_000, time.Minute
)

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
	traffic    traffic
	stderr     []byte // its end
}

type traffic struct {
	since           time.Time
	bytes, messages int
}

// start returns at once. Whoever takes the turn next finds the server ready, or the session ended.
func start(options *Options, p program) *session {
	s := &session{Options: options, program: p, ended: make(chan struct{}), turn: make(chan struct{}, 1), reports: newReports()}
	s.ctx, s.end = context.WithCancelCause(context.Background())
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
	cmd := exec.Command(s.Command, s.Args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.Workspace.Root, s.Env, writerFunc(s.keepStderr)
	cmd.Env = cmd.Environ()
	for name, value := range s.program.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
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
	metered := io.TeeReader(stdout, writerFunc(func(data []byte) { s.count(len(data), 0) }))
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{metered, stdin}, jsonrpc2.VSCodeObjectCodec{})
	s.conn = jsonrpc2.NewConn(s.ctx, stream, s, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	go s.initialize()

	<-s.conn.DisconnectNotify()
	select {
	case <-s.ctx.Done():
		return nil
	case <-process.Done():
		return cmp.Or(process.Wait(), errors.New("exit status 0"))
	case <-time.After(time.Second):
		return errors.New("its output is not the Language Server Protocol")
	}
}

func (s *session) initialize() {
	defer crash.Guard()
	defer s.unlessStuck()()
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
	s.release()
}

func (s *session) unlessStuck() (done func() bool) {
	return time.AfterFunc(patience, func() { s.end(errStuck) }).Stop
}

func (s *session) notify(method string, params any) {
	defer s.unlessStuck()()
	_ = s.conn.Notify(s.ctx, method, params) // a broken connection ends the session
}

// take waits for the turn, and reports false if ctx or the session ended first.
func (s *session) take(ctx context.Context) bool {
	select {
	case s.turn <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *session) release() { <-s.turn }

// Handle takes what the server sends. Its requests get an empty answer: it can edit, run and open nothing through rein.
func (s *session) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	defer crash.Guard()
	s.count(0, 1)
	params := *cmp.Or(request.Params, &json.RawMessage{})
	switch {
	case !request.Notif:
		var asked struct{ Items []json.RawMessage } // workspace/configuration takes a null for each
		_ = json.Unmarshal(params, &asked)
		clear(asked.Items)
		go func() { _ = conn.Reply(ctx, request.ID, asked.Items) }() // a full pipe must not stop the reading
	case request.Method == "textDocument/publishDiagnostics":
		if published := (publishParams{}); json.Unmarshal(params, &published) == nil {
			s.published(published)
		}
	case request.Method == "$/progress":
		if progress := (progressParams{}); json.Unmarshal(params, &progress) == nil {
			s.progressed(progress)
		}
	}
}

func (s *session) count(size, messages int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.traffic.since) > floodSpan {
		s.traffic = traffic{since: time.Now()}
	}
	s.traffic.bytes += size
	s.traffic.messages += messages
	if s.traffic.bytes > floodBytes || s.traffic.messages > floodMessages {
		s.end(errFlood)
	}
}

type writerFunc func(data []byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

func (s *session) keepStderr(data []byte) {
	s.count(len(data), 0)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stderr = append(s.stderr, data...)
	if over := len(s.stderr) - 8<<10; over > 0 {
		_, s.stderr, _ = bytes.Cut(s.stderr[over:], []byte("\n")) // half a secret could not be masked
	}
}

// tellEnd is the one notice of a server that failed, unless the user has just been told that it is slow.
func (s *session) tellEnd() {
	s.mu.Lock()
	late, lines := s.late, strings.Split(strings.TrimSpace(s.Secrets.Mask(safetext.Clean(string(s.stderr)))), "\n")
	s.mu.Unlock()
	cause := context.Cause(s.ctx)
	if late || errors.Is(cause, errClosed) {
		return
	}
	why := s.oneLine(cause.Error())
	if _, exited := errors.AsType[*exec.ExitError](cause); exited && lines[0] != "" {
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
