package tools

import (
	"fmt"
	"strings"

	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/internal/words"
)

// Approved is what the user has left of one edit of a draft.
type Approved struct {
	Set     change.Set
	Result  Result // tells the model what was kept
	Dropped bool   // nothing of it was
}

// editReport gathers the [Approved] of one edit, file by file.
type editReport struct {
	set            change.Set
	lines, diffs   []string
	kept, created  int // files
	added, removed int // lines
}

// Approve takes the files that the user kept, each with its accepted text, and returns what that leaves of each edit.
// The sets follow each other, and together lead from the disk to exactly what was accepted.
func (d *Draft) Approve(kept []change.File) ([]Approved, error) {
	accepted := map[string]string{}
	for _, file := range kept {
		accepted[file.Path] = file.New
	}
	reports := make([]editReport, d.edits)
	for _, p := range d.proposals() {
		text, ok := accepted[p.file.rel]
		if unchanged := p.from == nil && text == p.old().shown && text != p.file.latest().shown; !ok || unchanged {
			p.drop(reports)
		} else if err := p.keep(reports, text); err != nil {
			return nil, p.file.target.failure("write", err)
		}
	}
	approved := make([]Approved, d.edits)
	for i, e := range reports {
		approved[i] = Approved{Set: e.set, Result: e.result(), Dropped: e.kept == 0 && len(e.lines) > 0}
	}
	return approved, nil
}

// paths returns the one or two paths of a proposal.
func (p proposal) paths() []*draftFile {
	if p.from != nil {
		return []*draftFile{p.from, p.file}
	}
	return []*draftFile{p.file}
}

func (p proposal) drop(reports []editReport) {
	for _, file := range p.paths() {
		for _, r := range file.revisions {
			reports[r.edit].drop(file)
		}
		file.revisions = nil
	}
}

func (p proposal) keep(reports []editReport, text string) error {
	for _, file := range p.paths() {
		if err := file.target.unmoved(); err != nil {
			return err
		}
		if file == p.file && text != file.latest().shown {
			return p.revise(reports, text)
		}
		for _, r := range file.revisions {
			reports[r.edit].record(file, r)
			// The two ends of a move are one line.
			if file != p.from || r.after.exists || r.edit != p.file.revisions[0].edit {
				reports[r.edit].tell(file, p.fromSource(r))
			}
		}
	}
	return nil
}

// fromSource returns a revision that brings a moved file as one that changes the file's old content.
func (p proposal) fromSource(r revision) revision {
	if p.from != nil && !r.before.exists {
		r.before = p.from.revisions[len(p.from.revisions)-1].before
	}
	return r
}

// revise gives a file the text that the user made of it, by dropping hunks or by editing. The text belongs to
// no one edit, so the first that is not dropped records all of it and shows it to the model.
func (p proposal) revise(reports []editReport, text string) error {
	file := p.file
	final := content{exists: true, mode: file.onDisk.mode, doc: file.onDisk.doc, view: file.onDisk.view} // a deletion that was edited
	if file.latest().exists {
		final = file.latest()
	}
	final, err := final.encoded(text)
	if err != nil {
		return err
	}
	shares, first := make([]share, len(file.revisions)), 0
	for i := len(shares) - 1; i >= 0; i-- {
		if shares[i] = p.fromSource(file.revisions[i]).shareIn(text); shares[i] != keptNone && file.onDisk.exists {
			first = i
		}
	}
	for i, r := range file.revisions {
		switch e := &reports[r.edit]; {
		case i == first:
			e.record(file, revision{r.edit, file.onDisk, final})
			e.tell(file, p.fromSource(revision{r.edit, file.onDisk, final}))
			e.diffs = append(e.diffs, diff.Revised(file.target.title, p.old().shown, text))
		case shares[i] == keptNone:
			e.drop(file)
		case shares[i] == keptAll:
			e.tell(file, r)
		default:
			e.kept++
			e.lines = append(e.lines, fmt.Sprintf("The user kept only part of this change to %s; an earlier result shows what was written.", file.target.title))
		}
	}
	file.revisions = []revision{{before: file.onDisk, after: final}}
	return nil
}

// share is how much of a revision an accepted text holds.
type share int

const (
	keptNone share = iota
	keptPart
	keptAll
)

// shareIn counts distances in changed lines. A revision of three lines is wholly in the
// accepted text if it brought the file three lines nearer to it, and not at all if three further.
func (r revision) shareIn(accepted string) share {
	distance := func(a, b string) int {
		added, removed := diff.Stat(a, b)
		return added + removed
	}
	switch size := distance(r.before.shown, r.after.shown); distance(r.before.shown, accepted) - distance(r.after.shown, accepted) {
	case size:
		return keptAll
	case -size:
		return keptNone
	}
	return keptPart
}

// record adds a revision to what is written.
func (e *editReport) record(file *draftFile, r revision) {
	e.set.Changes = append(e.set.Changes, change.Change{Path: file.rel, Before: r.before.version(&e.set), After: r.after.version(&e.set)})
}

func (e *editReport) drop(file *draftFile) {
	e.lines = append(e.lines, fmt.Sprintf("The user rejected this change to %s; do not put it back unasked.", file.target.title))
}

// tell adds a kept revision to what the model is told.
func (e *editReport) tell(file *draftFile, r revision) {
	added, removed := diff.Stat(r.before.shown, r.after.shown)
	e.kept, e.added, e.removed = e.kept+1, e.added+added, e.removed+removed
	name := file.target.title
	var line string
	switch {
	case !r.after.exists:
		line = fmt.Sprintf("Deleted %s.", name)
	case !r.before.exists:
		line = fmt.Sprintf("Created %s with %s.", name, words.Count(added, "line"))
		e.created++
	case r.before.origin != file.rel && r.before.origin != "" && r.edit == file.revisions[0].edit:
		line = fmt.Sprintf("Moved %s to %s (+%d −%d lines).", r.before.origin, name, added, removed)
	default:
		line = fmt.Sprintf("Changed %s (+%d −%d lines).", name, added, removed)
	}
	e.lines = append(e.lines, line)
}

func (e *editReport) result() Result {
	summary := fmt.Sprintf("+%d −%d", e.added, e.removed)
	switch {
	case len(e.lines) == 0:
		return Result{Text: "Nothing changed: another edit of this reply takes this one back.", Summary: "unchanged"}
	case e.kept == 0:
		summary = ""
	case e.kept > 1:
		summary = words.Count(e.kept, "file") + ", " + summary
	case e.created == 1:
		summary = "new, " + words.Count(e.added, "line")
	}
	// The diffs come first: a result that is too long loses its middle, and its end still names the files.
	return Result{Text: strings.Join(append(e.diffs, e.lines...), "\n"), Summary: summary}
}

// Landed notes that the approved sets are on disk. An edit to content that the model has not seen does not make it seen.
func (d *Draft) Landed() {
	for _, file := range d.files {
		if now := file.latest(); len(file.revisions) > 0 && now.unseen == nil {
			file.target.tools.seen.wrote(file.target.Real, now.data)
		}
	}
}
