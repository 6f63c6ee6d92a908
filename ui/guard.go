package ui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
)

const (
	// A key counts as pressed alone once this many beats pass with no other. Keys that come faster are a paste, in a terminal
	// that does not mark pastes. The wait is several short ticks, so that one stall of a busy machine cannot pass for a pause.
	beats, beat = 3, 6 * time.Millisecond
	// Enter this soon after another key may be a line break of such a paste.
	crowdedGap = 80 * time.Millisecond
	// A key that is held down starts to repeat within repeatDelay, and then comes more often than every repeatBeats.
	repeatDelay, repeatBeats = 800 * time.Millisecond, 20
	// A accepts all edits, but also starts a message such as "Also fix…". So that key waits this long for the next letter.
	typingBeats = 60
	// A question ignores its keys for newDelay when it appears, and for returnDelay when the user turns to it.
	newDelay    = 300 * time.Millisecond
	returnDelay = 50 * time.Millisecond
)

// keyboard is where the guard sends what it lets through.
type keyboard interface {
	active() pane
	dispatch(key tea.KeyPressMsg) tea.Cmd
	paste(text string) tea.Cmd
}

// guard keeps typing and pasting from answering a question. While one has the keyboard, each key is held
// until it is clear that it came alone.
type guard struct {
	held    []tea.KeyPressMsg
	early   bool   // the first held key came before the question was armed
	ignored string // what was typed before that; it joins the message if the typing goes on
	last    time.Time
	lastKey string
	presses int

	armed     bool // the question takes keys
	armings   int
	notBefore time.Time // when the newest question will have been in sight for newDelay
}

// appeared notes that a new question has come into sight.
func (g *guard) appeared() { g.notBefore = time.Now().Add(newDelay) }

// arm makes the question ignore its keys for a while, and for as long as it is new.
func (g *guard) arm(delay time.Duration) tea.Cmd {
	g.armed, g.early, g.ignored = false, true, ""
	g.armings++
	count := g.armings
	return after(max(delay, time.Until(g.notBefore)), func() tea.Cmd {
		if g.armings == count {
			g.armed, g.ignored = true, ""
		}
		return nil
	})
}

func (g *guard) press(to keyboard, key tea.KeyPressMsg) tea.Cmd {
	if key.String() == "alt+esc" { // which is how a terminal sends two quick presses of Esc
		key.Mod = 0
		return tea.Batch(g.press(to, key), g.press(to, key))
	}
	crowded := time.Since(g.last) < crowdedGap
	mayRepeat := key.String() == g.lastKey && time.Since(g.last) < repeatDelay
	g.last, g.lastKey = time.Now(), key.String()
	active := to.active()
	binding := bindingIn(active, key)
	mayBeLineBreak := crowded && binding.Scope == keys.Composer && (binding.Action == keys.Enter || key.String() == "enter")
	if !asks(active) && !mayBeLineBreak && (len(g.held) == 0 || textOf(key) == "") { // no paste holds such a key
		return tea.Batch(g.release(to), to.dispatch(key))
	}
	if len(g.held) == 0 {
		g.early = !g.armed
	}
	g.held = append(g.held, key)
	g.presses++
	if binding.Action == keys.AcceptEdits {
		return g.awaitPause(to, g.presses, typingBeats)
	}
	if mayRepeat && binding.Action == keys.Accept { // the next question can be armed before the first repeat
		return g.awaitPause(to, g.presses, repeatBeats)
	}
	return g.awaitPause(to, g.presses, beats)
}

// awaitPause releases the held keys after some beats, unless another is pressed meanwhile.
func (g *guard) awaitPause(to keyboard, presses, left int) tea.Cmd {
	return after(beat, func() tea.Cmd {
		switch {
		case g.presses != presses:
			return nil
		case left > 1:
			return g.awaitPause(to, presses, left-1)
		}
		return g.release(to)
	})
}

// release acts on the held keys, as keys or as text.
func (g *guard) release(to keyboard) tea.Cmd {
	held := g.held
	g.held = nil
	active := to.active()
	isText := func(key tea.KeyPressMsg) bool {
		action := bindingIn(active, key).Action
		return key.Text != "" && (!asks(active) || action == keys.None || len(held) > 1 && !moves(action))
	}
	if slices.ContainsFunc(held, isText) || asks(active) && answersInBurst(active, held) {
		text := g.ignored + textOf(held...)
		g.ignored = ""
		return to.paste(text)
	}
	var cmds []tea.Cmd
	for _, key := range held {
		if asks(active) && g.early && bindingIn(active, key).Scope == active.scopes()[0] {
			ignored := g.ignored + key.Text
			cmds = append(cmds, g.arm(newDelay)) // so a key that is held down never gets through
			g.ignored = ignored
		} else {
			cmds = append(cmds, to.dispatch(key))
		}
	}
	return tea.Batch(cmds...)
}

// answersInBurst reports whether a key with no text, such as Enter if the user has bound it to accept, would answer a
// question though it is part of a paste or is held down. Only keys that move and are in no paste may come with it.
func answersInBurst(question pane, held []tea.KeyPressMsg) bool {
	answers, others := 0, 0
	for _, key := range held {
		switch binding := bindingIn(question, key); {
		case binding.Scope == question.scopes()[0] && !moves(binding.Action):
			answers++
		case textOf(key) != "":
			others++
		}
	}
	return answers > 0 && answers+others > 1
}

// moves reports whether an action of a question leaves it open and in sight.
func moves(action keys.Action) bool {
	return slices.Contains([]keys.Action{
		keys.NextPart, keys.PreviousPart, keys.Toggle, keys.NextFile, keys.PreviousFile, keys.ToggleFile, keys.SideBySide, keys.Up, keys.Down,
	}, action)
}

func textOf(pressed ...tea.KeyPressMsg) string {
	var text strings.Builder
	for _, key := range pressed {
		switch key.String() {
		case "enter":
			text.WriteByte('\r')
		case "ctrl+j":
			text.WriteByte('\n')
		case "tab":
			text.WriteByte('\t')
		default:
			text.WriteString(key.Text)
		}
	}
	return text.String()
}
