package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"rein/internal/config"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/textfile"
)

const everything = `provider = "relay" # 中转站
model = "m"
approve = "edits"

[providers.relay]
base_url = "https://${RELAY_HOST}/api"
api_key = "${RELAY_KEY}"
protocol = "messages"
tool_calls = "text"
timeout = "5m"
context_window = 128_000
max_tokens = 4096
temperature = 0
reasoning = "high"
headers = { X-Title = "${TITLE:-rein}" }

[rules]
allow = ["run(echo ${HOME})"]
deny = [
  "run(git push *)", # never
  "read(secrets/**)",
]

[tools]
timeout = 90
legacy_encoding = "gbk"
disabled = ["fetch_url"]
rehearse = false

[subagent]
provider = "ollama"
model = "small"
max_steps = 7
max_parallel = 2
timeout = "1m30s"

[mcp.files]
command = "npx"
args = ["-y", "$1 ", ""]
env = { Depth = 2 }
`

func TestEverySettingHoweverItIsSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"plain":    strings.Clone,
		"BOM":      func(text string) string { return "\ufeff" + text },
		"CRLF":     strings.NewReplacer("\n", "\r\n").Replace,
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
		"case": strings.NewReplacer("base_url", "baseUrl", "api_key", "API-KEY", "[rules]", "[Rules]", ".relay]", ".Relay]",
			"edits", " Edits ", "messages", "MESSAGES", "5m", "5 M", "gbk", "GBK", "fetch_url", "Fetch_URL", "RELAY_HOST=", "relay_host=").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			s := trusted(t, sources{
				env: "RELAY_KEY=k TOKEN=t", project: save(everything), dotenv: save("RELAY_HOST=relay.test\nRELAY_KEY=weaker\n"),
				mcp: save(`{"mcpServers": {"files": {"url": "https://weaker.test"}, "off": {"command": "x", "disabled": true},
					"web": {"type": "http", "url": "https://${MCP_HOST:-mcp.test}", "headers": {"Authorization": "Bearer ${TOKEN}"}}}}`),
			})
			const file = ".rein/config.toml"
			gbk, err := textfile.NewCodec("gbk")
			testkit.Must(t, err)
			for _, pair := range [][2]any{
				{s.Approve, "edits"},
				{connect(t, s), llm.Options{
					BaseURL: "https://relay.test/api", APIKey: "k", KeySource: file + ":7 api_key", Model: "m", Protocol: llm.Messages, TextCalls: true,
					Timeout: 5 * time.Minute, ContextWindow: 128000, MaxTokens: 4096, Temperature: new(0.0), Reasoning: "high",
					Headers: map[string]string{"X-Title": "rein"},
				}},
				{s.Rules, config.Rules{
					Allow: []config.Written{{Text: "run(echo ${HOME})", Source: file + ":18"}},
					Deny:  []config.Written{{Text: "run(git push *)", Source: file + ":20"}, {Text: "read(secrets/**)", Source: file + ":21"}},
				}},
				{s.Tools, config.Tools{Timeout: 90 * time.Second, Codec: gbk, Disabled: []config.Written{{Text: "fetch_url", Source: file + ":27"}}}},
				{s.Subagent, config.Subagent{Provider: "ollama", Model: "small", MaxSteps: 7, MaxParallel: 2, Timeout: 90 * time.Second}},
				{s.MCP, map[string]config.MCPServer{
					"files": {Command: "npx", Args: []string{"-y", "$1 ", ""}, Env: map[string]string{"Depth": "2"}},
					"web":   {URL: "https://mcp.test", Headers: map[string]string{"Authorization": "Bearer t"}},
				}},
			} {
				if !reflect.DeepEqual(pair[0], pair[1]) {
					t.Errorf("got  %+v\nwant %+v", pair[0], pair[1])
				}
			}
			if got := os.Getenv("RELAY_HOST"); got != "" {
				t.Errorf(".env put %q into the environment", got)
			}
		})
	}
}

func TestAValueOfSeveralLinesLosesItsCRLF(t *testing.T) {
	const file = "[[hooks.Stop]]\ncommand = '''\nif a; then\n  b\nfi\n'''\n[mcp.a]\ncommand = 'sh'\nargs = [\"\"\"a\nb\"\"\", \"\\r\\n\"]\n"
	s := newWorld(t, sources{user: strings.ReplaceAll(file, "\n", "\r\n")}).load()
	testkit.Equal(t, s.Hooks[0].Command, "if a; then\n  b\nfi")
	testkit.Equal(t, s.MCP["a"].Args, []string{"a\nb", "\r\n"})
}

func TestMistakesNameTheLineAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"\nmodell = 'm'":                       ":2: unknown setting modell; did you mean model?",
		"[rule]":                               ":1: unknown setting rule; did you mean rules?",
		"[rules]\ndney = ['run(x)']":           ":2: unknown setting rules.dney; did you mean deny?",
		"[providers.a]\nkey = 'k'":             "did you mean api_key?",
		"[providers.a]\nbase = 'k'":            "did you mean base_url?",
		"[providers.a]\nurl = 'k'":             "did you mean base_url?",
		"[mcp_servers.a]":                      "did you mean mcp?",
		"base_url = 'u'":                       "it belongs under [providers.NAME]",
		"[rules]\napprove = 'all'":             "it belongs at the top of the file",
		"[provider.a]":                         "provider takes a value, not a table; did you mean [providers",
		"rules = 'x'":                          "rules is a table",
		"[providers]\nbase_url = 'u'":          "providers.base_url is a table",
		strings.Repeat("a", 257) + " = 1":      "longer than 256 bytes",
		"[[mcp]]":                              "single brackets",
		"[rules]\ndeny = ['a']\nDeny = ['b']":  ":3: rules.deny is already set at",
		"rules.deny = [['a']]":                 "may list only text",
		"model = ['a']":                        "takes one value",
		"approve = 'yolo'":                     `approve must be ask, edits or all, not "yolo"`,
		"tools.timeout = 'soon'":               `such as "90s"`,
		"tools.timeout = '${NO_SUCH_URL}'":     "NO_SUCH_URL is not set",
		"\ntools.legacy_encoding = 'gkb'":      ":2: tools.legacy_encoding must be a name such as gbk",
		"subagent.max_parallel = 0":            "above 0",
		"providers.unused.temperature = 'hot'": "from 0 to 2",
		"[mcp.a]\nargs = ['x']":                `:1: MCP server "a" needs either command or url`,
		"[mcp.a]\nargs = '-y x'":               "takes a list",
		"\n\nmodel = “m”":                      ":3: U+201C",
		"model = m":                            `name = "text"`,
		"model = 'm":                           ":1:",
		`mcp.a.command = "C:\Users\x"`:         "single quotes",
		"# \xd6\xd0\xce\xc4\n":                 "save the file as UTF-8",
		`"\u001b[2J" = 1`:                      `"\x1b[2J"`,
	} {
		w := newWorld(t, sources{user: text})
		_, err := config.Load(w.workspace, config.Flags{})
		testkit.Fails(t, err, w.userFile()+":", want)
	}
	_, err := config.Load(newWorld(t, sources{}).workspace, config.Flags{Protocol: "grpc"})
	testkit.Fails(t, err, "--protocol", "chat, responses or messages")
}

func TestDotenvAsPeopleWriteIt(t *testing.T) {
	const theirs = "not an assignment\nMY-APP=1\nOPEN=\"never closed\nJSON={\"a\": 1}\n\xff\xfe=\x00\n[section]\nCMD=$(date)\n"
	const pem = "\nPEM=\"-----BEGIN\nREIN_API_KEY=inside-another-value\n-----END\" # a key\n"
	for _, line := range []string{
		`REIN_API_KEY=a$B#c`, `export REIN_API_KEY="a$B#c" # mine`, ` rein_api_key = 'a$B#c' `, `REIN_API_KEY: a$B#c # mine`,
		`set REIN_API_KEY=a$B#c`, `$env:REIN_API_KEY = "a$B#c"`, "MINE=a$B#c\nREIN_API_KEY=$MINE", "REIN_API_KEY=old\rREIN_API_KEY=${OUTER}#c",
	} {
		s := trusted(t, sources{env: "OUTER=a$B", dotenv: theirs + line + pem, user: relay})
		if got := connect(t, s).APIKey; got != "a$B#c" || len(s.Notices) > 0 {
			t.Errorf("%q gives %q and %q", line, got, s.Notices)
		}
	}
	s := newWorld(t, sources{dotenv: theirs + "REIN_MODELL=m"}).load()
	testkit.Contains(t, strings.Join(s.Notices, "\n"), ".env:8", "did you mean REIN_MODEL?")
}

func TestMCPFaults(t *testing.T) {
	s := trusted(t, sources{mcp: `{"mcpServers": {"a": {"command": "a", "env": {"T": "${NO_TOKEN}"}}, "b": {"command": "b", "args": [8080]}, "c": {"serverUrl": "u"}}}`})
	testkit.Contains(t, strings.Join(s.Notices, "\n"), `"a" was left out`, "NO_TOKEN is not set", `"c" needs either command or url`)
	if len(s.MCP) != 1 || !slices.Equal(s.MCP["b"].Args, []string{"8080"}) {
		t.Errorf("the servers are %+v", s.MCP)
	}
	for text, want := range map[string]string{
		"{\n\"mcpServers\": {},\n}": ".mcp.json:3:", `{"mcpServers": []}`: "wrong type", "{\"a\": {\"command\": \"\xd6\xd0\"}}": "save it as UTF-8",
	} {
		testkit.Contains(t, strings.Join(newWorld(t, sources{mcp: text}).load().Notices, "\n"), want, "its servers were left out")
	}
}

