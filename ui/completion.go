package ui

import (
	"iter"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/mention"
	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

const completionRows = 8

// completion is the list of commands or files that opens over the composer.
type completion struct {
	*env
	input *composer.Input

	choices  []suggestion
	selected int
	moved    bool
	files    bool   // the word is a mention, even if no file matches it yet
	word     string // what a choice replaces

	index          *composer.Index
	stale, loading bool
}

type suggestion struct{ text, argument, about string }

func (c *completion) open() bool { return len(c.choices) > 0 }

func (c *completion) close() { c.choices, c.selected, c.files, c.moved = nil, 0, false, false }

func (c *completion) move(action keys.Action) {
	step := 1
	if action == keys.Up {
		step = len(c.choices) - 1
	}
	c.selected, c.moved = (c.selected+step)%len(c.choices), true
}

// update brings the list up to date with the word at the cursor.
func (c *completion) update() tea.Cmd {
	c.close()
	text := c.input.Typed()
	if name, ok := strings.CutPrefix(text, "/"); ok && !strings.ContainsAny(name, " \n") {
		c.word, c.choices = text, c.palette(strings.ToLower(name))
		return nil
	}
	query, ok := mention.Open(c.input.BeforeCursor())
	if !ok || strings.HasPrefix(text, "!") {
		return nil
	}
	c.files, c.word = true, "@"+query
	var walk tea.Cmd
	if !c.loading && (c.index == nil || c.stale || query == "") { // each new @ looks at the tree again
		walk = c.indexFiles()
	}
	c.matchFiles()
	return walk
}

// matchFiles offers the best files for an open mention, unless the user is already choosing among others.
func (c *completion) matchFiles() {
	if !c.files || c.moved {
		return
	}
	c.choices = nil
	files := c.index.Best(c.word[1:], completionRows)
	resources := c.Host.MCP().Resources(c.word[1:])
	files = files[:min(len(files), completionRows-min(len(resources), completionRows/4))] // a few resources always show
	for _, path := range slices.Concat(files, resources[:min(len(resources), completionRows-len(files))]) {
		c.choices = append(c.choices, suggestion{text: path})
	}
}

// indexFiles walks the tree in ever longer stretches. The first index is used as it grows;
// a later one takes its place once it is whole.
func (c *completion) indexFiles() tea.Cmd {
	const firstStretch, longestStretch = 250, 8000
	index := &composer.Index{}
	if c.loading, c.stale = true, false; c.index == nil {
		c.index = index
	}
	var err error
	next, _ := iter.Pull(func(yield func(string) bool) { err = c.Host.Files(c.ctx, yield) }) // read to its end, so never stopped
	var read func(count int) tea.Cmd
	read = func(count int) tea.Cmd {
		return func() tea.Msg {
			paths := pull(next, count)
			return then(func() tea.Cmd {
				index.Add(paths...)
				if c.loading = len(paths) == count; !c.loading {
					c.index = index
				}
				if c.index == index {
					c.matchFiles()
				}
				if c.loading {
					return read(min(2*count, longestStretch))
				} else if err != nil {
					return c.footer.flash("Cannot list the files: " + err.Error())
				}
				return nil
			})
		}
	}
	return read(firstStretch)
}

func pull(next func() (string, bool), most int) (paths []string) {
	for len(paths) < most {
		path, ok := next()
		if !ok {
			break
		}
		paths = append(paths, path)
	}
	return paths
}

// palette returns the commands and skills whose name holds the text: an exact match, then by how early it stands.
func (c *completion) palette(text string) []suggestion {
	var all []suggestion
	for _, command := range commands() {
		all = append(all, suggestion{"/" + command.Name, command.Argument, command.Does})
	}
	for _, command := range c.customCommands() {
		all = append(all, suggestion{"/" + command.Name, command.Hint, command.Description})
	}
	for _, skill := range c.Skills {
		all = append(all, suggestion{text: "/" + skill.Name, about: "Skill: " + skill.Description})
	}
	place := func(s suggestion) int { return strings.Index(strings.ToLower(s.text[1:]), text) }
	all = slices.DeleteFunc(all, func(s suggestion) bool { return place(s) < 0 })
	rank := func(s suggestion) int {
		if strings.EqualFold(s.text[1:], text) {
			return -1
		}
		return place(s)
	}
	slices.SortStableFunc(all, func(a, b suggestion) int { return rank(a) - rank(b) })
	return all
}

// take puts the selected choice in the text. A folder stays open for what is in it.
func (c *completion) take() tea.Cmd {
	text := c.choices[c.selected].text
	if !c.files {
		c.input.Set(text + " ")
	} else if text = mention.Write(text); strings.HasSuffix(text, "/") && text != c.word {
		c.input.Replace(c.word, text)
	} else {
		c.input.Replace(c.word, text+" ")
	}
	return c.update()
}

func (c *completion) view(most int) (lines []string) {
	th := c.Theme
	names := 0
	for _, choice := range c.choices {
		names = max(names, theme.Width(oneLine(choice.text))+1+theme.Width(choice.argument))
	}
	first, end := layout.Window(c.selected, len(c.choices), min(most, completionRows))
	for i, choice := range c.choices[first:end] {
		row := oneLine(choice.text)
		if c.files {
			row = layout.CutLeft(row, c.Width-4)
			name := strings.LastIndexByte(strings.TrimSuffix(row, "/"), '/') + 1
			row = th.Muted.Render(row[:name]) + row[name:]
		} else {
			row = theme.Fit(row+" "+th.Muted.Render(choice.argument), min(names, c.Width/2))
			row += "  " + th.Muted.Render(oneLine(choice.about))
		}
		lines = append(lines, " "+c.option(row, first+i == c.selected, c.Width-2))
	}
	return lines
}
