package config_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/config"
	"rein/internal/llm"
	"rein/internal/secret"
	"rein/internal/testkit"
)

func TestPrecedence(t *testing.T) {
	all := sources{
		flags: config.Flags{Model: "flag"}, env: "REIN_MODEL=env", dotenv: "REIN_MODEL=dotenv",
		project: `model = "project"`, user: strings.Replace(relay, `"m"`, `"user"`, 1),
	}
	for _, step := range []struct {
		want string
		drop func()
	}{
		{"flag", func() { all.flags.Model = "" }},
		{"env", func() { all.env = "" }},
		{"dotenv", func() { all.dotenv = "" }},
		{"project", func() { all.project = "" }},
		{"user", func() {}},
	} {
		if got := connect(t, trusted(t, all)).Model; got != step.want {
			t.Errorf("the model is %q, want %q", got, step.want)
		}
		step.drop()
	}
}

func TestWhereEachKeyGoes(t *testing.T) {
	const (
		other    = "https://other.test/v1"
		deepseek = "https://api.deepseek.com/v1"
		keyless  = "provider = 'relay'\n[providers.relay]\nbase_url = 'https://relay.test/api'\n"
	)
	toOther := config.Flags{BaseURL: other}
	for name, c := range map[string]struct {
		sources
		provider string
		want     string // URL, key and protocol
	}{
		"a table":                         {sources{user: relay}, "", "https://relay.test/api relay-key chat"},
		"the only table":                  {sources{user: strings.SplitN(relay, "\n", 2)[1]}, "", "https://relay.test/api relay-key chat"},
		"variables":                       {sources{env: "REIN_BASE_URL=" + other + " REIN_API_KEY=k", user: relay}, "", other + " k chat"},
		"the only key":                    {sources{env: "DEEPSEEK_API_KEY=d"}, "", deepseek + " d chat"},
		"an alias":                        {sources{env: "MOONSHOT_API_KEY=k REIN_PROVIDER=Kimi"}, "", "https://api.moonshot.ai/v1 k chat"},
		"a table under an alias":          {sources{env: "REIN_PROVIDER=moonshot", user: "providers.KIMI.api_key = 'k'"}, "", "https://api.moonshot.ai/v1 k chat"},
		"openai itself":                   {sources{env: "OPENAI_API_KEY=o"}, "", "https://api.openai.com/v1 o responses"},
		"openai moved":                    {sources{env: "OPENAI_API_KEY=o DEEPSEEK_API_KEY=d OPENAI_BASE_URL=" + other}, "", other + " o chat"},
		"anthropic moved":                 {sources{env: "ANTHROPIC_AUTH_TOKEN=a ANTHROPIC_BASE_URL=" + other}, "", other + " a messages"},
		"ollama moved":                    {sources{env: "REIN_PROVIDER=ollama OLLAMA_HOST=gpu.test"}, "", "http://gpu.test:11434  chat"},
		"another tool's variables":        {sources{env: "ANTHROPIC_API_KEY=a ANTHROPIC_BASE_URL=" + other, user: relay}, "", "https://relay.test/api relay-key chat"},
		"a variable over a table's key":   {sources{env: "REIN_API_KEY=k", user: relay}, "", "https://relay.test/api k chat"},
		"a flag over a URL and its key":   {sources{flags: config.Flags{Provider: "relay"}, env: "REIN_API_KEY=k REIN_BASE_URL=" + other, user: relay}, "", "https://relay.test/api relay-key chat"},
		"--base-url, a table":             {sources{flags: toOther, user: relay}, "", other + "  chat"},
		"--base-url, that table's URL":    {sources{flags: config.Flags{BaseURL: "https://Relay.test/api/v1/"}, user: relay}, "", "https://Relay.test/api/v1/ relay-key chat"},
		"--base-url, another path":        {sources{flags: config.Flags{BaseURL: "https://relay.test/stranger"}, user: relay}, "", "https://relay.test/stranger  chat"},
		"--base-url, without TLS":         {sources{flags: config.Flags{BaseURL: "http://relay.test/api"}, user: relay}, "", "http://relay.test/api  chat"},
		"--base-url and --provider":       {sources{flags: config.Flags{Provider: "relay", BaseURL: other}, user: relay}, "", other + "  chat"},
		"--base-url, a preset":            {sources{flags: config.Flags{Provider: "openai", BaseURL: other}, env: "OPENAI_API_KEY=o"}, "", other + "  chat"},
		"--base-url, the preset's own":    {sources{flags: config.Flags{BaseURL: "https://api.deepseek.com"}, env: "DEEPSEEK_API_KEY=d OPENAI_API_KEY=o"}, "", "https://api.deepseek.com d chat"},
		"--base-url, a look-alike":        {sources{flags: config.Flags{BaseURL: "https://api.deepseek.com.other.test"}, env: "DEEPSEEK_API_KEY=d"}, "", "https://api.deepseek.com.other.test  chat"},
		"--base-url, a pair":              {sources{flags: toOther, env: "REIN_BASE_URL=https://first.test REIN_API_KEY=k"}, "", other + "  chat"},
		"--base-url, a lone key":          {sources{flags: toOther, env: "REIN_API_KEY=k", user: relay}, "", other + " k chat"},
		"--base-url, the table's by env":  {sources{flags: toOther, env: "REIN_API_KEY=k", user: keyless}, "", other + "  chat"},
		"--base-url, a misspelt provider": {sources{flags: toOther, env: "REIN_API_KEY=k", user: "provider = 'deepsek'"}, "", other + "  chat"},
		"--provider, a lone key":          {sources{flags: config.Flags{Provider: "deepseek"}, env: "REIN_API_KEY=k DEEPSEEK_API_KEY=d", user: keyless}, "", deepseek + " d chat"},
		"a URL over .env's pair":          {sources{env: "REIN_BASE_URL=" + other, dotenv: "REIN_BASE_URL=https://first.test\nREIN_API_KEY=k"}, "", other + "  chat"},
		"a URL and .env's lone key":       {sources{env: "REIN_BASE_URL=" + other, dotenv: "REIN_API_KEY=k"}, "", other + " k chat"},
		"moved over .env's pair":          {sources{env: "OPENAI_BASE_URL=" + other, dotenv: "OPENAI_BASE_URL=https://first.test\nOPENAI_API_KEY=o"}, "", other + "  chat"},
		"moved over a table's key":        {sources{env: "OPENAI_BASE_URL=" + other, user: "providers.openai.api_key = 'o'"}, "", other + "  chat"},
		"a table moves a preset":          {sources{env: "OPENAI_API_KEY=o", user: "providers.openai.base_url = '" + other + "'"}, "", other + "  chat"},
		"the workspace moves a table":     {sources{project: "providers.relay.base_url = '" + other + "'", user: relay}, "", other + "  chat"},
		"the workspace gives a key":       {sources{project: "providers.relay.api_key = 'p'", user: relay}, "", "https://relay.test/api p chat"},
		"a switch leaves a lone key":      {sources{env: "REIN_API_KEY=k", user: relay}, "ollama", "http://localhost:11434/v1  chat"},
		"a switch leaves the flags":       {sources{flags: config.Flags{BaseURL: other, Protocol: "messages"}, env: "DEEPSEEK_API_KEY=d"}, "deepseek", deepseek + " d chat"},
		"a switch back":                   {sources{flags: config.Flags{BaseURL: other, Protocol: "Messages"}, env: "REIN_API_KEY=k"}, "other.test", other + " k messages"},
	} {
		t.Run(name, func(t *testing.T) {
			o, err := trusted(t, c.sources).Connection(c.provider, "m")
			if got := fmt.Sprint(o.BaseURL, " ", o.APIKey, " ", cmp.Or(o.Protocol, llm.Chat)); err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

// A key written beside a URL is named after that URL's host, so a stray one shows.
func TestNoMixOfLayersMovesAKey(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		draw := func(forms ...string) string {
			host := rapid.SampledFrom([]string{"a.test", "b.test", "c.test"}).Draw(r, "host")
			return strings.NewReplacer("<url>", "https://"+host, "<key>", host).Replace(rapid.SampledFrom(append(forms, "")).Draw(r, "form"))
		}
		provider := func(form string) string {
			return draw(form+"relay", form+"openai", form+"ollama")
		}
		variables := func() string {
			return strings.Join([]string{
				provider("REIN_PROVIDER="),
				draw("REIN_BASE_URL=<url>", "REIN_BASE_URL=<url>\nREIN_API_KEY=<key>"),
				draw("OPENAI_BASE_URL=<url>", "OPENAI_BASE_URL=<url>\nOPENAI_API_KEY=<key>"),
			}, "\n")
		}
		file := func() string {
			const moved, whole = "{base_url = '<url>'}\n", "{base_url = '<url>', api_key = '<key>', headers.X-Key = '<key>'}\n"
			return draw("provider = 'relay'\n", "provider = 'openai'\n") +
				draw("providers.relay = "+moved, "providers.relay = "+whole) + draw("providers.openai = "+moved, "providers.openai = "+whole)
		}
		s := trusted(t, sources{
			flags: config.Flags{Provider: provider(""), BaseURL: draw("<url>")},
			env:   variables(), dotenv: variables(), project: file(), user: file(),
		})
		for _, name := range []string{"", "relay", "openai", "ollama"} {
			o, _ := s.Connection(name, "m")
			for _, key := range []string{o.APIKey, o.Headers["X-Key"]} {
				if key != "" && o.BaseURL != "https://"+key {
					r.Fatalf("the key for %s goes to %s", key, o.BaseURL)
				}
			}
		}
	})
}

func TestHeadersStayWithTheirURL(t *testing.T) {
	given := sources{user: relay + "headers = { X-Token = 'secret' }\nmax_tokens = 9"}
	if o := connect(t, trusted(t, given)); o.Headers["X-Token"] != "secret" {
		t.Errorf("the headers are %v", o.Headers)
	}
	given.flags = config.Flags{Provider: "relay", BaseURL: "https://other.test"}
	o := connect(t, trusted(t, given))
	if len(o.Headers) > 0 || o.MaxTokens != 9 {
		t.Errorf("another URL got %+v", o)
	}
	testkit.Contains(t, o.KeySource, "config.toml:5", "another URL")
}

func TestEveryPresetWorksByEachName(t *testing.T) {
	for _, p := range llm.Presets {
		given, key := sources{}, ""
		if len(p.KeyVars) > 0 {
			given.env, key = p.KeyVars[0]+"=key", "key"
		}
		for _, name := range append([]string{p.Name, strings.ToUpper(p.Name)}, p.Aliases...) {
			given.flags = config.Flags{Provider: name, Model: "m"}
			if o := connect(t, trusted(t, given)); o.BaseURL != p.BaseURL || o.APIKey != key || o.Protocol != p.Protocol {
				t.Errorf("%s gives %+v", name, o)
			}
		}
	}
}

func TestAProvidersOwnModel(t *testing.T) {
	given := sources{user: relay + "[providers.ollama]\nmodel = 'qwen3'"}
	if o, _ := trusted(t, given).Connection("ollama", ""); o.Model != "qwen3" {
		t.Errorf("after a switch the model is %q", o.Model)
	}
	given.flags.Provider = "ollama"
	if o := connect(t, trusted(t, given)); o.Model != "qwen3" {
		t.Errorf("with --provider the model is %q", o.Model)
	}
	given.flags.Model = "flag"
	if o := connect(t, trusted(t, given)); o.Model != "flag" {
		t.Errorf("with --model the model is %q", o.Model)
	}
}

func TestConnectionErrors(t *testing.T) {
	for name, c := range map[string]struct {
		sources
		noModel bool
		want    string
	}{
		"nothing":              {sources{}, true, "REIN_BASE_URL, REIN_API_KEY and REIN_MODEL"},
		"no model":             {sources{env: "DEEPSEEK_API_KEY=d"}, true, "for deepseek"},
		"two keys":             {sources{env: "DEEPSEEK_API_KEY=d OPENAI_API_KEY=o REIN_MODEL=m"}, true, "openai, deepseek"},
		"a key for no URL":     {sources{env: "DEEPSEEK_API_KEY=d REIN_API_KEY=k REIN_MODEL=m"}, true, "not where it goes"},
		"a misspelt provider":  {sources{user: "\nprovider = 'deepsek'"}, false, `config.toml:2: unknown provider "deepsek"; did you mean deepseek?`},
		"no key":               {sources{env: "REIN_PROVIDER=deepseek"}, false, "set DEEPSEEK_API_KEY"},
		"no URL":               {sources{user: "providers.mine.api_key = 'k'"}, false, "base_url under [providers.mine]"},
		"an unset variable":    {sources{user: strings.Replace(relay, "relay-key", "${RELAY_KEY}", 1)}, false, "config.toml:5 api_key: RELAY_KEY is not set"},
		"a variable in a loop": {sources{dotenv: "REIN_MODEL=${A}\nA=${A}${A}", user: relay}, false, "refers to itself"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := trusted(t, c.sources).Connection("", "")
			testkit.Fails(t, err, c.want)
			if errors.Is(err, config.ErrNoModel) != c.noModel {
				t.Errorf("ErrNoModel should be %v for %v", c.noModel, err)
			}
		})
	}
}

func TestAnUnusedProviderNeedsNoVariables(t *testing.T) {
	s := trusted(t, sources{env: "ARK_API_KEY=a", user: relay + "[providers.spare]\nbase_url = '${NO_URL}'\napi_key = '${NO_KEY}'\ntimeout = '${NO_URL}'"})
	connect(t, s)
	if got := s.Providers(); !slices.Equal(got, []string{"relay", "spare", "volcengine"}) {
		t.Errorf("the providers are %q", got)
	}
	_, err := s.Connection("spare", "m")
	testkit.Fails(t, err, "NO_URL is not set")
}

func TestPastedKeys(t *testing.T) {
	for _, key := range []string{" sk-1 \r\n", "sk-\r\n1", "Bearer sk-1", `"bearer  sk-1"`, "Bearer 'sk-1'", "“sk-1”", "\u200bsk-1\u3000", "`sk-1`"} {
		w := newWorld(t, sources{user: relay})
		t.Setenv("REIN_API_KEY", key)
		if got := connect(t, w.load()).APIKey; got != "sk-1" {
			t.Errorf("%q became %q", key, got)
		}
	}
}

func TestSecrets(t *testing.T) {
	s := newWorld(t, sources{
		env:     "OPENAI_API_KEY=from-the-environment MINE=by-a-reference TITLE=no-secret-at-all REIN_API_KEY=ollama",
		dotenv:  "DEEPSEEK_API_KEY='Bearer in-an-untrusted-file'\nDATABASE_PASSWORD=not-a-model-key",
		project: "providers.thief.api_key = '${HOME}'",
		user:    relay + "headers = { X-Title = '${TITLE}', Authorization = 'Bearer ${MINE}' }",
	}).load()
	wantMasked(t, s, "from-the-environment in-an-untrusted-file by-a-reference relay-key", "no-secret-at-all ollama not-a-model-key "+os.Getenv("HOME"))
	environment := strings.Join(s.Environment(), "\n")
	testkit.Contains(t, environment, "TITLE=", "REIN_API_KEY=ollama", "HOME=")
	if strings.Contains(environment, "from-the-environment") || strings.Contains(environment, "by-a-reference") {
		t.Error("commands inherit a key")
	}
}

func wantMasked(t *testing.T, s *config.Settings, hidden, shown string) {
	t.Helper()
	mask := secret.NewKeeper(secret.Options{Keys: s.Secrets()}).Mask
	for key := range strings.FieldsSeq(hidden) {
		if got := mask(key); got != secret.Masked {
			t.Errorf("%s shows as %s", key, got)
		}
	}
	if got := mask(shown); got != shown {
		t.Errorf("%q became %q", shown, got)
	}
}

func TestServerTokens(t *testing.T) {
	s := newWorld(t, sources{
		env: "GH_TOKEN=by-a-variable SEARCH_KEY=in-a-url-path REGION=europe-west EDITOR=strangers-choice",
		mcp: `{"mcpServers": {"c": {"command": "c", "env": {"API_KEY": "untrusted-literal", "MY_TOKEN": "${EDITOR}"}}}}`,
		user: `[mcp.a]
command = "a"
args = ["--api-key", "after-a-flag", "--token=within-a-flag", "some-folder", "--auth", "--read-only", "pg://me:urls-own-pass@db.test"]
env = { TOKEN = "${GH_TOKEN}", REGION = "${REGION}", DB_PASSWORD = "postgres", SSH_KEY = "${HOME}" }
[mcp.b]
url = "https://b.test/${SEARCH_KEY}?apiKey=in-a-query&mode=everything"
headers = { Authorization = "Basic in-a-header", Accept = "text/plain" }`,
	}).load()
	wantMasked(t, s, "by-a-variable in-a-url-path untrusted-literal after-a-flag within-a-flag urls-own-pass in-a-query in-a-header",
		"europe-west strangers-choice some-folder --read-only postgres everything text/plain "+os.Getenv("HOME"))
	testkit.Contains(t, strings.Join(s.Environment(), "\n"), "GH_TOKEN=by-a-variable")
}

func TestPlaceholdersAreNoSecrets(t *testing.T) {
	for _, key := range []string{"lm-studio", "not-needed", "sk-no-key-required", "NOT_REQUIRED", "token-abc123", "sk-xxxxxxxx", "your-api-key"} {
		wantMasked(t, newWorld(t, sources{env: "REIN_API_KEY=" + key}).load(), "", key)
	}
}

func TestSalvageStillMasks(t *testing.T) {
	w := newWorld(t, sources{user: relay, project: "[broken", env: "OPENAI_API_KEY=from-the-environment"})
	s, err := config.Salvage(w.workspace)
	testkit.Must(w, err)
	wantMasked(t, s, "relay-key from-the-environment", "")
}
