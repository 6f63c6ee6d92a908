package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/words"
	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/layout"
)

// composerPane is where the user writes.
type composerPane struct {
	*env
	input      *composer.Input
	completion *completion
	history    *promptHistory
	pasting    int // reads of the clipboard that are under way
}

// signs are what the keys for these actions type.
var signs = map[keys.Action]string{keys.NewLine: "\n", keys.StartCommand: "/", keys.StartMention: "@", keys.StartShell: "!"}

func newComposer(e *env) *composerPane {
	input := composer.NewInput()
	return &composerPane{env: e, input: input, completion: &completion{env: e, input: input}, history: newPromptHistory(e)}
}

func (c *composerPane) scopes() []keys.Scope { return []keys.Scope{keys.Composer} }

func (c *composerPane) focused() bool { return c.focus.current == c }

func (c *composerPane) key(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	c.drops.noteKey(key)
	first, last := c.input.AtEdge()
	switch {
	case action == keys.PageUp || action == keys.PageDown:
		return c.chat.key(action, key)
	case action == keys.Help && c.input.Empty():
		return showHelp(c.env, "")
	case c.completion.open() && (action == keys.Up || action == keys.Down):
		c.completion.move(action)
		return nil
	case action == keys.Enter:
		return c.enter()
	case action == keys.Up && first:
		if !c.input.Empty() || !c.retract() {
			c.history.Move(c.input, 1)
		}
		return nil
	case action == keys.Down && last:
		c.history.Move(c.input, -1)
		return nil
	case action == keys.History:
		return c.history.pick(c.write)
	case action == keys.Edit:
		return c.editMessage()
	case action == keys.PasteImage:
		return c.pasteClipboard()
	case signs[action] != "":
		c.input.Insert(signs[action])
	default:
		c.input.Key(key)
	}
	return c.completion.update()
}

// override gives Tab and Esc to an open completion.
func (c *composerPane) override(action keys.Action) (tea.Cmd, bool) {
	switch {
	case !c.completion.open():
	case action == keys.NextPane:
		return c.completion.take(), true
	case action == keys.Escape:
		c.completion.close()
		return nil, true
	}
	return nil, false
}

func (c *composerPane) paste(text string) tea.Cmd {
	c.input.Insert(text)
	return tea.Batch(c.completion.update(), c.noteDrop(text))
}

func (c *composerPane) click(int) tea.Cmd { return c.focus.turnTo(c) }

// write replaces the text. A completion of the old text goes with it.
func (c *composerPane) write(text string) {
	c.input.Set(text)
	c.completion.close()
}

func (c *composerPane) editMessage() tea.Cmd {
	pasted := c.input.Typed() != c.input.Text()
	return c.edit("message.md", c.input.Text(), func(text string) tea.Cmd {
		c.write(text)
		if !pasted {
			c.input.CountAsTyped()
		}
		return nil
	})
}

func (c *composerPane) enter() tea.Cmd {
	if c.pasting > 0 { // the image belongs to this message
		return c.inOrder(func() then { return c.enter })
	}
	// A file is taken only once the user has picked it: "@decorator" may be just a word.
	if list := c.completion; list.open() && list.files && list.moved {
		return list.take()
	} else if list.open() && !list.files {
		c.write(list.choices[list.selected].text)
	}
	text := strings.TrimSpace(c.input.Text())
	if text == "" && !c.timeline.Begun {
		text = strings.TrimSpace(c.Suggestion)
	}
	if text == "" || text == "!" {
		return nil
	}
	run, err := interpret(c.env, text, c.input)
	if err != nil {
		return c.footer.flash(words.Capital(err.Error()))
	}
	c.write("")
	c.chat.toEnd()
	return tea.Batch(run(), c.history.remember(text))
}

// retract takes the last queued message back, and reports whether there was one.
func (c *composerPane) retract() bool {
	prompt, ok := c.Agent.Retract()
	if ok {
		c.write(prompt.Label)
	}
	return ok
}

// interrupt stops the turn at once, and again after the work in hand, which may hold a message not yet sent.
func (c *composerPane) interrupt() tea.Cmd {
	c.putBack(c.Agent.Interrupt())
	return c.inOrder(func() then {
		queued := c.Agent.Interrupt()
		return func() tea.Cmd { c.putBack(queued); return nil }
	})
}

// putBack puts messages that were queued before what is written.
func (c *composerPane) putBack(queued []agent.Prompt) {
	var texts []string
	for _, prompt := range queued {
		texts = append(texts, prompt.Label)
	}
	if len(texts) > 0 {
		c.write(strings.TrimSpace(strings.Join(append(texts, c.input.Text()), "\n")))
	}
}

func (c *composerPane) clearOrInterrupt() tea.Cmd {
	if c.input.Empty() {
		return c.interrupt()
	}
	c.history.Add(c.input.Text()) // so that it can be recalled
	c.write("")
	return nil
}

// view has a cursor only while the composer has the keyboard.
func (c *composerPane) view(most int) ([]string, *tea.Cursor) {
	th := c.Theme
	rows, cursor := c.input.View(c.Width-4, most)
	if !c.focused() {
		return layout.Hang(th.Muted.Render(" › "), rows), nil
	}
	if cursor.X += 3; c.input.Empty() {
		rows[0] = th.Muted.Render(c.placeholder())
	}
	return layout.Hang((th.Accent + th.Bold).Render(" › "), rows), cursor
}

func (c *composerPane) completionView(most int) []string {
	if !c.focused() {
		return nil
	}
	return c.completion.view(most)
}

func (c *composerPane) placeholder() string {
	switch {
	case c.timeline.Busy:
		return "Type to queue a message for the next step"
	case c.Suggestion != "" && !c.timeline.Begun:
		return oneLine(c.Suggestion)
	case c.timeline.Plan.Planning:
		return "Describe what to plan"
	}
	return "Ask for a change, or ask a question"
}

func (c *composerPane) hints() []string {
	if list := c.completion; list.open() {
		arrows := keys.Composer.Key(keys.Up) + keys.Composer.Key(keys.Down)
		return []string{
			c.Hint(keys.Anywhere.Key(keys.NextPane), "complete"),
			c.Hint(arrows, fmt.Sprintf("%d of %d", list.selected+1, len(list.choices))),
			c.Hint(keys.Anywhere.Key(keys.Escape), "close"),
		}
	}
	if c.timeline.Asks() { // Tab then leads to the review, which says so itself
		return c.Hints(keys.Composer)
	}
	return slices.Insert(c.Hints(keys.Composer), 1, c.Hints(keys.Anywhere)...)
}
