package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"rein/ui/composer"
	"rein/ui/prompts"
)

// promptHistory is the earlier prompts, and the file that keeps them.
type promptHistory struct {
	*env
	composer.Recall
	file      prompts.File
	lastSaved string // in the file; Recall also holds what was cleared and never sent
}

func newPromptHistory(e *env) *promptHistory {
	return &promptHistory{env: e, file: e.History, Recall: composer.Recall{Prompts: slices.Compact(e.EarlierPrompts)}}
}

func (h *promptHistory) remember(text string) tea.Cmd {
	h.Add(text)
	if text == h.lastSaved || isAside(text) {
		return nil
	}
	h.lastSaved = text
	file := h.file
	return h.inOrder(func() then {
		err := file.Append(text)
		if err == nil {
			return nil
		}
		return func() tea.Cmd {
			h.file.Path = "" // so that the user is told once
			h.chat.cannot("keep the prompt history", err)
			return nil
		}
	})
}

func (h *promptHistory) pick(use func(prompt string)) tea.Cmd {
	var choices []choice
	seen := map[string]bool{}
	for _, prompt := range slices.Backward(h.Prompts) {
		if !seen[prompt] {
			seen[prompt] = true
			choices = append(choices, choice{label: prompt, pick: func() tea.Cmd { use(prompt); return nil }})
		}
	}
	return newPicker(h.env, "Earlier prompts", choices).open()
}
