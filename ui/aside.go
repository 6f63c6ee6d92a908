package ui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent/slash"
	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/markdown"
)

// isAside reports whether a message is a side question, which no file keeps.
func isAside(text string) bool {
	call, _ := slash.Read(text)
	return strings.EqualFold(call.Name, slash.Aside.Name)
}

// asidePage is the dialog with the answer to a side question, which goes when it closes.
type asidePage struct {
	*pager
	stop context.CancelFunc

	answer string
	doc    *markdown.Doc
	err    error
	ended  bool
}

func askAside(e *env, question string) tea.Cmd {
	if question == "" {
		return e.footer.flash("Write the question after it: /btw why does this test fail?")
	}
	ctx, stop := context.WithCancel(e.ctx)
	p := &asidePage{stop: stop}
	p.pager = newPager(e, "By the way", func() []part { return p.content(e, question) })

	updates := make(chan string, 1) // holds only the newest
	ask := func() tea.Msg {
		defer close(updates)
		answer, err := e.Agent.Aside(ctx, question, func(sofar string) {
			select {
			case <-updates:
			default:
			}
			updates <- sofar
		})
		return then(func() tea.Cmd {
			p.answer, p.err, p.ended, p.doc = answer, err, true, nil
			p.refill()
			return nil
		})
	}
	// It starts after the work in hand, such as /new, but holds up none that follows.
	start := e.inOrder(func() then { return func() tea.Cmd { return tea.Batch(ask, p.await(updates)) } })
	return tea.Batch(e.focus.open(p), start)
}

func (p *asidePage) await(updates <-chan string) tea.Cmd {
	return func() tea.Msg {
		sofar, open := <-updates
		return then(func() tea.Cmd {
			if !open || p.ended {
				return nil
			}
			if more, continues := strings.CutPrefix(sofar, p.answer); continues && p.doc != nil {
				p.doc.Append(more)
			} else {
				p.doc = nil
			}
			p.answer = sofar
			p.refill()
			return after(streamPace, func() tea.Cmd { return p.await(updates) })
		})
	}
}

func (p *asidePage) content(e *env, question string) []part {
	th := e.Theme
	if p.doc == nil || p.filledIn != th {
		p.doc = markdown.New(th)
		if p.doc.Append(p.answer); p.ended {
			p.doc.End()
		}
	}
	body := drawn(p.doc.Lines)
	if p.err != nil {
		body = prose(th.Bad.Render(safetext.Clean("Cannot answer: " + p.err.Error())))
	} else if p.answer == "" {
		body = prose(th.Muted.Render("Waiting for the model…"))
	}
	return []part{prose(th.Bold.Render(oneLine(question)) + "\n"), body}
}

func (p *asidePage) leave() { p.stop() }

func (p *asidePage) view(rows int) ([]string, *tea.Cursor) {
	hints := []string{p.Hint(keys.Anywhere.Key(keys.Escape), "close")}
	if p.ended {
		hints = append(hints, p.Theme.Muted.Render("the conversation keeps none of this"))
	}
	return p.box(min(rows, p.Measure(rows)+2), p.Theme.Accent, hints), nil
}
