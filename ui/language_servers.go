package ui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"rein/internal/words"
	"rein/tools/lsp"
	"rein/ui/layout"
	"rein/ui/review"
)

// pickLanguageServer starts the one that is named, or else lists all, to turn one on or off.
func pickLanguageServer(e *env, name string) tea.Cmd {
	if name != "" {
		return turnLanguageServer(e, name, true)
	}
	return e.inOrder(func() then {
		var choices []choice
		for _, server := range e.Host.LanguageServers() {
			label := "Turn on "
			if server.On {
				label = "Turn off "
			}
			pick := func() tea.Cmd { return turnLanguageServer(e, server.Name, !server.On) }
			choices = append(choices, choice{label: label + server.Name, aside: server.State + layout.Dot + server.Command, pick: pick})
		}
		if len(choices) == 0 {
			return e.told("No language server was found on PATH. Install one, such as gopls, or add one under [lsp.NAME] in config.toml.")
		}
		return func() tea.Cmd {
			return newPicker(e, "Language servers, which may run this project's code", choices).open()
		}
	})
}

func turnLanguageServer(e *env, name string, on bool) tea.Cmd {
	return e.inOrder(func() then {
		if err := e.Host.TurnLanguageServer(name, on); err != nil {
			return e.failed("switch the language server", err)
		}
		if on {
			return e.told(name + " is on in this workspace.")
		}
		return e.told(name + " is off in this workspace.")
	})
}

// showErrors takes the errors that the proposal would add.
func (q *question) showErrors(errors []lsp.Error) {
	q.errors = errors
	q.proposal.SetErrors(errors)
}

// recheck has the errors found anew after the user has dropped or edited something.
func (q *question) recheck() {
	if q.Revise != nil {
		q.Revise(q.proposal.KeptFiles())
	}
}

// errorRows counts the new errors, and lists the first of those in files that the review does not show.
func (q *question) errorRows(room int, roomy bool) []string {
	if len(q.errors) == 0 {
		return nil
	}
	th, most := q.Theme, 1
	if roomy {
		most = 3
	}
	elsewhere := slices.DeleteFunc(slices.Clone(q.errors), func(e lsp.Error) bool { return q.proposal.HasFile(e.Path) })
	count := "This adds " + words.Count(len(q.errors), "error")
	if len(elsewhere) > 0 {
		count += fmt.Sprintf(", %d of them in other files", len(elsewhere))
	}
	if len(elsewhere) == len(q.errors) {
		count = "This adds " + words.Count(len(q.errors), "error") + " in other files"
	}
	lines := labelled(th.Bad, "Compiler", (th.Bad + th.Bold).Render(count), room, 1)
	for _, e := range elsewhere[:min(len(elsewhere), most)] {
		lines = append(lines, labelled(th.Bad, "", th.Bad.Render(review.Name(e.String())), room, min(most, 2))...)
	}
	return lines
}
