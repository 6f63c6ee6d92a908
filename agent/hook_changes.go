package agent

import (
	"fmt"
	"path/filepath"
	"slices"

	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/internal/config"
)

// Of what hooks changed, the model sees the diffs of a few files, if they are short.
const (
	maxHookDiffs    = 3
	maxHookDiffSize = 3000
)

// adoptHookChanges makes what hooks changed part of the step, and returns what the model is told.
func (s *step) adoptHookChanges(event config.HookEvent, changes []change.Change) string {
	s.changed(changes)
	s.changes = change.Net(s.changes)
	names := s.names(changes)
	s.remark("a hook changed " + names)
	told := fmt.Sprintf("A %s hook changed %s.", event, names)
	if len(changes) > maxHookDiffs {
		return told + " Read a file again before you rely on it."
	}
	for _, c := range changes {
		if shown, ok := s.showChange(c); ok {
			told += "\n" + c.Path + ":\n" + shown
		} else if c.Before.Stored() && c.After.Stored() && !s.agent.options.Gate.Hidden(s.abs(c)) {
			told += "\nRead " + c.Path + " again before you rely on it."
		}
	}
	return told
}

// showChange returns a short diff of a file that the model may read, and lets it go on with the file as if it had read it again.
func (s *step) showChange(c change.Change) (shown string, ok bool) {
	options := s.agent.options
	if !c.Before.Stored() || !c.After.Stored() || options.Gate.Hidden(s.abs(c)) {
		return "", false
	}
	var contents [2][]byte
	var texts [2]string
	for i, version := range []change.Version{c.Before, c.After} {
		content, err := options.Checkpoints.Content(version)
		if err != nil {
			return "", false
		}
		doc, err := options.Codec.DecodeFile(c.Path, content)
		if err != nil {
			return "", false
		}
		contents[i], texts[i] = content, options.Secrets.MaskFile(c.Path, doc.Text)
	}
	if shown = diff.Unified(texts[0], texts[1]); len(shown) > maxHookDiffSize {
		return "", false
	}
	s.tools.Follow(s.abs(c), contents[0], contents[1])
	return shown, true
}

// wrote reports whether the step has left a file changed, and not deleted.
func (s *step) wrote(path string) bool {
	return slices.ContainsFunc(s.changes, func(c change.Change) bool { return c.After.Exists() && s.abs(c) == path })
}

func (s *step) abs(c change.Change) string { return filepath.Join(s.agent.options.Folder, c.Path) }
