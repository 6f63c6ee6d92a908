package shell

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// MaxScriptOutput is how many bytes are kept of each of a script's two outputs.
const MaxScriptOutput = 1 << 20

// Script is a command of the user's own that reads a question and prints an answer, such as a hook.
type Script struct {
	Text  string
	Input []byte
	Env   []string // beyond the shell's
	// SpareWorkspace lets it write anywhere but in the workspace. It needs a [Sandbox].
	SpareWorkspace bool
}

// Answer is how a script ended. Its text is not masked, so that it can still be parsed.
type Answer struct {
	Stdout, Stderr string
	Status         int
}

// RunScript runs a script in the workspace until it exits or ctx ends, and then ends all that it started.
func (s *Shell) RunScript(ctx context.Context, script Script) (Answer, error) {
	bash, err := s.bash()
	if err != nil {
		return Answer{}, err
	}
	var stdout, stderr firstBytes
	cmd := exec.Command(bash, "--norc", "-c", "--", script.Text)
	cmd.Args[0], cmd.Dir, cmd.Env = Name, s.dir, slices.Concat(s.env, script.Env, []string{"PWD=" + s.dir})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(script.Input), &stdout, &stderr
	cmd.WaitDelay = time.Second // an answer must not be lost on a busy machine
	launch := cmd.Start
	if script.SpareWorkspace {
		temp, err := os.MkdirTemp("", "rein-script-") // the usual folder may hold the workspace, and is then closed to new files
		if err != nil {
			return Answer{}, fmt.Errorf("cannot make a temporary folder: %w", err)
		}
		defer os.RemoveAll(temp)
		cmd.Env = append(cmd.Env, "TMPDIR="+temp)
		launch = func() error { return startConfined(cmd, around(s.dir), true) }
	}
	process, err := start(cmd, launch)
	if err != nil {
		return Answer{}, err
	}
	select {
	case <-process.Done():
	case <-ctx.Done():
		process.Stop()
		err = ctx.Err()
	}
	return Answer{s.codec.Mixed(stdout.kept.String()), s.codec.Mixed(stderr.kept.String()), process.status}, err
}

// around returns all that lies beside dir and beside each folder above it. A sandbox can only open paths,
// so this is how one is closed. Links are left out, since they may lead into it.
func around(dir string) (beside []folder) {
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		entries, _ := os.ReadDir(parent) // what cannot be listed stays closed
		for _, entry := range entries {
			if entry.Name() != filepath.Base(dir) && entry.Type()&fs.ModeSymlink == 0 {
				beside = append(beside, folder{path: filepath.Join(parent, entry.Name())})
			}
		}
	}
	return beside
}

// firstBytes keeps the start of what is written to it, and lets the writer go on.
type firstBytes struct{ kept bytes.Buffer }

func (f *firstBytes) Write(data []byte) (int, error) {
	f.kept.Write(data[:min(len(data), MaxScriptOutput-f.kept.Len())])
	return len(data), nil
}
