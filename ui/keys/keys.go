// Package keys is the one table of keys. The bindings, the hints, the help and the manual read it.
package keys

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"rein/internal/words"
)

// Scope is where a key works.
type Scope string

// The scopes. A key of a narrower scope wins over one that works anywhere.
const (
	Anywhere    Scope = "Anywhere"
	Composer    Scope = "Composer"
	Review      Scope = "Review"
	Field       Scope = "A review's reason or rule"
	Question    Scope = "A question from the model"
	Steps       Scope = "Steps"
	Details     Scope = "Details"
	Confirm     Scope = "A rewind, a take-back, or an undo with conflicts"
	RewindFiles Scope = "A rewind to a message"
	Picker      Scope = "Lists"
)

// Action is what a key does.
type Action int

// The actions; None is that of an unbound key.
const (
	None Action = iota
	TogglePlan
	NextPane
	PageUp
	PageDown
	WheelUp // no key is bound to the wheel's actions
	WheelDown
	Escape
	Cancel
	Suspend
	Search
	Copy
	Enter
	NewLine
	Up
	Down
	Top
	Bottom
	History
	Edit
	PasteImage
	StartCommand // these three type a sign, and what it starts follows from the text
	StartMention
	StartShell
	Help
	Accept
	AcceptEdits
	Reject
	Explain
	Always
	RuleSpan
	NextPart
	PreviousPart
	Toggle
	NextFile
	PreviousFile
	ToggleFile
	SideBySide
	Rewind
	OpenChange
	TakeBack
	Close
)

// Accepts reports whether the action approves something.
func (a Action) Accepts() bool { return a == Accept || a == AcceptEdits }

// Binding is one row of the table.
type Binding struct {
	Name   string // in the settings
	Scope  Scope
	Keys   []string // as Bubble Tea names them
	Action Action
	Hint   string // a word or two for the edge of a pane; empty for none
	Does   string
}

func bind(scope Scope, keys string, action Action, hint, does string) Binding {
	return Binding{nameOf(scope, action), scope, strings.Fields(keys), action, hint, does}
}

