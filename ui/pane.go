package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/ui/keys"
)

// pane is a part of the screen that can have the keyboard. It owns its state, its keys and its drawing.
type pane interface {
	// scopes says where in the key table its keys are looked up, the narrowest first.
	scopes() []keys.Scope
	// key handles a key, or a turn of the wheel. The action is keys.None for a key that its scopes do not bind.
	key(action keys.Action, key tea.KeyPressMsg) tea.Cmd
}

// dialog is a pane that opens over the others. Esc, Ctrl+C and any key bound to keys.Close close it.
type dialog interface {
	pane
	// view draws it at the bottom of the screen, in at most some rows. A dialog that needs more returns more:
	// if it asks a question, the user is then told that the window is too small, and cannot accept.
	view(rows int) ([]string, *tea.Cursor)
}

// What else a pane may do.
type (
	// paster takes pasted text.
	paster interface{ paste(text string) tea.Cmd }
	// clicker takes a click on one of its rows.
	clicker interface{ click(row int) tea.Cmd }
	// follower hears each batch of the agent's events, after the timeline has.
	follower interface {
		follow(events []agent.Event) tea.Cmd
	}
	// hinter has keys to show in the footer.
	hinter interface{ hints() []string }
	// leaver is told when the keyboard goes to another pane, or as a dialog when it closes.
	leaver interface{ leave() }
	// overrider has first call on the keys that work anywhere, as when Esc closes a list and leaves the turn alone.
	overrider interface {
		override(action keys.Action) (cmd tea.Cmd, used bool)
	}
)

// The root looks for these methods at run time, and would ignore a misspelt one. These lines make that a compile error.
var (
	_ = []paster{(*composerPane)(nil), (*field)(nil), (*picker)(nil), (*questionPane)(nil)}
	_ = []clicker{(*questionPane)(nil), (*composerPane)(nil), (*chat)(nil), (*steps)(nil), (*reviewPane)(nil)}
	_ = []follower{(*picker)(nil), (*stepPage)(nil)}
	_ = []hinter{(*composerPane)(nil), (*chat)(nil), (*steps)(nil), (*reviewPane)(nil)}
	_ = []leaver{(*steps)(nil), (*asidePage)(nil)}
	_ = []overrider{(*composerPane)(nil), (*field)(nil)}
)

func bindingIn(p pane, key tea.KeyPressMsg) keys.Binding {
	return keys.Find(key.String(), append(p.scopes(), keys.Anywhere)...)
}

// asks reports whether a single key in the pane can approve something, so that the guard must watch it.
func asks(p pane) bool {
	return slices.ContainsFunc(p.scopes(), func(scope keys.Scope) bool { return scope.Binds(keys.Accept) })
}
