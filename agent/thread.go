package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rein/internal/llm"
	"rein/internal/safetext"
	"rein/tools"
)

const (
	interruptedResult = "Interrupted before it finished. It may have run in part: check before you try again."
	notePrefix        = "[rein] "
	stubSize          = 160 // bytes of old output that the model still sees
	stubNotice        = "\n[Output removed to fit the context. If you need it, ask again for a smaller part.]"
)

// thread is the history as one model sees it. It is a fold over events, live or saved, and is
// valid after each of them: a reply brings an "interrupted" result for every call, until the real one takes its place.
type thread struct {
	parent  int // the delegate step of a sub-agent's thread
	entries []entry
	tokens  int // rein's estimate for all entries
	// drift is the server's last count of tokens minus rein's estimate of the same history.
	drift int

	prompts  []string        // all that the user said, which outlasts compaction
	answers  []string        // the model's questions with the user's answers, which do too
	told     time.Time       // the model knows of the restores before this
	planning bool            // the model was told that plan mode is on
	headline string          // the date and the branch, as the model was last told
	calls    map[int]*Action // the running calls, by step
}

type entry struct {
	message llm.Message
	step    int // of a reply, or of a result's call
	tokens  int
	prompt  bool
	topic   topic
	// untrimmable marks output that is never trimmed: an approved plan, the user's answer or why they said no, or a skill that the model has read.
	untrimmable bool
}

// A topic sets apart the entries that a summary does not retell.
type topic int

const (
	work topic = iota
	dateAndGit
	folderInstructions
	loadedSkill
)

func newThread() *thread { return &thread{calls: map[int]*Action{}} }

func (t *thread) apply(event Event) {
	switch event.Kind {
	case Prompted:
		t.prompts, t.told = append(t.prompts, event.Text), event.Time
		t.add(entry{message: llm.Message{Role: llm.User, Text: event.Text}, prompt: true})
	case Noted:
		if t.addNote(event.Text); strings.HasPrefix(event.Text, restoresHeading) {
			t.told = event.Time
		}
	case Replied:
		t.reply(event)
	case Acted:
		t.calls[event.Step] = event.Action
	case Observed:
		t.observe(event)
	case Planned:
		if result := t.result(event.Step); result >= 0 {
			t.entries[result].untrimmable = event.Plan.Approved && event.Plan.Done() == 0
		}
	case Trimmed:
		t.trim(event.Step, event.Keep)
	case Compacted:
		t.compact(event)
	}
	// A Planned event without a step is the user's switch of plan mode, of which the model learns only from a later note.
	if event.Plan != nil && (event.Kind != Planned || event.Step != 0) {
		t.planning = event.Plan.Planning
	}
}

func note(text string) entry {
	return entry{message: llm.Message{Role: llm.User, Text: notePrefix + text}}
}

func (t *thread) addNote(text string) {
	e := note(text)
	if headline, found := headlineOf(text); found {
		t.headline, e.topic = headline, dateAndGit
	} else if strings.HasPrefix(text, instructionsNote) || strings.HasPrefix(text, serverNote) {
		e.topic = folderInstructions
	}
	t.add(e)
}

func (t *thread) add(e entry) {
	t.entries = append(t.entries, entry{})
	t.set(len(t.entries)-1, e)
}

func (t *thread) set(at int, e entry) {
	e.tokens = e.message.Tokens()
	t.tokens += e.tokens - t.entries[at].tokens
	t.entries[at] = e
}

func (t *thread) reply(event Event) {
	// A skill that was just loaded may be cut like any output, in case it alone overflows the context.
	// This reply shows that it fitted, so from now on it stays whole.
	for at := len(t.entries) - 1; at >= 0 && t.entries[at].message.Role != llm.Assistant; at-- {
		t.entries[at].untrimmable = t.entries[at].untrimmable || t.entries[at].topic == loadedSkill
	}
	t.add(entry{message: *event.Message, step: event.Step})
	for i, call := range event.Message.Calls {
		result := llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: interruptedResult, Failed: true}
		t.add(entry{message: result, step: event.Steps[i]})
	}
}

