package config

import "slices"

// KeyBinding is a line under [keys]. Only the screen's key table can check it.
type KeyBinding struct {
	Name  string
	Keys  []string
	Where string // file:line
}

// KeyBindings returns the user's own.
func (s *Settings) KeyBindings() (bindings []KeyBinding) {
	for _, e := range s.files.user.under("keys") {
		bindings = append(bindings, KeyBinding{spelt(e.path[1]), texts(e.values), e.where})
	}
	return bindings
}

// dropProjectBindings leaves out a workspace's [keys], trusted or not: it could make the key that rejects accept.
func (f *files) dropProjectBindings() {
	if bindings := f.project.under("keys"); len(bindings) > 0 {
		f.notices = append(f.notices, bindings[0].where+": [keys] is left out, since only your own settings can rebind keys")
		f.project.entries = slices.DeleteFunc(f.project.entries, func(e entry) bool { return e.path[0] == "keys" })
	}
}
