package ui

import (
	"fmt"
	"slices"

	"rein/internal/words"
	"rein/tools/lsp"
	"rein/ui/review"
)

// This file is what a review says of the compiler errors that its proposal would add.

// showErrors takes the errors that the proposal would add.
func (p *reviewPane) showErrors(errors []lsp.Error) {
	p.errors = errors
	p.proposal.SetErrors(errors)
}

// recheck has the errors found anew after the user has dropped or edited something.
func (p *reviewPane) recheck() {
	if p.Revise != nil {
		p.Revise(p.proposal.KeptFiles())
	}
}

// errorRows counts the new errors, and lists the first of those in files that the review does not show.
func (p *reviewPane) errorRows(room int, roomy bool) []string {
	if len(p.errors) == 0 {
		return nil
	}
	th, most := p.Theme, 1
	if roomy {
		most = 3
	}
	elsewhere := slices.DeleteFunc(slices.Clone(p.errors), func(e lsp.Error) bool { return p.proposal.HasFile(e.Path) })
	count := "This adds " + words.Count(len(p.errors), "error")
	if len(elsewhere) > 0 {
		count += fmt.Sprintf(", %d of them in other files", len(elsewhere))
	}
	if len(elsewhere) == len(p.errors) {
		count = "This adds " + words.Count(len(p.errors), "error") + " in other files"
	}
	lines := labelled(th.Bad, "Compiler", (th.Bad + th.Bold).Render(count), room, 1)
	for _, e := range elsewhere[:min(len(elsewhere), most)] {
		lines = append(lines, labelled(th.Bad, "", th.Bad.Render(review.Name(e.String())), room, min(most, 2))...)
	}
	return lines
}
