package shell

import (
	"strings"
	"testing"

	"rein/internal/testkit"
)

func TestAPlainCommandGivesWhatBashWould(t *testing.T) {
	s := newSite(t)
	s.real(`mkdir sub; printf '#!/bin/sh\necho "$0" "$@"; pwd\n' > sub/tool; echo 'echo ${BASH:+in bash}' > bare
		printf '#!/no/such\n' > orphan; echo text > data; chmod +x sub/tool bare orphan`)
	for _, text := range []string{
		"sub/tool  a=b ./... -x ", "./bare", "./orphan", "./data", "./sub", "nosuch --flag", "ls sub missing", "printenv _ PWD",
		"A=1 printenv A", "sub/tool s*b", "sub/tool ~", "sub/tool a\nsub/tool b", "echo --version", "type ls",
	} {
		sealed, unsealed := s.sealed(text), run(t, s.Shell, Unconfined, text)
		if sealed.text != unsealed.Head+unsealed.Tail || sealed.Status != unsealed.Status {
			t.Errorf("%s: sealed, status %d and %q; for real, %d and %q", text, sealed.Status, sealed.text, unsealed.Status, unsealed.Head+unsealed.Tail)
		}
	}
}

func TestOnlyWhatBashWouldMerelyStartIsPlain(t *testing.T) {
	testkit.Equal(t, strings.Join(plainWords("go  test -run=A ./...", []string{"HOME=/"}), "|"), "go|test|-run=A|./...")
	for word := range strings.FieldsSeq(newSite(t).real("compgen -b -k")) {
		if plainWords(word+" x", nil) != nil {
			t.Errorf("%s is bash's own", word)
		}
	}
	for _, entry := range []string{"BASH_ENV=/etc/setup", "BASH_FUNC_go%%=() { :; }", "SHELLOPTS=xtrace", "PATH=~/bin:/bin"} {
		if plainWords("go test", []string{entry}) != nil {
			t.Errorf("%s changes what bash does", entry)
		}
	}
}
