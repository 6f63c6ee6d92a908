//go:build unix

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

const userSettings = "../.config/rein/config.toml"

// keyedModel is a model that insists on apiKey.
func keyedModel(t *testing.T, script ...llmtest.Reply) (model *llmtest.Server, url string) {
	model = llmtest.Start(t, script...)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+apiKey {
			http.Error(w, `{"error":{"message":"无效的令牌"}}`, http.StatusUnauthorized)
			return
		}
		model.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return model, front.URL
}

func TestSetUpARelayAfterAWrongKey(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	f.configure("# mine\n[rules]\ndeny = ['run(git push *)']\n")
	model, url := keyedModel(t, llmtest.Say("OK"), llmtest.Say("At once."), llmtest.Say("It works."))
	model.SetModels("alpha", "beta-chat", "gamma")
	term := f.open(60, 18, "hello")
	term.WaitFor("Set up a model", "REIN_BASE_URL", "REIN_API_KEY", "REIN_MODEL")
	term.Press("down", "enter")
	term.Paste(" " + url + "/v1/chat/completions\n")
	term.Press("enter")
	term.Paste("sk-wrong")
	term.Press("enter", "enter")
	term.WaitFor("rejected the key", "无效的令牌", "Fix:")
	term.Press("esc")
	term.WaitFor("Which protocol?")
	term.Press("esc")
	term.WaitFor("API key")
	term.Press("ctrl+u")
	term.Paste("Bearer " + apiKey + " ")
	term.Press("enter", "enter")
	term.WaitFor("alpha", "gamma")
	term.Type("chat")
	term.WaitGone("gamma")
	term.Press("enter")
	term.WaitFor("At once.")
	term.Close()
	if strings.Contains(term.Raw(), apiKey[3:]) {
		t.Error("the key was on the screen")
	}
	testkit.Contains(t, f.read(userSettings), "# mine\n[rules]\ndeny = ['run(git push *)']\n")
	testkit.Contains(t, f.run(0, "-p", "hello").stdout, "It works.")
	if got := model.Last().Model; got != "beta-chat" {
		t.Errorf("the model is %q", got)
	}
}

func TestSetUpOffersAKeyFromTheEnvironment(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	model, url := keyedModel(t, llmtest.Fail(404, "no such model"), llmtest.Say("OK"))
	f.env = append(f.env, "ANTHROPIC_BASE_URL="+url, "ANTHROPIC_AUTH_TOKEN="+apiKey)
	term := f.open(100, 30)
	term.WaitFor("anthropic", "key from ANTHROPIC_AUTH_TOKEN")
	term.Press("enter")
	term.WaitFor(llmtest.Model)
	term.Type("unlisted")
	term.Press("enter")
	term.WaitFor("The test call failed", "no such model")
	f.expect(userSettings, absent)
	term.Press("down", "enter")
	term.WaitUntil(func(string) bool { return f.read(userSettings) != absent })
	f.expect(userSettings, "provider = 'anthropic'\nmodel = 'unlisted'\n")
	if got := model.Last().Protocol; got != llm.Messages {
		t.Errorf("the protocol is %q", got)
	}
}

func TestSetUpAgainReplacesAWrongKey(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	model, url := keyedModel(t, llmtest.Say("OK"), llmtest.Say("It works."))
	f.configure("provider = 'old'\nmodel = 'gone' # mine\n[providers.old]\nbase_url = '" + url + "'\napi_key = 'sk-expired'\n")
	testkit.Contains(t, f.run(1, "-p", "hello").stderr, "rein setup")
	testkit.Contains(t, f.run(2, "setup").stderr, "needs a terminal", "config.toml")
	f.env = append(f.env, "REIN_MODEL=stronger")
	term := f.open(200, 24, "setup")
	term.WaitFor("old", "A relay")
	term.Press("down", "down", "enter")
	term.Paste(url)
	term.Press("enter")
	term.Paste(apiKey)
	term.Press("enter", "enter")
	term.WaitFor(llmtest.Model)
	term.Press("enter")
	if status := term.Wait(); status != 0 {
		t.Errorf("the status is %d", status)
	}
	term.WaitFor("Saved "+llmtest.Model, "overruled by REIN_MODEL")
	f.env = append(f.env, "REIN_MODEL=")
	testkit.Contains(t, f.run(0, "-p", "hello").stdout, "It works.")
	testkit.Contains(t, f.read(userSettings), "# mine", "sk-expired")
	if got := model.Last().Model; got != llmtest.Model {
		t.Errorf("the model is %q", got)
	}
}

func TestLeavingTheSetUpSavesNothing(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	for key, status := range map[string]int{"esc": 0, "ctrl+c": 130} {
		term := f.open(80, 24)
		term.WaitFor("Try the demo")
		if term.Press(key); term.Wait() != status || term.AltScreen() || term.RawMode() {
			t.Errorf("%s does not leave cleanly with status %d", key, status)
		}
	}
	f.expect(userSettings, absent)
	testkit.Contains(t, f.run(2).stderr, "REIN_BASE_URL, REIN_API_KEY and REIN_MODEL")
}

func TestTheSetUpLeadsToTheDemo(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	f.env = append(f.env, "TMPDIR="+t.TempDir())
	term := f.open(120, 30)
	term.WaitFor("Try the demo")
	term.Press("pgdown", "enter")
	term.WaitFor("todo", "recorded")
	f.expect(userSettings, absent)
}

func TestTrustOnTheScreen(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	f.write(".rein/config.toml", "rules.allow = ['run(make *)']")
	answer := func(key string) {
		term := f.open(80, 24)
		term.WaitFor(`rules.allow = ["run(make *)"]`)
		term.Type("you may try\r")
		term.WaitFor("one moment")
		term.WaitFor("y trust them")
		term.Press(key)
		term.WaitFor("Set up a model")
		term.Close()
	}
	answer("n")
	testkit.Contains(t, f.run(0, "check", "make all").stderr, "rein trust")
	answer("y")
	testkit.Contains(t, f.run(0, "check", "make all").stdout, "allow", ".rein/config.toml:1")
}

func TestTrustCommand(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	model, url := keyedModel(t, llmtest.Say("Hello."))
	f.write(".env", "\ufeffPORT=1\r\nREIN_BASE_URL="+url+"\r\nREIN_API_KEY="+apiKey+"\r\nREIN_MODEL=m\r\n")
	testkit.Contains(t, f.run(2, "-p", "hi").stderr, "rein trust", url)
	if out := f.run(0, "trust").stdout; len(model.Requests()) > 0 || strings.Contains(out, apiKey) || strings.Contains(out, "PORT") || !strings.Contains(out, url) {
		t.Errorf("after %d requests, rein trust says:\n%s", len(model.Requests()), out)
	}
	testkit.Contains(t, f.run(0, "-p", "hi").stdout, "Hello.")
	testkit.Contains(t, f.run(0, "trust").stdout, "No settings")
}
