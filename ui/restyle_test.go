package ui

import (
	"image/color"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/change"
	"rein/internal/testkit"
	"rein/tools"
	"rein/ui/highlight"
)

// changer is an agent whose conversation has changed one file.
type changer struct{ idle }

var oneChange = []change.Change{{Path: "a.go", After: change.Version{Mode: 0o644, Hash: "h"}}}

func (changer) Changes() ([]change.Change, error) { return oneChange, nil }

func (changer) Rewind(step int) (*agent.Restore, error) {
	return &agent.Restore{Step: step, Preview: agent.Preview{Changes: oneChange, Conflicts: []string{"b.go"}}}, nil
}

func TestWhatIsOpenIsRecolouredWhenTheBackgroundArrivesLate(t *testing.T) {
	highlight.Patience = time.Hour
	middle := strings.Repeat("var same = 0\n", 30)
	for shows, open := range map[string]func(m *model){
		"hunk 2 of 3 · 1 dropped": func(m *model) {
			file := func(line string) string { return line + middle + line + middle + line }
			m.happen(agent.Event{Kind: agent.Asking, Step: 2, Review: &agent.Review{
				Kind: tools.Write, Title: "a.go", Subject: edited("a.go", file("var a = 1\n"), file("var a = 2\n")),
			}})
			for _, key := range []tea.KeyPressMsg{letter('s'), letter('j'), {Code: tea.KeySpace, Text: " "}, {Code: tea.KeyDown}} {
				m.hit(key)
			}
		},
		"Help":                         func(m *model) { m.hit(letter('?')) },
		"a.go  created":                func(m *model) { m.feed(openStep(m.env, m.timeline.Steps[0], "")()) },
		"Changes in this conversation": func(m *model) { m.feed(showChanges(m.env, "")()) },
		"! b.go":                       func(m *model) { m.feed(rewind(m.env, m.timeline.Steps[0])()) },
	} {
		t.Run(shows, func(t *testing.T) {
			start := func() *model {
				m := newScreen(120, 24, Options{Content: func(string, change.Version) (string, error) { return "var a = 1\n", nil }})
				m.Agent = changer{}
				events := called(1, 0, "See `a.go`.", "a.go", "text")
				events[2].Changes = oneChange
				m.happen(events...)
				return m
			}
			white := tea.BackgroundColorMsg{Color: color.White}
			early, late := start(), start()
			early.feed(white)
			open(early)
			open(late)
			wantOnScreen(t, late, shows)
			dark := late.View().Content
			late.feed(white)
			testkit.Equal(t, late.View().Content, early.View().Content)
			if late.View().Content == dark {
				t.Error("the colours did not change")
			}
		})
	}
}
