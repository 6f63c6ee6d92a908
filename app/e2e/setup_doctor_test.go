//go:build unix

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestModelsCommand(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.env = append(f.env, "REIN_MODEL=")
	f.model.SetModels("b", "a\x1b[2J")
	if out := f.run(0, "models").stdout; out != "a␛[2J\nb\n" {
		t.Errorf("the list is %q", out)
	}
	_, url := keyedModel(t)
	testkit.Contains(t, f.run(1, "models", "--base-url", url).stderr, "wants a key", "REIN_API_KEY was given for another URL")
	bareFixture(t).run(2, "models")
}

func TestDoctorPasses(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Use("ping", llmtest.Args{"text": "hello"}))
	f.model.SetWindow(32000, true)
	out := f.run(0, "doctor").stdout
	testkit.Contains(t, out, "ok    settings", "ok    proxy", "ok    URL", "from REIN_API_KEY", "32000 tokens", "ok    tool calling  native", "ok    MCP", " seal ", "sandbox")
	if strings.Contains(out, apiKey) || strings.Contains(out, "\x1b") {
		t.Errorf("a key or a colour is in %q", out)
	}
}

func TestDoctorNamesTheFailure(t *testing.T) {
	t.Parallel()
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	website := serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html><title>Relay</title>")) })
	hangsUp := serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	proxy := serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) })
	ping := llmtest.Use("ping", llmtest.Args{})
	for name, c := range map[string]struct {
		env, settings string
		reply         llmtest.Reply
		want          []string
	}{
		"a misspelt setting":   {"", "aprove = 'all'", ping, []string{"FAIL  settings", "config.toml:1", "approve?"}},
		"a broken rule":        {"", "rules.deny = ['rn(x)']", ping, []string{"FAIL  settings", "config.toml:1", "ok    tool calling"}},
		"an encoding":          {"", "tools.legacy_encoding = 'gkb'", ping, []string{"FAIL  settings", "config.toml:", "gkb"}},
		"a disabled tool":      {"", "tools.disabled = ['fetch']", ping, []string{"FAIL  settings", "config.toml:", "tools.disabled"}},
		"no URL":               {"REIN_BASE_URL=", "", ping, []string{"FAIL  provider", "REIN_BASE_URL"}},
		"a proxy":              {"REIN_BASE_URL=http://relay.test HTTP_PROXY=" + proxy, "", ping, []string{"FAIL  proxy", "Fix:", "skip  URL"}},
		"a web page":           {"REIN_BASE_URL=" + website, "", ping, []string{"FAIL  URL", "web page", "Fix:", "skip  key"}},
		"no answer":            {"REIN_BASE_URL=" + hangsUp, "", ping, []string{"FAIL  URL", "Fix:"}},
		"a bad key":            {"", "", llmtest.Fail(401, "expired"), []string{"ok    URL", "FAIL  key", "expired", "REIN_API_KEY"}},
		"no credit":            {"", "", llmtest.Fail(402, "empty"), []string{"FAIL  key", "top up"}},
		"no model":             {"REIN_MODEL=", "", ping, []string{"FAIL  model", "REIN_MODEL", "lists scripted"}},
		"a wrong model":        {"REIN_MODEL=scriptd", "", llmtest.Fail(404, "no such model"), []string{"ok    key", "FAIL  model", "lists scripted"}},
		"a name that misleads": {"REIN_MODEL=monkey-proxy", "", llmtest.Fail(404, "no such model"), []string{"ok    proxy", "ok    key", "FAIL  model"}},
		"a failing model":      {"", "", llmtest.Fail(503, "overloaded"), []string{"FAIL  model", "overloaded", "Fix:"}},
		"no tool call":         {"", "", llmtest.Say("hello"), []string{"ok    model", "FAIL  tool calling", "--tool-calls text"}},
		"an MCP server":        {"", "mcp.files.command = 'no-such-program'", ping, []string{"FAIL  MCP", "files", "no-such-program", "Fix:"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := bareFixture(t).talkTo(llmtest.Serve(t, func(llmtest.Request) llmtest.Reply { return c.reply }))
			f.env = append(f.env, strings.Fields(c.env)...)
			f.configure(c.settings)
			testkit.Contains(t, f.run(1, "doctor").stdout, c.want...)
		})
	}
}
