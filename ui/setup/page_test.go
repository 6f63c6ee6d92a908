package setup

import (
	"testing"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

func TestTheCursorFollowsWideText(t *testing.T) {
	f := newFrame()
	f.update(tea.WindowSizeMsg{Width: 80, Height: 24})
	p := &page{field: newField("", textinput.EchoNormal)}
	start := p.view(&f, "back").Cursor.X
	p.update(tea.PasteMsg{Content: "通义a"})
	if got := p.view(&f, "back").Cursor.X - start; got != 5 {
		t.Errorf("the cursor moved %d cells, want 5", got)
	}
}
