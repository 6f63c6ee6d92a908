package shell

import "testing"

func TestAPlainCommandGivesWhatBashWould(t *testing.T) {
	s := newSite(t)
	s.real(`mkdir sub; printf '#!/bin/sh\necho "$0" "$@"; pwd\n' > sub/tool; echo 'echo ${BASH:+in bash}' > bare
		printf '#!/bin/sh\nkill $$\n' > ended; printf '#!/no/such\n' > orphan; echo text > data; chmod +x sub/tool bare ended orphan`)
	for _, text := range []string{
		"sub/tool  a=b ./... -x ", "./bare", "./ended", "./orphan", "./data", "./sub", "nosuch --flag", "ls sub missing", "printenv _ PWD",
		"A=1 printenv A", "sub/tool s*b", "sub/tool ~", "sub/tool a\nsub/tool b", "echo --version", "type ls",
	} {
		want := run(t, s.Shell, Unconfined, text+" #") // only bash reads a comment
		if got := run(t, s.Shell, Unconfined, text); got.Output != want.Output || got.Status != want.Status {
			t.Errorf("%s: got %+v; from bash, %+v", text, got, want)
		}
		if got := s.sealed(text); got.text != want.Head+want.Tail || got.Status != want.Status {
			t.Errorf("%s: sealed, status %d and %q; from bash, %+v", text, got.Status, got.text, want)
		}
	}
}
