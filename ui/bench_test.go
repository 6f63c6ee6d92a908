package ui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
)

// BenchmarkLongConversation times Update and View together with 5,000 steps.
func BenchmarkLongConversation(b *testing.B) {
	loaded := agent.Event{Kind: agent.Loaded, Past: longPast(5000)}
	run := func(name string, each func(m *model, round int)) {
		b.Run(name, func(b *testing.B) {
			m := newScreen(140, 40, Options{})
			m.happen(loaded)
			b.ReportAllocs()
			for round := 0; b.Loop(); round++ {
				each(m, round)
			}
		})
	}
	run("resume", func(m *model, _ int) { m.happen(loaded) })
	run("key", func(m *model, round int) {
		m.feed([]tea.KeyPressMsg{letter('x'), {Code: tea.KeyBackspace}}[round%2])
	})
	run("scroll", func(m *model, round int) {
		if m.feed(tea.KeyPressMsg{Code: tea.KeyPgUp}); round%200 == 0 {
			m.reset()
		}
	})
	run("resize", func(m *model, round int) { m.feed(tea.WindowSizeMsg{Width: 90 + round%80, Height: 40}) })
	run("search/open", func(m *model, _ int) { m.feed(control('f')) })
	run("search/first", func(m *model, _ int) {
		m.feed(control('f'))
		m.feed(tea.PasteMsg{Content: "step17("})
	})
	run("search/next", func(m *model, round int) {
		if round == 0 {
			m.feed(control('f'))
			m.feed(tea.PasteMsg{Content: "step17"})
		}
		m.feed([]tea.KeyPressMsg{letter('3'), {Code: tea.KeyBackspace}}[round%2])
	})
}

// BenchmarkStream times a frame with one more piece of an answer, which must not depend on the answer's size.
func BenchmarkStream(b *testing.B) {
	const block = "## Title\n\nSome **prose** that goes on for a while, 还有一些中文。\n\n- a point\n\n```go\nif err != nil { return err }\n```\n\n"
	for name, size := range map[string]int{"2KB": 2 << 10, "200KB": 200 << 10} {
		b.Run(name, func(b *testing.B) {
			m := newScreen(140, 40, Options{})
			m.happen(agent.Event{Kind: agent.Started}, agent.Event{Kind: agent.Saying, Step: 1, Text: strings.Repeat(block, size/len(block))})
			b.ReportAllocs()
			for at := 0; b.Loop(); at = (at + 1) % len(block) {
				m.happen(agent.Event{Kind: agent.Saying, Step: 1, Text: block[at : at+1]})
			}
		})
	}
}
