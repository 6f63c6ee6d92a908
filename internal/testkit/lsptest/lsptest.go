// Package lsptest makes the test program that imports it double as a small language server.
//
// Its language has three words. BAD(text) is an error that says text, and WARN(text) a warning.
// NEEDS(name) is an error unless some open document says HAS(name).
package lsptest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"

	"rein/internal/config"
)

// Manner is how the server behaves.
type Manner string

// The manners.
const (
	Publishes Manner = "publishes"
	Answers   Manner = "answers" // only when asked
	Mute      Manner = "mute"    // it starts, and then says nothing
	Deaf      Manner = "deaf"    // it reads nothing
	Floods    Manner = "floods"
	Babbles   Manner = "babbles" // in no protocol
	Dies      Manner = "dies"    // at the first change
)

const mannerVar, dirVar = "LSPTEST_MANNER", "LSPTEST_DIR"

// Server is a server that can be started, and a folder in which it shows what it knows.
type Server struct {
	config.LanguageServer
	dir string
}

// New returns a server for *.x files.
func New(t testing.TB, manner Manner) Server {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	env := map[string]string{mannerVar: string(manner), dirVar: dir}
	return Server{config.LanguageServer{Command: self, Env: env, Files: []string{"*.x"}, Wait: time.Minute, Source: "test"}, dir}
}

// Script returns a shell script that runs the server.
func (s Server) Script() string {
	return fmt.Sprintf("#!/bin/sh\n%s=%s %s=%q exec %q\n", mannerVar, s.Env[mannerVar], dirVar, s.dir, s.Command)
}

// Knows returns the text of an open document by its base name, or else "pid", "environment" or "heard". It is empty if there is none.
func (s Server) Knows(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(data)
}

func init() {
	manner := Manner(os.Getenv(mannerVar))
	if manner == "" {
		return
	}
	f := &fake{manner: manner, documents: map[string]document{}}
	f.note("environment", strings.Join(os.Environ(), "\n"))
	f.note("pid", fmt.Sprint(os.Getpid()))
	if manner == Babbles {
		fmt.Print("Welcome!\r\n\r\n")
	}
	input := os.Stdin
	var neverWritten *os.File
	if manner == Deaf || manner == Babbles {
		input, neverWritten, _ = os.Pipe()
	}
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{input, os.Stdout}, jsonrpc2.VSCodeObjectCodec{})
	<-jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(f.handle)).DisconnectNotify()
	runtime.KeepAlive(neverWritten) // or the collector would close it, and the server would exit
	os.Exit(0)
}

type document struct {
	URI, Text string
	Version   int
}

type fake struct {
	manner    Manner
	documents map[string]document
	heard     string
}

type object = map[string]any

// note replaces a file in one step, so that no test reads half of it.
func (f *fake) note(name, text string) {
	file := filepath.Join(os.Getenv(dirVar), name)
	_ = os.WriteFile(file+".new", []byte(text), 0o600)
	_ = os.Rename(file+".new", file)
}

func (f *fake) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var params struct {
		TextDocument   document
		ContentChanges []document
	}
	_ = json.Unmarshal(*request.Params, &params)
	f.heard += request.Method + " " + string(*request.Params) + "\n"
	f.note("heard", f.heard)
	doc := params.TextDocument
	switch request.Method {
	case "initialize":
		if f.manner == Answers {
			return object{"capabilities": object{"diagnosticProvider": object{}}}, nil
		}
		return object{"capabilities": object{}}, nil
	case "textDocument/diagnostic":
		return object{"kind": "full", "items": f.diagnose(f.documents[doc.URI].Text)}, nil
	case "textDocument/didChange":
		if f.manner == Dies {
			fmt.Fprintln(os.Stderr, "panic: out of cheese\nat line 1")
			os.Exit(3)
		}
		doc.Text = params.ContentChanges[0].Text
		f.documents[doc.URI] = doc
	case "textDocument/didOpen":
		f.documents[doc.URI] = doc
	case "textDocument/didClose":
		delete(f.documents, doc.URI)
	default:
		return nil, nil
	}
	f.note(path.Base(doc.URI), doc.Text)
	for f.manner == Floods {
		_ = conn.Notify(ctx, "window/logMessage", object{"message": strings.Repeat("flood ", 1<<16)})
	}
	// rein waits for the changed document, and then only briefly. With that one last, no pause here can lose a report.
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(f.documents)), func(uri string) bool { return uri == doc.URI })
	for _, uri := range append(others, doc.URI) {
		if open, ok := f.documents[uri]; ok && (f.manner == Publishes || f.manner == Dies) {
			_ = conn.Notify(ctx, "textDocument/publishDiagnostics", object{"uri": uri, "version": open.Version, "diagnostics": f.diagnose(open.Text)})
		}
	}
	return nil, nil
}

func (f *fake) diagnose(text string) (diagnostics []object) {
	var all strings.Builder
	for _, doc := range f.documents {
		all.WriteString(doc.Text)
	}
	word := regexp.MustCompile(`(BAD|WARN|NEEDS)\((.*?)\)`)
	for number, line := range strings.Split(text, "\n") {
		for _, at := range word.FindAllStringSubmatchIndex(line, -1) {
			severity, message := 1, line[at[4]:at[5]]
			switch line[at[2]:at[3]] {
			case "WARN":
				severity = 2
			case "NEEDS":
				if strings.Contains(all.String(), "HAS("+message+")") {
					continue
				}
				message = "undefined: " + message
			}
			start := object{"line": number, "character": len(utf16.Encode([]rune(line[:at[0]])))}
			diagnostics = append(diagnostics, object{"range": object{"start": start, "end": start}, "severity": severity, "message": message})
		}
	}
	return diagnostics
}
