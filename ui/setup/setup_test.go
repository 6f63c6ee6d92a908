package setup

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"rein/internal/config"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/ui/theme"
)

func emptySettings(t *testing.T) *config.Settings {
	t.Helper()
	names := []string{"REIN_PROVIDER", "REIN_BASE_URL", "REIN_API_KEY", "REIN_MODEL", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "OLLAMA_HOST"}
	for _, p := range llm.Presets {
		names = append(names, p.KeyVars...)
	}
	for _, name := range names {
		t.Setenv(name, "")
	}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	settings, err := config.Load(t.TempDir(), config.Flags{})
	testkit.Must(t, err)
	return settings
}

var (
	enter = tea.KeyPressMsg{Code: tea.KeyEnter}
	down  = tea.KeyPressMsg{Code: tea.KeyDown}
	esc   = tea.KeyPressMsg{Code: tea.KeyEscape}
)

func letter(r rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: r, Text: string(r)} }

// send runs each message, and the work that it starts, to the end.
func send(w *wizard, msgs ...tea.Msg) {
	for _, msg := range msgs {
		for _, cmd := w.Update(msg); cmd != nil && w.top().cancel != nil; {
			_, cmd = w.Update(cmd())
		}
	}
}

func wantScreen(t *testing.T, model tea.Model, parts ...string) string {
	t.Helper()
	screen := ansi.Strip(model.View().Content)
	testkit.Contains(t, screen, parts...)
	return screen
}

func TestLocalServersAreAskedOnlyOnRequest(t *testing.T) {
	localWait = time.Minute
	model := llmtest.Start(t, llmtest.Say("OK"))
	asked := make(chan string, 10)
	website := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Header.Get("Authorization")
		fmt.Fprint(w, "<html>another program on a usual port</html>")
	}))
	defer website.Close()
	settings := emptySettings(t)
	t.Setenv("REIN_API_KEY", "for-the-chosen-server")
	w := newWizard(t.Context(), settings, []config.Pick{{BaseURL: website.URL}, {BaseURL: model.URL}})
	if send(w, down, down); len(asked) > 0 {
		t.Error("a server was asked before the user chose to look")
	}
	send(w, enter)
	if screen := wantScreen(t, w, model.URL, "models: 1"); strings.Contains(screen, website.URL) || <-asked != "" {
		t.Errorf("a website got a key or counts as a model server:\n%s", screen)
	}
	send(w, enter, enter)
	if o, err := settings.Connection("", ""); w.outcome != Configured || o.Model != llmtest.Model || !strings.HasPrefix(o.BaseURL, model.URL) {
		t.Errorf("the outcome is %v with %+v, %v", w.outcome, o, err)
	}

	w = newWizard(t.Context(), emptySettings(t), []config.Pick{{BaseURL: website.URL}})
	send(w, down, down, enter)
	wantScreen(t, w, "Nothing answers at", website.URL)
}

func TestAnAnswerAfterEscSavesNothing(t *testing.T) {
	model := llmtest.Start(t, llmtest.Say("OK"))
	w := newWizard(t.Context(), emptySettings(t), nil)
	answer := w.test(config.Pick{BaseURL: model.URL, Model: "m"})()
	if send(w, esc, answer); w.outcome == Configured || w.settings.Provider() != "" {
		t.Error("a cancelled test was saved")
	}
}

func TestPagesFitAnyTerminal(t *testing.T) {
	w := newWizard(t.Context(), emptySettings(t), nil)
	models := []string{"a\x1b]0;title\a\nb", strings.Repeat("模型", 90)}
	for i := range 500 {
		models = append(models, fmt.Sprint("model-", i))
	}
	for _, open := range []func() tea.Cmd{
		func() tea.Cmd { return nil }, w.askProvider, w.askURL,
		func() tea.Cmd { return w.askModel(config.Pick{}, models, nil) },
		func() tea.Cmd { return w.fail("Failed", fmt.Errorf("%s", strings.Repeat("很长 ", 900)), nil) },
	} {
		open()
		for _, size := range []tea.WindowSizeMsg{{Width: 140, Height: 40}, {Width: 60, Height: 18}, {Width: 20, Height: 6}} {
			send(w, size)
			lines := strings.Split(w.View().Content, "\n")
			for _, line := range lines {
				if theme.Width(line) > size.Width || len(lines) > size.Height || strings.Contains(line, "\x1b]") {
					t.Fatalf("%q of %d lines does not fit %v", line, len(lines), size)
				}
			}
		}
	}
}

func TestTheFilterPrefersAnExactName(t *testing.T) {
	w := newWizard(t.Context(), emptySettings(t), nil)
	w.askModel(config.Pick{}, []string{"big-chat", "chat", "coder"}, nil)
	send(w, tea.PasteMsg{Content: "Cha"})
	if screen := wantScreen(t, w, "▸ big-chat", "as typed"); strings.Contains(screen, "coder") {
		t.Errorf("the list is not filtered:\n%s", screen)
	}
	send(w, letter('t'))
	wantScreen(t, w, "▸ chat")
}

// rest stands for a pause in the user's input.
type rest struct{}

func TestOnlyALoneYTrusts(t *testing.T) {
	long := strings.Fields(strings.Repeat("claim ", 30))
	y, pageDown := letter('y'), tea.KeyPressMsg{Code: tea.KeyPgDown}
	for name, c := range map[string]struct {
		claims []string
		input  []tea.Msg
		want   bool
	}{
		"a lone y":            {long[:1], []tea.Msg{rest{}, y}, true},
		"typed ahead":         {long[:1], []tea.Msg{y}, false},
		"the end of a word":   {long[:1], []tea.Msg{rest{}, letter('m'), y}, false},
		"the start of a word": {long[:1], []tea.Msg{rest{}, y, letter('o')}, false},
		"Enter":               {long[:1], []tea.Msg{rest{}, enter}, false},
		"a paste":             {long[:1], []tea.Msg{rest{}, tea.PasteMsg{Content: "y"}}, false},
		"y, then Esc":         {long[:1], []tea.Msg{rest{}, y, esc}, false},
		"lines unseen":        {long, []tea.Msg{rest{}, y}, false},
		"lines seen":          {long, []tea.Msg{rest{}, pageDown, y}, true},
	} {
		t.Run(name, func(t *testing.T) {
			q := &trustPage{frame: newFrame(), claims: c.claims}
			q.Init()
			q.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
			for _, msg := range append(c.input, rest{}) {
				if msg != (rest{}) {
					q.Update(msg)
					continue
				}
				for n := range q.inputs + 1 {
					q.Update(quiet(n))
				}
			}
			if q.trusted != c.want {
				t.Errorf("trusted is %v", q.trusted)
			}
		})
	}
}
