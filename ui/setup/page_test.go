package setup

import (
	"strings"
	"testing"

	"rein/internal/testkit"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

func TestTheCursorFollowsWideText(t *testing.T) {
	f := newFrame()
	f.Track(tea.WindowSizeMsg{Width: 80, Height: 24})
	p := &page{field: newField("", textinput.EchoNormal)}
	start := p.view(&f, "back").Cursor.X
	p.update(&f, tea.PasteMsg{Content: "通义a"})
	if got := p.view(&f, "back").Cursor.X - start; got != 5 {
		t.Errorf("the cursor moved %d cells, want 5", got)
	}
}

func TestTheCursorMovesBackThroughTextLongerThanTheField(t *testing.T) {
	f := newFrame()
	p := &page{field: newField("", textinput.EchoNormal)}
	p.update(&f, tea.PasteMsg{Content: strings.Repeat("x", 200)})
	end := p.view(&f, "back").Cursor.X
	p.update(&f, tea.KeyPressMsg{Code: tea.KeyLeft})
	testkit.Equal(t, p.view(&f, "back").Cursor.X, end-1)
}

func TestAListSaysWhenTheFilterMatchesNothing(t *testing.T) {
	f := newFrame()
	p := &page{field: newField("", textinput.EchoNormal), options: []option{{label: "deepseek"}}}
	testkit.Lacks(t, p.view(&f, "back").Content, "Nothing found")
	p.update(&f, tea.PasteMsg{Content: "zzz"})
	testkit.Contains(t, p.view(&f, "back").Content, "Nothing found")
}
