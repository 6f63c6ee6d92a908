package lsp

import (
	"maps"
	"os"
	"slices"
	"strings"

	"rein/internal/crash"
	"rein/internal/textfile"
	"rein/tools/search"
)

const (
	maxOpen    = 40      // documents stay open, since most servers report only on those
	maxText    = 2 << 20 // a larger file is generated, and is not checked
	maxScanned = 100_000
)

// document is a file whose text the server has from rein.
type document struct {
	text         string
	version      int
	used         int  // the clock when it was last read or changed
	reported     bool // the server has reported on this version
	everReported bool // or on any

	answer  []fault // what the server said when it was last asked
	askedIn int     // the round in which that was
}

type stamp struct{ size, modified int64 }

// refresh brings the server's view back to the disk and opens some files, in the background.
func (s *session) refresh(open ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.toOpen = append(s.toOpen[max(len(s.toOpen)-maxOpen, 0):], open...)
	if s.refreshing {
		return
	}
	s.refreshing = true
	go func() {
		defer crash.Guard()
		if !s.takeTurn(s.ctx) {
			return
		}
		defer s.endTurn()
		s.mu.Lock()
		s.refreshing = false
		s.mu.Unlock()
		s.showDisk(nil, s.takeToOpen())
	}()
}

func (s *session) takeToOpen() (open []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open, s.toOpen = s.toOpen, nil
	return open
}

// showDisk makes the server see what is on disk, but for some texts. It observes the disk,
// so it matters not who changed it: a command, an undo or the user's own editor.
func (s *session) showDisk(texts map[string]string, open []string) {
	events := s.scan(texts)
	if len(events) > 0 {
		s.newRound()
		s.notify("workspace/didChangeWatchedFiles", watchedParams{events})
	}
	// A file that comes or goes can change the errors of a text that stays the same.
	again := slices.ContainsFunc(events, func(event fileEvent) bool { return event.Type != changed })
	wanted := slices.Concat(open, slices.Collect(maps.Keys(texts)))
	for _, rel := range wanted {
		if doc := s.documents[rel]; doc != nil {
			doc.used = s.tick()
		}
	}
	recent := slices.SortedFunc(maps.Keys(s.documents), func(a, b string) int { return s.documents[b].used - s.documents[a].used })
	all := slices.Concat(recent, wanted)
	for i, rel := range all {
		if slices.Index(all, rel) < i {
			continue
		}
		text, ok := texts[rel]
		if !ok && (i < maxOpen || slices.Contains(wanted, rel)) {
			text, ok = s.read(rel)
		}
		if ok {
			s.show(rel, text, again)
		} else {
			s.closeDocument(rel)
		}
	}
}

// scan returns how the server's files have changed since the last scan. It leaves those that are held for a later one.
func (s *session) scan(held map[string]string) (events []fileEvent) {
	now, seen, globs := map[string]stamp{}, 0, slices.Concat(s.Files, s.project)
	_, _ = search.Tree{Dir: s.Workspace.Root, Top: s.Workspace.Root}.Walk(s.ctx, func(file search.File, _ search.Skipped) bool {
		if matches(globs, file.Rel) {
			if info, err := os.Lstat(file.Path); err == nil {
				now[file.Rel] = stamp{info.Size(), info.ModTime().UnixNano()}
			}
		}
		seen++
		return seen < maxScanned
	})
	before := s.stamps
	if s.stamps = now; before == nil {
		return nil
	}
	for rel := range held {
		if delete(now, rel); before[rel] != (stamp{}) {
			now[rel] = before[rel]
		}
	}
	add := func(rel string, event eventType) {
		if !s.Hidden(s.abs(rel)) {
			events = append(events, fileEvent{uriOf(s.abs(rel)), event})
		}
	}
	for rel, is := range now {
		if was, existed := before[rel]; !existed {
			add(rel, created)
		} else if was != is {
			add(rel, changed)
		}
	}
	for rel := range before {
		if _, exists := now[rel]; !exists {
			add(rel, deleted)
		}
	}
	return events
}

// read returns a file's text as the model and the review have it: decoded and masked.
func (s *session) read(rel string) (text string, ok bool) {
	name := s.abs(rel)
	if s.Workspace.Resolve(name).Real != name || s.Hidden(name) {
		return "", false
	}
	data, err := textfile.ReadFile(name, maxText)
	if err != nil {
		return "", false
	}
	text, ok = s.Codec.Text(data)
	return s.Secrets.View(text).Text, ok
}

func (s *session) tick() int {
	s.clock++
	return s.clock
}

// show gives the server a document's text, unless it has that already and need not look again.
func (s *session) show(rel, text string, again bool) {
	// Some servers end a line at a lone CR, and rein's line numbers do not.
	text = strings.NewReplacer("\r\n", "\r\n", "\r", " ").Replace(text)
	doc, open := s.documents[rel]
	if open && doc.text == text && !again {
		return
	}
	s.mu.Lock()
	if !open {
		doc = &document{used: s.tick()}
		s.documents[rel] = doc
	}
	doc.text, doc.version, doc.reported = text, s.tick(), false
	s.mu.Unlock()
	s.newRound()
	item := documentItem{URI: uriOf(s.abs(rel)), Version: doc.version}
	if open {
		s.notify("textDocument/didChange", documentParams{Document: item, Changes: []wholeText{{text}}, Want: true, Rebuild: again})
		return
	}
	item.Language, item.Text = languageOf(rel), &text
	s.notify("textDocument/didOpen", documentParams{Document: item})
}

// closeDocument makes the server go by the disk for a file.
func (s *session) closeDocument(rel string) {
	if s.documents[rel] == nil {
		return
	}
	s.mu.Lock()
	delete(s.documents, rel)
	s.mu.Unlock()
	s.newRound()
	s.notifyAbout("textDocument/didClose", rel)
}

func (s *session) notifyAbout(method, rel string) {
	s.notify(method, documentParams{Document: documentItem{URI: uriOf(s.abs(rel))}})
}
