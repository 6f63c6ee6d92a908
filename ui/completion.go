package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/theme"
)

const completionRows = 8

// completion is the list of commands or files that opens over the composer.
type completion struct {
	choices      []suggestion
	selected     int
	files, moved bool
	word         string // what a choice replaces

	index          *composer.Index
	stale, loading bool
}

type suggestion struct{ text, argument, about string }

func (c *completion) open() bool { return len(c.choices) > 0 }

func (c *completion) move(action keys.Action) {
	step := 1
	if action == keys.Up {
		step = len(c.choices) - 1
	}
	c.selected, c.moved = (c.selected+step)%len(c.choices), true
}

// suggest brings the list up to date with the word at the cursor.
func (m *model) suggest() tea.Cmd {
	c := &m.completion
	c.choices, c.selected, c.moved = nil, 0, false
	text := m.input.Typed()
	if name, ok := strings.CutPrefix(text, "/"); ok && !strings.ContainsAny(name, " \n") {
		c.files, c.word, c.choices = false, text, m.palette(strings.ToLower(name))
		return nil
	}
	query, ok := composer.OpenMention(m.input.BeforeCursor())
	if !ok || strings.HasPrefix(text, "!") {
		return nil
	}
	c.files, c.word = true, "@"+query
	if c.index != nil {
		for _, path := range c.index.Best(query, completionRows) {
			c.choices = append(c.choices, suggestion{text: path})
		}
	}
	if c.loading || c.index != nil && !c.stale && query != "" {
		return nil
	}
	c.loading, c.stale = true, false // each new @ looks at the tree again, and uses the last list meanwhile
	return func() tea.Msg {
		paths, err := m.Host.Files(m.ctx)
		index := composer.NewIndex(composer.WithFolders(paths))
		return then(func() tea.Cmd {
			var cmd tea.Cmd
			if err != nil {
				cmd = m.flash("Cannot list the files: " + err.Error())
			}
			if shown := c.index == nil || c.open(); shown && !c.moved {
				c.index = index
				m.suggest()
			}
			c.index, c.loading = index, false
			return cmd
		})
	}
}

// palette returns the commands and skills whose name holds the text; those that start with it come first.
func (m *model) palette(text string) []suggestion {
	var all []suggestion
	for _, command := range commands() {
		all = append(all, suggestion{"/" + command.name, command.argument, command.does})
	}
	for _, skill := range m.Skills {
		all = append(all, suggestion{text: "/" + skill.Name, about: "Skill: " + skill.Description})
	}
	distance := func(s suggestion) int {
		if strings.EqualFold(s.text[1:], text) {
			return 0
		}
		return strings.Index(strings.ToLower(s.text[1:]), text)*2 + 1 // negative when it is not there
	}
	all = slices.DeleteFunc(all, func(s suggestion) bool { return distance(s) < 0 })
	slices.SortStableFunc(all, func(a, b suggestion) int { return distance(a) - distance(b) })
	return all
}

// complete takes the selected choice. A folder stays open for what is in it.
func (m *model) complete() tea.Cmd {
	c := &m.completion
	text := c.choices[c.selected].text
	if !c.files {
		m.write(text + " ")
	} else if text = composer.Mention(text); strings.HasSuffix(text, "/") && text != c.word {
		m.input.Replace(c.word, text)
	} else {
		m.input.Replace(c.word, text+" ")
	}
	return m.suggest()
}

func (m *model) completionView(most int) (lines []string) {
	c, th := &m.completion, m.theme
	if m.focus != composerPane {
		return nil
	}
	names := 0
	for _, choice := range c.choices {
		names = max(names, theme.Width(oneLine(choice.text))+1+len(choice.argument))
	}
	first, end := window(c.selected, len(c.choices), min(most, completionRows))
	for i, choice := range c.choices[first:end] {
		row := oneLine(choice.text)
		if c.files {
			row = cutLeft(row, m.width-4)
			name := strings.LastIndexByte(strings.TrimSuffix(row, "/"), '/') + 1
			row = th.Muted.Render(row[:name]) + row[name:]
		} else {
			row = theme.Fit(row+" "+th.Muted.Render(choice.argument), min(names, m.width/2)) + "  " + th.Muted.Render(oneLine(choice.about))
		}
		lines = append(lines, " "+m.option(row, first+i == c.selected, m.width-2))
	}
	return lines
}
