// Package plan holds plan mode, the plan and the tool that proposes it and ticks it off.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"rein/internal/lazy"
	"rein/internal/safetext"
)

// Step is one line of a plan.
type Step struct {
	Text string `json:"text"`
	Done bool   `json:"done,omitempty"`
}

// State is plan mode and the checklist. Its JSON form is stored in saved conversations.
type State struct {
	// Planning is plan mode: nothing may change until a plan is approved.
	Planning bool `json:"planning,omitempty"`
	// Summary is the design, in Markdown.
	Summary string `json:"summary,omitempty"`
	Steps   []Step `json:"steps,omitempty"`
	// Approved tells a plan that the user accepted from a checklist that the model keeps for itself.
	Approved bool `json:"approved,omitempty"`
}

// Done counts the finished steps.
func (s State) Done() (count int) {
	for _, step := range s.Steps {
		if step.Done {
			count++
		}
	}
	return count
}

// Next returns the index of the first step that is not done, or the number of steps if all are.
func (s State) Next() (index int) {
	for index < len(s.Steps) && s.Steps[index].Done {
		index++
	}
	return index
}

// Format writes steps as a numbered list, one a line.
func Format(steps []Step) string {
	var list strings.Builder
	for i, step := range steps {
		mark := ""
		if step.Done {
			mark = " (done)"
		}
		fmt.Fprintf(&list, "%d. %s%s\n", i+1, step.Text, mark)
	}
	return list.String()
}

var listMarker = lazy.Regexp(`^(\d+[.)]\s+|\d+、\s*|[-*]\s+)`)

// stepsHeading parts the design from the steps where a plan is one text, as in the user's editor.
const stepsHeading = "## Steps"

// Text writes the design, if there is one, above the steps.
func (s State) Text() string { return WithDesign(s.Summary, Format(s.Steps)) }

// WithDesign puts a design, which may be empty, above a list of steps.
func WithDesign(design, list string) string {
	if design == "" {
		return list
	}
	return design + "\n\n" + stepsHeading + "\n\n" + list
}

// Parse reads a [State.Text] as a person may have edited it: one step a line, numbered or not.
func Parse(text string) (s State) {
	lines := strings.Split(safetext.Newlines(strings.TrimPrefix(text, "\ufeff")), "\n")
	for at, line := range slices.Backward(lines) { // the design may have such a heading of its own
		if strings.EqualFold(strings.Join(strings.Fields(line), " "), stepsHeading) {
			s.Summary, lines = strings.TrimSpace(strings.Join(lines[:at], "\n")), lines[at+1:]
			break
		}
	}
	for _, line := range lines {
		if line = tidy(line); line != "" {
			s.Steps = append(s.Steps, Step{Text: line})
		}
	}
	return s
}

// tidy puts a step on one line, without a number of its own.
func tidy(text string) string {
	return listMarker().ReplaceAllString(strings.Join(strings.Fields(text), " "), "")
}
