package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"rein/internal/llm"
)

// A setting is a name that rein knows, and what a value of it does.
type setting struct {
	name string // * stands for a name that the user chooses
	form form
	set  func(t target, text string) error // nil for what decides where requests go, which provider.go and keys.go read
}

// A form is what a setting holds. Those before verbatim lose their spaces, and those from list on take several values.
type form int

const (
	single form = iota
	baseURL
	apiKey // $NAME alone is ${NAME}
	header // sent to a model, so it may hold a key
	verbatim
	list
	arguments // must be written as a list
	rules     // ${VAR} is plain text
)

func (e entry) is(f form) bool { return e.setting != nil && e.setting.form == f }

// A target is what a value is set on. Each setting uses one of the first three fields.
type target struct {
	settings *Settings
	options  *llm.Options
	server   *MCPServer
	name     string // the last part of the entry's path
	where    string
}

const (
	maxDepth = 4 // the length of the longest path in the schema
	maxName  = 256
)

// The choices of approve and of tool_calls.
var (
	ApproveModes  = []string{"ask", "edits", "all"}
	ToolCallModes = []string{"native", "text"}
)

var schema = []setting{
	{"provider", single, nil},
	{"model", single, nil},
	{"approve", single, func(t target, v string) error { return oneOf(&t.settings.Approve, v, ApproveModes...) }},

	{"providers.*.base_url", baseURL, nil},
	{"providers.*.api_key", apiKey, nil},
	{"providers.*.model", single, func(t target, v string) error { t.options.Model = v; return nil }},
	{"providers.*.protocol", single, func(t target, v string) error { return oneOf(&t.options.Protocol, v, llm.Protocols...) }},
	{"providers.*.tool_calls", single, func(t target, v string) error {
		err := oneOf(&v, v, ToolCallModes...)
		t.options.TextCalls = v == "text"
		return err
	}},
	{"providers.*.timeout", single, func(t target, v string) error { return duration(&t.options.Timeout, v) }},
	{"providers.*.context_window", single, func(t target, v string) error { return count(&t.options.ContextWindow, v) }},
	{"providers.*.max_tokens", single, func(t target, v string) error { return count(&t.options.MaxTokens, v) }},
	{"providers.*.temperature", single, func(t target, v string) error { return temperature(&t.options.Temperature, v) }},
	{"providers.*.reasoning", single, func(t target, v string) error { t.options.Reasoning = strings.ToLower(v); return nil }},
	{"providers.*.headers.*", header, func(t target, v string) error { return put(&t.options.Headers, t.name, v) }},

	{"rules.allow", rules, func(t target, v string) error { return add(&t.settings.Rules.Allow, Rule{v, t.where}) }},
	{"rules.ask", rules, func(t target, v string) error { return add(&t.settings.Rules.Ask, Rule{v, t.where}) }},
	{"rules.deny", rules, func(t target, v string) error { return add(&t.settings.Rules.Deny, Rule{v, t.where}) }},

	{"tools.timeout", single, func(t target, v string) error { return duration(&t.settings.Tools.Timeout, v) }},
	{"tools.legacy_encoding", single, func(t target, v string) error { t.settings.Tools.LegacyEncoding = strings.ToLower(v); return nil }},
	{"tools.disabled", list, func(t target, v string) error { return add(&t.settings.Tools.Disabled, toolName(v)) }},

	{"subagent.provider", single, func(t target, v string) error { t.settings.Subagent.Provider = v; return nil }},
	{"subagent.model", single, func(t target, v string) error { t.settings.Subagent.Model = v; return nil }},
	{"subagent.max_steps", single, func(t target, v string) error { return count(&t.settings.Subagent.MaxSteps, v) }},
	{"subagent.max_parallel", single, func(t target, v string) error { return count(&t.settings.Subagent.MaxParallel, v) }},
	{"subagent.timeout", single, func(t target, v string) error { return duration(&t.settings.Subagent.Timeout, v) }},

	{"mcp.*.command", single, func(t target, v string) error { t.server.Command = v; return nil }},
	{"mcp.*.args", arguments, func(t target, v string) error { return add(&t.server.Args, v) }},
	{"mcp.*.env.*", verbatim, func(t target, v string) error { return put(&t.server.Env, t.name, v) }},
	{"mcp.*.url", single, func(t target, v string) error { t.server.URL = v; return nil }},
	{"mcp.*.headers.*", single, func(t target, v string) error { return put(&t.server.Headers, t.name, v) }},
}

// findSetting returns the setting that a flag or a variable stands for.
func findSetting(path []string) *setting {
	i := slices.IndexFunc(schema, func(s setting) bool { return s.name == path[0] || s.name == "providers.*."+path[0] })
	return &schema[i]
}

