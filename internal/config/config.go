// Package config reads rein's settings from flags, the environment and files, and decides which of them to believe.
//
// Every source is flattened into entries that remember where they were written. A workspace's entries
// count only once they are trusted, and nothing untrusted is ever expanded.
package config

import "time"

// Rules are the user's approval rules, as written.
type Rules struct{ Allow, Ask, Deny []Rule }

// Rule is the text of a rule and the file:line that holds it.
type Rule struct{ Text, Source string }

// Tools are the settings of the built-in tools.
type Tools struct {
	Timeout        time.Duration
	LegacyEncoding string
	Disabled       []string
}

// Subagent holds the settings of delegated work.
type Subagent struct {
	Provider, Model       string
	MaxSteps, MaxParallel int
	Timeout               time.Duration
}

// MCPServer is a program to start or a URL to reach.
type MCPServer struct {
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
}
