// Package list scrolls through items of any height and asks only for those that are visible.
package list

// Position is a line of an item.
type Position struct{ Item, Line int }

func (p Position) before(other Position) bool {
	return p.Item < other.Item || p.Item == other.Item && p.Line < other.Line
}

// Item is some lines, or none. A long item can wait to draw each until it is asked for.
type Item interface {
	Len() int
	Line(n int) string
}

// Lines is an item that is already drawn.
type Lines []string

// Len counts the lines.
func (l Lines) Len() int { return len(l) }

// Line returns one of them.
func (l Lines) Line(n int) string { return l[n] }

// List is a window on some items. Its top is held by item, so it stays still while items grow or are added.
type List struct {
	Count func() int
	Item  func(index int) Item
	// Tail makes the window follow the end whenever it gets there.
	Tail bool

	top    Position
	held   bool // the user has left the end
	height int
}

// Row is a visible line.
type Row struct {
	Position
	Text string
}

// Rows returns what a window of this height shows.
func (l *List) Rows(height int) []Row {
	l.height = height
	if l.Following() {
		l.top = l.end()
	}
	rows := l.from(l.top, height)
	if len(rows) < height && l.top != (Position{}) { // the items shrank or the window grew
		l.top, l.held = l.end(), false
		rows = l.from(l.top, height)
	}
	return rows
}

// WindowHeight returns the height that Rows was last given.
func (l *List) WindowHeight() int { return l.height }

// Measure counts the lines of all items, up to most.
func (l *List) Measure(most int) int { return len(l.from(Position{}, most)) }

// Top returns the first line in the window.
func (l *List) Top() Position { return l.top }

// Following reports whether the window moves with the end.
func (l *List) Following() bool { return l.Tail && !l.held }

// More reports whether there are lines below the window.
func (l *List) More() bool { return !l.Following() && len(l.from(l.top, l.height+1)) > l.height }

// Scroll moves the window down by n lines, or up for a negative n.
func (l *List) Scroll(n int) {
	if n < 0 {
		l.Jump(l.back(l.top, -n))
	} else if rows := l.from(l.top, n+1); len(rows) > 0 {
		l.Jump(rows[len(rows)-1].Position)
	}
}

// Jump puts a line at the top, or as near to it as the end allows.
func (l *List) Jump(to Position) {
	l.top, l.held = to, true
	if len(l.from(to, l.height+1)) <= l.height {
		l.End()
	}
}

// Reveal jumps to a line, and leaves a few above it in sight.
func (l *List) Reveal(at Position) {
	const above = 3
	l.Jump(l.back(at, min(above, l.height/2)))
}

// End goes to the end.
func (l *List) End() { l.top, l.held = l.end(), false }

// Show scrolls as little as it takes to bring an item into the window.
func (l *List) Show(item int) {
	start := Position{Item: item}
	lowest := l.back(Position{Item: item + 1}, l.height)
	switch {
	case start.before(l.top), start.before(lowest):
		l.Jump(start)
	case l.top.before(lowest):
		l.Jump(lowest)
	}
}

// RowsWith returns the rows of the nearest window that shows an item, or the end of one too tall. The list does not move.
func (l *List) RowsWith(item int) []Row {
	window := *l
	window.Show(item)
	window.Scroll(max(l.Item(item).Len()-l.height, 0))
	return l.from(window.top, l.height)
}

// Inserted keeps the window still after an item was put in at an index.
func (l *List) Inserted(item int) {
	if item <= l.top.Item && l.held {
		l.top.Item++
	}
}

func (l *List) end() Position { return l.back(Position{Item: l.Count()}, l.height) }

func (l *List) back(at Position, n int) Position {
	for at.Item = min(at.Item, l.Count()); n > at.Line && at.Item > 0; {
		n -= at.Line
		at = Position{at.Item - 1, l.Item(at.Item - 1).Len()}
	}
	return Position{at.Item, max(at.Line-n, 0)}
}

func (l *List) from(at Position, most int) (rows []Row) {
	for count := l.Count(); at.Item < count && len(rows) < most; at = (Position{Item: at.Item + 1}) {
		for item := l.Item(at.Item); at.Line < item.Len() && len(rows) < most; at.Line++ {
			rows = append(rows, Row{at, item.Line(at.Line)})
		}
	}
	return rows
}
