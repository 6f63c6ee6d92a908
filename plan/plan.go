// Package plan holds plan mode, the plan and the tool that proposes it and ticks it off.
package plan

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Step is one line of a plan.
type Step struct {
	Text string `json:"text"`
	Done bool   `json:"done,omitempty"`
}

// State is plan mode and the checklist. Its JSON form is stored in saved conversations.
type State struct {
	// Planning is plan mode: nothing may change until a plan is approved.
	Planning bool   `json:"planning,omitempty"`
	Steps    []Step `json:"steps,omitempty"`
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

var listMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+[.)]\s+|\d+、\s*|[-*]\s+)`) })

// Parse reads a list as a person may have edited it: one step a line, numbered or not.
func Parse(text string) (steps []Step) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = tidy(line); line != "" {
			steps = append(steps, Step{Text: line})
		}
	}
	return steps
}

// tidy puts a step on one line, without a number of its own.
func tidy(text string) string {
	return listMarker().ReplaceAllString(strings.Join(strings.Fields(text), " "), "")
}
