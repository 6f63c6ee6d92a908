package transcript

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"rein/agent"
	"rein/plan"
)

// JSON writes one event a line, in the form that scripts rely on.
type JSON struct {
	Out io.Writer
	// Prompts adds what the user said, which the caller of a live run already knows.
	Prompts bool

	conversation string
	step         int // the latest, for events that belong to none
}

type line struct {
	Type   string  `json:"type"`
	Step   int     `json:"step"`
	Parent int     `json:"parent,omitempty"`
	Text   *string `json:"text,omitempty"`

	Tool    string          `json:"tool,omitempty"`
	Args    json.RawMessage `json:"args,omitempty"`
	Verdict string          `json:"verdict,omitempty"`
	Sealed  bool            `json:"sealed,omitempty"`
	Note    string          `json:"note,omitempty"`
	OK      *bool           `json:"ok,omitempty"`
	Status  agent.Status    `json:"status,omitempty"`
	Changed []string        `json:"changed,omitempty"`
	*plan.State
	*totals
	Reason       agent.Reason `json:"reason,omitempty"`
	Conversation string       `json:"conversation,omitempty"`
}

type totals struct {
	Input     int     `json:"input_tokens"`
	Output    int     `json:"output_tokens"`
	Cached    int     `json:"cached_tokens"`
	Context   int     `json:"context_tokens"`
	Cost      float64 `json:"cost_usd,omitempty"`
	Estimated bool    `json:"estimated,omitempty"`
}

// Write writes the lines for one event.
func (j *JSON) Write(event agent.Event) {
	if event.Step != 0 && event.Kind != agent.Trimmed && event.Kind != agent.Compacted { // theirs is a place in the history
		j.step = event.Step
	}
	out := line{Step: j.step, Parent: event.Parent, Text: &event.Text}
	for _, change := range event.Changes {
		out.Changed = append(out.Changed, change.Path)
	}
	switch event.Kind {
	case agent.Loaded:
		j.conversation = event.Text
	case agent.Prompted:
		if j.Prompts {
			j.print("prompt", out)
		}
	case agent.Replied:
		if event.Text = thought(event); event.Text != "" {
			j.print("thought", out)
		}
		if event.Text = Answer(event); event.Text != "" {
			j.print("text", out)
		}
	case agent.Acted:
		out.Text, out.Tool, out.Verdict = nil, event.Action.Tool, string(event.Action.Verdict)
		out.Sealed = event.Action.Sealed
		if out.Args = []byte(event.Action.Args); !json.Valid(out.Args) {
			out.Args = []byte("{}")
		}
		j.print("action", out)
	case agent.Observed:
		out.OK, out.Status = new(event.Outcome.Status == agent.Succeeded), event.Outcome.Status
		out.Note = event.Outcome.Note
		j.print("observation", out)
	case agent.Planned:
		if out.Text, out.State = nil, event.Plan; len(event.Plan.Steps) > 0 {
			j.print("plan", out)
		}
	case agent.Counted:
		usage := event.Usage
		out.Text, out.totals = nil, &totals{usage.Input, usage.Output, usage.Cached, usage.Context, usage.Cost, usage.Estimated}
		j.print("usage", out)
	case agent.Noticed, agent.Retrying:
		j.print("notice", out)
	case agent.Finished:
		out.Reason, out.Conversation = event.Reason, j.conversation
		j.print("done", out)
	default:
	}
}

// print also escapes the control characters that JSON allows raw, since the reader may be a terminal.
func (j *JSON) print(kind string, out line) {
	out.Type = kind
	encoded, _ := json.Marshal(out) // cannot fail: Args is valid
	var safe strings.Builder
	for _, r := range string(encoded) {
		if unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	fmt.Fprintln(j.Out, safe.String())
}
