package ui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/testkit"
	"rein/tools"
)

func inquiring(width, height int, question tools.Question) (*model, chan string) {
	m, answers := newScreen(width, height, Options{}), make(chan string, 1)
	m.happen(agent.Event{Kind: agent.Questioned, Question: &agent.Question{Question: question, Answer: answers}})
	return m, answers
}

var enterKey = tea.KeyPressMsg{Code: tea.KeyEnter}

func TestKeysThatComeAsAQuestionAppearsDoNotAnswerIt(t *testing.T) {
	m, answers := inquiring(80, 24, tools.Question{Text: "Which?", Options: []string{"One", "Two"}})
	for _, key := range []tea.KeyPressMsg{enterKey, letter('2'), letter('x')} {
		m.Update(key)
		m.focus.guard.release(m)
	}
	testkit.Equal(t, len(answers), 0)
	wantOnScreen(t, m, "› 2x", "tab to answer")
}

func TestATypedNumberThatIsAnOptionMeansItself(t *testing.T) {
	m, answers := inquiring(80, 24, tools.Question{Text: "How many?", Options: []string{"2", "4"}})
	m.hit(letter('2'))
	m.hit(enterKey)
	testkit.Equal(t, <-answers, "2")
}

func TestAHalfWrittenAnswerOutlivesItsQuestion(t *testing.T) {
	m, answers := inquiring(80, 24, tools.Question{Text: "What name?"})
	m.hit(enterKey)
	m.hit(letter('z'))
	m.happen(agent.Event{Kind: agent.Questioned})
	testkit.Equal(t, len(answers), 0)
	wantOffScreen(t, m, "What name?")
	wantOnScreen(t, m, "› z")
}

func TestALongQuestionCanBeReadWholeInASmallWindow(t *testing.T) {
	question := tools.Question{Text: "First\x1b[2J" + strings.Repeat("\n很长", 40) + "\nLast"}
	for n := range 30 {
		question.Options = append(question.Options, fmt.Sprint("option ", n+1))
	}
	m, answers := inquiring(40, 14, question)
	wantOnScreen(t, m, "asks", "First", "option 1")
	testkit.Lacks(t, m.View().Content, "\x1b[2J")
	for range 40 {
		m.hit(tea.KeyPressMsg{Code: tea.KeyPgDown})
		m.hit(tea.KeyPressMsg{Code: tea.KeyDown})
	}
	wantOnScreen(t, m, "Last", "▸ 30. option 30")
	m.feed(tea.WindowSizeMsg{Width: 20, Height: 5})
	m.hit(enterKey)
	testkit.Equal(t, len(answers), 0)
}
