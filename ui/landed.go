package ui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"rein/internal/change"
	"rein/internal/words"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// This file is the chat's short diff of each change that has landed. Its files are read outside Update,
// and only once it has come into view, so a long conversation costs no more than a short one.

// landed draws an entry of the kind Changed. Until its files are read, it names them.
func (c *chat) landed(entry *timeline.Entry) []string {
	th, room := c.Theme, max(c.width-2, 1)
	var lines []string
	if brief, asked := c.briefs[entry]; brief != nil {
		lines = brief.Lines(th, room)
	} else {
		if !asked {
			c.briefs[entry], c.unread = nil, append(c.unread, entry)
		}
		lines = []string{theme.Cut(th.Bold.Render(oneLine(words.Some(change.FilePaths(entry.Changes), namedFiles))), room)}
	}
	origin, hint := "by a background job", ""
	if entry.Step != nil {
		origin = stepsNamed(entry.Step, entry.Later)
	}
	if entry == c.timeline.LastChanged {
		hint = c.Hint(keys.Anywhere.Key(keys.OpenChange), "open or take back")
	}
	return append(layout.HangAll(th.Border.Render("│ "), lines), th.Border.Render("╰ ")+c.Dotted(th.Muted.Render(origin), hint))
}

// stepsNamed gives "step 4", or "steps 4, 5, 7".
func stepsNamed(first *timeline.Step, later []*timeline.Step) string {
	if len(later) == 0 {
		return fmt.Sprint("step ", first.Number)
	}
	numbers := []string{fmt.Sprint(first.Number)}
	for _, step := range later {
		numbers = append(numbers, fmt.Sprint(step.Number))
	}
	return "steps " + words.Some(numbers, namedFiles)
}

// readBriefs reads the changes that the last frame could only name.
func (c *chat) readBriefs(content review.Content) tea.Cmd {
	entries := c.unread
	if c.unread = nil; len(entries) == 0 {
		return nil
	}
	return func() tea.Msg {
		briefs := make([]*review.Brief, len(entries))
		for i, entry := range entries {
			briefs[i] = review.NewBrief(entry.Changes, content)
		}
		return then(func() tea.Cmd {
			for i, entry := range entries {
				c.briefs[entry] = briefs[i]
				delete(c.drawn, entry)
			}
			return nil
		})
	}
}

// changeAt returns the change that is drawn on a row, or nil.
func (c *chat) changeAt(row int) *timeline.Entry {
	if row >= len(c.rows) {
		return nil
	}
	if at, isGap := entryOf(c.rows[row].Item); !isGap && at >= 0 && c.timeline.Entries[at].Kind == timeline.Changed {
		return c.timeline.Entries[at]
	}
	return nil
}

// openChange shows a change in full, on a page that can take it back.
func openChange(e *env, entry *timeline.Entry) tea.Cmd {
	if entry == nil {
		return e.footer.flash("This conversation has changed no files")
	}
	if slices.ContainsFunc(e.focus.dialogs, func(open dialog) bool { page, ok := open.(*stepPage); return ok && page.step == entry.Step }) {
		return nil
	}
	if entry.Step == nil {
		page := newPager(e, "Changed by a background job", noText)
		return tea.Batch(e.focus.open(page), page.load(entry.Changes))
	}
	tool, target := entry.Step.Title()
	title := fmt.Sprintf("Changed by %s: %s %s", stepsNamed(entry.Step, entry.Later), tool, target)
	page := &stepPage{pager: newPager(e, title, noText), step: entry.Step, later: entry.Later}
	return tea.Batch(e.focus.open(page), page.load(entry.Changes))
}
