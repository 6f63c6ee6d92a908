// Package config reads rein's settings from flags, the environment and files, and decides which of them to believe.
//
// Each source becomes a layer of entries that remember where they were written (layer.go, with one file for each format).
// The entries are checked against the schema (schema.go, validate.go). A workspace's layers count only once they
// are trusted, and nothing untrusted is ever expanded (trust.go, expand.go). The layers in force then give the
// settings (settings.go) and, on demand, a provider with its URL and key (provider.go, keys.go, connection.go).
package config

import (
	"time"

	"rein/internal/textfile"
)

// Rules are the user's approval rules.
type Rules struct{ Allow, Ask, Deny []Written }

// Written is a value that only another package can check, and the file:line that holds it.
type Written struct{ Text, Source string }

// Tools are the settings of the built-in tools.
type Tools struct {
	Timeout  time.Duration
	Codec    textfile.Codec // knows legacy_encoding
	Disabled []Written
	Rehearse bool
}

// Subagent holds the settings of delegated work.
type Subagent struct {
	Provider, Model       string
	MaxSteps, MaxParallel int
	Timeout               time.Duration
}

// MCPServer is a program to start or a URL to reach.
type MCPServer struct {
	Command string            `toml:"command,omitempty"`
	Args    []string          `toml:"args,omitempty"`
	Env     map[string]string `toml:"env,omitempty"`
	Dir     string            `toml:"cwd,omitempty"` // absolute, or from the workspace

	URL     string            `toml:"url,omitempty"`
	Headers map[string]string `toml:"headers,omitempty"`
	// These are for signing in to a server that registers no clients.
	ClientID     string `toml:"client_id,omitempty"`
	ClientSecret string `toml:"client_secret,omitempty"`
	CallbackPort int    `toml:"callback_port,omitempty"`
}

// Defaults returns the settings that hold where nothing is set.
func Defaults() *Settings {
	return &Settings{
		Approve:  "ask",
		Tools:    Tools{Timeout: 180 * time.Second, Rehearse: true},
		Subagent: Subagent{MaxSteps: 50, MaxParallel: 3, Timeout: 10 * time.Minute},
		layers:   make([]layer, savedLayer+1),
	}
}
