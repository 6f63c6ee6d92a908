package ui

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/change"
	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/list"
	"rein/ui/theme"
	"rein/ui/timeline"
)

const (
	thoughtRows = 2
	airyFrom    = 36 // rows of the terminal
	liveRows    = 4
	labelWidth  = len("Observation ")
)

// steps is the pane with every Thought, Action and Observation.
type steps struct {
	list.List
	*env
	width, digits int
	airy          bool           // there is room for a gap between steps
	chosen        *timeline.Step // nil while the newest step is the selected one
	reveal        bool           // the selection has moved and must come into view
	rows          []list.Row
	drawn         map[*timeline.Step]list.Item // ended steps, at this width
	drawnIn       *theme.Theme
	alone         bool // drawn with no chat beside it
}

func newSteps(e *env) *steps {
	s := &steps{env: e}
	e.timeline.Inserted = s.Inserted
	s.reset()
	return s
}

// reset forgets all that belongs to one conversation.
func (s *steps) reset() {
	s.List = list.List{Tail: true, Count: func() int { return len(s.timeline.Steps) }, Item: s.item}
	s.chosen, s.reveal, s.rows, s.drawn = nil, false, nil, map[*timeline.Step]list.Item{}
}

func (s *steps) scopes() []keys.Scope { return []keys.Scope{keys.Steps} }

func (s *steps) key(action keys.Action, _ tea.KeyPressMsg) tea.Cmd {
	step := s.selected()
	if action == keys.Help {
		return showHelp(s.env, "")
	} else if step == nil {
		return nil
	}
	switch action {
	case keys.Up:
		s.choose(step.Index - 1)
	case keys.Down:
		s.choose(step.Index + 1)
	case keys.Top:
		s.choose(0)
	case keys.Bottom:
		s.leave()
	case keys.PageUp, keys.PageDown:
		s.page(action)
	case keys.WheelUp, keys.WheelDown:
		scroll(&s.List, action)
	case keys.Enter:
		return openStep(s.env, step, "")
	case keys.Copy:
		return copyStep(s.env, step)
	case keys.TakeBack:
		return takeBack(s.env, step)
	case keys.Rewind:
		return rewind(s.env, step)
	}
	return nil
}

// click selects the step on a row, and opens the one that is already selected.
func (s *steps) click(row int) tea.Cmd {
	if row < len(s.rows) {
		index := s.rows[row].Item
		if s.focus.current == s && s.selected().Index == index {
			return openStep(s.env, s.selected(), "")
		}
		s.choose(index)
	}
	return s.focus.turnTo(s)
}

func (s *steps) hints() []string {
	if step := s.selected(); !s.replay() && step != nil && mayTakeBack(step) {
		return s.Hints(keys.Steps)
	} else if !s.replay() {
		return s.Hints(keys.Steps, keys.TakeBack)
	}
	leave := []string{s.Hint(keys.Steps.Key(keys.Close), "quit"), s.Hint(keys.Anywhere.Key(keys.NextPane), "chat")}
	return append(leave, s.Hints(keys.Steps, keys.Rewind, keys.TakeBack)...)
}

func (s *steps) selected() *timeline.Step {
	if all := s.timeline.Steps; s.chosen == nil && len(all) > 0 {
		return all[len(all)-1]
	}
	return s.chosen
}

func (s *steps) choose(index int) {
	if all := s.timeline.Steps; len(all) > 0 {
		s.chosen, s.reveal = all[max(min(index, len(all)-1), 0)], true
	}
}

// leave gives up the selection, and follows the newest step again.
func (s *steps) leave() {
	s.chosen = nil
	s.End()
}

// page scrolls, and takes the selection along.
func (s *steps) page(action keys.Action) {
	scroll(&s.List, action)
	if rows := s.Rows(len(s.rows)); s.Following() && action == keys.PageDown {
		s.chosen = nil
	} else if len(rows) > 0 {
		s.chosen = s.timeline.Steps[rows[0].Item]
		if last := rows[len(rows)-1].Item; rows[0].Line > 0 && last > rows[0].Item {
			s.chosen = s.timeline.Steps[rows[0].Item+1]
		}
	}
}

// view draws the title and the steps below it.
func (s *steps) view(width, height int) []string {
	focused := s.focus.current == s
	rows := s.body(width, height-1, focused)
	title, aside := s.Theme.Muted.Render("Steps"), ""
	if focused {
		title = s.Theme.Heading.Render("Steps")
		if step := s.selected(); step != nil {
			title += s.Theme.Muted.Render(fmt.Sprintf(" %d of %d", step.Number, s.timeline.Highest))
		}
	}
	if s.More() {
		aside = s.Theme.Warn.Render(moreBelow)
	}
	return append([]string{layout.Rule(s.Theme.Border, title, aside, width)}, rows...)
}

