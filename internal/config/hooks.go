package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// HookEvent is a moment at which hooks run.
type HookEvent string

// The events, named as Claude Code names them.
const (
	SessionStart     HookEvent = "SessionStart"
	UserPromptSubmit HookEvent = "UserPromptSubmit"
	PreToolUse       HookEvent = "PreToolUse"
	PostToolUse      HookEvent = "PostToolUse"
	Stop             HookEvent = "Stop"
	Notification     HookEvent = "Notification"
)

const defaultHookTimeout = time.Minute

// Hook is one [[hooks.EVENT]] table.
type Hook struct {
	Event   HookEvent
	Matcher *regexp.Regexp // nil matches everything
	Command string
	Timeout time.Duration
}

// hookSchema has the settings of each event. The * is a table's number among those of its event in its file.
func hookSchema() (settings []setting) {
	for _, event := range []HookEvent{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, Stop, Notification} {
		table := "hooks." + string(event) + ".*."
		settings = append(settings,
			setting{table + "command", literal, func(t target, v string) error { t.hook.Command = v; return nil }},
			setting{table + "matcher", literal, func(t target, v string) error { return matcher(&t.hook.Matcher, v) }},
			setting{table + "timeout", single, func(t target, v string) error { return duration(&t.hook.Timeout, v) }},
		)
	}
	return settings
}

// matcher drops spaces and reads a comma as "or", since no tool's name has either: "Edit, Write" would otherwise guard nothing.
func matcher(to **regexp.Regexp, text string) (err error) {
	if text = strings.Join(strings.Fields(text), ""); text == "*" {
		return nil
	}
	if !strings.Contains(text, "{") { // as in a{1,2}
		text = strings.ReplaceAll(strings.Trim(text, ","), ",", "|")
	}
	if *to, err = regexp.Compile(text); err != nil {
		return fmt.Errorf(`must be a regular expression, such as "run_cmd|edit_file": %w`, err)
	}
	return nil
}

func isHookTable(path []string) bool { return len(path) > 1 && fold(path[0]) == "hooks" }

// listedTable numbers the table that [[hooks.EVENT]] opens: the second [[hooks.Stop]] is hooks.Stop.2.
func (f *flattener) listedTable(header entry) (entry, error) {
	switch {
	case fold(header.path[0]) != "hooks":
		return header, fmt.Errorf("%s: only hooks are lists of tables; write [%s] with single brackets", header.where, header.name())
	case len(header.path) != 2:
		return header, notAHookTable(header)
	}
	event := fold(header.path[1])
	f.hooks[event]++
	header.path = append(header.path, strconv.Itoa(f.hooks[event]))
	return header, nil
}

func notAHookTable(e entry) error {
	return fmt.Errorf("%s: a hook is written as [[hooks.PreToolUse]], in double brackets, with command and matcher right below it", e.where)
}

// resolveHooks lists the user's hooks and then the workspace's, each in the order of its file.
func (s *Settings) resolveHooks() error {
	s.Hooks = nil
	for _, l := range slices.Backward(s.layers) {
		for rest := l.under("hooks"); len(rest) > 0; {
			first := rest[0]
			hook := Hook{Event: HookEvent(first.path[1]), Timeout: defaultHookTimeout}
			for ; len(rest) > 0 && slices.Equal(rest[0].path[:3], first.path[:3]); rest = rest[1:] {
				if err := s.apply(target{hook: &hook}, rest[0]); err != nil && !errors.Is(err, errUntrusted) {
					return err
				}
			}
			if hook.Command == "" {
				return fmt.Errorf("%s: this %s hook needs a command", first.where, hook.Event)
			}
			s.Hooks = append(s.Hooks, hook)
		}
	}
	return nil
}
