package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/change"
	"rein/internal/safetext"
	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/list"
	"rein/ui/markdown"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

const (
	promptRows  = 20 // of a long prompt, such as one with a pasted file
	commandRows = 40 // of the output of the user's own command
	namedFiles  = 8
)

// chat is the pane with what was said and what changed. Its list starts with the welcome; then each entry is two items,
// the gap above it and the entry, so that an answer's lines are never copied.
type chat struct {
	list.List
	*display
	welcome   func(width int) []string
	width     int
	withCalls bool   // every call is drawn here, for want of a steps pane
	match     string // what a search found, in lower case
	drawn     map[*timeline.Entry]*drawing
	drawnIn   *theme.Theme
	rows      []list.Row // in view

	briefs map[*timeline.Entry]*review.Brief // nil while one is read
	unread []*timeline.Entry
	hinted *timeline.Entry // the change that was drawn with the key that opens it
	open   func(*timeline.Entry) tea.Cmd
}

// drawing is an entry at one width.
type drawing struct {
	lines list.Item
	width int

	doc            *markdown.Doc
	size, rewrites int // of the answer in doc
	ended          bool
}

// follow brings the drawing of an answer up to date with its step.
func (d *drawing) follow(step *timeline.Step, th *theme.Theme) {
	said := step.Said()
	if d.doc == nil || d.rewrites != step.Rewrites {
		*d = drawing{doc: markdown.New(th), rewrites: step.Rewrites}
	}
	if d.size < len(said) {
		d.doc.Append(said[d.size:])
		d.size, d.lines = len(said), nil
	}
	if !d.ended && step.Phase != timeline.Streaming {
		d.doc.End()
		d.ended, d.lines = true, nil
	}
}

func newChat(e *env) *chat {
	c := &chat{display: e.display}
	c.welcome = func(width int) []string { return welcome(e, width) }
	c.open = func(entry *timeline.Entry) tea.Cmd { return openChange(e, entry) }
	c.reset()
	return c
}

// reset forgets all that belongs to one conversation.
func (c *chat) reset() {
	c.List = list.List{Tail: true, Count: func() int { return 1 + 2*len(c.timeline.Entries) }, Item: c.item}
	c.match, c.drawn = "", map[*timeline.Entry]*drawing{}
	c.rows, c.briefs, c.unread = nil, map[*timeline.Entry]*review.Brief{}, nil
}

// tell adds a notice.
func (c *chat) tell(text string) {
	c.timeline.Tell(text, false)
	c.End()
}

// cannot adds a warning that something failed.
func (c *chat) cannot(what string, err error) {
	c.timeline.Tell("Cannot "+what+": "+err.Error(), true)
	c.End()
}

// toEnd leaves the place that a search found, and follows the conversation again.
func (c *chat) toEnd() {
	c.match = ""
	c.End()
}

// The chat has the keyboard only in a replay, where there is no composer.
func (c *chat) scopes() []keys.Scope { return []keys.Scope{keys.Details} }

func (c *chat) key(action keys.Action, _ tea.KeyPressMsg) tea.Cmd {
	scroll(&c.List, action)
	return nil
}

// click opens the change on a row.
func (c *chat) click(row int) tea.Cmd {
	if entry := c.changeAt(row); entry != nil {
		return c.open(entry)
	}
	return nil
}

func (c *chat) hints() []string {
	return []string{c.Hint(keys.Details.Key(keys.Close), "quit"), c.Hint(keys.Anywhere.Key(keys.NextPane), "steps")}
}

func (c *chat) view(width, height int) []string {
	if c.width = width; c.withCalls != c.narrow() || c.drawnIn != c.Theme {
		c.withCalls, c.drawnIn = c.narrow(), c.Theme
		clear(c.drawn)
	}
	if c.hinted != c.timeline.LastChanged {
		delete(c.drawn, c.hinted)
		c.hinted = c.timeline.LastChanged
	}
	lines := make([]string, height)
	c.rows = c.Rows(height)
	for i, row := range c.rows {
		lines[i] = marked(row.Text, c.match, c.Theme.Match)
	}
	if c.More() && height > 0 {
		lines[height-1] = layout.Spread(lines[height-1], c.Theme.Warn.Render(moreBelow), width)
	}
	return lines
}

