package config

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"rein/internal/stored"

	"github.com/pelletier/go-toml/v2"
)

const stateVersion = 1

// A listFile is a file in the state folder that holds a version and one list.
type listFile struct{ name, list, comment string }

var (
	trustFile = listFile{"trust.toml", "digests", "The settings files that are trusted in this workspace. Delete this file to withdraw trust."}
	rulesFile = listFile{"rules.toml", "allow", "Rules saved with `a` in a review. Remove one with /permissions, or delete its line."}
)

func (s *Settings) readState() error {
	digests, err := trustFile.read(s.StateDir)
	if err != nil {
		return err
	}
	s.trusted = texts(digests)
	saved, err := rulesFile.read(s.StateDir)
	if len(saved) > 0 {
		s.files.saved, err = validate([]entry{{path: []string{"rules", "allow"}, values: saved}})
		s.files.saved.file = s.RulesFile()
	}
	return err
}

// SaveRules adds allow rules to those that every later Load of this workspace returns.
func (s *Settings) SaveRules(added []string) error {
	return rulesFile.update(s.StateDir, func(saved []string) []string {
		for _, rule := range added {
			if !slices.Contains(saved, rule) {
				saved = append(saved, rule)
			}
		}
		return saved
	})
}

// RulesFile is where the workspace's saved rules are kept.
func (s *Settings) RulesFile() string { return filepath.Join(s.StateDir, rulesFile.name) }

// RemoveSavedRule takes a rule out of those that SaveRules added.
func (s *Settings) RemoveSavedRule(rule string) error {
	return rulesFile.update(s.StateDir, func(saved []string) []string {
		return slices.DeleteFunc(saved, func(text string) bool { return strings.TrimSpace(text) == rule })
	})
}

func (f listFile) read(dir string) (items []value, err error) {
	path := filepath.Join(dir, f.name)
	l, err := readLayer(path, path, parseTOML)
	if err != nil || len(l.entries) == 0 {
		return nil, err
	}
	first := l.entries[0]
	version := strings.TrimSpace(strings.Join(texts(first.values), " "))
	if first.name() != "version" || version == "" {
		return nil, fmt.Errorf("%s: the file must start with its version; mend or delete it", first.where)
	}
	if version != strconv.Itoa(stateVersion) {
		return nil, stored.OtherFormat(path, version, stateVersion)
	}
	for _, e := range l.entries[1:] {
		if e.name() != f.list {
			return nil, fmt.Errorf("%s: this file holds only %s, not %s; settings belong in config.toml", e.where, f.list, e.name())
		}
		items = append(items, e.values...)
	}
	return items, nil
}

func (f listFile) update(dir string, change func([]string) []string) error {
	return rewrite(filepath.Join(dir, f.name), func() ([]byte, error) {
		items, err := f.read(dir)
		if err != nil {
			return nil, err
		}
		out := bytes.NewBufferString(fmt.Sprintf("# %s\nversion = %d\n", f.comment, stateVersion))
		err = toml.NewEncoder(out).SetArraysMultiline(true).Encode(map[string][]string{f.list: change(texts(items))})
		return out.Bytes(), err
	})
}

func texts(values []value) []string {
	var all []string
	for _, v := range values {
		all = append(all, v.text)
	}
	return all
}

// rewrite replaces a private file in one step. It holds a lock from before content reads the old file,
// so that two reins lose nothing of each other's.
func rewrite(path string, content func() ([]byte, error)) error {
	lock, err := stored.Lock(filepath.Join(filepath.Dir(path), ".settings.lock"), 30*time.Second)
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer lock.Close()
	data, err := content()
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return stored.Replace(path, data)
}
