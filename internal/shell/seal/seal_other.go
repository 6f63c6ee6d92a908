//go:build !linux

package seal

import (
	"errors"
	"os"
)

// Supported returns nil on a system that may have a seal.
func Supported() error { return errors.New("the seal needs Linux") }

// Store keeps copies and cache layers. This system has none.
type Store struct{}

// NewStore returns a store.
func NewStore(string, Limits) *Store { return &Store{} }

// Prepare fails.
func (*Store) Prepare(View, bool) (*Cell, error) { return nil, Supported() }

// Close does nothing.
func (*Store) Close() {}

// Cell is where a command is sealed. This system has none.
type Cell struct{}

// Start fails.
func (*Cell) Start(Command) (*os.File, error) { return nil, Supported() }

// Wait returns nothing.
func (*Cell) Wait(func() int64) Result { return Result{} }

// ReadOutput does nothing.
func (*Cell) ReadOutput(string) {}

// Ran returns nothing.
func (*Cell) Ran() ([]string, string) { return nil, "" }

// Stop does nothing.
func (*Cell) Stop() {}

// Close does nothing.
func (*Cell) Close() {}

// Stale is always true.
func (*Cell) Stale() bool { return true }