var gap list.Item = list.Lines{""}

// entryOf says which entry an item of the list belongs to. The list is the welcome, at -1, and then each entry after its gap.
func entryOf(item int) (at int, isGap bool) { return (item+1)/2 - 1, item%2 == 1 }

func (c *chat) item(index int) list.Item {
	at, isGap := entryOf(index)
	if at < 0 {
		return list.Lines(c.welcome(c.width))
	}
	entry := c.timeline.Entries[at]
	switch {
	case c.hides(entry), isGap && c.joinsAbove(at):
		return list.Lines(nil)
	case isGap:
		return gap
	}
	return c.entry(entry)
}

// joinsAbove reports whether an entry has no gap above it: calls stay together and with their changes,
// and attachments with their prompt.
func (c *chat) joinsAbove(at int) bool {
	entry := c.timeline.Entries[at]
	if entry.Kind == timeline.Changed {
		return at > 0 && c.timeline.Entries[at-1].Kind == timeline.Call && !c.hides(c.timeline.Entries[at-1])
	}
	if entry.Kind != timeline.Call || ownCommand(entry.Step) {
		return false
	}
	for _, above := range slices.Backward(c.timeline.Entries[:at]) {
		if !c.hides(above) {
			return above.Kind == timeline.Call || entry.Step.Action.ByUser
		}
	}
	return true
}

// hides reports whether an entry is left to the steps pane: the model's calls, and its short remarks on them.
// Where the calls are in the chat, they tell of their commits themselves.
func (c *chat) hides(entry *timeline.Entry) bool {
	if entry.Kind == timeline.Git {
		return c.narrow()
	}
	return !c.narrow() && (entry.Kind == timeline.Call && !entry.Step.Action.ByUser && !entry.Step.Answered || entry.Kind == timeline.Answer && entry.Step.Remarks)
}

// jumpTo scrolls to the first line of an entry that holds a query, and marks it.
func (c *chat) jumpTo(at int, query string) {
	c.match = query
	item := 2 + 2*at
	c.Reveal(list.Position{Item: item, Line: max(firstMatch(c.item(item), query), 0)})
}

func (c *chat) entry(entry *timeline.Entry) list.Item {
	if entry.Kind == timeline.Call && entry.Step.Phase != timeline.Ended {
		return list.Lines(c.call(entry.Step))
	}
	d := c.drawn[entry]
	if d == nil {
		d = &drawing{}
		c.drawn[entry] = d
	}
	if entry.Kind == timeline.Answer {
		d.follow(entry.Step, c.Theme)
	}
	if d.lines == nil || d.width != c.width {
		d.lines, d.width = list.Lines(c.draw(entry, d.doc)), c.width
	}
	return d.lines
}

func (c *chat) draw(entry *timeline.Entry, doc *markdown.Doc) []string {
	th := c.Theme
	prose := func(mark string, style theme.Style) []string {
		return layout.Hang(style.Render(mark), theme.Wrap(style.Render(safetext.Clean(entry.Text)), c.width-2))
	}
	switch entry.Kind {
	case timeline.Prompt:
		return c.prompt(entry.Text)
	case timeline.Answer:
		return doc.Lines(c.width)
	case timeline.Call:
		return c.call(entry.Step)
	case timeline.Changed:
		return c.landed(entry)
	case timeline.Git:
		return layout.HangAll(th.Good.Render("git "), theme.Wrap(safetext.Clean(entry.Text), c.width-4))
	case timeline.Notice:
		return prose("• ", th.Muted)
	case timeline.Warning:
		return prose("! ", th.Warn)
	}
	var lines []string
	switch entry.Turn.Reason {
	case agent.Completed:
	case agent.Errored:
		lines = prose("✗ ", th.Bad)
	default:
		lines = prose("■ ", th.Warn)
	}
	return append(lines, c.summary(entry.Turn)...)
}

