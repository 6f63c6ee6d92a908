package knowledge

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rein/internal/lazy"
	"rein/tools"
	"rein/tools/mcp"
)

const (
	maxCommands     = 500
	maxCommandDepth = 5 // folders
	maxExpansion    = 8 << 20
)

// Command is a Markdown file whose text is sent when the user types /NAME. Nothing in it is ever run.
type Command struct {
	Name        string // git:commit for git/commit.md
	Description string
	Hint        string // what its arguments are

	fullName string // with project: or user: before it, which no other command, skill or built-in has
	path     string
	source   source
	prompt   *mcp.Prompt // set in place of a file
}

// Commands are the user's and the project's, the nearest first.
type Commands []Command

// addCommands takes the files of a folder and those below it. Parents names the folders on the way there.
func (l *loader) addCommands(from source, dir string, parents ...string) {
	entries, _ := os.ReadDir(dir) // most of these folders do not exist
	if len(entries) == 0 {
		return
	}
	target := from.Workspace.Resolve(dir).Real
	if l.seen[target] {
		return
	}
	l.seen[target] = true
	if err := from.permit(dir, target); err != nil && from.author == theProject {
		l.notice("%s is not loaded: %v.", from.show(dir), err)
		return
	}
	for _, entry := range entries {
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."): // editors and macOS leave such files beside the real ones
		case strings.EqualFold(extension, ".md") && !entry.IsDir():
			l.addCommand(from, path, append(parents, strings.TrimSuffix(entry.Name(), extension)))
		case len(parents) < maxCommandDepth && !entry.Type().IsRegular():
			l.addCommands(from, path, append(parents, entry.Name())...)
		}
	}
}

func (l *loader) addCommand(from source, path string, names []string) {
	if l.commandFiles++; l.commandFiles == maxCommands+1 {
		l.notice("Only %d commands are loaded: %s and those after it are left out.", maxCommands, from.show(path))
	}
	if l.commandFiles > maxCommands {
		return
	}
	c := Command{Name: strings.Join(strings.Fields(strings.Join(names, ":")), "-"), path: path, source: from}
	c.fullName = map[author]string{theProject: "project:", theUser: "user:"}[from.author] + c.Name
	matter, body, err := c.read()
	if err != nil {
		l.notice("%s is not loaded: %v.", from.show(path), err)
		return
	}
	if _, hidden := l.commands.named(c.fullName); hidden {
		return
	}
	if _, taken := l.commands.named(c.Name); taken {
		c.Name = c.fullName
	}
	c.Description, c.Hint = matter.description(body), tools.Clip(matter.get("argument-hint"), maxName)
	l.commands = append(l.commands, c)
}

func (c Command) read() (matter frontMatter, body string, err error) {
	text, _, err := c.source.read(c.path)
	if err == nil {
		matter, body, err = splitFrontMatter(text)
	}
	if err == nil && body == "" {
		err = errors.New("it has no text to send")
	}
	return matter, body, err
}

// Yield gives their full names to the commands whose own are taken, as by a front's built-in ones, and says so.
func (all Commands) Yield(taken func(name string) bool) (renamed Commands, notices []string) {
	renamed = slices.Clone(all)
	for i, c := range all {
		if taken(c.Name) {
			renamed[i].Name = c.fullName
			notices = append(notices, fmt.Sprintf("/%s is taken, so %s is /%s.", c.Name, c.source.show(c.path), c.fullName))
		}
	}
	return renamed, notices
}

func (all Commands) named(name string) (Command, bool) {
	i := slices.IndexFunc(all, func(c Command) bool { return strings.EqualFold(c.Name, name) || strings.EqualFold(c.fullName, name) })
	if i < 0 {
		return Command{}, false
	}
	return all[i], true
}

// Find returns the command that a message starts with, and the arguments after it.
// The folders may be left out of a name that is then still one command's: /commit for /git:commit.
func (all Commands) Find(message string) (command Command, arguments string, ok bool) {
	word := firstWord(message)
	name, slashed := strings.CutPrefix(strings.ToLower(word), "/")
	if !slashed {
		return Command{}, "", false
	}
	if command, ok = all.named(name); !ok {
		matches := slices.DeleteFunc(slices.Clone(all), func(c Command) bool { return !strings.HasSuffix(strings.ToLower(c.Name), ":"+name) })
		if ok = len(matches) == 1; ok {
			command = matches[0]
		}
	}
	return command, strings.TrimSpace(message[len(word):]), ok
}

var (
	placeholder = lazy.Regexp(`\$(?:ARGUMENTS(?:\[(\d)\])?|(\d+))`)
	argument    = lazy.Regexp(`"([^"]*)"|'([^']*)'|“([^”]*)”|([^\s\p{Zs}]+)`)
)

// Expand reads the command as it is now, and fills in its arguments: all for $ARGUMENTS, and one each for $1, $2 and on.
// A number that has no argument stays, since it may be a price. Arguments that have no place go after the text.
func (c Command) Expand(arguments string) (string, error) {
	if c.FromServer() {
		return c.askServer(arguments)
	}
	_, body, err := c.read()
	if err == nil && len(arguments)*strings.Count(body, "$") > maxExpansion {
		err = errors.New("its arguments are too long; save them to a file and name that")
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be used: %w", c.source.show(c.path), err)
	}
	words := argument().FindAllStringSubmatch(arguments, -1)
	placed, allPlaced := map[int]bool{}, false
	text := placeholder().ReplaceAllStringFunc(body, func(written string) string {
		match := placeholder().FindStringSubmatch(written)
		index, err := strconv.Atoi(match[1] + match[2])
		if match[2] != "" { // $1 is $ARGUMENTS[0]
			index--
		}
		switch {
		case written == "$ARGUMENTS":
			allPlaced = true
			return arguments
		case err != nil || index < 0 || index >= len(words):
			return written
		}
		placed[index] = true
		return cmp.Or(words[index][1:]...)
	})
	if !allPlaced && len(placed) < len(words) {
		text += "\n\nArguments: " + arguments
	}
	return text, nil
}
