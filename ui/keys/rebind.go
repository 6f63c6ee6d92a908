package keys

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// A Choice is one line under [keys] in the user's settings.
type Choice struct {
	Name  string
	Keys  []string
	Where string // file:line
}

// Rebound returns a copy of the table with the user's keys in the place of its own.
func Rebound(table []Binding, choices []Choice) ([]Binding, error) {
	table = slices.Clone(table)
	chosen := map[string]Choice{}
	for _, choice := range choices {
		name, err := choice.applyTo(table)
		if first, twice := chosen[name]; err == nil && twice {
			err = fmt.Errorf("is already set at %s; keep one", first.Where)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: keys.%s %w", choice.Where, choice.Name, err)
		}
		chosen[name] = choice
	}
	if _, set := chosen["new_line"]; !set {
		giveEnterToNewLine(table)
	}
	for _, b := range table {
		if choice, ok := chosen[b.Name]; ok {
			if err := b.clashIn(table); err != nil {
				return nil, fmt.Errorf("%s: keys.%s %w", choice.Where, choice.Name, err)
			}
		}
	}
	return table, nil
}

// applyTo sets the keys of each row that has the choice's name, and returns that name as the table spells it.
func (c Choice) applyTo(table []Binding) (name string, err error) {
	fold := strings.NewReplacer("_", "", "-", "", " ", "").Replace // new_line, new-line and newLine are one name
	distance := func(b Binding) int { return levenshtein.ComputeDistance(fold(b.Name), fold(strings.ToLower(c.Name))) }
	nearest := slices.MinFunc(table, func(a, b Binding) int { return distance(a) - distance(b) })
	if distance(nearest) > 0 {
		return "", fmt.Errorf("is no action; did you mean %s? docs/usage.md lists the names", nearest.Name)
	}
	if len(c.Keys) == 0 {
		return "", errors.New("needs at least one key")
	}
	keys := make([]string, len(c.Keys))
	for i, written := range c.Keys {
		if keys[i], err = parse(written); err != nil {
			return "", fmt.Errorf("cannot be %q: %w", written, err)
		}
	}
	for i, b := range table {
		if b.Name != nearest.Name {
			continue
		}
		if at := slices.IndexFunc(keys, b.wouldStopTyping); at >= 0 {
			return "", fmt.Errorf("cannot be %q, which could then not be typed; add ctrl+ or alt+", c.Keys[at])
		}
		table[i].Keys = keys
	}
	return nearest.Name, nil
}

// wouldStopTyping reports whether a key is a character, and the row works where text is written.
func (b Binding) wouldStopTyping(key string) bool {
	r, size := utf8.DecodeRuneInString(key)
	isText := size == len(key) || key == "space" || key == "backspace"
	onlyWhenEmpty := b.Action == Help && size == len(key) && !unicode.IsLetter(r)
	writes := b.Scope == Anywhere || b.Scope == Picker || b.Scope.Binds(NewLine)
	return isText && writes && !onlyWhenEmpty && !slices.Contains(b.Keys, key)
}

// giveEnterToNewLine keeps Enter from doing nothing once another key sends.
func giveEnterToNewLine(table []Binding) {
	for i, b := range table {
		if _, taken := b.rival(table, "enter"); b.Action == NewLine && !taken {
			table[i].Keys = append([]string{"enter"}, b.Keys...)
		}
	}
}

func (b Binding) clashIn(table []Binding) error {
	for _, key := range b.Keys {
		if other, clash := b.rival(table, key); clash {
			return fmt.Errorf("cannot be %q, which is the key of %s (%s); give that another key too", key, other.Name, other.Scope)
		}
	}
	return nil
}

// rival returns another action that has the key wherever this row works.
func (b Binding) rival(table []Binding, key string) (Binding, bool) {
	for _, other := range table {
		meet := b.Scope == other.Scope || b.Scope == Anywhere || other.Scope == Anywhere
		if meet && other.Name != b.Name && slices.Contains(other.Keys, key) {
			return other, true
		}
	}
	return Binding{}, false
}
