package tools

import "testing"

func TestAChoiceInTheSyntaxOfTheGrepCommandIsPointedOut(t *testing.T) {
	d := newDesk(t, map[string]string{"f": "one\n"})
	d.says("grep", `{"pattern":"one\\|two"}`, "write a|b")
}