// Table lists every key. Within a scope, the hints that matter most come first.
// The command line puts the user's own in its place before the screen opens.
var Table = []Binding{
	bind(Anywhere, "shift+tab", TogglePlan, "plan", "Turn plan mode on or off"),
	bind(Anywhere, "tab", NextPane, "steps", "Take the open completion, else go to the next pane"),
	bind(Anywhere, "pgup", PageUp, "", "Scroll up a page; the wheel scrolls too"),
	bind(Anywhere, "pgdown", PageDown, "", "Scroll down a page"),
	bind(Anywhere, "esc", Escape, "", "Close what is open, else interrupt the turn; twice, when idle and empty, rewinds"),
	bind(Anywhere, "ctrl+c", Cancel, "", "Close what is open or clear the composer, else interrupt; twice quits"),
	bind(Anywhere, "ctrl+f", Search, "", "Search the chat and every step"),
	bind(Anywhere, "ctrl+y", Copy, "", "Copy an answer or one of its code blocks"),
	bind(Anywhere, "ctrl+o", OpenChange, "", "Open the latest change in full, to read it or take it back"),
	bind(Anywhere, "ctrl+z", Suspend, "", "Suspend rein; fg brings it back"),

	bind(Composer, "enter", Enter, "", "Send, or queue while the agent works"),
	bind(Composer, "shift+enter alt+enter ctrl+j", NewLine, "", "Start a new line"),
	bind(Composer, "up", Up, "", "Take back a queued message, else recall an earlier prompt"),
	bind(Composer, "down", Down, "", "Recall a later prompt"),
	bind(Composer, "ctrl+r", History, "", "Search earlier prompts"),
	bind(Composer, "ctrl+g", Edit, "", "Write the message in your editor"),
	bind(Composer, "ctrl+v alt+v", PasteImage, "", "Attach the image on the clipboard, or paste its text"),
	bind(Composer, "?", Help, "help", "Show the help, when the composer is empty"),
	bind(Composer, "/", StartCommand, "commands", "Start a command or a skill"),
	bind(Composer, "@", StartMention, "files", "Attach a file, some of its lines, a folder or an image"),
	bind(Composer, "!", StartShell, "", "Start a shell command of your own"),

	bind(Review, "y", Accept, "accept", "Accept what is kept"),
	bind(Review, "n", Reject, "reject", "Reject"),
	bind(Review, "A", AcceptEdits, "all edits", "Accept what is kept, and the rest of this turn's edits too"),
	bind(Review, "]", NextFile, "next file", "Go to the next file"),
	bind(Review, "[", PreviousFile, "", "Go to the previous file"),
	bind(Review, "x", ToggleFile, "drop file", "Drop or keep the file"),
	bind(Review, "j", NextPart, "next", "Go to the next hunk or plan step, or show more of a long one"),
	bind(Review, "k", PreviousPart, "", "Go to the previous hunk or plan step"),
	bind(Review, "space", Toggle, "drop", "Drop or keep the hunk or plan step"),
	bind(Review, "e", Edit, "edit", "Edit in your editor, then review the result"),
	bind(Review, "a", Always, "always", "Edit a rule that allows this from now on; accepting then saves it"),
	bind(Review, "f", Explain, "say why", "Reject and say why"),
	bind(Review, "s", SideBySide, "side by side", "Switch between unified and side by side"),
	bind(Review, "down", Down, "", "Scroll down a row"),
	bind(Review, "up", Up, "", "Scroll up a row"),
	bind(Review, "?", Help, "", "Show the help"),

	bind(Field, "enter", Enter, "", "Reject with this reason, or go back to the review with this rule"),
	bind(Field, "ctrl+t", RuleSpan, "", "Keep the rule for this conversation only, or for good"),
	bind(Field, "shift+enter alt+enter ctrl+j", NewLine, "", "Start a new line"),

	bind(Question, "enter", Accept, "answer", "Answer with the selected option, or with what you typed; a number picks its option"),
	bind(Question, "down", Down, "", "Select the next option"),
	bind(Question, "up", Up, "", "Select the previous option"),
	bind(Question, "shift+enter alt+enter ctrl+j", NewLine, "", "Start a new line"),

	bind(Steps, "enter", Enter, "open", "Open the arguments, output and diff"),
	bind(Steps, "/", Search, "search", "Search the chat and every step"),
	bind(Steps, "c", Copy, "copy", "Copy the step"),
	bind(Steps, "r", Rewind, "rewind", "Rewind files and conversation to before this step"),
	bind(Steps, "u", TakeBack, "take back", "Take back the step's changes, or one file of them; the conversation stays"),
	bind(Steps, "j down", Down, "", "Select the next step"),
	bind(Steps, "k up", Up, "", "Select the previous step"),
	bind(Steps, "g home", Top, "", "Select the first step"),
	bind(Steps, "G end", Bottom, "", "Select the last step and follow new ones"),
	bind(Steps, "q", Close, "", "Go back to the composer; in a replay, quit"),
	bind(Steps, "?", Help, "help", "Show the help"),

	bind(Details, "q", Close, "close", "Close"),
	bind(Details, "u", TakeBack, "take back", "Take back the changes of the step that is open, or one file of them"),
	bind(Details, "c", Copy, "copy", "Copy the step that is open"),
	bind(Details, "j down", Down, "scroll", "Scroll down a row"),
	bind(Details, "k up", Up, "", "Scroll up a row"),
	bind(Details, "]", NextFile, "next file", "Go to the next file's diff"),
	bind(Details, "[", PreviousFile, "", "Go to the previous file's diff"),
	bind(Details, "s", SideBySide, "side by side", "Switch between unified and side by side"),
	bind(Details, "g home", Top, "", "Go to the top"),
	bind(Details, "G end", Bottom, "", "Go to the end"),

	bind(Confirm, "y", Accept, "go ahead", "Restore what is shown"),
	bind(Confirm, "n", Close, "cancel", "Change nothing"),

	bind(RewindFiles, "y", Accept, "files too", "Take back the conversation and the files"),
	bind(RewindFiles, "n", Reject, "conversation only", "Take back the conversation, and keep the files as they are"),

	bind(Picker, "enter", Enter, "choose", "Choose; typing narrows the list"),
	bind(Picker, "down", Down, "", "Select the next entry"),
	bind(Picker, "up", Up, "", "Select the previous entry"),
}

// Find returns a key's row in the first of the scopes that binds it. An unbound key has the action None.
func Find(key string, scopes ...Scope) Binding {
	for _, scope := range scopes {
		for _, binding := range Table {
			if binding.Scope == scope && slices.Contains(binding.Keys, key) {
				return binding
			}
		}
	}
	return Binding{}
}

// Key names the key of an action for a hint whose words depend on the moment, as in "esc interrupt".
func (s Scope) Key(action Action) string { return s.binding(action).Key() }

// Label names the key of an action for a sentence, as in "Press Ctrl+C".
func (s Scope) Label(action Action) string { return s.binding(action).Labels()[0] }

// Binds reports whether the scope has a key for an action.
func (s Scope) Binds(action Action) bool { return s.index(action) >= 0 }

func (s Scope) index(action Action) int {
	return slices.IndexFunc(Table, func(b Binding) bool { return b.Action == action && b.Scope == s })
}

func (s Scope) binding(action Action) Binding {
	if i := s.index(action); i >= 0 {
		return Table[i]
	}
	panic(fmt.Sprintf("keys: %q has no key for action %d", s, action))
}

// Key names the row's first key for a hint.
func (b Binding) Key() string {
	if utf8.RuneCountInString(b.Keys[0]) == 1 {
		return b.Keys[0]
	}
	return strings.ToLower(label(b.Keys[0]))
}

// Labels returns the keys as they are printed on a keyboard.
func (b Binding) Labels() (labels []string) {
	for _, key := range b.Keys {
		labels = append(labels, label(key))
	}
	return labels
}

func label(key string) string {
	if special, ok := map[string]string{"up": "↑", "down": "↓", "pgup": "PgUp", "pgdown": "PgDn"}[key]; ok {
		return special
	}
	if utf8.RuneCountInString(key) == 1 {
		return key
	}
	parts := strings.Split(key, "+")
	for i, part := range parts {
		parts[i] = words.Capital(part)
	}
	return strings.Join(parts, "+")
}
