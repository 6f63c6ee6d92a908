package app

import (
	"fmt"
	"strings"

	"rein/approval"
)

// Rules lists the rules in force.
func (a *App) Rules() []approval.Rule {
	rules := a.gate.Rules()
	for i := range rules {
		rules[i].Source = a.sourceOf(rules[i])
	}
	return rules
}

// sourceOf leaves out the line for the files that rein edits, since lines move then.
func (a *App) sourceOf(rule approval.Rule) string {
	switch {
	case strings.HasPrefix(rule.Source, a.Settings.RulesFile()+":"):
		return approval.Saved
	case strings.HasPrefix(rule.Source, a.Settings.UserFile()+":"):
		return a.userFile()
	}
	return rule.Source
}

func (a *App) userFile() string { return a.Workspace.FromHome(a.Settings.UserFile()) }

// RemoveRule takes one of [App.Rules] out of its source, and out of force.
// The workspace's own settings are left alone: they are the project's, and are trusted as a whole.
func (a *App) RemoveRule(rule approval.Rule) (err error) {
	switch rule.Source {
	case approval.Conversation:
	case approval.Saved:
		err = a.Settings.RemoveSavedRule(rule.Text)
	case a.userFile():
		if err = a.Settings.RemoveUserRule(string(rule.Effect()), rule.Text); err != nil {
			err = fmt.Errorf("%w; delete it from rules.%s in %s, and start rein again", err, rule.Effect(), rule.Source)
		}
	default:
		err = fmt.Errorf("it belongs to the project; delete it at %s, and start rein again", rule.Source)
	}
	if err == nil {
		a.gate.Remove(func(r approval.Rule) bool {
			return r.Text == rule.Text && r.Effect() == rule.Effect() && a.sourceOf(r) == rule.Source
		})
	}
	return err
}
