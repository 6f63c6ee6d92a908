package shell

import (
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
)

const sandboxExec seatbelt = "/usr/bin/sandbox-exec"

var checked = sync.OnceValue(sandboxExec.check)

// Sandbox returns nil if this system can confine commands, or else why it cannot. The first call starts a process to find out.
func Sandbox() error { return checked() }

func startConfined(cmd *exec.Cmd, folders []folder, network bool) error {
	if err := Sandbox(); err != nil {
		return err
	}
	if home := lookup(cmd.Env, "HOME"); len(folders) > 0 && home != "" { // most tools keep their caches here on macOS
		env := append(slices.Clip(cmd.Env), "XDG_CACHE_HOME="+filepath.Join(home, "Library", "Caches"))
		folders = outermost(slices.Concat(folders, cacheFolders(env, home)))
	}
	sandboxExec.confine(cmd, folders, network)
	return cmd.Start()
}
