package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/change"
	"rein/internal/safetext"
	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/review"
	"rein/ui/theme"
)

// This file is what a review says of a command that has already run in the seal.

// onlyGit reports whether git's state is all that there is to review, as for a commit. What it says is then the proposal.
func onlyGit(subject tools.Subject) bool {
	return subject.AsksToKeep() && subject.Rehearsed.Git != "" && len(subject.Files) == 0
}

// addsToGit reports whether the command puts files into git's index or a commit.
func (p *reviewPane) addsToGit() bool { return p.AsksToKeep() && len(p.Rehearsed.GitFiles) > 0 }

// openGitFiles shows the diff of those files on a page.
func (p *reviewPane) openGitFiles() tea.Cmd {
	if p.focus.top() != nil {
		return nil
	}
	page := newPager(p.env, "What goes into git", noText)
	page.showChanges(review.NamedFiles(p.Theme, p.Rehearsed.GitFiles))
	return p.focus.open(page)
}

// rehearsedFiles returns a command's changes. If git's are too many for the rows above, they come first, and scroll like a file.
func rehearsedFiles(subject tools.Subject) []change.File {
	const fewLines, fewBytes = 2, 120
	if !subject.AsksToKeep() {
		return subject.Files
	}
	if git := subject.Rehearsed.Git; git == subject.Rehearsed.GitInShort() && strings.Count(git, "\n") < fewLines && len(git) <= fewBytes {
		return subject.Files
	}
	git := change.File{Change: change.Change{Path: ".git", Git: ".git"}, NoText: strings.ReplaceAll(subject.Rehearsed.Git, "\n", layout.Dot)}
	return append([]change.File{git}, subject.Files...)
}

// consequences says what accepting does that the proposal does not show. Like the target, it never gives way.
func (p *reviewPane) consequences(room int, roomy bool) []string {
	r, th, rows := p.Rehearsed, p.Theme, 2
	if r == nil {
		return nil
	}
	if roomy {
		rows = 5
	}
	if r.Wall != "" {
		again := fmt.Sprintf("Nothing landed. %s runs it again for real, with no sandbox.", keys.Review.Key(keys.Accept))
		return slices.Concat(labelled(th.Warn, "Wall", th.Warn.Render(oneLine(r.Wall)), room, rows), labelled(th.Muted, " ", again, room, 3))
	}
	var command, git, build string
	if len(p.Files) > 0 || r.Git != "" { // otherwise it is the proposal
		command = strings.ReplaceAll(safetext.Visible(head(strings.TrimSpace(p.Command))), "\t", " ")
	}
	if r.Git != "" && !onlyGit(p.Subject) {
		git = th.Warn.Render(safetext.Clean(head(r.GitInShort())))
	}
	if len(r.BuildOutput) > 0 {
		build = review.Name(words.Some(r.BuildOutput, namedFiles))
		if p.proposal.Untouched() {
			build += th.Muted.Render(" will land too")
		} else {
			build += th.Warn.Render(" will not land, since you have changed what it was built from")
		}
	}
	return slices.Concat(
		labelled(th.Muted, "Command", command, room, rows),
		labelled(th.Warn, "Git", git, room, rows+1),
		labelled(th.Muted, "Built", build, room, 2),
	)
}

// rehearsalEnd shows how the rehearsal ended, and its last lines.
func (p *reviewPane) rehearsalEnd(room, rows int) []string {
	r, th := p.Rehearsed, p.Theme
	if r == nil {
		return nil
	}
	status := th.Good.Render("✓ exit 0")
	if r.Status != 0 {
		status = th.Bad.Render(fmt.Sprint("✗ exit ", r.Status))
	}
	output := p.lastLines(r.Output, room-labelCells, rows)
	if len(output) == 0 {
		status = p.Dotted(status, th.Muted.Render("no output"))
	}
	return layout.Hang(theme.Fit(th.Muted.Render("Sealed"), labelCells), append([]string{status}, output...))
}

// allOrNothing reports whether nothing can be dropped or edited: git's new state is true only of all the files as they are.
func (p *reviewPane) allOrNothing() bool {
	return p.AsksToKeep() && (p.Rehearsed.Git != "" || len(p.Files) == 0)
}
