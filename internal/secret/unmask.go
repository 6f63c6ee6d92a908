package secret

import (
	"fmt"
	"slices"
	"strings"
)

// View is a file's text as the model and the user see it. The zero value is an empty file.
type View struct {
	Text string // masked

	keeper *Keeper
	values []string // what each mask in Text stands for; one that the file itself holds stands for itself
}

// View masks a file's text so that it can be edited and put together again.
func (k *Keeper) View(original string) View {
	secrets := k.spans(original)
	v := View{Text: masked(original, span{0, len(original)}, secrets), keeper: k}
	at := 0
	for _, s := range append(secrets, span{len(original), len(original)}) {
		v.values = append(v.values, slices.Repeat([]string{Masked}, strings.Count(original[at:s.start], Masked))...)
		if at = s.end; s.start < s.end {
			v.values = append(v.values, original[s.start:s.end])
		}
	}
	return v
}

// Or returns a view that also knows the masks on those lines of an older one that v lacks. A text from which hunks were
// dropped has lines of both.
func (v View) Or(older View) View {
	has := map[string]bool{}
	for line := range strings.Lines(v.Text) {
		has[line] = true
	}
	text, values := []string{v.Text}, older.values
	for line := range strings.Lines(older.Text) {
		masks := strings.Count(line, Masked)
		if masks > 0 && !has[line] {
			text, v.values = append(text, line), slices.Concat(v.values, values[:masks])
		}
		values = values[masks:]
	}
	v.Text = strings.Join(text, "\n")
	return v
}

// Unmask takes the view's text after any changes, and puts each value back where its mask now stands.
// It fails if it is not sure which value a mask stands for. Two lines such as A=[hidden key] and B=[hidden key] may change
// places, and keep their values.
func (v View) Unmask(edited string) (string, error) {
	parts := strings.Split(edited, Masked)
	hidden := slices.DeleteFunc(slices.Clone(v.values), func(value string) bool { return value == Masked })
	if len(parts) == 1 || len(hidden) == 0 && len(v.values) > 0 {
		return edited, nil
	}
	values := v.values
	if edited != v.Text {
		var lost *site
		if values, lost = match(v, edited); lost != nil {
			return "", unmatched(lost, len(hidden) > 0)
		}
	}
	if v.keeper != nil { // an edit may take away the text by which a value's shape was known
		v.keeper.values.add(hidden)
	}
	var out strings.Builder
	for i, value := range values {
		out.WriteString(parts[i])
		out.WriteString(value)
	}
	return out.String() + parts[len(values)], nil
}

func unmatched(s *site, fileHasKeys bool) error {
	if !fileHasKeys {
		return fmt.Errorf("line %d would hold %s, which only stands for a key that you cannot see, and this file has no such key. "+
			"Have the program read the key from where it is kept, or ask the user to put it in", s.number, Masked)
	}
	return fmt.Errorf("it is not clear which of the file's keys the %s on line %d stands for. "+
		"Keep the text before each mask as it is, or change one such line at a time", Masked, s.number)
}

// A clue gives the same text for two masks that stand in like places.
type clue struct {
	of func(*site) string // empty where the clue says nothing
	// inOrder pairs masks that the clue cannot tell apart, if there are as many before the edit as after.
	inOrder bool
}

// match returns the value for each mask in edited, or else the first mask that has none.
// It tries clues from the surest on: an unchanged line first, then the name before the mask, and last its place.
func match(v View, edited string) (values []string, lost *site) {
	before, after := sitesOf(v.Text, edited)
	for i, s := range before {
		s.value = v.values[i]
	}
	for _, c := range []clue{
		{of: func(s *site) string { return s.headings + s.line }},
		{of: func(s *site) string { return s.between + s.line }, inOrder: true},
		{of: func(s *site) string { return s.line }},
		{of: func(s *site) string { return s.neighbours + s.line }},
		{of: func(s *site) string { return s.labelled(s.headings) }},
		{of: func(s *site) string { return s.labelled("") }},
	} {
		c.apply(before, after)
	}
	// What is left was renamed, and can only be a value that no other mask has taken.
	free := func() []*site { return slices.DeleteFunc(slices.Clone(before), func(s *site) bool { return s.taken }) }
	renamed := groupBy(free(), func(s *site) string { return s.between })
	for place, open := range groupBy(unsolved(after), func(s *site) string { return s.between }) {
		if !orderInDoubt(renamed[place], open) {
			pairInOrder(renamed[place], open)
		}
	}
	if open := unsolved(after); len(open) == 1 {
		pairInOrder(free(), open)
	}
	for _, s := range after {
		if s.value == "" {
			return nil, s
		}
		values = append(values, s.value)
	}
	return values, nil
}

func (c clue) apply(before, after []*site) {
	candidates := groupBy(before, c.of)
	for key, group := range groupBy(after, c.of) {
		like := candidates[key]
		if len(like) > 0 && !slices.ContainsFunc(like, func(s *site) bool { return s.value != like[0].value }) {
			for i, s := range unsolved(group) {
				s.value, like[min(i, len(like)-1)].taken = like[0].value, true
			}
		} else if c.inOrder && len(unsolved(group)) == len(group) {
			pairInOrder(like, group)
		}
	}
}

// pairInOrder gives masks the values of others in order, if they are as many.
func pairInOrder(before, after []*site) {
	for i := 0; i < len(after) && len(before) == len(after); i++ {
		after[i].value, before[i].taken = before[i].value, true
	}
}

// maxRenamed bounds the work of comparing each renamed line with each.
const maxRenamed = 200

// orderInDoubt reports whether pairing in order is in doubt, as it is when NEW_B and NEW_A take the place of A and B.
func orderInDoubt(before, after []*site) bool {
	if len(before) != len(after) || len(after) > maxRenamed {
		return true
	}
	for i, s := range after {
		if slices.ContainsFunc(before, func(other *site) bool { return s.likeness(other) > s.likeness(before[i]) }) {
			return true
		}
	}
	return false
}

func unsolved(sites []*site) []*site {
	return slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return s.value != "" })
}

func groupBy(sites []*site, key func(*site) string) map[string][]*site {
	groups := map[string][]*site{}
	for _, s := range sites {
		if text := key(s); text != "" {
			groups[text] = append(groups[text], s)
		}
	}
	return groups
}
