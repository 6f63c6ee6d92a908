package ui

import (
	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
)

// sheet is a short page that takes only the rows that it needs, so the chat stays in sight.
type sheet struct{ *pager }

// showSheet ends some work by opening a sheet.
func (e *env) showSheet(title string, fill func() []part) then {
	return func() tea.Cmd { return e.focus.open(&sheet{newPager(e, title, fill)}) }
}

func (s *sheet) view(rows int) ([]string, *tea.Cursor) {
	needed := s.Measure(rows) + 2 // with the edges
	if needed > rows {
		return s.pager.view(rows)
	}
	return s.box(needed, s.Theme.Accent, []string{s.Hint(keys.Details.Key(keys.Close), "close")}), nil
}
