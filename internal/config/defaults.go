package config

import "time"

// Defaults returns the settings that hold where nothing is set.
func Defaults() *Settings {
	return &Settings{
		Approve:  "ask",
		Tools:    Tools{Timeout: 180 * time.Second},
		Subagent: Subagent{MaxSteps: 50, MaxParallel: 3, Timeout: 10 * time.Minute},
		layers:   make([]layer, savedLayer+1),
	}
}
