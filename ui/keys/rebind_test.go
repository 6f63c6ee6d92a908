package keys

import (
	"strings"
	"testing"

	"rein/internal/testkit"
)

// rebound takes lines such as "send=ctrl+s,f2".
func rebound(lines ...string) ([]Binding, error) {
	var choices []Choice
	for _, line := range lines {
		name, keys, _ := strings.Cut(line, "=")
		choices = append(choices, Choice{name, strings.FieldsFunc(keys, func(r rune) bool { return r == ',' }), "config.toml:7"})
	}
	return Rebound(Table, choices)
}

func labelsOf(table []Binding, name string) string {
	for _, b := range table {
		if b.Name == name {
			return strings.Join(b.Labels(), " ")
		}
	}
	return ""
}

func TestEveryRowCanBeReboundByItsName(t *testing.T) {
	for _, b := range Table {
		if b.Name == "" {
			t.Fatalf("%q needs a name in names.go", b.Does)
		}
		testkit.Must(t, b.clashIn(Table))
		table, err := rebound(b.Name + "=f9")
		testkit.Must(t, err)
		testkit.Equal(t, labelsOf(table, b.Name), "F9")
		_, err = rebound(b.Name + "=" + strings.Join(b.Labels(), ",")) // as the manual spells them
		testkit.Must(t, err)
	}
}

func TestKeysAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		" Ctrl+S ": "Ctrl+S", "shift + control + PageUp": "Ctrl+Shift+Pgup", "ctrl-t": "Ctrl+T", "Return": "Enter",
		"shift+z": "Z", "option+É": "Alt+É", "是": "是", "+": "+", "ctrl++": "Ctrl++", "alt+-": "Alt+-", "F12": "F12",
	} {
		table, err := rebound("Side-By-Side=" + written)
		testkit.Must(t, err)
		testkit.Equal(t, labelsOf(table, "side_by_side"), want)
	}
}

func TestKeysCanBeSwappedAndEnterIsNeverDead(t *testing.T) {
	table, err := rebound("accept=n", "reject=y", "send=ctrl+s")
	testkit.Must(t, err)
	testkit.Equal(t, labelsOf(table, "accept")+labelsOf(table, "reject"), "ny")
	testkit.Equal(t, labelsOf(table, "new_line"), "Enter Shift+Enter Alt+Enter Ctrl+J")
	testkit.Equal(t, labelsOf(Table, "send"), "Enter")
	_, err = rebound("new_line=enter", "send=alt+enter")
	testkit.Must(t, err)
}

func TestFaultsAreRefusedByName(t *testing.T) {
	for lines, want := range map[string]string{
		"sned=f2":                "keys.sned is no action; did you mean send?",
		"send=ctrl+r":            `keys.send cannot be "ctrl+r", which is the key of history (Composer)`,
		"accept=ctrl+c":          "the key of cancel (Anywhere)",
		"search=ctrl+g":          "the key of edit_message (Composer)",
		"accept=f2;reject=f2":    "the key of reject (Review)",
		"send=crtl+s":            `keys.send cannot be "crtl+s": there is no such key`,
		"send=ctrl+":             "no such key",
		"send=ctrl+s ctrl+t":     "several as a list",
		"send=ctrl+m":            "send that as enter",
		"accept=shift+1":         "the character that it types",
		"send=s":                 "could then not be typed",
		"next_pane=space":        "could then not be typed",
		"send=":                  "needs at least one key",
		"new_line=f2;newLine=f3": "already set",
	} {
		_, err := rebound(strings.Split(lines, ";")...)
		testkit.Fails(t, err, "config.toml:7: ", want)
	}
}
