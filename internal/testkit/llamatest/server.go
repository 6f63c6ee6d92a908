// Package llamatest runs the real llama.cpp server, with a tiny model that says what a test has scripted.
// The server's templates, parser of calls and protocols are all real. Only the model is not trained.
package llamatest

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// window is the server's context length. The model takes a token for each byte.
const window = 65536

// Start serves the text and calls of the replies, in order for each conversation, and returns the base URL.
// The server holds a call to its tool's schema, down to the order of the arguments, and aborts at any other.
// It needs llama-server on the PATH.
func Start(t testing.TB, script ...llmtest.Reply) string {
	t.Helper()
	dir := t.TempDir()
	model, port := filepath.Join(dir, "scripted.gguf"), freePort(t)
	testkit.Must(t, os.WriteFile(model, modelFile(script), 0o600))
	server := exec.Command("llama-server", "--model", model, "--alias", llmtest.Model, "--jinja", "--host", "127.0.0.1", "--port", port,
		"--ctx-size", strconv.Itoa(window), "--parallel", "1", "--threads", "1")
	var log strings.Builder
	server.Env, server.Stdout, server.Stderr = []string{"HOME=" + dir}, &log, &log
	testkit.Must(t, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // it ends by being killed, or else the log says why
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		if <-exited; t.Failed() {
			t.Logf("llama-server said:\n%s", &log)
		}
	})

	url, deadline := "http://127.0.0.1:"+port, time.After(time.Minute)
	for poll := time.Tick(20 * time.Millisecond); !isReady(url); {
		select {
		case <-poll:
		case <-exited:
			t.Fatal("llama-server exited")
		case <-deadline:
			t.Fatal("llama-server never became ready")
		}
	}
	return url
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func isReady(url string) bool {
	response, err := http.Get(url + "/health")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
