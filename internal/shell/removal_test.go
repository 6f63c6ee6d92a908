package shell_test

import (
	"testing"

	"rein/internal/shell"
)

func TestOnlyRemoves(t *testing.T) {
	for command, want := range map[string]bool{
		"rm big.iso": true,
		`cd tmp && /bin/rm -rf "a b" *.log; df -h .`: true,
		"rm -f x 2>/dev/null; ls 2>&1 | head":        true,
		"find . -name '*.o' -delete":                 true,
		"go clean -cache":                            true,
		"df -h":                                      false,
		"rm a; sed -i s/a/b/ c":                      false,
		"rm a; echo b > c":                           false,
		"rm a >&log":                                 false,
		"rm $(make)":                                 false,
		`rm a; "$EDITOR" b`:                          false,
		"find . -delete -exec touch x ;":             false,
		"git checkout .":                             false,
		"rm 'a":                                      false,
		"":                                           false,
	} {
		if got := shell.OnlyRemoves(command); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}
