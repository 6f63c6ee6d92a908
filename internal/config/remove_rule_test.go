package config_test

import (
	"os"
	"strings"
	"testing"

	"rein/internal/testkit"
)

func TestRemovingARuleKeepsTheRestOfTheFile(t *testing.T) {
	for before, after := range map[string]string{
		`rules.allow = ["X"]`:                               `rules.allow = []`,
		`rules.allow = "X" # mine`:                          `rules.allow = [] # mine`,
		`rules.allow = ["X", 'run(b)']`:                     `rules.allow = ['run(b)']`,
		`rules.allow = ["run(a)", ' X ']`:                   `rules.allow = ["run(a)"]`,
		`rules = {allow = ["X", "run(a)","X"], deny=["X"]}`: `rules = {allow = ["run(a)"], deny=["X"]}`,
		`rules.allow = ["run(gone)"] # "X"`:                 `rules.allow = ["run(gone)"] # "X"`,

		"[rules]\nallow = [\n  \"run(a)\", # 测试\n  \"X\",\n]\n":             "[rules]\nallow = [\n  \"run(a)\", # 测试\n]\n",
		"[rules]\nallow = [\n  \"X\", # why\n  \"run(a)\"\n]\n":             "[rules]\nallow = [\n  # why\n  \"run(a)\"\n]\n",
		"\ufeff[rules]\r\nallow = [\r\n  \"run(a)\",\r\n  '''X'''\r\n]\r\n": "\ufeff[rules]\r\nallow = [\r\n  \"run(a)\",\r\n]\r\n",
	} {
		spell := strings.NewReplacer("X", "run(go test *)").Replace
		w := newWorld(t, sources{user: spell(before)})
		testkit.Must(t, w.load().RemoveUserRule("allow", "run(go test *)"))
		text, err := os.ReadFile(w.userFile())
		testkit.Must(t, err)
		testkit.Equal(t, string(text), spell(after))
	}
}

func TestAFileThatCannotBeEditedExactlyIsLeftAlone(t *testing.T) {
	for _, file := range []string{
		"\xff\xfe" + strings.Join(strings.Split(`rules.allow = ["run(a)"]`, ""), "\x00") + "\x00",
		"rules.allow = [ \"run(a)\"\n              , \"run(b)\" ]\n",
	} {
		w := newWorld(t, sources{user: file})
		if w.load().RemoveUserRule("allow", "run(a)") == nil {
			t.Errorf("%q gave no error", file)
		}
		text, err := os.ReadFile(w.userFile())
		testkit.Must(t, err)
		testkit.Equal(t, string(text), file)
	}
}

func TestRemovingASavedRuleKeepsWhatAnotherReinSaved(t *testing.T) {
	w := newWorld(t, sources{})
	mine := w.load()
	testkit.Must(t, mine.SaveRules([]string{"run(a)"}))
	testkit.Must(t, w.load().SaveRules([]string{"run(b)"}))
	testkit.Must(t, mine.RemoveSavedRule("run(a)"))
	left := w.load().Rules.Allow
	testkit.Equal(t, len(left), 1)
	testkit.Equal(t, left[0].Text, "run(b)")
	testkit.Must(t, mine.RemoveSavedRule("run(b)"))
	testkit.Equal(t, len(w.load().Rules.Allow), 0)
}
