package agent

import (
	"strings"
	"time"

	"rein/approval"
	"rein/internal/change"
	"rein/internal/llm"
	"rein/plan"
	"rein/tools"
	"rein/tools/lsp"
)

// Kind says what an [Event] reports, and so which of its fields are set.
type Kind string

// Events that are saved. A conversation is nothing but their sequence.
const (
	Prompted  Kind = "prompt"      // the user said Text, or typed the command in Typed that stands for it
	Noted     Kind = "note"        // rein told the model Text, such as that files were restored
	Replied   Kind = "reply"       // Message is the whole reply begun at Step; its calls are numbered Steps
	Acted     Kind = "action"      // Step's Action was judged; sent again if the user edits it
	Observed  Kind = "observation" // Step ended with Text and Outcome
	Planned   Kind = "plan"        // plan mode or the checklist is now Plan
	Counted   Kind = "usage"       // the counter now reads Usage, after a request to Model
	Noticed   Kind = "notice"      // Text is for the user; Warning marks a problem
	Trimmed   Kind = "trim"        // the model sees only Keep bytes, or a stub, of the output of steps before Step
	Compacted Kind = "compact"     // the model sees Text in place of all before Step, but for Keep bytes of skills and instructions
	Rewound   Kind = "rewind"      // Step, or else message number Prompt, and all after it are taken back; readers get a Loaded event instead
	Finished  Kind = "done"        // the turn ended for Reason, which Text explains; Changes are its net changes
)

// Events that are only shown.
const (
	Started    Kind = "start"    // a turn or a compaction began; Finished ends it
	Thinking   Kind = "thinking" // Text continues Step's reasoning
	Saying     Kind = "saying"   // Text continues Step's answer, or its Thought if calls follow
	Calling    Kind = "calling"  // Size bytes of a call to the tool named in Text have arrived
	Retrying   Kind = "retry"    // drop what Step streamed: it failed for the reason in Text and is tried again after Wait
	Asking     Kind = "review"   // Step, and any Steps, wait for the user's answer to Review; one at a time; withdrawn by the Observed of any
	Checked    Kind = "errors"   // Errors are now all that the proposal in Step's review would add
	Answered   Kind = "answer"   // the user made Choice in the review that Step asked for
	Questioned Kind = "question" // Question waits for the user, in place of a review; sent again without it once it is over
	Printing   Kind = "output"   // Text continues Step's live output
	Queued     Kind = "queue"    // Queue now holds the messages that wait for the next step
	Loaded     Kind = "load"     // forget everything: the conversation, whose id is Text, is now Past
)

// Event is one thing that happened. Its JSON form is a line of a saved conversation.
type Event struct {
	Kind Kind      `json:"kind"`
	Time time.Time `json:"time"`
	// Step numbers calls and answers through the whole conversation. Numbers are never used twice.
	Step int `json:"step,omitempty"`
	// Parent is the delegate step under which a sub-agent's event belongs.
	Parent int    `json:"parent,omitempty"`
	Text   string `json:"text,omitempty"`

	Message *llm.Message    `json:"message,omitempty"`
	Steps   []int           `json:"steps,omitempty"`
	Action  *Action         `json:"action,omitempty"`
	Outcome *Outcome        `json:"outcome,omitempty"`
	Changes []change.Change `json:"changes,omitempty"` // Observed, Finished
	Plan    *plan.State     `json:"plan,omitempty"`
	Usage   *Usage          `json:"usage,omitempty"`
	Model   string          `json:"model,omitempty"`
	Reason  Reason          `json:"reason,omitempty"`
	Warning bool            `json:"warning,omitempty"`
	Keep    int             `json:"keep,omitempty"`
	Typed   string          `json:"typed,omitempty"`
	Prompt  int             `json:"prompt,omitempty"`

	Size     int           `json:"-"`
	Wait     time.Duration `json:"-"`
	Review   *Review       `json:"-"`
	Choice   Choice        `json:"-"`
	Errors   []lsp.Error   `json:"-"` // masked already
	Question *Question     `json:"-"`
	Queue    []string      `json:"-"`
	Past     []Event       `json:"-"`
}

// EndsTurn reports whether the event ends the main agent's turn, and not just a sub-agent's.
func (e Event) EndsTurn() bool { return e.Kind == Finished && e.Parent == 0 }

// Whole reports whether a saved event has the parts that its kind promises.
func (e Event) Whole() bool {
	switch e.Kind {
	case Replied:
		return e.Step > 0 && e.Message != nil && len(e.Message.Calls) == len(e.Steps)
	case Acted:
		return e.Step > 0 && e.Action != nil
	case Observed:
		return e.Step > 0 && e.Outcome != nil
	case Planned:
		return e.Plan != nil
	case Counted:
		return e.Usage != nil
	case Prompted, Noted, Noticed, Trimmed, Compacted, Rewound, Finished:
		return true
	default:
		return false
	}
}

