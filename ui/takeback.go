package ui

import (
	"cmp"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/words"
	"rein/ui/timeline"
)

// mayTakeBack reports whether a step may have changed anything. What a rehearsal built or committed is not among its Changes.
func mayTakeBack(step *timeline.Step) bool {
	return len(step.Changes) > 0 || step.Action.Sealed && step.Outcome.Note != "" && step.Parent == nil
}

// takeBack reverses the changes of a step and of the later edits that are shown with it, and leaves the conversation as it is.
// Among several files the user picks one, or all.
func takeBack(e *env, step *timeline.Step, later ...*timeline.Step) tea.Cmd {
	switch {
	case e.replay():
		return e.footer.flash("A replay changes nothing")
	case !mayTakeBack(step):
		return e.footer.flash("This step changed no files")
	}
	numbers, changes := []int{cmp.Or(step.Parent, step).Number}, step.Changes
	for _, edit := range later {
		numbers, changes = append(numbers, cmp.Or(edit.Parent, edit).Number), change.Merge(slices.Concat(changes, edit.Changes))
	}
	numbers = slices.Compact(numbers)
	var all []string // none stands for the whole step; but a sub-agent's is only a part of the one that delegated
	if step.Parent != nil {
		for _, c := range changes {
			all = append(all, c.Path)
		}
	}
	plan := func(what string, paths []string) func() tea.Cmd {
		return func() tea.Cmd { return planTakeBack(e, what, numbers, changes, paths) }
	}
	whole := stepsNamed(step, later)
	return e.inOrder(func() then {
		files := change.Load(changes, e.Content)
		if len(files) < 2 {
			return plan(whole, all)
		}
		choices := []choice{{label: "All " + words.Count(len(files), "file"), pick: plan(whole, all)}}
		for _, file := range files {
			paths := slices.DeleteFunc([]string{file.Path, file.From}, func(path string) bool { return path == "" })
			choices = append(choices, choice{label: file.Path, pick: plan(file.Path+" of "+whole, paths)})
		}
		return func() tea.Cmd { return newPicker(e, "Take back what of "+whole+"?", choices).open() }
	})
}

func planTakeBack(e *env, what string, steps []int, changes []change.Change, paths []string) tea.Cmd {
	const verb = "take it back"
	return e.inOrder(func() then {
		planned, err := e.Agent.TakeBack(steps, changes, paths...)
		if errors.Is(err, checkpoint.ErrNothing) {
			return func() tea.Cmd { return e.footer.flash("Nothing of that is left to take back") }
		} else if err != nil {
			return func() tea.Cmd { return e.footer.flash("Cannot " + verb + ": " + err.Error()) }
		}
		lead := "The conversation stays, and the model is told."
		if planned.Waits {
			lead += " A command is running, so this happens when it ends, and only if the files are as the step left them."
		}
		return confirmRestore(e, "Take back "+what+"?", lead, planned.Preview, func() then { return e.failed(verb, planned.Apply()) })
	})
}