func TestWhatIsNoSettingsFile(t *testing.T) {
	w := newWorld(t, sources{})
	testkit.Write(w, w.in(".env/bin/python"), "")
	testkit.Write(w, w.in(".rein"), "a file")
	if s := w.load(); len(s.Notices)+len(s.LeftOut) > 0 {
		t.Errorf("a Python environment gives %q and %q", s.Notices, s.LeftOut)
	}
	testkit.Write(w, w.in(".mcp.json"), strings.Repeat(" ", 1<<20+1))
	testkit.Contains(t, strings.Join(w.load().Notices, "\n"), ".mcp.json cannot be read: it is larger than 1 MB")
}

func TestTheHomeAndSettingsFoldersAsWorkspace(t *testing.T) {
	w := newWorld(t, sources{user: relay})
	t.Setenv("XDG_STATE_HOME", "state")
	for _, w.workspace = range []string{w.home, filepath.Dir(w.userFile())} {
		s := w.load()
		if connect(t, s).APIKey != "relay-key" || len(s.LeftOut) > 0 || filepath.Dir(s.StateDir) != filepath.Join(w.home, ".local/state/rein") {
			t.Errorf("in %s: %+v", w.workspace, s)
		}
	}
}

func TestDocumentedExamplesLoad(t *testing.T) {
	readmes, _ := filepath.Glob("../../README*.md")
	pages, _ := filepath.Glob("../../docs/*.md")
	blocks, variables := regexp.MustCompile("(?s)```toml\r?\n(.*?)```"), regexp.MustCompile(`\$\{(\w+)\}`)
	found := 0
	for _, page := range append(readmes, pages...) {
		text, err := os.ReadFile(page)
		testkit.Must(t, err)
		for _, block := range blocks.FindAllStringSubmatch(string(text), -1) {
			found++
			t.Run(filepath.Base(page), func(t *testing.T) {
				given := sources{user: block[1], env: "REIN_MODEL=m"}
				for _, variable := range variables.FindAllStringSubmatch(block[1], -1) {
					given.env += " " + variable[1] + "=value"
				}
				for _, p := range llm.Presets {
					for _, name := range p.KeyVars {
						given.env += " " + name + "=key"
					}
				}
				s := trusted(t, given)
				for _, provider := range append(s.Providers(), s.Subagent.Provider) {
					if _, err := s.Connection(provider, ""); err != nil && (provider != "" || strings.HasPrefix(block[1], "provider")) {
						t.Error(err)
					}
				}
				if len(s.Notices) > 0 {
					t.Error(s.Notices)
				}
			})
		}
	}
	if found == 0 {
		t.Error("the docs have no example")
	}
}

func FuzzWorkspaceFiles(f *testing.F) {
	f.Add(everything, "REIN_MODEL=\"${A:-b}\"\nRELAY_KEY='k", `{"mcpServers": {"a": {"command": "${A}", "args": [1, null]}}}`)
	f.Fuzz(func(t *testing.T, project, dotenv, mcp string) {
		s, err := config.Load(newWorld(t, sources{user: relay, project: project, dotenv: dotenv, mcp: mcp}).workspace, config.Flags{})
		if err != nil {
			return
		}
		if o := connect(t, s); o.BaseURL != "https://relay.test/api" || o.APIKey != "relay-key" || o.Model != "m" || s.Approve != "ask" || len(s.MCP)+len(s.Rules.Allow) > 0 {
			t.Fatalf("untrusted files changed the settings: %+v %+v", o, s)
		}
		if lines := strings.Join(s.ToTrust(), ""); strings.ContainsAny(lines, "\x1b\r\n\u202e") {
			t.Fatalf("%q could act on a terminal", lines)
		}
		if s.Trust() == nil {
			_, _ = s.Connection("", "")
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for name, given := range map[string]sources{
		"variables":  {env: "REIN_BASE_URL=https://relay.test REIN_API_KEY=k REIN_MODEL=m"},
		"every file": {user: relay, project: everything, dotenv: "RELAY_HOST=h\nRELAY_KEY=k\nPORT=1", mcp: `{"mcpServers": {"a": {"command": "a"}}}`},
	} {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b, given)
			testkit.Must(w, w.load().Trust())
			b.ReportAllocs()
			for b.Loop() {
				connect(b, w.load())
			}
		})
	}
}
