//go:build unix

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"rein/internal/testkit"
)

// object is a message as it is on the wire.
type object = map[string]any

// launcher returns the command that a test's editor talks to.
type launcher func(*fixture) *exec.Cmd

func directly(f *fixture) *exec.Cmd { return f.command("acp") }

// editor is the user's editor. By default it takes the first option of every question, and has no file open.
type editor struct {
	*fixture
	conn    *sdk.Connection
	cmd     *exec.Cmd
	stdin   io.Closer
	stdout  io.Closer
	session string
	quit    func()

	mu       sync.Mutex
	received []string // the parameters of all that rein sent
	buffers  map[string]string
	choose   func(request string) string // returns an option's id, or "" for cancelled
}

func (f *fixture) editor(launch launcher, offers object) *editor {
	e := &editor{fixture: f, cmd: launch(f), buffers: map[string]string{}, choose: func(string) string { return "allow" }}
	var stderr bytes.Buffer
	e.cmd.Stderr = &stderr
	in, inErr := e.cmd.StdinPipe()
	out, outErr := e.cmd.StdoutPipe()
	testkit.Must(f.t, inErr, outErr, e.cmd.Start())
	e.stdin, e.stdout, e.conn = in, out, sdk.NewConnection(e.handle, in, out)
	e.conn.SetLogger(slog.New(slog.DiscardHandler))
	e.quit = sync.OnceFunc(func() {
		_ = in.Close()
		if err := e.cmd.Wait(); err != nil || stderr.Len() > 0 {
			f.t.Errorf("rein acp ended with %v: %s", err, &stderr)
		}
	})
	f.t.Cleanup(e.quit)
	testkit.Contains(f.t, e.call("initialize", object{"protocolVersion": 1, "clientCapabilities": offers}), `"protocolVersion":1`)
	return e
}

// inEditor starts an editor that can be asked for its buffers, with a new conversation.
func (f *fixture) inEditor(launch launcher, servers ...object) *editor {
	e := f.editor(launch, object{"fs": object{"readTextFile": true, "writeTextFile": true}})
	e.begin(f.dir, servers...)
	return e
}

func (e *editor) begin(folder string, servers ...object) {
	e.t.Helper()
	var opened struct{ SessionID string }
	response := e.call("session/new", object{"cwd": folder, "mcpServers": append([]object{}, servers...)})
	testkit.Must(e.t, json.Unmarshal([]byte(response), &opened))
	e.session = opened.SessionID
}

// canonical sorts the keys, which the clients order differently.
func canonical(message json.RawMessage) string {
	var value any
	_ = json.Unmarshal(message, &value)
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return text.String()
}

func (e *editor) handle(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	e.mu.Lock()
	e.received = append(e.received, method+" "+canonical(params))
	var file struct{ Path string }
	_ = json.Unmarshal(params, &file)
	buffer, isOpen := e.buffers[file.Path]
	choose := e.choose
	e.mu.Unlock()
	switch method {
	case "session/update":
		return nil, nil
	case "fs/read_text_file":
		if !isOpen {
			return nil, sdk.NewRequestError(-32002, "not open", nil)
		}
		return object{"content": buffer}, nil
	case "elicitation/create":
		return object{"action": "accept", "content": object{"text": choose(canonical(params))}}, nil
	case "session/request_permission":
		if option := choose(canonical(params)); option != "" {
			return object{"outcome": object{"outcome": "selected", "optionId": option}}, nil
		}
		return object{"outcome": object{"outcome": "cancelled"}}, nil
	}
	e.t.Errorf("rein sent %s", method)
	return nil, sdk.NewMethodNotFound(method)
}

func (e *editor) onQuestion(choose func(request string) string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.choose = choose
}

func (e *editor) answerWith(option string) { e.onQuestion(func(string) string { return option }) }

// hold opens a file in the editor, with this text in its buffer.
func (e *editor) hold(name, text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.buffers[filepath.Join(e.dir, name)] = text
}

// seen returns the messages so far that hold every part.
func (e *editor) seen(parts ...string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	var found strings.Builder
	for _, message := range e.received {
		all := true
		for _, part := range parts {
			all = all && strings.Contains(message, part)
		}
		if all {
			found.WriteString(message)
		}
	}
	return found.String()
}

// saw fails the test unless one message holds every part.
func (e *editor) saw(parts ...string) {
	e.t.Helper()
	if e.seen(parts...) == "" {
		e.t.Fatalf("no message holds %q:\n%s", parts, e.seen())
	}
}

func (e *editor) await(parts ...string) {
	e.t.Helper()
	testkit.Eventually(e.t, strings.Join(parts, " "), func() bool { return e.seen(parts...) != "" })
}

func (e *editor) try(method string, params object) (string, error) {
	ctx, cancel := context.WithTimeout(e.t.Context(), time.Minute)
	defer cancel()
	response, err := sdk.SendRequest[json.RawMessage](e.conn, ctx, method, params)
	return canonical(response), err
}

func (e *editor) call(method string, params object) string {
	e.t.Helper()
	response, err := e.try(method, params)
	testkit.Must(e.t, err)
	return response
}

func (e *editor) message(text string, attached ...object) object {
	return object{"sessionId": e.session, "prompt": append([]object{{"type": "text", "text": text}}, attached...)}
}

// say sends a message, and expects its turn to end as usual.
func (e *editor) say(text string, attached ...object) {
	e.t.Helper()
	testkit.Contains(e.t, e.call("session/prompt", e.message(text, attached...)), "end_turn")
}

// sayMeanwhile sends a message, and delivers the response.
func (e *editor) sayMeanwhile(text string) <-chan string {
	done, message := make(chan string, 1), e.message(text)
	go func() {
		response, _ := e.try("session/prompt", message)
		done <- response
	}()
	return done
}

func (e *editor) refuses(text string, parts ...string) {
	e.t.Helper()
	_, err := e.try("session/prompt", e.message(text))
	testkit.Fails(e.t, err, parts...)
}

func (e *editor) cancel() {
	_ = e.conn.SendNotification(context.Background(), "session/cancel", object{"sessionId": e.session})
}

func (e *editor) setMode(mode string) {
	e.t.Helper()
	e.call("session/set_mode", object{"sessionId": e.session, "modeId": mode})
}

// editorScenarios run against rein itself, and again through the official client.
func editorScenarios(t *testing.T, launch launcher) {
	for name, scenario := range map[string]func(*testing.T, launcher){
		"streaming": editorStreams, "review": editorReviews, "patch": editorShowsPatch, "rehearsal": editorShowsRehearsal,
		"cancel": editorCancels, "plan": editorPlans, "question": editorAsks, "load": editorLoads, "folders": editorHasFolders,
		"commands": editorRunsCommands, "attachments": editorAttaches, "unsaved": editorSparesUnsaved, "secrets": editorMasks,
		"faults": editorIsToldOfFaults,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, launch)
		})
	}
}

func TestEditor(t *testing.T) { editorScenarios(t, directly) }
