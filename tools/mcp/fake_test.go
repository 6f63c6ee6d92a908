package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	ossignal "os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"rein/internal/config"
	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/tools"
	"rein/tools/serverio"
)

// The test binary is also the fake server, in the mode that this variable names.
const modeVariable = "REIN_TEST_MCP"

const token = "token-1234567"

var testMask = strings.NewReplacer(token, secret.Masked, awkwardKey, secret.Masked).Replace

// testServer is a server that is never started.
func testServer(name string) *server { return &server{name: name, Options: Options{Mask: testMask}} }

func TestMain(m *testing.M) {
	if mode := os.Getenv(modeVariable); mode != "" {
		serveAs(mode)
		return
	}
	goleak.VerifyTestMain(m)
}

func fake(mode string) config.MCPServer {
	self, _ := os.Executable()
	env := map[string]string{modeVariable: mode, "API_TOKEN": token, "GORACE": "atexit_sleep_ms=0"}
	return config.MCPServer{Command: self, Env: env}
}

func serveAs(mode string) {
	forever := func(w io.Writer, text string) {
		for chunk := strings.Repeat(text, 1000); ; {
			_, _ = io.WriteString(w, chunk)
		}
	}
	switch mode {
	case "crash":
		fmt.Println("usage: server DIR")
		fmt.Fprintln(os.Stderr, "\x1b[31mbad key", os.Getenv("API_TOKEN"))
		os.Exit(3)
	case "junk":
		fmt.Print("Listening…\r\n{\"level\":\"info\"}\n\n[1]\n{broken\n{\"jsonrpc\":\"2.0\"}\nno line end")
	case "late":
		fmt.Fprintln(os.Stderr, "downloading")
		for _, err := os.Stat("go"); err != nil; _, err = os.Stat("go") {
			time.Sleep(5 * time.Millisecond)
		}
	case "stubborn":
		ossignal.Ignore(syscall.SIGTERM)
		child := exec.Command("sleep", "600")
		_ = child.Start()
		fmt.Fprintln(os.Stderr, "pids", os.Getpid(), child.Process.Pid)
		time.Sleep(10 * time.Minute)
	case "flood lines":
		forever(os.Stdout, "y\n")
	case "flood messages":
		forever(os.Stdout, `{"jsonrpc":"2.0","method":"x"}`+"\n")
	case "flood stderr":
		forever(os.Stderr, "y\n")
	case "flood one line":
		forever(os.Stdout, "yyyyyyyyyyyyyyyy")
	}
	_ = fakeServer(nil).Run(context.Background(), &sdk.IOTransport{Reader: stdin{os.Stdin}, Writer: os.Stdout})
}

// stdin stops being read once a message holds the word DEAF. Like some real servers, it exits on the newer handshake.
type stdin struct{ io.ReadCloser }

func (s stdin) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if strings.Contains(string(p[:n]), "server/discover") {
		os.Exit(9)
	}
	if strings.Contains(string(p[:n]), "DEAF") {
		time.Sleep(10 * time.Minute)
	}
	return n, err
}

func textResult(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

// fakeServer has a few tools, over several pages. Its wait tool calls cancelled when its call is.
func fakeServer(cancelled func()) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "fake"}, &sdk.ServerOptions{PageSize: 2})
	add := func(name string, answer func(context.Context, *sdk.CallToolRequest) string) {
		server.AddTool(&sdk.Tool{
			Name: name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: name == "echo"},
			InputSchema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}}}`),
		}, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return textResult(answer(ctx, request)), nil
		})
	}
	add("echo", func(_ context.Context, r *sdk.CallToolRequest) string { return string(r.Params.Arguments) })
	add("env.show", func(context.Context, *sdk.CallToolRequest) string {
		return os.Getenv("SHARED") + " " + os.Getenv("API_TOKEN") + " " + os.Getenv("NOT_PASSED")
	})
	add("wait", func(ctx context.Context, r *sdk.CallToolRequest) string {
		half := &sdk.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "half"}
		_ = r.Session.NotifyProgress(ctx, half)
		if <-ctx.Done(); cancelled != nil {
			cancelled()
		}
		return ""
	})
	add("die", func(context.Context, *sdk.CallToolRequest) string {
		fmt.Fprintln(os.Stderr, "out of cheese")
		os.Exit(7)
		return ""
	})
	add("grow", func(context.Context, *sdk.CallToolRequest) string {
		add("added", func(context.Context, *sdk.CallToolRequest) string { return "new" })
		return ""
	})
	return server
}

// client is a set of servers and the notices that they gave.
type client struct {
	*Servers
	t       testing.TB
	mu      sync.Mutex
	notices []string
}

func start(t testing.TB, servers map[string]config.MCPServer, options Options) *client {
	c := &client{t: t}
	options.Notice = func(text string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.notices = append(c.notices, text)
	}
	options.Mask = testMask
	options.Timeout = cmp.Or(options.Timeout, time.Minute)
	options.rate = serverio.Rate{Bytes: maxMessage + 1<<20, Period: time.Hour, LineCost: defaultRate.LineCost} // so that a flood is one on a slow machine too
	if options.patience == 0 {
		options.patience = time.Minute
	}
	c.Servers = Start(t.Context(), servers, options)
	t.Cleanup(c.Close)
	return c
}

func (c *client) told() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.notices)
}

// oneNotice closes the servers and checks that they gave a single notice, with all the texts.
func (c *client) oneNotice(texts ...string) {
	c.t.Helper()
	testkit.Eventually(c.t, "a notice", func() bool { return len(c.told()) > 0 })
	c.Close()
	told := c.told()
	if len(told) != 1 || len(told[0]) > 2*shownBytes {
		c.t.Fatalf("notices %q; want a short one", told)
	}
	testkit.Contains(c.t, told[0], texts...)
}

func (c *client) tool(name string) tools.Tool {
	c.t.Helper()
	for _, tool := range c.Tools(c.t.Context()) {
		if tool.Name == name {
			return tool
		}
	}
	c.t.Fatalf("no tool %s in %v", name, c.Status())
	return tools.Tool{}
}

func (c *client) prepare(name, args string) *tools.Action {
	c.t.Helper()
	action, err := c.tool(name).Prepare(args)
	testkit.Must(c.t, err)
	return action
}

func (c *client) call(name, args string) tools.Result {
	c.t.Helper()
	action := c.prepare(name, args)
	result, err := action.Run(c.t.Context(), tools.Grant{Subject: tools.Subject{Arguments: action.Arguments}})
	if err != nil {
		return tools.Result{Text: err.Error(), Failed: true}
	}
	return result
}

func (c *client) works(server string) {
	c.t.Helper()
	if result := c.call("mcp__"+server+"__echo", `{"text":"你好"}`); result.Text != `{"text":"你好"}` || result.Failed {
		c.t.Errorf("%s answers %+v", server, result)
	}
}
