//go:build !linux && !darwin

package shell

import (
	"errors"
	"os/exec"
)

// Sandbox returns nil if this system can confine commands, or else why it cannot.
func Sandbox() error { return errors.New("the sandbox needs Linux or macOS") }

func startConfined(*exec.Cmd, []folder, bool) error { return Sandbox() }
