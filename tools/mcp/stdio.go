package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/crash"
	"rein/internal/shell"
	"rein/tools/serverio"
)

// openStdio starts the server's process. The SDK's CommandTransport would end at the first stray line
// on stdout, and leave the process's children running.
func (l *link) openStdio() (sdk.Transport, release, error) {
	// With StdoutPipe, the end of the process would close the pipe before its last words were read.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childStdout.Close()
	process, stdin, err := l.startProcess(childStdout)
	if err != nil {
		stdout.Close()
		return nil, nil, err
	}

	messages, filtered := io.Pipe()
	scanned := make(chan struct{})
	go func() {
		defer crash.Guard()
		defer close(scanned)
		l.filter(stdout, filtered)
		filtered.Close()
	}()
	go func() {
		defer crash.Guard()
		<-process.Done()
		waitBriefly(scanned) // a child that escaped may hold stdout open
		l.end(errHungUp)
	}()
	stop := func(cause error) error {
		stdin.Close() // the protocol's way to say goodbye, and the only one that reaches into a container
		messages.Close()
		waitBriefly(process.Done())
		process.Stop() // one that is already ending keeps its own status
		if brokenPipe(cause) {
			cause = fmt.Errorf("it ended (%w)", cmp.Or(process.Wait(), errors.New("exit status 0")))
		}
		waitBriefly(scanned)
		stdout.Close()
		return cause
	}
	return &sdk.IOTransport{Reader: messages, Writer: stdin, MaxLineLength: -1}, stop, nil // the filter bounds a line
}

func (l *link) startProcess(stdout *os.File) (process *shell.Process, stdin io.WriteCloser, err error) {
	settings := l.server.config
	dir := settings.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(l.server.Dir, dir)
	}
	if info, err := os.Stat(dir); settings.Dir != "" && (err != nil || !info.IsDir()) {
		return nil, nil, fmt.Errorf("its cwd %q is not a folder", settings.Dir)
	}
	cmd := serverio.Command(settings.Command, settings.Args, dir, l.server.Env, settings.Env)
	cmd.Stdout, cmd.Stderr = stdout, io.MultiWriter(&l.output, &l.traffic)
	if stdin, err = cmd.StdinPipe(); err != nil {
		return nil, nil, err
	}
	process, err = shell.Start(cmd)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the program %q was not found", settings.Command)
		if strings.Contains(settings.Command, " ") {
			err = fmt.Errorf("%w; command takes the program alone, and args the rest", err)
		}
	}
	return process, stdin, err
}

// brokenPipe reports whether err is one of the ways in which the end of a process shows.
func brokenPipe(err error) bool {
	_, writing := errors.AsType[*fs.PathError](err)
	return writing || errors.Is(err, errHungUp) || errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed)
}

func waitBriefly(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(shutdownWait):
	}
}

// filter passes on the messages in stdout, and keeps the other lines for the user.
func (l *link) filter(stdout io.Reader, messages io.Writer) {
	lines := bufio.NewScanner(io.TeeReader(stdout, &l.traffic))
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		junk := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if start := bytes.IndexByte(junk, '{'); start >= 0 && isMessage(junk[start:]) {
			_, _ = fmt.Fprintf(messages, "%s\n", junk[start:]) // fails once the link has ended
			junk = junk[:start]
		}
		if len(junk) > 0 {
			fmt.Fprintf(&l.output, "%s\n", junk)
			signal(l.strayLine)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		l.end(errTooLong)
	}
}

// isMessage reports whether the SDK can read a line, since one that it cannot would end the connection.
func isMessage(line []byte) bool {
	_, err := jsonrpc.DecodeMessage(line)
	return err == nil && json.Valid(line) // DecodeMessage ignores what follows the object
}
