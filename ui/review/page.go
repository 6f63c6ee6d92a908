package review

import (
	"rein/ui/list"
	"rein/ui/theme"
)

// Block is a piece of a page, which is laid out when it comes into view.
type Block func(width int) list.Item

// Blocks gives a read-only change set to a page that has other text too, and scrolls it all as one:
// a name for each file, and a diff for each that has one.
func (v *View) Blocks(th *theme.Theme) (names, diffs []Block) {
	column := nameColumn(v.sections)
	for _, s := range v.sections {
		names = append(names, func(width int) list.Item {
			name := Name(s.file.Path)
			return list.Lines(theme.Wrap(th.Bold.Render(name)+theme.Spaces(column-theme.Width(name))+"  "+s.summary(th), width))
		})
		if len(s.dropped) > 0 {
			diffs = append(diffs, func(width int) list.Item {
				s.fit(look{theme: th, width: width, split: v.split && width >= narrowestSplit, readOnly: true})
				return pageItem{s}
			})
		}
	}
	return names, diffs
}

// pageItem is a diff under a blank line.
type pageItem struct{ *section }

func (p pageItem) Len() int { return 1 + p.rows() }

func (p pageItem) Line(n int) string {
	if n == 0 {
		return ""
	}
	return theme.Cut(p.draw(n-1, none, 0), p.width)
}