// Thought is what a reader shows as a reply's Thought: the reasoning and, if calls follow, what the model said.
func Thought(reasoning, said string, calls bool) string {
	if !calls {
		said = ""
	}
	return strings.TrimSpace(strings.TrimSpace(reasoning) + "\n\n" + strings.TrimSpace(said))
}

// Action is a call and the gate's verdict on it. A call that could not be prepared has no Kind and no Verdict.
type Action struct {
	Tool    string          `json:"tool"`
	Args    string          `json:"args"`
	Kind    tools.Kind      `json:"kind,omitempty"`
	Title   string          `json:"title,omitempty"`
	Verdict approval.Effect `json:"verdict,omitempty"`
	Why     string          `json:"why,omitempty"`
	// ByUser marks a call that the user made: an attachment, a skill or a command of their own.
	ByUser bool `json:"by_user,omitempty"`
	// Sealed marks a command that is rehearsed. The event comes again without it if the command then runs for real.
	Sealed bool `json:"sealed,omitempty"`
}

// Status is how a step ended.
type Status string

// The ways in which a step can end.
const (
	Succeeded Status = "ok"
	Failed    Status = "failed"
	Denied    Status = "denied"   // by the gate
	Rejected  Status = "rejected" // by the user
	Unasked   Status = "unasked"  // it needed approval, and nobody was there
	Skipped   Status = "skipped"  // an earlier call of its reply was refused or came to nothing
	Cancelled Status = "interrupted"
)

// Choice is what the user said to a step. A conversation saved by an older rein has none.
type Choice string

// The choices.
const (
	NotAsked Choice = "none" // there was no review, or it ended with no answer
	Approved Choice = "approved"
	Declined Choice = "declined"
)

// Outcome is the end of a step.
type Outcome struct {
	Status  Status        `json:"status"`
	Choice  Choice        `json:"choice,omitempty"`
	Summary string        `json:"summary,omitempty"` // a few words; for a rejection, the user's reason
	Note    string        `json:"note,omitempty"`    // what a hook did; of a rehearsal, the build output that landed, its wall, or what was thrown away
	Git     string        `json:"git,omitempty"`     // what a command committed or checked out, in the words of git's reflog
	Elapsed time.Duration `json:"elapsed,omitempty"` // without the wait for the user
	Images  []llm.Image   `json:"images,omitempty"`
}

// Usage is the token counter. The totals include sub-agents and summaries.
type Usage struct {
	Context   int     `json:"context"`          // what the main conversation occupies now
	Window    int     `json:"window,omitempty"` // zero when unknown
	Input     int     `json:"input"`
	Cached    int     `json:"cached,omitempty"`
	Output    int     `json:"output"`
	Cost      float64 `json:"cost,omitempty"`      // in US dollars, of the requests whose price is known
	Unpriced  bool    `json:"unpriced,omitempty"`  // some request had no known price
	Estimated bool    `json:"estimated,omitempty"` // some request's tokens were estimated
}

// Reason is why a turn ended.
type Reason string

// The reasons for which a turn ends.
const (
	Completed     Reason = "completed"
	Errored       Reason = "error"
	Interrupted   Reason = "interrupted"
	StepLimit     Reason = "step_limit"
	OutputLimit   Reason = "output_limit"
	Looping       Reason = "loop"
	Unapproved    Reason = "unapproved" // something needed approval, and nobody was there
	StoppedByHook Reason = "hook"
)

// Review is a question to the user. Exactly one Decision goes to Answer, which never blocks.
type Review struct {
	Kind  tools.Kind
	Title string
	tools.Subject
	Background bool // the command will go on as a job
	Verdict    approval.Verdict
	Asker      string // the task of the sub-agent that asks; empty for the main agent
	Answer     chan<- Decision
	// Revise, if set, takes the files as the user has them now, so that their errors are found anew. It never blocks.
	Revise func(kept []change.File)
}

// Decision is the user's answer to a [Review].
type Decision struct {
	Accept bool
	// Subject is what is accepted: the review's, without dropped files, hunks and steps, and with the user's edits.
	tools.Subject
	Comment string   // why it is rejected
	Rules   []string // allow rules to keep for this workspace
	// ForConversation keeps the rules only until another conversation is opened.
	ForConversation bool
	// AcceptEdits also accepts the rest of the turn's edits, as far as mode edits would.
	AcceptEdits bool
}

// MaxPrompt is the most bytes that a message may have: about two million tokens, more than any model takes.
const MaxPrompt = 8 << 20

// Prompt is a message from the user.
type Prompt struct {
	Text string // empty for a command of the user's own, which calls no model
	// Label, if set, stands for the prompt in the queue: what the user typed, such as "!ls" or "/init".
	Label string
	// Calls run first, as steps, and their results join the message.
	Calls []llm.Call
	// ReadOnly gives the prompt a turn of its own, which the gate holds to reading as it does in plan mode.
	ReadOnly bool
	// Images are the paths of those that the user dropped. They are read unasked, unless a rule denies it.
	Images []string
	// Attachments come with their content, from an editor.
	Attachments []Attachment
}
