package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"rein/internal/change"
	"rein/internal/crash"
)

// maxChecked is how many of one server's files a change may have. A part of it alone would give false errors.
const maxChecked = 200

// defaultWait is how long the model waits for the errors of a write.
const defaultWait = 3 * time.Second

// Check follows one change from its proposal to the disk. It must be closed. A nil Check finds nothing, and is not revised.
type Check struct {
	parts []*part

	mu       sync.Mutex
	proposed []change.File
	revision int           // of proposed
	show     func([]Error) // nil while no review is open
}

// part is one server's share of a check.
type part struct {
	*session
	check *Check
	files []change.File
	paths []string // of the files, and those that they are renamed from

	life               context.Context // until the check is closed
	review             context.Context // until then, or until the change is written
	abandon, endReview context.CancelFunc
	done               chan struct{}

	// Guarded by the check's lock.
	found    []Error // in the proposal
	baseline snapshot
	onDisk   bool // the server has been shown what was written
}

// Begin starts a check, which must be before the files are written. It returns nil if no server runs for them.
func (s *Servers) Begin(files []change.File) *Check {
	if s == nil {
		return nil
	}
	c := &Check{proposed: files}
	shares := map[*session][]change.File{}
	for _, file := range files {
		plain := file.NoText == "" && file.Before.Mode.IsRegular() && file.After.Mode.IsRegular() && max(len(file.Old), len(file.New)) <= maxText
		if !plain || file.From != "" && s.Hidden(s.abs(file.From)) {
			continue
		}
		if running := s.sessionFor(file.Path); running != nil {
			shares[running] = append(shares[running], file)
		}
	}
	for running, share := range shares {
		if len(share) > maxChecked {
			continue
		}
		p := &part{session: running, check: c, files: share, done: make(chan struct{})}
		for _, file := range share {
			p.paths = append(p.paths, file.Path)
			if file.From != "" && matches(p.Files, file.From) {
				p.paths = append(p.paths, file.From)
			}
		}
		p.life, p.abandon = context.WithCancel(running.ctx)
		p.review, p.endReview = context.WithCancel(p.life)
		c.parts = append(c.parts, p)
		go p.run()
	}
	if len(c.parts) == 0 {
		return nil
	}
	return c
}

// Watch has show called with all the errors that the proposal would add, whenever they change. show must not block.
func (c *Check) Watch(show func([]Error)) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.show = show
	}
}

// Revise replaces the proposal with what the user has left of it. All its errors are then shown anew.
func (c *Check) Revise(kept []change.File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.proposed = kept
	c.revision++
	for _, p := range c.parts {
		p.found = nil
	}
	if c.show != nil {
		c.show(nil)
	}
}

// Written returns the errors that what is now on disk has added, as far as they are known after a short wait.
func (c *Check) Written(ctx context.Context) (errors []Error) {
	if c == nil {
		return nil
	}
	written := time.Now()
	for _, p := range c.parts {
		p.endReview()
	}
	for _, p := range c.parts {
		p.await(ctx, written.Add(cmp.Or(p.Wait, defaultWait)))
		c.mu.Lock()
		onDisk := p.onDisk
		c.mu.Unlock()
		if onDisk && p.reportedOn(p.paths) {
			errors = append(errors, p.compare(p.snapshot(), nil)...)
		} else if ctx.Err() == nil && p.ctx.Err() == nil {
			p.tellLate()
		}
	}
	return errors
}

// Close brings the servers' view back to the disk, whether the change was written or not.
func (c *Check) Close() {
	if c != nil {
		c.Watch(nil)
		for _, p := range c.parts {
			p.abandon()
			p.refresh(p.paths...)
		}
	}
}

// await does not wait for a server that has been silent since it was last waited for in vain.
func (p *part) await(ctx context.Context, deadline time.Time) {
	p.mu.Lock()
	late := p.late
	p.mu.Unlock()
	if !late {
		select {
		case <-p.done:
		case <-time.After(time.Until(deadline)):
		case <-ctx.Done():
		}
	}
}

func (s *session) tellLate() {
	s.mu.Lock()
	told := s.toldLate
	s.late, s.toldLate = true, true
	s.mu.Unlock()
	if !told {
		s.Notice(fmt.Sprintf("The language server %s is slow, so some edits go unchecked.", s.name), true)
	}
}

