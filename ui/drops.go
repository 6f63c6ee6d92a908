package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/internal/words"
	"rein/ui/clipboard"
	"rein/ui/composer"
)

// drops remembers the paths that the user dropped or pasted. An image among them goes with any message that
// holds its path, also one recalled from the history. A path that was typed, or is part of a longer paste, is only text.
type drops struct {
	known []composer.Drop

	burst   []byte // the latest keys that came faster than anyone types: a drop, in a terminal that does not mark it
	lastKey time.Time

	folder string // holds the clipboard's images until rein ends
	saved  int
}

func (d *drops) notePaste(text string) []composer.Drop {
	found := composer.Drops(text)
	d.known = append(d.known, found...)
	return found
}

func (d *drops) noteKey(key tea.KeyPressMsg) {
	if key.Text == "" || time.Since(d.lastKey) > crowdedGap {
		d.endBurst()
	}
	d.burst, d.lastKey = append(d.burst, key.Text...), time.Now()
}

func (d *drops) endBurst() {
	if len(d.burst) > 1 {
		d.notePaste(string(d.burst))
	}
	d.burst = nil
}

// in returns the dropped paths that a message still holds.
func (d *drops) in(message string) (paths []string) {
	d.endBurst()
	for _, drop := range d.known {
		if strings.Contains(message, drop.Written) && !slices.Contains(paths, drop.Path) {
			paths = append(paths, drop.Path)
		}
	}
	return paths
}

// save puts the clipboard's image in a file, so that it is attached as a dropped one is. It runs in order.
func (d *drops) save(content clipboard.Content) (path string, err error) {
	if d.folder == "" {
		if d.folder, err = os.MkdirTemp("", "rein-"); err != nil {
			return "", err
		}
	}
	d.saved++
	path = filepath.Join(d.folder, fmt.Sprintf("clipboard-%d.%s", d.saved, strings.TrimPrefix(content.Image.MediaType, "image/")))
	return path, os.WriteFile(path, content.Image.Data, 0o600)
}

func (d *drops) discard() { _ = os.RemoveAll(d.folder) }

// noteDrop says so if a paste is the path of an image.
func (c *composerPane) noteDrop(text string) tea.Cmd {
	found := c.drops.notePaste(text)
	if len(found) == 0 {
		return nil
	}
	return func() tea.Msg {
		var names []string
		for _, drop := range found {
			if c.Host.IsImage(drop.Path) {
				names = append(names, filepath.Base(drop.Path))
			}
		}
		if len(names) == 0 {
			return nil
		}
		return then(func() tea.Cmd { return c.footer.flash("Goes with the message: " + strings.Join(names, ", ")) })
	}
}

// pasteClipboard inserts the clipboard's image, as a label that stands for its file, or else its text.
func (c *composerPane) pasteClipboard() tea.Cmd {
	c.pasting++
	return c.inOrder(func() then {
		content, err := clipboard.Read(c.ctx)
		var path string
		if err == nil && content.Text == "" {
			path, err = c.drops.save(content)
		}
		return func() tea.Cmd {
			c.pasting--
			switch {
			case err != nil:
				return c.footer.flash(words.Capital(err.Error()))
			case path == "":
				return c.paste(content.Text)
			}
			c.drops.notePaste(composer.Quote(path))
			c.input.InsertImage(composer.Quote(path))
			return c.completion.update()
		}
	})
}
