package keys

import "cmp"

// names are what [keys] in the settings calls the actions. Rows with one name are rebound together.
var names = map[Action]string{
	TogglePlan: "toggle_plan", NextPane: "next_pane", PageUp: "page_up", PageDown: "page_down",
	Escape: "escape", Cancel: "cancel", Suspend: "suspend", Search: "search", Copy: "copy", OpenChange: "open_change",
	Enter: "send", NewLine: "new_line", History: "history", Edit: "edit", PasteImage: "paste_image", Help: "help",
	StartCommand: "start_command", StartMention: "start_mention", StartShell: "start_shell",
	Up: "scroll_up", Down: "scroll_down", Top: "top", Bottom: "bottom",
	Accept: "accept", AcceptEdits: "accept_edits", Reject: "reject", Explain: "explain", Always: "always", RuleSpan: "rule_span",
	NextPart: "next_hunk", PreviousPart: "previous_hunk", Toggle: "toggle_hunk",
	NextFile: "next_file", PreviousFile: "previous_file", ToggleFile: "toggle_file", SideBySide: "side_by_side",
	Rewind: "rewind", TakeBack: "take_back", Close: "close",
}

type place struct {
	scope  Scope
	action Action
}

// localNames are for the scopes in which an action means something else, or needs another kind of key.
var localNames = map[place]string{
	{Composer, Up}: "earlier_prompt", {Composer, Down}: "later_prompt", {Composer, Edit}: "edit_message",
	{Steps, Enter}: "open_step", {Steps, Up}: "previous_step", {Steps, Down}: "next_step",
	{Steps, Search}: "search_steps", {Steps, Copy}: "copy_step", {Details, Copy}: "copy_step",
	{Review, Up}: "scroll_review_up", {Review, Down}: "scroll_review_down",
	{Question, Accept}: "send", {Question, Up}: "previous_entry", {Question, Down}: "next_entry",
	{Confirm, Close}: "reject",
	{Picker, Enter}:  "choose", {Picker, Up}: "previous_entry", {Picker, Down}: "next_entry",
}

// nameOf is empty for an action that nobody has named, which a test does not let pass.
func nameOf(scope Scope, action Action) string {
	return cmp.Or(localNames[place{scope, action}], names[action])
}
