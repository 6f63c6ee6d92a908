package ui

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/internal/words"
	"rein/ui/markdown"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// pickCopy offers the latest answers, each followed by its code blocks.
func pickCopy(e *env, _ string) tea.Cmd {
	const most = 100
	var choices []choice
	offer := func(tag, text string) {
		size := words.Count(strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1, "line")
		choices = append(choices, choice{tag: theme.Fit(tag, 8), label: text, aside: size, pick: func() tea.Cmd {
			return copyText(e, fmt.Sprintf("the %s (%s)", strings.TrimSpace(tag), size), text)
		}})
	}
	for _, entry := range slices.Backward(e.timeline.Entries) {
		if entry.Kind == timeline.Answer && len(choices) < most {
			offer("answer", entry.Step.Said())
			for _, code := range markdown.CodeBlocks(entry.Step.Said()) {
				offer("  code", code)
			}
		}
	}
	if len(choices) == 0 {
		return e.footer.flash("There is no answer to copy yet")
	}
	return newPicker(e, "Copy", choices).open()
}

func copyStep(e *env, step *timeline.Step) tea.Cmd {
	return copyText(e, fmt.Sprintf("step %d", step.Number), step.Source())
}

// copyText puts text on the clipboard through the terminal (OSC 52), which works over SSH too.
func copyText(e *env, what, text string) tea.Cmd {
	return tea.Batch(tea.SetClipboard(text), e.footer.flash("Copied "+what), func() tea.Msg {
		if os.Getenv("TMUX") != "" { // by default tmux passes on only what it is handed itself
			ctx, cancel := context.WithTimeout(e.ctx, 2*time.Second)
			defer cancel()
			load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
			load.Stdin = strings.NewReader(text)
			_ = load.Run() // an older tmux lacks -w, and OSC 52 may still get through
		}
		return nil
	})
}
