package hooks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"rein/internal/config"
	"rein/internal/safetext"
	"rein/internal/secret"
	"rein/internal/shell"
	"rein/internal/textfile"
	"rein/internal/words"
)

const (
	blockingStatus = 2
	maxText        = 10_000 // bytes of a reason or of context
	maxNotice      = 600
)

// Outcome is what the hooks of one moment said. Each text names its hook, and is masked, bounded and free of control codes.
type Outcome struct {
	Blocks   []string // why the call or the message may not pass, or why the model must go on
	Context  []string // for the model
	Notices  []string // for the user
	Failures []string // likewise
	Question string   // why the user must be asked about the call
	Halt     string   // why the turn must end
}

// answer reads how one hook ended into an outcome.
type answer struct {
	Due
	name    string
	secrets *secret.Keeper
	outcome *Outcome
}

// reply is the JSON that a hook may print. Nothing in it can allow anything: "allow" and "approve" only raise no objection.
type reply struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Message    string `json:"systemMessage"`
	Quiet      *bool  `json:"suppressOutput"`
	Decision   string `json:"decision"`
	Reason     string `json:"reason"`
	// These three are often written here, and not below.
	Context          string `json:"additionalContext"`
	Permission       string `json:"permissionDecision"`
	PermissionReason string `json:"permissionDecisionReason"`
	Specific         struct {
		Event    string          `json:"hookEventName"`
		Decision string          `json:"permissionDecision"`
		Reason   string          `json:"permissionDecisionReason"`
		Context  string          `json:"additionalContext"`
		Input    json.RawMessage `json:"updatedInput"`
	} `json:"hookSpecificOutput"`
}

var knownDecisions = []string{"allow", "approve", "ask", "block", "deny"}

// decisions returns those that the reply gives, in lower case.
func (r reply) decisions() []string {
	return strings.Fields(strings.ToLower(r.Decision + " " + r.Permission + " " + r.Specific.Decision))
}

func (r reply) decided(decisions ...string) bool {
	return slices.ContainsFunc(r.decisions(), func(given string) bool { return slices.Contains(decisions, given) })
}

func (r reply) halts() bool { return r.Continue != nil && !*r.Continue }

// objectionIn finds a reply that stops something among other lines, such as a script's log or the banner of npm run.
func objectionIn(output string) (r reply, found bool) {
	last := output[strings.LastIndex(output, "\n{")+1:]
	err := json.NewDecoder(strings.NewReader(last)).Decode(&r)
	return r, err == nil && (r.halts() || r.decided("block", "deny", "ask"))
}

// says words what the hook did, with its own text if it gave any.
func (a answer) says(did, text string, size int) string {
	if text = strings.TrimSpace(text); text == "" {
		return fmt.Sprintf("The %s %s.", a.name, did)
	}
	a.secrets.Refresh() // it may have just written the file that it prints
	text = a.secrets.Mask(safetext.Clean(a.secrets.Mask(text)))
	return fmt.Sprintf("The %s %s: %s", a.name, did, safetext.Ends(text, size))
}

// plain returns a hook's output as UTF-8, with no byte order mark and with plain line ends.
func (a answer) plain(output string) string {
	doc, err := textfile.Codec{}.Decode([]byte(output))
	if err == nil {
		output = doc.Text
	}
	if doc.Foreign {
		a.outcome.Notices = append(a.outcome.Notices, a.says("printed output that is "+textfile.ForeignAdvice, "", maxNotice))
	}
	return strings.TrimSpace(safetext.Newlines(output))
}

func (a answer) read(ended shell.Answer) {
	stdout, stderr := a.plain(ended.Stdout), a.plain(ended.Stderr)
	switch ended.Status {
	case 0:
		a.readOutput(stdout)
	case blockingStatus:
		a.block(cmp.Or(stderr, stdout))
	default:
		a.fail(fmt.Sprintf("failed with status %d", ended.Status), cmp.Or(stderr, stdout))
	}
}

func (a answer) readOutput(output string) {
	var r reply
	err := json.Unmarshal([]byte(output), &r)
	switch objection, objects := objectionIn(output); {
	case err == nil && !reflect.ValueOf(r).IsZero():
		a.obey(r)
	case objects && a.Event != config.SessionStart:
		a.obey(objection)
	case a.Event == config.SessionStart || a.Event == config.UserPromptSubmit:
		if output != "{}" {
			a.addContext(output)
		}
	case err != nil && strings.HasPrefix(output, "{"):
		a.noAnswer("printed JSON that rein cannot read (" + err.Error() + ")")
	}
}

func (a answer) obey(r reply) {
	if r.Message != "" {
		a.outcome.Notices = append(a.outcome.Notices, a.says("says", r.Message, maxNotice))
	}
	a.addContext(cmp.Or(r.Specific.Context, r.Context))
	if r.halts() {
		a.outcome.Halt = a.says("ended the turn", r.StopReason, maxNotice)
		if a.guards() {
			a.block(r.StopReason)
		}
		return
	}
	reason := cmp.Or(r.Specific.Reason, r.PermissionReason, r.Reason)
	isUnknown := func(given string) bool { return !slices.Contains(knownDecisions, given) }
	switch {
	case r.decided("block", "deny"):
		a.block(reason)
	case slices.ContainsFunc(r.decisions(), isUnknown):
		a.noAnswer("gave a decision that is not " + words.Either(knownDecisions))
	case a.Event != config.PreToolUse:
	case a.rewrites(r.Specific.Input): // what runs is always what the model sent and the user saw
		a.block("send it again with this input, if that still does what you need: " + string(r.Specific.Input))
	case r.decided("ask"):
		a.outcome.Question = a.says("asks", reason, maxNotice)
	}
}

// rewrites reports whether updatedInput differs from what the hook was given.
func (a answer) rewrites(updated []byte) bool {
	for name, value := range parseObject(updated) {
		if !reflect.DeepEqual(value, a.input.Arguments[name]) {
			return true
		}
	}
	return false
}

func (a answer) addContext(text string) {
	if text != "" {
		a.outcome.Context = append(a.outcome.Context, a.says("adds", text, maxText))
	}
}

func (a answer) block(reason string) {
	did, can := map[config.HookEvent]string{
		config.UserPromptSubmit: "blocked the message",
		config.PreToolUse:       "blocked the call",
		config.PostToolUse:      "objects",
		config.Stop:             "says that the work is not done",
	}[a.Event]
	if !can {
		a.fail("has nothing to block, but tried to", reason)
		return
	}
	a.outcome.Blocks = append(a.outcome.Blocks, a.says(did, reason, maxText))
}

func (a answer) fail(how, output string) {
	a.outcome.Failures = append(a.outcome.Failures, a.says(how, output, maxNotice))
}

// noAnswer is for a hook that gave no answer. A call does not pass a guard that could not look at it.
func (a answer) noAnswer(why string) {
	if a.fail(why, ""); a.Event == config.PreToolUse {
		a.block("it " + why)
	}
}
