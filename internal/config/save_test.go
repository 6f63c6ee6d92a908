package config_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"rein/internal/config"
	"rein/internal/llm"
	"rein/internal/testkit"
)

func TestWhatIsTriedIsWhatTheNextRunUses(t *testing.T) {
	for name, c := range map[string]struct {
		sources
		pick config.Pick
		want string
	}{
		"a key in the environment": {sources{env: "DEEPSEEK_API_KEY=sk-in-env"}, config.Pick{Provider: "deepseek"}, ""},
		"a typed key": {sources{}, config.Pick{Provider: "deepseek", APIKey: " Bearer sk-typed "},
			"[providers.deepseek]\napi_key = 'sk-typed'\n"},
		"a typed key over a stale one": {sources{env: "OPENAI_API_KEY=stale"}, config.Pick{Provider: "openai", APIKey: "k"},
			"[providers.openai-2]\nbase_url = 'https://api.openai.com/v1'\nprotocol = 'responses'\napi_key = 'k'\n"},
		"a relay, with a variable's value": {sources{env: "MY_KEY=sk-in-env"}, config.Pick{BaseURL: "https://a.test:8/x", APIKey: "sk-in-env", Protocol: llm.Messages},
			"[providers.a-test-8]\nbase_url = 'https://a.test:8/x'\nprotocol = 'messages'\napi_key = '${MY_KEY}'\n"},
		"a URL in the environment": {sources{env: "REIN_BASE_URL=https://a.test REIN_API_KEY=sk-in-env"}, config.Pick{Provider: "a.test"},
			"[providers.a-test]\nbase_url = 'https://a.test'\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.sources)
			s := w.load()
			c.pick.Model = "m"
			tried, err := s.Try(c.pick)
			testkit.Must(w, err)
			if _, err := os.Stat(w.userFile()); err == nil {
				t.Error("Try wrote the file")
			}
			testkit.Must(w, s.Save(c.pick))
			if _, table, _ := strings.Cut(testkit.Read(w, w.userFile()), "\n\n"); table != c.want {
				t.Errorf("the file is\n%s", testkit.Read(w, w.userFile()))
			}
			if now, next := connect(t, s), connect(t, w.load()); tried.APIKey == "" || !reflect.DeepEqual(tried, now) || !reflect.DeepEqual(tried, next) || len(s.Notices) > 0 {
				t.Errorf("tried %+v\nnow   %+v\nnext  %+v\n%q", tried, now, next, s.Notices)
			}
		})
	}
}

func TestSaveKeepsTheUsersFile(t *testing.T) {
	w := newWorld(t, sources{})
	s := w.load()
	testkit.Write(w, w.userFile(), "\ufeff# 我的设置\r\nModel = \"old\" # why\r\n\r\n[subagent]\r\nmodel = \"small\"")
	testkit.Must(w, s.Save(config.Pick{Provider: "deepseek", APIKey: "k", Model: `it's "new"`}))
	want := "provider = 'deepseek'\r\n# 我的设置\r\nModel = \"it's \\\"new\\\"\" # why\r\n\r\n[subagent]\r\nmodel = \"small\"\r\n\r\n[providers.deepseek]\r\napi_key = 'k'\r\n"
	if got := testkit.Read(w, w.userFile()); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	testkit.Write(w, w.userFile(), "broken = ")
	if testkit.Fails(t, s.Save(config.Pick{Provider: "ollama"}), "config.toml:1"); testkit.Read(w, w.userFile()) != "broken = " {
		t.Error("a broken file was overwritten")
	}
}

func TestSaveSaysWhenItWillBeOverruled(t *testing.T) {
	s := newWorld(t, sources{env: "REIN_BASE_URL=https://a.test"}).load()
	if err := s.Save(config.Pick{Provider: "ollama", Model: "m"}); err != nil || s.Provider() != "ollama" {
		t.Fatalf("the provider is %q: %v", s.Provider(), err)
	}
	testkit.Contains(t, strings.Join(s.Notices, "\n"), "REIN_BASE_URL")
}
