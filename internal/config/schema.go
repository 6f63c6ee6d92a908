package config

import (
	"fmt"
	"strings"

	"rein/internal/llm"
)

// A setting is a name that rein knows, and what a value of it does.
type setting struct {
	name string // * stands for a name that the user chooses
	form form
	set  func(t target, text string) error // nil for what decides where requests go, which provider.go and keys.go read
}

// A form is what a setting holds.
type form int

const (
	single form = iota // one value, without the spaces around it
	baseURL
	apiKey      // $NAME alone is ${NAME}
	header      // sent to a model, so it may hold a key
	literal     // ${VAR} is plain text, or left to the shell
	verbatim    // may be empty, or have spaces around it
	list        // one value may stand for a list of one
	literalList // a list in which ${VAR} is plain text
	arguments   // must be written as a list
)

func (f form) takesList() bool { return f == list || f == arguments || f == literalList }

// trimmed reports whether a value loses its spaces, and counts as unset when nothing is left.
func (f form) trimmed() bool { return f != verbatim && !f.takesList() }

func (e entry) is(f form) bool { return e.setting != nil && e.setting.form == f }

// A target is what a value is set on. Each setting uses one of the pointers.
type target struct {
	settings *Settings
	options  *llm.Options
	server   *MCPServer
	hook     *Hook
	language *LanguageServer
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

var schema = append([]setting{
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

	{"rules.allow", literalList, func(t target, v string) error { return add(&t.settings.Rules.Allow, Written{v, t.where}) }},
	{"rules.ask", literalList, func(t target, v string) error { return add(&t.settings.Rules.Ask, Written{v, t.where}) }},
	{"rules.deny", literalList, func(t target, v string) error { return add(&t.settings.Rules.Deny, Written{v, t.where}) }},

	{"tools.timeout", single, func(t target, v string) error { return duration(&t.settings.Tools.Timeout, v) }},
	{"tools.legacy_encoding", single, func(t target, v string) error { return codec(&t.settings.Tools.Codec, v) }},
	{"tools.rehearse", single, func(t target, v string) error { return boolean(&t.settings.Tools.Rehearse, v) }},
	{"tools.disabled", list, func(t target, v string) error { return add(&t.settings.Tools.Disabled, Written{toolName(v), t.where}) }},

	{"subagent.provider", single, func(t target, v string) error { t.settings.Subagent.Provider = v; return nil }},
	{"subagent.model", single, func(t target, v string) error { t.settings.Subagent.Model = v; return nil }},
	{"subagent.max_steps", single, func(t target, v string) error { return count(&t.settings.Subagent.MaxSteps, v) }},
	{"subagent.max_parallel", single, func(t target, v string) error { return count(&t.settings.Subagent.MaxParallel, v) }},
	{"subagent.timeout", single, func(t target, v string) error { return duration(&t.settings.Subagent.Timeout, v) }},

	{"keys.*", literalList, nil}, // read by bindings.go

	{"lsp.*.command", single, func(t target, v string) error { t.language.Command = withHome(v); return nil }},
	{"lsp.*.args", arguments, func(t target, v string) error { return add(&t.language.Args, withHome(v)) }},
	{"lsp.*.env.*", verbatim, func(t target, v string) error { return put(&t.language.Env, t.name, withHome(v)) }},
	{"lsp.*.files", list, func(t target, v string) error { return addGlob(&t.language.Files, v) }},
	{"lsp.*.wait", single, func(t target, v string) error { return duration(&t.language.Wait, v) }},

	{"mcp.*.command", single, func(t target, v string) error { t.server.Command = withHome(v); return nil }},
	{"mcp.*.args", arguments, func(t target, v string) error { return add(&t.server.Args, withHome(v)) }},
	{"mcp.*.env.*", verbatim, func(t target, v string) error { return put(&t.server.Env, t.name, withHome(v)) }},
	{"mcp.*.cwd", single, func(t target, v string) error { t.server.Dir = withHome(v); return nil }},
	{"mcp.*.url", single, func(t target, v string) error { t.server.URL = v; return nil }},
	{"mcp.*.headers.*", single, func(t target, v string) error { return put(&t.server.Headers, t.name, v) }},
	{"mcp.*.client_id", single, func(t target, v string) error { t.server.ClientID = v; return nil }},
	{"mcp.*.client_secret", single, func(t target, v string) error { t.server.ClientSecret = v; return nil }},
	{"mcp.*.callback_port", single, func(t target, v string) error { return count(&t.server.CallbackPort, v) }},
}, hookSchema()...)

// apply expands the entries' values and sets them on a target.
func (s *Settings) apply(t target, entries ...entry) (err error) {
	for _, e := range entries {
		if e.table || e.setting.set == nil {
			continue // not even expanded, since a variable in a key that is not sent may be unset
		}
		for _, v := range e.values {
			if v.text, err = s.expand(v); err != nil {
				return err
			}
			if e.setting.form.trimmed() {
				if v.text = strings.TrimSpace(v.text); v.text == "" {
					continue
				}
			}
			t.name, t.where = e.path[len(e.path)-1], v.where
			if err := e.setting.set(t, v.text); err != nil {
				return fmt.Errorf("%s: %s %w", v.where, e.name(), err)
			}
		}
	}
	return nil
}