// checked gives each entry its setting and the schema's spelling, and refuses whatever is wrong before it is used.
// Of the headers it keeps those that name a provider or a server.
func checked(entries []entry) (layer, error) {
	var l layer
	seen := map[string]string{}
	scratch := target{settings: &Settings{}, options: &llm.Options{}, server: &MCPServer{}}
	for _, e := range entries {
		if err := e.identify(); err != nil {
			return l, err
		}
		if e.table {
			if len(e.path) == 2 {
				l.entries = append(l.entries, e)
			}
			continue
		}
		if first, twice := seen[e.name()]; twice {
			return l, fmt.Errorf("%s: %s is already set at %s; keep one", e.where, e.name(), first)
		}
		seen[e.name()] = e.where
		if e.list && e.setting.form < list {
			return l, fmt.Errorf("%s: %s takes one value, not a list", e.where, e.name())
		}
		if !e.list && e.is(arguments) {
			return l, fmt.Errorf(`%s: %s takes a list, as in ["-y", "server"]`, e.where, e.name())
		}
		for i := range e.values {
			v := &e.values[i]
			v.literal = e.is(rules)
			if e.is(apiKey) {
				v.text = braced(v.text)
			}
			if len(v.references()) == 0 {
				if err := e.set(*v, scratch); err != nil {
					return l, err
				}
			}
		}
		l.entries = append(l.entries, e)
	}
	return l, nil
}

// identify walks the schema along the entry's path.
func (e *entry) identify() error {
	prefix := ""
	for i, part := range e.path {
		if len(part) > maxName {
			return fmt.Errorf("%s: a name is longer than %d bytes", e.where, maxName)
		}
		known := namesUnder(prefix)
		switch found := slices.IndexFunc(known, func(name string) bool { return fold(name) == fold(part) }); {
		case len(known) == 0:
			return e.notATable(i)
		case known[0] == "*":
			if prefix == "providers." {
				e.path[i] = strings.ToLower(strings.TrimSpace(part))
			}
			prefix += "*."
		case found < 0:
			return fmt.Errorf("%s: unknown setting %s; %s", e.where, entry{path: e.path[:i+1]}.name(), advice(part, known))
		default:
			e.path[i] = known[found]
			prefix += known[found] + "."
		}
	}
	i := slices.IndexFunc(schema, func(s setting) bool { return s.name+"." == prefix })
	switch {
	case i >= 0 && e.table:
		return e.notATable(len(e.path))
	case i < 0 && !e.table:
		return fmt.Errorf("%s: %s is a table; write [%[2]s] and its settings below it", e.where, e.name())
	case i >= 0:
		e.setting = &schema[i]
	}
	return nil
}

func (e entry) notATable(depth int) error {
	err := fmt.Errorf("%s: %s takes a value, not a table", e.where, entry{path: e.path[:depth]}.name())
	if e.path[0] == "provider" {
		err = fmt.Errorf("%w; did you mean [providers.NAME]?", err)
	}
	return err
}

func namesUnder(prefix string) []string {
	var names []string
	for _, s := range schema {
		if rest, ok := strings.CutPrefix(s.name, prefix); ok {
			name, _, _ := strings.Cut(rest, ".")
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// advice says where a misplaced name belongs, or else which name is nearest.
func advice(name string, known []string) string {
	if near := nearest(name, known); strings.Contains(fold(near), fold(name)) {
		return "did you mean " + near + "?"
	}
	for _, s := range schema {
		path := strings.Split(strings.TrimSuffix(s.name, ".*"), ".")
		switch last := len(path) - 1; {
		case fold(path[last]) != fold(name):
		case last == 0:
			return "it belongs at the top of the file, before any [table]"
		default:
			return "it belongs under [" + strings.Replace(strings.Join(path[:last], "."), "*", "NAME", 1) + "]"
		}
	}
	return "did you mean " + nearest(name, known) + "?"
}

// nearest prefers a name that contains the other, as api_key does key.
func nearest(name string, known []string) string {
	name = fold(name[:min(len(name), 64)])
	distance := func(other string) int {
		other = fold(other)
		d := levenshtein.ComputeDistance(name, other)
		if strings.Contains(other, name) || strings.Contains(name, other) {
			return d
		}
		return 4 * d
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

// fold makes base_url, BASE-URL and baseUrl one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// set applies one value whose variables are expanded. An empty single value is not set.
func (e entry) set(v value, t target) error {
	if e.setting.set == nil {
		return nil
	}
	if e.setting.form < verbatim {
		if v.text = strings.TrimSpace(v.text); v.text == "" {
			return nil
		}
	}
	t.name, t.where = e.path[len(e.path)-1], v.where
	if err := e.setting.set(t, v.text); err != nil {
		return fmt.Errorf("%s: %s %w", v.where, e.name(), err)
	}
	return nil
}

// apply expands an entry's values and sets them.
func (s *Settings) apply(e entry, t target) (err error) {
	for _, v := range e.values {
		if v.text, err = s.expand(v); err != nil {
			return err
		}
		if err = e.set(v, t); err != nil {
			return err
		}
	}
	return nil
}
