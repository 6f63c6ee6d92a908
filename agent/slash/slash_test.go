package slash

import (
	"testing"

	"rein/internal/testkit"
)

func TestAMessageIsReadAsACall(t *testing.T) {
	for message, want := range map[string]Call{
		"/undo":                  {"undo", ""},
		"/plan  add\na filter\n": {"plan", "add\na filter"},
		"/plan\u3000写周报":         {"plan", "写周报"},
		"/":                      {"", ""},
	} {
		call, slashed := Read(message)
		testkit.Equal(t, slashed, true)
		testkit.Equal(t, call, want)
	}
	_, slashed := Read("and/or")
	testkit.Equal(t, slashed, false)
}

func TestATableFindsACommandInAnyCaseAndChecksItsArgument(t *testing.T) {
	table := Table[int]{Shared(Undo, 1), Shared(Plan, 2)}
	found, err := table.Find(Call{"PLAN", "a task"})
	testkit.Must(t, err)
	testkit.Equal(t, found.Run, 2)
	found, err = table.Find(Call{"other", "words"})
	testkit.Must(t, err)
	testkit.Equal(t, found == nil, true)
	_, err = table.Find(Call{"undo", "all"})
	testkit.Fails(t, err, "/undo takes no argument")
}

func TestAPathIsNoMistypedCommand(t *testing.T) {
	for message, want := range map[string]bool{"/udno": true, "/etc/hosts": false, "/a.txt": false, "/tmp is full": false} {
		call, _ := Read(message)
		testkit.Equal(t, call.Mistyped(), want)
	}
}