func (t *thread) observe(event Event) {
	outcome, call := event.Outcome, t.calls[event.Step]
	delete(t.calls, event.Step)
	topic := work
	if call != nil && call.Tool == tools.SkillTool && outcome.Status == Succeeded {
		topic = loadedSkill
	}
	if call != nil && call.ByUser {
		attached := note(fmt.Sprintf("The user ran %s %s:\n%s", call.Tool, call.Args, event.Text))
		attached.message.Images, attached.step, attached.topic = outcome.Images, event.Step, topic
		t.add(attached)
		return
	}
	if at := t.result(event.Step); at >= 0 {
		e := t.entries[at]
		e.message.Text, e.message.Images, e.message.Failed = event.Text, outcome.Images, outcome.Status != Succeeded
		answered := call != nil && tools.Answered(call.Tool, event.Text)
		if answered {
			t.answers = append(t.answers, call.Title+"\n"+event.Text)
		}
		e.untrimmable, e.topic = e.untrimmable || answered || outcome.Status == Rejected, topic
		t.set(at, e)
	}
}

// result returns where a step's result is, or -1.
func (t *thread) result(step int) int {
	for at, e := range slices.Backward(t.entries) {
		if e.message.Role == llm.ToolResult && e.step == step {
			return at
		}
	}
	return -1
}

// trimmable reports whether e is a tool's output from before step that would be shorter if only keep bytes of it stayed.
func (e entry) trimmable(step, keep int) bool {
	long := len(e.message.Text) > max(keep, stubSize)+stubSize+len(stubNotice) || keep <= stubSize && len(e.message.Images) > 0
	return long && !e.untrimmable && e.isOutput() && e.step < step
}

// isOutput reports whether e is a tool's result, or what the user attached.
func (e entry) isOutput() bool { return e.message.Role != llm.Assistant && e.step > 0 }

func (t *thread) trim(step, keep int) {
	for i, e := range t.entries {
		if e.trimmable(step, keep) {
			text := safetext.Ends(strings.TrimSuffix(e.message.Text, stubNotice), max(keep, stubSize))
			t.entries[i].message.Text, t.entries[i].message.Images = text+stubNotice, nil
		}
	}
	t.afterRewrite()
}

// compact puts a summary in place of the older entries, and behind it the skills and instructions that they held.
func (t *thread) compact(event Event) {
	cut := t.cutPoint(event.Step)
	// Instructions are cut to fit when they are told, but the window may have turned out far smaller since.
	recent := slices.DeleteFunc(t.entries[cut:], func(e entry) bool {
		return e.topic == folderInstructions && len(e.message.Text) > 2*event.Keep
	})
	t.entries = slices.Concat([]entry{note(event.Text)}, carriedOver(t.entries[:cut], event.Keep), recent)
	if headline, found := headlineOf(event.Text); found {
		t.headline = headline
	}
	t.afterRewrite()
}

// afterRewrite drops signed reasoning, which is tied to the exact history before it, and counts again.
func (t *thread) afterRewrite() {
	t.tokens, t.drift = 0, 0
	for at, e := range t.entries {
		e.message.Native, t.entries[at].tokens = nil, 0
		t.set(at, e)
	}
}

// cutPoint returns where the part that is kept from step on begins: at a reply, so that no call loses
// its result, and with the user's message just before it.
func (t *thread) cutPoint(step int) int {
	at := slices.IndexFunc(t.entries, func(e entry) bool { return e.message.Role == llm.Assistant && e.step >= step })
	if at < 0 {
		at = len(t.entries)
	}
	for at > 0 && t.entries[at-1].message.Role == llm.User {
		at--
		if t.entries[at].prompt {
			break
		}
	}
	if at == 1 && t.entries[0].topic == dateAndGit { // nothing to summarise
		return 0
	}
	return at
}

// tokensBefore counts what a cut at step would replace.
func (t *thread) tokensBefore(step int) (tokens int) {
	for _, e := range t.entries[:t.cutPoint(step)] {
		tokens += e.tokens
	}
	return tokens
}

// firstRecentStep returns the step of the oldest reply that fits in budget with all after it, or else of the newest.
func (t *thread) firstRecentStep(budget int) (step int) {
	for _, e := range slices.Backward(t.entries) {
		budget -= e.tokens
		if e.message.Role == llm.Assistant && (budget >= 0 || step == 0) {
			step = e.step
		}
	}
	return step
}

func (t *thread) messages() []llm.Message {
	messages := make([]llm.Message, len(t.entries))
	for i, e := range t.entries {
		messages[i] = e.message
	}
	return messages
}
