package ui

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/internal/safetext"
	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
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
	m             *model
	width, digits int
	airy          bool           // there is room for a gap between steps
	chosen        *timeline.Step // nil while the newest step is the selected one
	reveal        bool           // the selection has moved and must come into view
	rows          []list.Row
	drawn         map[*timeline.Step][]string // ended steps, at this width
}

func newSteps(m *model) *steps {
	s := &steps{m: m, drawn: map[*timeline.Step][]string{}}
	s.List = list.List{Tail: true, Count: func() int { return len(m.timeline.Steps) }, Lines: s.item}
	return s
}

func (s *steps) selected() *timeline.Step {
	if all := s.m.timeline.Steps; s.chosen == nil && len(all) > 0 {
		return all[len(all)-1]
	}
	return s.chosen
}

func (s *steps) choose(index int) {
	if all := s.m.timeline.Steps; len(all) > 0 {
		s.chosen, s.reveal = all[max(min(index, len(all)-1), 0)], true
	}
}

func (s *steps) follow() {
	s.chosen = nil
	s.End()
}

// page scrolls, and takes the selection along.
func (s *steps) page(n int) {
	s.Page(n)
	if rows := s.Rows(len(s.rows)); s.Following() && n > 0 {
		s.chosen = nil
	} else if len(rows) > 0 {
		s.chosen = s.m.timeline.Steps[rows[0].Item]
		if last := rows[len(rows)-1].Item; rows[0].Line > 0 && last > rows[0].Item {
			s.chosen = s.m.timeline.Steps[rows[0].Item+1]
		}
	}
}

