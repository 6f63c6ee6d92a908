// Package transcript writes a conversation's events as plain text, JSON lines or Markdown.
package transcript

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"rein/agent"
	"rein/internal/change"
	"rein/internal/safetext"
	"rein/plan"
)

// Text writes the Thought/Action/Observation trajectory for a terminal.
type Text struct {
	Out io.Writer
	// Brief keeps each part of a step to one line, and leaves out what the user already has: prompts and answers.
	Brief bool
}

// Write writes one event, if it is of a kind that shows.
func (t Text) Write(event agent.Event) {
	if rejudged(event) {
		return
	}
	switch event.Kind {
	case agent.Replied:
		t.part(event, "Thought", thought(event))
		if !t.Brief {
			t.part(event, "Answer", Answer(event))
		}
	case agent.Prompted:
		if !t.Brief {
			fmt.Fprintf(t.Out, "── %s\n", when(event))
			t.part(event, "You", event.Text)
		}
	case agent.Acted:
		if action := event.Action; t.Brief {
			t.part(event, "Action", safetext.Visible(toolOf(action)+" "+cmp.Or(action.Title, action.Args)))
		} else {
			t.part(event, "Action", call(action))
		}
	case agent.Observed:
		switch {
		case !t.Brief:
			t.part(event, "Observation", observation(event))
		case event.Outcome.Summary == "":
			t.part(event, "Observation", outcome(event)+" · "+event.Text)
		default:
			t.part(event, "Observation", outcome(event))
		}
	case agent.Finished:
		if t.Remark(event); !t.Brief {
			t.part(event, "Changed", changed(event))
		}
	case agent.Planned:
		if !t.Brief {
			t.part(event, "Design", design(event))
			t.part(event, "Plan", plan.Format(event.Plan.Steps))
		}
	default:
		t.Remark(event)
	}
}

// Remark writes only what rein itself has to say: notices, retries, and why a turn stopped.
func (t Text) Remark(event agent.Event) {
	text := event.Text
	if event.Kind == agent.Retrying {
		text = Retry(event)
	}
	if text != "" && (event.Kind == agent.Noticed || event.Kind == agent.Retrying || event.Kind == agent.Finished) {
		fmt.Fprintf(t.Out, "rein: %s\n", strings.ReplaceAll(safetext.Clean(text), "\n", "\n      "))
	}
}

// Retry says why a request failed, and when it is tried again.
func Retry(retrying agent.Event) string {
	return fmt.Sprintf("%s\nTrying again in %s.", retrying.Text, retrying.Wait.Round(100*time.Millisecond))
}

func (t Text) part(event agent.Event, label, text string) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	if t.Brief {
		first, _, _ := strings.Cut(text, "\n")
		if short := fmt.Sprintf("%.160s", first); short != text {
			text = short + " …"
		}
	}
	head := fmt.Sprintf("%4s %-12s ", number(event), label)
	fmt.Fprintln(t.Out, head+strings.ReplaceAll(safetext.Clean(text), "\n", "\n"+strings.Repeat(" ", len(head))))
}

// number is an event's step, under its parent's for a sub-agent.
func number(event agent.Event) string {
	switch {
	case event.Parent != 0:
		return fmt.Sprintf("%d.%d", event.Parent, event.Step)
	case event.Step != 0:
		return fmt.Sprint(event.Step)
	}
	return ""
}

func thought(reply agent.Event) string {
	return agent.Thought(reply.Message.Thought, reply.Message.Text, len(reply.Message.Calls) > 0)
}

// Answer returns what the main agent says to the user in this event, if anything.
func Answer(event agent.Event) string {
	if event.Kind != agent.Replied || event.Parent != 0 || len(event.Message.Calls) > 0 {
		return ""
	}
	return event.Message.Text
}

// design is a plan's summary. It is left out once the work has begun, or every tick would repeat it.
func design(planned agent.Event) string {
	if planned.Plan.Done() > 0 {
		return ""
	}
	return planned.Plan.Summary
}

func when(event agent.Event) string { return event.Time.Local().Format(time.DateTime) }

// changed lists the files that a turn changed, one a line.
func changed(end agent.Event) string {
	var list strings.Builder
	for _, path := range change.FilePaths(end.Changes) {
		fmt.Fprintln(&list, safetext.Visible(path))
	}
	return list.String()
}

// observation is the outcome, and all that the model was told.
func observation(event agent.Event) string {
	if event.Text == event.Outcome.Summary {
		return outcome(event)
	}
	return outcome(event) + "\n" + event.Text
}

// outcome is an observation at a glance.
func outcome(event agent.Event) string {
	parts := []string{string(event.Outcome.Status)}
	if event.Outcome.Summary != "" {
		parts = append(parts, event.Outcome.Summary)
	}
	if event.Outcome.Note != "" {
		parts = append(parts, event.Outcome.Note)
	}
	if elapsed := event.Outcome.Elapsed.Round(time.Millisecond); elapsed > 0 {
		parts = append(parts, elapsed.String())
	}
	if files := change.FilePaths(event.Changes); len(files) == 1 {
		parts = append(parts, "changed "+files[0])
	} else if len(files) > 1 {
		parts = append(parts, fmt.Sprintf("changed %d files", len(files)))
	}
	return strings.Join(parts, " · ")
}
