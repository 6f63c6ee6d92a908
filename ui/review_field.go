package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/layout"
)

// fieldRows has room for as many rules as a verdict offers.
const fieldRows = 8

// field is the pane inside a review for the reason of a rejection or, with forRules, for the rules to save.
type field struct {
	review   *reviewPane
	input    *composer.Input
	forRules bool
	problem  string // with the rules
}

func openField(p *reviewPane, forRules bool, text string) tea.Cmd {
	p.field = &field{review: p, input: composer.NewInput(), forRules: forRules}
	p.field.input.Set(text)
	return p.takeFocus()
}

func (f *field) close() tea.Cmd {
	f.review.field = nil
	return f.review.takeFocus()
}

func (f *field) scopes() []keys.Scope { return []keys.Scope{keys.Field} }

// hints gives the footer the keys that had no room in the review's edge.
func (f *field) hints() []string { return f.review.spareHints }

func (f *field) key(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	switch action {
	case keys.Enter:
		return f.enter()
	case keys.NewLine:
		f.input.Insert("\n")
	case keys.RuleSpan:
		if f.forRules {
			f.review.forConversation = !f.review.forConversation
		}
	case keys.PageUp, keys.PageDown:
		return f.review.key(action, key)
	default:
		f.input.Key(key)
	}
	return nil
}

func (f *field) override(action keys.Action) (tea.Cmd, bool) {
	if action != keys.Escape && action != keys.Cancel {
		return nil, false
	}
	return f.close(), true
}

func (f *field) paste(text string) tea.Cmd {
	f.input.Insert(text)
	return nil
}

// enter never approves: it rejects with the reason, or sets the rules that y will save.
func (f *field) enter() tea.Cmd {
	if !f.forRules {
		reason := strings.TrimSpace(f.input.Text())
		f.input.Set("")
		f.review.answer(agent.Decision{Comment: reason})
		return nil
	}
	rules := f.rules()
	for _, rule := range rules {
		if _, err := approval.ParseRule(rule, "this rule"); err != nil {
			f.problem = err.Error()
			return nil
		}
	}
	f.review.rules = rules
	return f.close()
}

// rules returns the lines that are not blank.
func (f *field) rules() (rules []string) {
	for line := range strings.Lines(f.input.Text()) {
		if line = strings.TrimSpace(line); line != "" {
			rules = append(rules, line)
		}
	}
	return rules
}

func (f *field) view(width, most int) (lines []string, cursor *tea.Cursor) {
	th, label := f.review.Theme, "Why not? The model will read this."
	if f.forRules {
		verb, span := "Always allow", "in this workspace"
		if f.review.forConversation {
			verb, span = "Allow", "for this conversation"
		}
		label = verb + " " + span + ", one rule a line:"
		if count := len(f.rules()); count > 1 { // some may be out of sight
			label = fmt.Sprintf("%s these %d rules %s:", verb, count, span)
		}
	}
	rows, cursor := f.input.View(width-2, min(most, fieldRows))
	lines = append([]string{th.Warn.Render(label)}, layout.Hang(th.Accent.Render("› "), rows)...)
	if f.problem != "" {
		lines = append(lines, layout.Clamp(th.Bad.Render(oneLine(f.problem)), width, 2)...)
	}
	cursor.X, cursor.Y = cursor.X+2, cursor.Y+1
	return lines, cursor
}
