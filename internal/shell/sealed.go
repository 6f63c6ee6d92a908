package shell

import "rein/internal/shell/seal"

// SealOptions say what a sealed command sees. All paths are absolute, and any func may be nil.
type SealOptions struct {
	Dir     string          // keeps copies and cache layers; without it there is no seal
	Private []string        // rein's own folders, which are never in sight
	Hidden  func() []string // files and folders that get a stand-in; asked at each start
	Opened  func() []string // files and folders outside the repository that may be read; asked at each start
	// SecretVariable names further variables to leave out, besides those with a secret's name or value.
	SecretVariable func(name string) bool
	Limits         seal.Limits
}

// Seal returns nil if commands can be sealed here, or else why not and how to mend that.
func (s *Shell) Seal() error { return seal.ErrNoSeal }

// PrepareSeal does in the background all that can be done before the next sealed command is known.
func (s *Shell) PrepareSeal() {}

// RestSeal lets go of what PrepareSeal holds. It is for the end of a turn.
func (s *Shell) RestSeal() {}

// Copy returns what a sealed job left behind, once it has ended. The caller discards it.
func (j *Job) Copy() *seal.Copy { return nil }
