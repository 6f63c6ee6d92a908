//go:build unix

package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rein/internal/testkit"
)

func TestSeatbeltGetsRealPathsAsParameters(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	odd, link, cache := filepath.Join(dir, "项目 \")) (allow default) ;=\\\n"), filepath.Join(dir, "link"), filepath.Join(dir, "new", "cache")
	testkit.Must(t, os.Mkdir(odd, 0o755))
	testkit.Must(t, os.Symlink(odd, link))

	cmd := exec.Command("/bin/sh", "-c", "make")
	seatbelt("/sandbox-exec").confine(cmd, []folder{{path: link}, {path: filepath.Join(dir, "missing")}, {path: cache, create: true}}, true)
	profile := cmd.Args[6]
	testkit.Equal(t, cmd.Path, "/sandbox-exec")
	testkit.Equal(t, cmd.Args, []string{"/sandbox-exec", "-D", "FOLDER_0=" + odd, "-D", "FOLDER_2=" + cache, "-p", profile, "--", "/bin/sh", "-c", "make"})
	testkit.Contains(t, profile, "(deny file-write*)", `(subpath (param "FOLDER_0"))`, `(subpath (param "FOLDER_2"))`)
	testkit.Lacks(t, profile, dir, "FOLDER_1", "network")
}

func TestSeatbeltGivesAReadOnlyCommandNoFolderAndNoTCP(t *testing.T) {
	cmd := exec.Command("/bin/sh")
	seatbelt("/sandbox-exec").confine(cmd, nil, false)
	testkit.Contains(t, cmd.Args[2], "(deny network-outbound", "(deny network-bind")
	testkit.Lacks(t, cmd.Args[2], "param")
}

func TestSeatbeltIsUsedOnlyIfItBlocksAWriteAndAllowsAnother(t *testing.T) {
	const skipOptions = "while [ \"$1\" != -- ]; do shift; done; shift\n"
	for script, want := range map[string]string{
		skipOptions + `echo >"$5"; exit 1`: "",
		skipOptions + `exec "$@"`:          "did not block a write",
		"echo sandbox_apply: no; exit 71":  "sandbox_apply: no",
	} {
		program := filepath.Join(t.TempDir(), "sandbox-exec")
		testkit.Must(t, os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o755))
		switch err := seatbelt(program).check(); {
		case want == "":
			testkit.Must(t, err)
		case err == nil:
			t.Errorf("%s passed", script)
		default:
			testkit.Contains(t, err.Error(), want)
		}
	}
	if seatbelt("/no/such/program").check() == nil {
		t.Error("a missing program passed")
	}
}
