package app

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rein/internal/llm"
)

// Reasoning returns the effort that requests ask for, or "" if they leave it to the model.
func (a *App) Reasoning() string { return a.inUse().Reasoning }

// UseReasoning sets the effort from the next request on, whichever model answers. "default" goes back to the settings.
func (a *App) UseReasoning(effort string) error {
	if effort = strings.ToLower(effort); effort == "default" {
		effort = ""
	}
	next, err := a.dial("", "", effort)
	if err != nil {
		return err
	}
	if effort != "" && next.client.Options().Reasoning != effort {
		return fmt.Errorf("%q is no effort: choose %s, or with the messages protocol a number of tokens", effort, strings.Join(llm.Efforts, ", "))
	}
	a.use(next)
	return nil
}

// takesEffort reports whether a connection's protocol has a way to ask for the effort.
func takesEffort(options llm.Options, effort string) bool {
	if budget, err := strconv.Atoi(effort); err == nil {
		_, protocol, _ := llm.ParseBaseURL(options.BaseURL, options.Protocol)
		return budget >= 0 && protocol == llm.Messages
	}
	return slices.Contains(llm.Efforts, effort)
}
