package mcp

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"rein/internal/config"
	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/tools"
)

type settings = map[string]config.MCPServer

func TestNoServersCostNothing(t *testing.T) {
	before := goleak.IgnoreCurrent()
	c := start(t, nil, Options{})
	if len(c.Tools(t.Context()))+len(c.Status()) > 0 {
		t.Error("tools from nowhere")
	}
	goleak.VerifyNone(t, before)
	if err := c.Reconnect(t.Context(), "x"); err == nil {
		t.Error("reconnected an unknown server")
	}
}

func TestWhatWasApprovedIsWhatIsSent(t *testing.T) {
	t.Setenv("NOT_PASSED", "leak")
	c := start(t, settings{"b": fake("good"), "a": fake("good")}, Options{Env: []string{"SHARED=shared"}})
	list := c.Tools(t.Context())
	if len(list) != 10 || !slices.IsSortedFunc(list, func(a, b tools.Tool) int { return strings.Compare(a.Name, b.Name) }) {
		t.Errorf("tools of %v", c.Status())
	}
	if !c.tool("mcp__a__echo").Concurrent || c.tool("mcp__a__grow").Concurrent {
		t.Error("only a read-only tool runs side by side")
	}
	if got := c.Status()[0].String(); got != "a: ready; tools: die, echo, env.show, grow, wait" {
		t.Error(got)
	}
	if result := c.call(nameFor("b", "env.show"), "{}"); result.Text != "shared "+secret.Masked+" " {
		t.Errorf("environment %q", result.Text)
	}
	action := c.prepare("mcp__a__echo", `{"text":"a","id":9007199254740993}`)
	if action.Kind != tools.MCP || action.Title != "a/echo" || action.Arguments != "{\n  \"text\": \"a\",\n  \"id\": 9007199254740993\n}" {
		t.Errorf("%+v", action)
	}
	edited := strings.Replace(action.Arguments, `"a"`, `"edited"`, 1) + "\n"
	if result, err := action.Run(t.Context(), tools.Grant{Subject: tools.Subject{Arguments: edited}}); err != nil || result.Text != `{"text":"edited","id":9007199254740993}` {
		t.Errorf("%+v, %v", result, err)
	}
	for _, broken := range []string{`{"text":1}`, `{"text":`, ``, `[]`} {
		if _, err := action.Run(t.Context(), tools.Grant{Subject: tools.Subject{Arguments: broken}}); err == nil || !strings.Contains(err.Error(), "nothing was sent") {
			t.Errorf("%s: %v", broken, err)
		}
	}
	if c.Close(); len(c.told()) > 0 {
		t.Errorf("notices %q", c.told())
	}
}

func TestNewToolsJoin(t *testing.T) {
	c := start(t, settings{"s": fake("good")}, Options{})
	c.call("mcp__s__grow", "{}")
	testkit.Eventually(t, "the new tool", func() bool { return len(c.Tools(t.Context())) == 6 })
	if result := c.call("mcp__s__added", "{}"); result.Text != "new" {
		t.Errorf("%+v", result)
	}
}

func TestAFaultyServerCostsOneNotice(t *testing.T) {
	for mode, want := range map[string][]string{
		"missing":        {`"no-such-mcp-server --stdio" was not found`, "args the rest"},
		"crash":          {"exit status 3", "usage: server DIR", "\n  bad key " + secret.Masked},
		"flood lines":    {"flooded"},
		"flood messages": {"flooded"},
		"flood stderr":   {"flooded"},
		"flood one line": {"more than 16 MB"},
	} {
		t.Run(mode, func(t *testing.T) {
			bad := fake(mode)
			if mode == "missing" {
				bad.Command = "no-such-mcp-server --stdio"
			}
			c := start(t, settings{"bad": bad, "good": fake("good")}, Options{})
			c.works("good")
			if status := c.Status()[0]; status.State != Failed || !strings.Contains(status.Problem, want[0]) {
				t.Errorf("%v", status)
			}
			c.oneNotice(append(want, "MCP server bad failed", "/mcp")...)
		})
	}
}

func TestJunkIsSkipped(t *testing.T) {
	c := start(t, settings{"s": fake("junk")}, Options{})
	c.works("s")
	c.oneNotice("not MCP", "Listening…", `{"level":"info"}`)
}

func TestASlowServerJoinsLater(t *testing.T) {
	dir := t.TempDir()
	c := start(t, settings{"s": fake("late")}, Options{Dir: dir, patience: 20 * time.Millisecond})
	if len(c.Tools(t.Context())) > 0 || c.Status()[0].State != Starting {
		t.Errorf("%v", c.Status())
	}
	testkit.Eventually(t, "its output", func() bool { return strings.Contains(c.Status()[0].Problem, "downloading") })
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
	testkit.Eventually(t, "its tools", func() bool { return c.Status()[0].State == Ready })
	c.works("s")
	c.oneNotice("has not answered")
}

func TestOnlyTheFirstTurnWaitsAndEscEndsThat(t *testing.T) {
	c := start(t, settings{"s": fake("late")}, Options{Dir: t.TempDir(), patience: time.Hour})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if len(c.Tools(ctx))+len(c.Tools(t.Context())) > 0 {
		t.Error("tools before the start")
	}
}

func TestACrashInACallThenReconnect(t *testing.T) {
	c := start(t, settings{"s": fake("good")}, Options{})
	prepared := c.prepare("mcp__s__echo", "{}")
	if result := c.call("mcp__s__die", "{}"); !result.Failed || !strings.Contains(result.Text, "exit status 7") {
		t.Errorf("%+v", result)
	}
	if result := c.call("mcp__s__echo", "{}"); !result.Failed || !strings.Contains(result.Text, "/mcp") {
		t.Errorf("%+v", result)
	}
	for range 2 { // once failed, once working
		testkit.Must(t, c.Reconnect(t.Context(), "s"))
		if result, err := prepared.Run(t.Context(), tools.Grant{Subject: tools.Subject{Arguments: "{}"}}); err != nil || result.Text != "{}" {
			t.Errorf("%+v, %v", result, err)
		}
	}
	c.oneNotice("exit status 7", "out of cheese")
}

// interrupt calls the wait tool and cancels the call at its first progress.
func (c *client) interrupt(server string) {
	c.t.Helper()
	ctx, cancel := context.WithCancelCause(c.t.Context())
	_, err := c.prepare("mcp__"+server+"__wait", "{}").Run(ctx, tools.Grant{Subject: tools.Subject{Arguments: "{}"}, Progress: func(text string) { cancel(errors.New(text)) }})
	if !errors.Is(err, context.Canceled) || context.Cause(ctx).Error() != "1/2 half\n" {
		c.t.Errorf("%v after %v", err, context.Cause(ctx))
	}
}

func TestAnInterruptedCallLeavesTheServerWorking(t *testing.T) {
	c := start(t, settings{"s": fake("good")}, Options{})
	c.interrupt("s")
	c.works("s")
}

func TestCallsTimeOutEvenIfTheServerStopsReading(t *testing.T) {
	c := start(t, settings{"s": fake("good")}, Options{Timeout: 100 * time.Millisecond})
	for _, args := range []string{"{}", `{"text":"DEAF` + strings.Repeat("x", 200_000) + `"}`} {
		if result := c.call("mcp__s__wait", args); !strings.Contains(result.Text, "no answer in 100ms") {
			t.Errorf("%+v", result)
		}
	}
}
