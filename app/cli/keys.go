package cli

import (
	"rein/app"
	"rein/ui/keys"
)

// keyTable returns the screen's keys with the user's own among them.
func keyTable(p *app.Project) ([]keys.Binding, error) {
	var choices []keys.Choice
	for _, binding := range p.Settings.KeyBindings() {
		choices = append(choices, keys.Choice(binding))
	}
	table, err := keys.Rebound(keys.Table, choices)
	if err != nil {
		return keys.Table, app.Usage(err)
	}
	return table, nil
}
