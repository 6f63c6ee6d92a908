package plain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testkit"
)

func TestFindsTheProgramThatBashWould(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"tool", "a/tool", "b/tool", "folder/tool/inner", "text/tool"} {
		testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho $0\n"), 0o755))
	}
	testkit.Must(t, os.Chmod(filepath.Join(dir, "text/tool"), 0o644))
	for _, path := range []string{dir + "/a:" + dir + "/b", "b/:a", "none:folder:text:b", ":a", "none:", "."} {
		env := []string{"PATH=a", "PATH=" + path}
		bash := exec.Command("bash", "-c", "tool")
		bash.Dir, bash.Env = dir, env
		want, err := bash.Output()
		testkit.Must(t, err)
		program, _ := Find(Words("tool  -run=A ./...", env), dir, env)
		testkit.Equal(t, filepath.Clean(program.Path), filepath.Clean(strings.TrimSpace(string(want))))
		testkit.Equal(t, strings.Join(program.Args, "|"), "tool|-run=A|./...")
	}
}

func TestOnlyWhatBashWouldMerelyStartIsPlain(t *testing.T) {
	own, err := exec.Command("bash", "-c", "compgen -b -k").Output()
	testkit.Must(t, err)
	for word := range strings.FieldsSeq(string(own)) {
		if Words(word+" x", nil) != nil {
			t.Errorf("%s is bash's own", word)
		}
	}
	for _, entry := range []string{"BASH_ENV=/etc/setup", "BASH_FUNC_go%%=() { :; }", "SHELLOPTS=xtrace", "PATH=~/bin:/bin"} {
		if Words("go test", []string{entry}) != nil {
			t.Errorf("%s changes what bash does", entry)
		}
	}
}
