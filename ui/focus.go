package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// focus knows who has the keyboard: the dialog on top of the stack, or with none open the current pane.
type focus struct {
	current pane
	dialogs []dialog
	guard   guard
}

func (f *focus) active() pane {
	if top := f.top(); top != nil {
		return top
	}
	return f.current
}

// top returns the dialog that is in sight, or nil.
func (f *focus) top() dialog {
	if len(f.dialogs) == 0 {
		return nil
	}
	return f.dialogs[len(f.dialogs)-1]
}

// turnTo makes a pane the current one.
func (f *focus) turnTo(to pane) tea.Cmd {
	if left, ok := f.current.(leaver); ok && f.current != to {
		left.leave()
	}
	f.current = to
	return f.rearm()
}

// open puts a dialog over all that is open.
func (f *focus) open(d dialog) tea.Cmd {
	if f.dialogs = append(f.dialogs, d); !asks(d) {
		return nil
	}
	f.guard.appeared()
	return f.rearm()
}

// close takes a dialog off the stack.
func (f *focus) close(d dialog) tea.Cmd {
	if left, ok := d.(leaver); ok {
		left.leave()
	}
	f.dialogs = slices.DeleteFunc(f.dialogs, func(open dialog) bool { return open == d })
	return f.rearm()
}

// closeAll takes every dialog off the stack, before a turn to another pane.
func (f *focus) closeAll() {
	for f.top() != nil {
		f.close(f.top())
	}
}

// rearm keeps a question that has just got the keyboard from taking a key that was meant for something else.
func (f *focus) rearm() tea.Cmd {
	if !asks(f.active()) {
		return nil
	}
	return f.guard.arm(returnDelay)
}
