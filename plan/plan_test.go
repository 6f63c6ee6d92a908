package plan_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/testkit"
	"rein/plan"
	"rein/tools"
)

func TestParseReadsAListAsPeopleTypeIt(t *testing.T) {
	got := plan.Format(plan.Parse("\ufeff1. One\r\n\r\n  2)  Two  words \r\n- Three\r\n4、读文件\r\n3.5 is a version").Steps)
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

// steps reads "Read ✓, Test".
func steps(list string) (all []plan.Step) {
	for text := range strings.SplitSeq(list, ", ") {
		text, done := strings.CutSuffix(text, " ✓")
		all = append(all, plan.Step{Text: text, Done: done})
	}
	return all
}

func afterReport(t *testing.T, planned, reported []plan.Step) []plan.Step {
	t.Helper()
	board := plan.NewBoard(plan.State{Approved: true, Steps: planned}, func(plan.State, int) {})
	use(t, board, tools.NewCall("plan", plan.State{Steps: reported}).Args, "")
	return board.State().Steps
}

func TestStepsAreTickedByWhatTheyAre(t *testing.T) {
	for _, c := range [][3]string{ // the plan, the report, the plan afterwards
		{"Write the parser, Update the docs", "Updated docs ✓, Write parser", "Write the parser, Update the docs ✓"},
		{"Write the parser, Update the docs", "Something else ✓, Update the docs", "Write the parser, Update the docs"},
		{"Test the parser, Ship", "Test the lexer ✓, Ship", "Test the parser, Ship"},
		{"Edit a.go, Edit b.go", "Edit `b.go`. ✓, Edit a.go", "Edit a.go, Edit b.go ✓"},
		{"Edit a.go, Edit b.go", "Edit ✓", "Edit a.go, Edit b.go"},
		{"Add a flag, Ship", "Add a flag to main.go ✓", "Add a flag ✓, Ship"},
		{"Migrate the data, Ship", "Do not migrate the data ✓, Ship", "Migrate the data, Ship"},
		{"Port to C#, Port to C", "Port to C ✓, Port to C#", "Port to C#, Port to C ✓"},
		{"修改解析器, 更新文档", "已更新文档。 ✓, 修改词法器 ✓", "修改解析器, 更新文档 ✓"},
		{"A, Test, B, Test", "A ✓, Test ✓, B, Test", "A ✓, Test ✓, B, Test"},
		{"A, Test, B, Test", "B, Test, A ✓, Test ✓", "A ✓, Test ✓, B, Test"},
		{"A ✓, Test ✓, B, Test", "Test ✓", "A ✓, Test ✓, B, Test"},
		{"A ✓, Test ✓, B, Test", "Test", "A ✓, Test ✓, B, Test"},
		{"A ✓, Test ✓, B, Test", "B ✓, Test ✓", "A ✓, Test ✓, B ✓, Test ✓"},
	} {
		if got := afterReport(t, steps(c[0]), steps(c[1])); !slices.Equal(got, steps(c[2])) {
			t.Errorf("%q, reported as %q, became\n%s", c[0], c[1], plan.Format(got))
		}
	}
}

func TestAnyOrderTicksTheSameWork(t *testing.T) {
	ticked := func(all []plan.Step) (texts []string) {
		for _, step := range all {
			if step.Done {
				texts = append(texts, step.Text)
			}
		}
		return slices.Sorted(slices.Values(texts))
	}
	rapid.Check(t, func(r *rapid.T) {
		planned := rapid.SliceOfN(rapid.SampledFrom(steps("Test, Test the parser, Edit a.go, Edit b.go, 更新文档")), 1, 8).Draw(r, "plan")
		reported := slices.Clone(rapid.Permutation(planned).Draw(r, "order"))
		for i := range reported {
			reported[i].Done = rapid.Bool().Draw(r, "done")
		}
		if got := afterReport(t, planned, reported); !slices.Equal(ticked(got), ticked(reported)) {
			r.Fatalf("got %v", got)
		}
	})
}

func TestTheDesignIsEditedWithTheStepsAndOutlastsTicking(t *testing.T) {
	board := plan.NewBoard(plan.State{Planning: true}, func(plan.State, int) {})
	const args = `{"summary":"Use a queue.\n\n## Steps\n- are below","steps":[{"text":"a"},{"text":"b"}]}`
	action, err := board.Tool().Prepare(args)
	testkit.Must(t, err)
	edited := strings.NewReplacer("queue", "stack", "\n", "\r\n").Replace(action.Plan)
	_, told := use(t, board, args, "\ufeff"+edited)
	testkit.Contains(t, told, "changed the plan", "Use a stack.")
	use(t, board, `{"summary":"Use a heap.","steps":[{"text":"a","done":true},{"text":"b"}]}`, "")
	testkit.Equal(t, board.State().Text(), "Use a stack.\n\n## Steps\n- are below\n\n## Steps\n\n1. a (done)\n2. b\n")
}
