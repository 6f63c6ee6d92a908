package ui

import (
	"rein/ui/keys"
	"rein/ui/list"
)

const wheelRows = 3

// rowsOf says how far down an action scrolls a window of some height. A page leaves one row in sight.
func rowsOf(action keys.Action, height int) int {
	switch action {
	case keys.Up:
		return -1
	case keys.Down:
		return 1
	case keys.WheelUp:
		return -wheelRows
	case keys.WheelDown:
		return wheelRows
	case keys.PageUp:
		return -max(height-1, 1)
	case keys.PageDown:
		return max(height-1, 1)
	}
	return 0
}

// scroll moves a list as a key or the wheel asks.
func scroll(l *list.List, action keys.Action) {
	switch rows := rowsOf(action, l.WindowHeight()); {
	case rows != 0:
		l.Scroll(rows)
	case action == keys.Top:
		l.Jump(list.Position{})
	case action == keys.Bottom:
		l.End()
	}
}
