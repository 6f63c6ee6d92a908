package ui

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
)

// wheel scrolls the dialog, or the pane under the pointer, or else the pane that fills most of the screen.
func (m *model) wheel(mouse tea.Mouse) tea.Cmd {
	action, ok := map[tea.MouseButton]keys.Action{tea.MouseWheelUp: keys.WheelUp, tea.MouseWheelDown: keys.WheelDown}[mouse.Button]
	if !ok {
		return nil
	}
	target := m.frame.main
	if top := m.focus.top(); top != nil {
		target = top
	} else if under, found := m.frame.at(image.Pt(mouse.X, mouse.Y)); found && under.pane != pane(m.composer) {
		target = under.pane
	}
	return target.key(action, tea.KeyPressMsg{})
}

func (m *model) click(mouse tea.Mouse) tea.Cmd {
	under, _ := m.frame.at(image.Pt(mouse.X, mouse.Y))
	if target, ok := under.pane.(clicker); ok && mouse.Button == tea.MouseLeft && m.focus.top() == nil {
		return target.click(mouse.Y - under.Min.Y)
	}
	return nil
}