func (s *steps) body(width, height int, focused bool) []string {
	th, all := s.Theme, s.timeline.Steps
	lines := make([]string, height)
	if len(all) == 0 {
		copy(lines, layout.Hang(" ", theme.Wrap(th.Muted.Render("Each thought, action and observation appears here."), width-1)))
		s.rows = nil
		return lines
	}
	digits, airy := max(len(strconv.Itoa(s.timeline.Highest)), 2), s.Height >= airyFrom
	if width != s.width || digits != s.digits || airy != s.airy || th != s.drawnIn || s.alone != s.narrow() {
		s.width, s.digits, s.airy, s.drawnIn, s.alone = width, digits, airy, th, s.narrow()
		clear(s.drawn)
	}
	if s.rows = s.Rows(height); s.reveal {
		s.Show(s.selected().Index)
		s.rows, s.reveal = s.Rows(height), false
	} else if current := s.timeline.Current(); current != nil && current != all[len(all)-1] && !focused && s.Following() {
		s.rows = s.RowsWith(current.Index)
	}
	for i, row := range s.rows {
		switch {
		case !focused || row.Text == "" || all[row.Item] != s.selected():
			lines[i] = " " + row.Text
		case th.Tinted:
			lines[i] = th.Selected.Render(th.Accent.Render("▌") + theme.Fit(row.Text, width-1))
		default:
			lines[i] = th.Accent.Render("▌") + row.Text
		}
	}
	return lines
}

func (s *steps) item(index int) list.Item {
	step := s.timeline.Steps[index]
	lines, ok := s.drawn[step]
	if !ok {
		if lines = list.Lines(s.draw(step)); step.Phase == timeline.Ended {
			s.drawn[step] = lines
		}
	}
	return lines
}

func (s *steps) draw(step *timeline.Step) (lines []string) {
	th := s.Theme
	nest := ""
	if step.Parent != nil {
		nest = th.Border.Render("│ ")
	}
	room := max(s.width-2-s.digits-theme.Width(nest)-labelWidth, 1)
	add := func(style theme.Style, label string, rows ...string) {
		lines = append(lines, layout.Hang(theme.Fit(style.Render(label), labelWidth), rows)...)
	}
	thought := cmp.Or(strings.TrimSpace(step.Reasoning()), step.Said())
	besideChat := !s.narrow() && step.Parent == nil // what the chat has is not repeated here
	switch {
	case strings.TrimSpace(thought) == "":
	case besideChat && step.Remarks:
		add(th.Thought, "Thought", theme.Wrap(s.markdownLine(thought, th.Text), room)...)
	case step.Reasoning() == "" && (besideChat || !step.IsCall()):
	case step.Phase == timeline.Streaming: // the newest words show that the model is at work
		rows := theme.Wrap(oneLine(tail(thought)), room)
		add(th.Thought, "Thought", rows[max(len(rows)-liveRows, 0):]...)
	default:
		add(th.Thought, "Thought", layout.Clamp(s.markdownLine(thought, th.Muted), room, thoughtRows)...)
	}
	mark, result := s.standing(step)
	switch {
	case step.IsCall():
		add(th.Action, "Action", layout.Clamp(s.callTitle(step), room, 2)...)
		rows := layout.Clamp(mark+" "+s.Dotted(result, th.Muted.Render(verdict(step))), room, 3)
		rows = append(rows, s.lastOutput(step, room)...)
		if files := change.FilePaths(step.Changes); len(files) > 0 && step.Action.Kind != tools.Write && s.narrow() {
			rows = append(rows, layout.Clamp(th.Muted.Render("changed "+oneLine(words.Some(files, namedFiles))), room, 2)...)
		}
		add(th.Observation, "Observation", rows...)
	case step.Outcome.Status == agent.Cancelled:
		add(th.Muted, "Answer", mark+" "+result)
	case step.Said() != "" || len(lines) == 0:
		first, _, _ := strings.Cut(strings.TrimSpace(head(step.Said())), "\n")
		if besideChat {
			first = "← in the chat"
		}
		add(th.Good, "Answer", theme.Cut(s.markdownLine(first, th.Muted), room))
	}
	number := th.Muted.Render(fmt.Sprintf("%*d ", s.digits, step.Number))
	if lines = layout.Hang(number, layout.HangAll(nest, lines)); s.airy && step.Index > 0 && step.Parent == nil {
		return append([]string{""}, lines...)
	}
	return lines
}
