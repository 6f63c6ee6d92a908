package plan_test

import (
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/plan"
	"rein/tools"
)

func TestParseReadsAListAsPeopleTypeIt(t *testing.T) {
	got := plan.Format(plan.Parse("\ufeff1. One\r\n\r\n  2)  Two  words \r\n- Three\r\n4、读文件\r\n3.5 is a version"))
	if want := "1. One\n2. Two words\n3. Three\n4. 读文件\n5. 3.5 is a version\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func use(t *testing.T, board *plan.Board, args, approved string) (tools.Kind, string) {
	t.Helper()
	action, err := board.Tool().Prepare(args)
	testkit.Must(t, err)
	result, err := action.Run(t.Context(), tools.Grant{Subject: tools.Subject{Plan: approved}})
	testkit.Must(t, err)
	return action.Kind, result.Text
}

func TestApprovalEndsPlanModeWithOnlyTheKeptSteps(t *testing.T) {
	board := plan.NewBoard(plan.State{Planning: true}, func(plan.State, int) {})
	kind, told := use(t, board, `{"steps":[{"text":"a","done":true},{"text":"b"},{"text":"c"}]}`, "1. a\n3. c\n")
	state := board.State()
	if kind != tools.Proposal || state.Planning || !state.Approved || plan.Format(state.Steps) != "1. a\n2. c\n" {
		t.Errorf("a %s left %+v", kind, state)
	}
	if !strings.Contains(told, "changed the plan") || !strings.Contains(told, "2. c") {
		t.Errorf("the model was told %q", told)
	}
}

func TestProgressTicksAnApprovedPlanButCannotRewriteIt(t *testing.T) {
	open, done := []plan.Step{{Text: "a"}, {Text: "c"}}, []plan.Step{{Text: "a", Done: true}, {Text: "c", Done: true}}
	for name, c := range map[string]struct {
		state      plan.State
		args, want string
	}{
		"ticks":             {plan.State{Approved: true, Steps: open}, `[{"text":"1. a","done":true},{"text":"c"}]`, "1. a (done)\n2. c\n"},
		"reworded":          {plan.State{Approved: true, Steps: open}, `[{"text":"A!","done":true},{"text":"C!"}]`, "1. a (done)\n2. c\n"},
		"reordered":         {plan.State{Approved: true, Steps: open}, `[{"text":"c","done":true},{"text":"a"}]`, "1. a\n2. c (done)\n"},
		"dropped step back": {plan.State{Approved: true, Steps: open}, `[{"text":"a"},{"text":"b","done":true},{"text":"c"}]`, "1. a\n2. c\n"},
		"only one":          {plan.State{Approved: true, Steps: open}, `[{"text":"c","done":true}]`, "1. a\n2. c (done)\n"},
		"after the plan":    {plan.State{Approved: true, Steps: done}, `[{"text":"x"}]`, "1. x\n"},
		"own checklist":     {plan.State{Steps: open}, `[{"text":"x","done":true}]`, "1. x (done)\n"},
	} {
		board := plan.NewBoard(c.state, func(plan.State, int) {})
		kind, _ := use(t, board, `{"steps":`+c.args+`}`, "")
		if got := plan.Format(board.State().Steps); kind != tools.Internal || got != c.want {
			t.Errorf("%s: a %s left %q, want %q", name, kind, got, c.want)
		}
	}
}

func TestAnEmptyPlanIsRefused(t *testing.T) {
	board := plan.NewBoard(plan.State{Planning: true}, nil)
	if _, err := board.Tool().Prepare(`{"steps":[{"text":" "}]}`); err == nil {
		t.Error("an empty plan was proposed")
	}
}
