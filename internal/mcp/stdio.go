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
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/crash"
	"rein/internal/shell"
)

// release frees what a transport holds. It gets the reason why the link ended, and may know a better one.
type release func(cause error) error

// openStdio starts the server's process. The SDK's own transport would end at the first stray line
// on stdout, take 5 s to close, and leave the process's children running.
func (l *link) openStdio() (sdk.Transport, release, error) {
	settings := l.server.config
	cmd := exec.Command(settings.Command, settings.Args...)
	cmd.Dir, cmd.Env = l.server.Dir, l.server.Env
	cmd.Env = cmd.Environ()
	for name, value := range settings.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childStdout.Close()
	cmd.Stdout, cmd.Stderr = childStdout, io.MultiWriter(&l.output, &l.traffic)
	stdin, err := cmd.StdinPipe()
	var process *shell.Process
	if err == nil {
		process, err = shell.Start(cmd)
	}
	if err != nil {
		stdout.Close()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("the program %q was not found", settings.Command)
			if strings.Contains(settings.Command, " ") {
				err = fmt.Errorf("%w; command takes the program alone, and args the rest", err)
			}
		}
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
	return &sdk.IOTransport{Reader: messages, Writer: stdin, MaxLineLength: -1}, func(cause error) error {
		stdin.Close() // the protocol's way to say goodbye, and the only one that reaches into a container
		messages.Close()
		if waitBriefly(process.Done()) && brokenPipe(cause) {
			cause = fmt.Errorf("it ended (%w)", cmp.Or(process.Wait(), errors.New("exit status 0")))
		}
		process.Stop()
		waitBriefly(scanned)
		stdout.Close()
		return cause
	}, nil
}

// brokenPipe reports whether err is one of the ways in which the end of a process shows.
func brokenPipe(err error) bool {
	_, writing := errors.AsType[*fs.PathError](err)
	return writing || errors.Is(err, errHungUp) || errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed)
}

func waitBriefly(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(farewell):
		return false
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
			signal(l.junk)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		l.end(errTooLong)
	}
}

func isMessage(line []byte) bool {
	var message struct{ JSONRPC string }
	return json.Unmarshal(line, &message) == nil && message.JSONRPC == "2.0"
}