// run has the server's turn for the whole check, and shows it the old texts, the proposal and at last the disk.
func (p *part) run() {
	defer crash.Guard()
	defer close(p.done)
	if !p.takeTurn(p.life) {
		return
	}
	defer p.endTurn()
	// The old texts are given, not read: where nobody is asked, the write may be on disk by now.
	p.showDisk(p.oldTexts(), p.takeToOpen())
	if !p.settle(p.life, p.paths) {
		return
	}
	p.baseline = p.snapshot()
	for _, file := range p.files {
		if !file.Before.Exists() {
			delete(p.baseline, file.Path)
		}
	}
	if p.followReview(); p.life.Err() != nil {
		return
	}
	p.showDisk(nil, p.paths)
	for _, rel := range p.paths {
		if p.documents[rel] != nil {
			p.newRound()
			p.notifyAbout("textDocument/didSave", rel)
		}
	}
	p.check.mu.Lock()
	p.onDisk = true
	p.check.mu.Unlock()
	if p.settle(p.life, p.paths) && p.showNewAgain() {
		p.settle(p.life, p.paths)
	}
}

// showNewAgain has the server take a second look at each new file that it found clean, and reports whether there is one.
// gopls loads a new package only after it has said so, and checks it at the next change.
func (p *part) showNewAgain() (shown bool) {
	now := p.snapshot()
	for _, file := range p.files {
		isNew := !file.Before.Exists() || file.From != ""
		if state := now[file.Path]; p.loadsLate && isNew && state.open && len(state.faults) == 0 {
			p.show(file.Path, state.text, true)
			shown = true
		}
	}
	return shown
}

// oldTexts returns the text that each path had before the change, if it existed.
func (p *part) oldTexts() map[string]string {
	texts := map[string]string{}
	for _, file := range p.files {
		if file.From == "" && file.Before.Exists() {
			texts[file.Path] = file.Old
		} else if slices.Contains(p.paths, file.From) {
			texts[file.From] = file.Old
		}
	}
	return texts
}

// followReview shows the server each revision of the proposal, and the user its errors, until the review ends.
func (p *part) followReview() {
	c, shown, shownAgain := p.check, -1, -1
	var gone []string
	var last snapshot
	for p.review.Err() == nil {
		c.mu.Lock()
		proposed, revision, watched := c.proposed, c.revision, c.show != nil
		c.mu.Unlock()
		if watched && revision != shown {
			gone, shown, last = p.propose(proposed), revision, nil
		}
		if watched {
			p.askAll(p.review, p.paths)
			if now := p.snapshot(); !maps.EqualFunc(now, last, fileState.equal) {
				last = now
				p.report(slices.DeleteFunc(p.compare(now, gone), func(e Error) bool { return missesNewFile(e, proposed) }), revision)
			}
			if shownAgain != shown && p.reportedOn(p.paths) && p.idle() {
				shownAgain = shown
				p.showNewAgain()
			}
		}
		select {
		case <-p.review.Done():
		case <-time.After(4 * poll):
		}
	}
}

func (f fileState) equal(other fileState) bool {
	return f.unknown == other.unknown && slices.Equal(f.faults, other.faults)
}

// propose shows the server the kept files. The protocol cannot hide a file, so one that is to be gone is shown empty.
func (p *part) propose(kept []change.File) (gone []string) {
	texts := p.oldTexts()
	for _, file := range kept {
		if slices.Contains(p.paths, file.From) {
			texts[file.From], gone = "", append(gone, file.From)
		}
		if texts[file.Path] = file.New; !file.After.Exists() {
			gone = append(gone, file.Path)
		}
	}
	for _, rel := range p.paths {
		if text, ok := texts[rel]; ok {
			p.show(rel, text, false)
		} else {
			p.closeDocument(rel)
		}
	}
	return gone
}

func (p *part) report(found []Error, revision int) {
	c := p.check
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.show == nil || revision != c.revision || slices.Equal(found, p.found) {
		return
	}
	p.found = found
	var all []Error
	for _, each := range c.parts {
		all = append(all, each.found...)
	}
	c.show(all)
}

// compare returns the errors that were added since the baseline, those in the change's own files first.
func (p *part) compare(now snapshot, gone []string) (errors []Error) {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(rel string) bool { return slices.Contains(p.paths, rel) })
	for _, rel := range slices.Concat(p.paths, others) {
		before, state := p.baseline[rel], now[rel]
		if at := slices.IndexFunc(p.files, func(file change.File) bool { return file.Path == rel && file.From != "" }); at >= 0 {
			before = p.baseline[p.files[at].From]
		}
		faults := added(before, state)
		if len(faults) == 0 || slices.Contains(gone, rel) {
			continue
		}
		exists := true
		if !state.open {
			state.text, exists = p.read(rel)
		}
		if exists {
			errors = append(errors, toErrors(rel, state.text, faults)...)
		}
	}
	return errors
}