func (c *chat) prompt(text string) []string {
	th := c.Theme
	lines := theme.Wrap(th.Bold.Render(safetext.Clean(head(text))), c.width-2)
	if len(lines) > promptRows || len(text) > glance {
		whole := fmt.Sprintf("… %s, %s bytes in all", words.Count(strings.Count(text, "\n")+1, "line"), short(len(text)))
		lines = append(lines[:min(len(lines), promptRows/2)], th.Muted.Render(whole))
	}
	return layout.HangAll(th.Accent.Render("┃ "), lines)
}

func ownCommand(step *timeline.Step) bool {
	return step.Action.ByUser && step.Action.Tool == tools.RunTool && !step.Attached
}

func (c *chat) call(step *timeline.Step) []string {
	th := c.Theme
	if step.Answered {
		asked := layout.Hang(th.Warn.Render("? "), theme.Wrap(safetext.Clean(head(step.Action.Title)), c.width-2))
		return append(asked, c.prompt(step.Outcome.Summary)...)
	}
	mark, result := c.standing(step)
	if !ownCommand(step) {
		action, room := mark+" "+c.callTitle(step), c.width-theme.Width(layout.Dot)
		result = theme.Cut(result, max(c.width/2, room-theme.Width(action)))
		return append([]string{c.Dotted(theme.Cut(action, room-theme.Width(result)), result)}, c.progress(step)...)
	}
	lines := c.prompt("!" + cmp.Or(step.Action.Title, step.Action.Args))
	if text := step.Printed(); text != "" {
		output := printed(text)
		if hidden := len(output) - commandRows; hidden > 0 {
			output = output[hidden:]
			lines = append(lines, th.Muted.Render(fmt.Sprintf("  … %s in step %d", words.Count(hidden, "earlier line"), step.Number)))
		}
		lines = append(lines, layout.Hang("  ", theme.Break(strings.Join(output, "\n"), c.width-2))...)
	}
	return append(lines, mark+" "+result)
}

// progress shows what a call is doing, where no steps pane does.
func (c *chat) progress(step *timeline.Step) []string {
	if !c.narrow() {
		return nil
	}
	if latest := c.timeline.Latest(step); latest != nil && step.Phase != timeline.Ended {
		doing := c.markdownLine(cmp.Or(latest.Said(), latest.Reasoning()), c.Theme.Muted)
		if latest.IsCall() {
			mark, _ := c.standing(latest)
			doing = mark + " " + c.callTitle(latest)
		}
		return []string{theme.Cut(c.Theme.Border.Render("  │ ")+doing, c.width)}
	}
	return layout.HangAll("  ", c.lastOutput(step, c.width-2))
}

// summary says what a turn changed and what it cost.
func (c *chat) summary(turn *timeline.Turn) []string {
	muted := c.Theme.Muted
	changed, tokens := "", ""
	if files := change.FilePaths(turn.Changes); len(files) > 0 {
		changed = c.Theme.Good.Render(words.Count(len(files), "file") + " changed")
		changed += muted.Render(": " + oneLine(words.Some(files, namedFiles)))
	}
	if usage := turn.Usage; usage.Input > 0 {
		tokens = muted.Render(fmt.Sprintf("in %s · out %s", counted(usage.Input, usage), counted(usage.Output, usage)))
	}
	mark := "  "
	if turn.Reason == agent.Completed {
		mark = c.Theme.Good.Render("✓ ")
	} else if changed+tokens == "" {
		return nil
	}
	text := c.Dotted(muted.Render(took(turn.Elapsed)), tokens, muted.Render(cost(turn.Usage)))
	if changed != "" {
		text = changed + "\n" + text
	}
	return layout.Hang(mark, theme.Wrap(text, c.width-2))
}