func (s *steps) view(width, height int) []string {
	th, all, focused := s.m.theme, s.m.timeline.Steps, s.m.focus == stepsPane
	lines := make([]string, height)
	if len(all) == 0 {
		copy(lines, hang(" ", theme.Wrap(th.Muted.Render("Each thought, action and observation appears here."), width-1)))
		s.rows = nil
		return lines
	}
	digits, airy := max(len(strconv.Itoa(s.m.timeline.Highest)), 2), s.m.height >= airyFrom
	if width != s.width || digits != s.digits || airy != s.airy {
		s.width, s.digits, s.airy = width, digits, airy
		clear(s.drawn)
	}
	if s.rows = s.Rows(height); s.reveal {
		s.Show(s.selected().Index)
		s.rows, s.reveal = s.Rows(height), false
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

func (s *steps) item(index int) []string {
	step := s.m.timeline.Steps[index]
	lines, ok := s.drawn[step]
	if !ok {
		if lines = s.draw(step); step.Phase == timeline.Ended {
			s.drawn[step] = lines
		}
	}
	return lines
}

func (s *steps) draw(step *timeline.Step) (lines []string) {
	m, th := s.m, s.m.theme
	nest := ""
	if step.Parent != nil {
		nest = th.Border.Render("│ ")
	}
	room := max(s.width-2-s.digits-theme.Width(nest)-labelWidth, 1)
	add := func(style theme.Style, label string, rows ...string) {
		lines = append(lines, hang(theme.Fit(style.Render(label), labelWidth), rows)...)
	}
	thought := cmp.Or(strings.TrimSpace(step.Reasoning()), step.Said())
	switch {
	case !step.IsCall() && step.Reasoning() == "", strings.TrimSpace(thought) == "":
	case step.Phase == timeline.Streaming: // the newest words show that the model is at work
		rows := theme.Wrap(oneLine(tail(thought)), room)
		add(th.Thought, "Thought", rows[max(len(rows)-liveRows, 0):]...)
	default:
		add(th.Thought, "Thought", clamp(m.phrase(thought, th.Muted), room, thoughtRows)...)
	}
	mark, result := m.standing(step)
	switch {
	case step.IsCall():
		add(th.Action, "Action", clamp(m.callTitle(step), room, 2)...)
		rows := clamp(mark+" "+m.dotted(result, th.Muted.Render(verdict(step))), room, 3)
		rows = append(rows, m.lastOutput(step, room)...)
		if files := changedFiles(step.Changes); len(files) > 0 && step.Action.Kind != tools.Write {
			rows = append(rows, clamp(th.Muted.Render("changed "+oneLine(words.Some(files, namedFiles))), room, 2)...)
		}
		add(th.Observation, "Observation", rows...)
	case step.Outcome.Status == agent.Cancelled:
		add(th.Muted, "Answer", mark+" "+result)
	case step.Said() != "" || len(lines) == 0:
		first, _, _ := strings.Cut(strings.TrimSpace(head(step.Said())), "\n")
		add(th.Good, "Answer", theme.Cut(m.phrase(first, th.Muted), room))
	}
	number := th.Muted.Render(fmt.Sprintf("%*d ", s.digits, step.Number))
	if lines = hang(number, hangAll(nest, lines)); s.airy && step.Index > 0 && step.Parent == nil {
		return append([]string{""}, lines...)
	}
	return lines
}

// callTitle names a call's tool and target.
func (m *model) callTitle(step *timeline.Step) string {
	tool, target := step.Title()
	return strings.TrimSpace(m.theme.Bold.Render(oneLine(tool)) + " " + oneLine(target))
}

// lastOutput draws the newest lines of a call that runs, or the last of a command that failed.
func (m *model) lastOutput(step *timeline.Step, width int) (rows []string) {
	failed := step.Action.Kind == tools.Run && step.Outcome.Status == agent.Failed && step.Outcome.Summary != ""
	text := step.Printed()
	if text == "" || step.Phase == timeline.Ended && !failed {
		return nil
	}
	output := printed(tail(text))
	for _, line := range output[max(len(output)-liveRows, 0):] {
		rows = append(rows, theme.Cut(m.theme.Muted.Render(line), width))
	}
	return rows
}

// standing says how a step stands or ended: as a sign, which needs no colour, and in words.
func (m *model) standing(step *timeline.Step) (mark, words string) {
	th, outcome := m.theme, step.Outcome
	switch step.Phase {
	case timeline.Streaming:
		return th.Accent.Render(spinner()), th.Muted.Render(fmt.Sprintf("writing the call, %s bytes", short(step.Received)))
	case timeline.Pending:
		return th.Muted.Render("○"), th.Muted.Render("waits for its turn")
	case timeline.Asking:
		return th.Warn.Render("?"), th.Warn.Render("waits for you")
	case timeline.Running:
		return th.Accent.Render(spinner()), th.Muted.Render("running " + clock(time.Since(step.Began)))
	}
	summary, elapsed := oneLine(outcome.Summary), th.Muted.Render(took(outcome.Elapsed))
	switch outcome.Status {
	case agent.Succeeded:
		return th.Good.Render("✓"), m.dotted(cmp.Or(summary, "done"), elapsed)
	case agent.Failed:
		first, _, _ := strings.Cut(safetext.Clean(head(step.Output)), "\n")
		return th.Bad.Render("✗"), m.dotted(th.Bad.Render(cmp.Or(summary, oneLine(first), "failed")), elapsed)
	case agent.Denied:
		return th.Bad.Render("✗"), th.Bad.Render(oneLine(strings.TrimSuffix("denied: "+step.Action.Why, ": ")))
	case agent.Unasked:
		return th.Warn.Render("✗"), th.Warn.Render("needed approval")
	case agent.Rejected:
		return th.Warn.Render("✗"), th.Warn.Render(strings.TrimSuffix("rejected: "+summary, ": "))
	}
	return th.Warn.Render("■"), th.Warn.Render("interrupted")
}

// verdict says who let a step run.
func verdict(step *timeline.Step) string {
	status := step.Outcome.Status
	switch {
	case step.Phase != timeline.Running && status != agent.Succeeded && status != agent.Failed:
		return ""
	case step.Action.ByUser:
		return "by you"
	case step.Action.Verdict == approval.Allow:
		return "allowed"
	case step.Action.Verdict == approval.Ask && step.Outcome.Elapsed > 0 && step.Action.Kind != tools.Proposal:
		return "approved"
	}
	return ""
}

func (m *model) stepsKey(action keys.Action) tea.Cmd {
	s := m.steps
	step := s.selected()
	if action == keys.Search {
		m.search()
	}
	if step == nil {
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
		s.follow()
	case keys.Enter:
		return m.openStep(step, "")
	case keys.Copy:
		return m.copyStep(step)
	case keys.Rewind:
		return m.rewind(step)
	}
	return nil
}

// clickStep selects the step on a row, and opens the one that is already selected.
func (m *model) clickStep(row int) tea.Cmd {
	s := m.steps
	if row >= len(s.rows) {
		return m.turnTo(stepsPane)
	}
	index := s.rows[row].Item
	if m.focus == stepsPane && s.selected().Index == index {
		return m.openStep(s.selected(), "")
	}
	s.choose(index)
	return m.turnTo(stepsPane)
}
