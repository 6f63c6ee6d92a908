package config_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/config"
	"rein/internal/testkit"
)

func TestTheFormsOfMCPJSON(t *testing.T) {
	const servers = `"a": {"command": "~/bin/a", "args": ["~", "~b", "x~/"], "cwd": "~/a", "env": {"DB": "~/db"}, "oauth": true},
		"b": {"url": "https://b.test", "oauth": {"clientId": "id", "clientSecret": "its-long-secret", "callbackPort": 8765}}`
	for _, text := range []string{
		`{"mcpServers": {` + servers + `}, "other": {}}`, `{"inputs": [], "servers": {` + servers + `}}`, `{"$schema": "x", ` + servers + `}`,
	} {
		s := trusted(t, sources{mcp: text})
		home := filepath.Dir(filepath.Dir(s.ConfigDir))
		testkit.Equal(t, s.MCP, map[string]config.MCPServer{
			"a": {Command: home + "/bin/a", Args: []string{home, "~b", "x~/"}, Dir: home + "/a", Env: map[string]string{"DB": home + "/db"}},
			"b": {URL: "https://b.test", ClientID: "id", ClientSecret: "its-long-secret", CallbackPort: 8765},
		})
		testkit.Contains(t, strings.Join(s.Secrets(), " "), "its-long-secret")
		testkit.Equal(t, len(s.Notices), 0)
	}
}

func TestATrustedServerStaysSoWhileItsCwdWaits(t *testing.T) {
	w := newWorld(t, sources{mcp: `{"mcpServers": {"a": {"command": "a"}}}`})
	testkit.Must(t, w.load().Trust())
	testkit.Write(t, w.in(".mcp.json"), `{"mcpServers": {"a": {"command": "a", "cwd": "sub"}}}`)
	s := w.load()
	testkit.Equal(t, s.MCP["a"], config.MCPServer{Command: "a"})
	testkit.Equal(t, s.LeftOut, []string{`.mcp.json: mcp.a.cwd = "sub"`})
	testkit.Must(t, s.Trust())
	testkit.Equal(t, w.load().MCP["a"].Dir, "sub")
}

func TestAddingAndRemovingAServerLeavesTheFileAsItWas(t *testing.T) {
	w := newWorld(t, sources{})
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SampledFrom([]string{"", "# mine\nmodel = 'm' # this\n", "\uFEFF[mcp.z]\r\nurl = 'u'\r\n\r\n# end\r\n"}).Draw(t, "file")
		text := rapid.StringMatching(`[a中'"\\#=.\[\]][a中'"\\#=.\[\] \n\t]{0,6}z`)
		name := text.Draw(t, "name")
		server := config.MCPServer{
			Command: text.Draw(t, "command"), Args: rapid.SliceOfN(text, 1, 3).Draw(t, "args"), Env: rapid.MapOfN(text, text, 1, 2).Draw(t, "env"),
		}
		testkit.Write(t, w.userFile(), before)
		testkit.Must(t, w.load().SaveServer(name, server))
		testkit.Equal(t, w.load().MCP[name], server)
		testkit.Fails(t, w.load().SaveServer(name, server), "already")
		testkit.Must(t, w.load().RemoveServer(name))
		testkit.Equal(t, testkit.Read(t, w.userFile()), before)
	})
}

func TestRemoveServer(t *testing.T) {
	for before, after := range map[string]string{
		"[MCP.a]\ncommand = 'a'\nargs = [\n 'x',\n]\n[mcp.a.env]\nA = '1'\n\n# b's\n[mcp.b]\nurl = 'u'": "\n# b's\n[mcp.b]\nurl = 'u'",
		"[mcp]\n  a = { url = 'u' }\n  ab.url = 'u' # stays\n":                                          "[mcp]\n  ab.url = 'u' # stays\n",
		"[mcp.a]\nurl = 'u'\n[[hooks.Stop]]\ncommand = 'test'\n":                                        "[[hooks.Stop]]\ncommand = 'test'\n",
		"# top\nmcp.a.url = '''\nu'''":                                                                  "# top\n",
	} {
		w := newWorld(t, sources{user: before})
		testkit.Must(t, w.load().RemoveServer("a"))
		testkit.Equal(t, testkit.Read(t, w.userFile()), after)
	}
	s := trusted(t, sources{user: "mcp = { a = { url = 'u' } }", mcp: `{"b": {"url": "u"}}`})
	testkit.Fails(t, s.RemoveServer("a"), "by hand")
	testkit.Fails(t, s.RemoveServer("b"), ".mcp.json")
	testkit.Fails(t, s.RemoveServer("c"), "there are: a")
}
