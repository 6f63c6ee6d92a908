//go:build unix

package shell

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// seatbelt is the path of macOS's sandbox-exec, which runs a program under a profile. Only macOS uses it,
// but it builds on Linux too, so that it can be tested there.
type seatbelt string

// The profile forbids what Landlock does. Of two rules that match, the later counts.
const (
	noWrites = `(version 1)
(allow default)
(deny file-write*)
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))
; Apple's git and clang are stubs that note here where the real ones are.
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/xcrun_db"))
`
	noTCP = `(deny network-outbound (remote tcp "*:*"))
(deny network-bind (local tcp "*:*"))
`
	// A folder cannot be replaced itself, since a link in its place would lead the next command elsewhere.
	writableFolder = `(allow file-write* (subpath (param "%[1]s")))
(deny file-write-unlink (literal (param "%[1]s")))
`
)

// confine makes cmd run so that it can write only to /dev/null and the folders. They are parameters,
// so no character of a path is ever read as part of the profile.
func (s seatbelt) confine(cmd *exec.Cmd, folders []folder, network bool) {
	var profile strings.Builder
	if profile.WriteString(noWrites); !network {
		profile.WriteString(noTCP)
	}
	args := []string{string(s)}
	for i, folder := range folders {
		if folder.create {
			_ = os.MkdirAll(folder.path, 0o755) // one that cannot be made stays closed
		}
		if resolved, err := filepath.EvalSymlinks(folder.path); err == nil { // rules match real paths: /tmp is /private/tmp
			name := fmt.Sprint("FOLDER_", i)
			args = append(args, "-D", name+"="+resolved)
			fmt.Fprintf(&profile, writableFolder, name)
		}
	}
	cmd.Path, cmd.Args = string(s), append(append(args, "-p", profile.String(), "--", cmd.Path), cmd.Args[1:]...)
}

// check returns nil if a confined command can write in its folder, and cannot write beside it.
func (s seatbelt) check() error {
	dir, err := os.MkdirTemp("", "rein-sandbox-")
	if err != nil {
		return fmt.Errorf("the sandbox cannot be checked: %w", err)
	}
	defer os.RemoveAll(dir)
	open := filepath.Join(dir, "open")
	allowed, forbidden := filepath.Join(open, "file"), filepath.Join(dir, "file")
	cmd := exec.Command("/bin/sh", "-c", `echo >"$1"; echo >"$2"`, "sh", allowed, forbidden)
	s.confine(cmd, []folder{{path: open, create: true}}, false)
	output, failure := cmd.CombinedOutput()
	if _, err := os.Stat(forbidden); err == nil {
		return errors.New("sandbox-exec did not block a write")
	}
	if _, err := os.Stat(allowed); err != nil {
		return fmt.Errorf("sandbox-exec does not work here, as inside another sandbox: %s", strings.TrimSpace(fmt.Sprint(failure, "\n", string(output))))
	}
	return nil
}
