package config

import (
	"os"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
)

func TestTheManualNamesEverySettingAndPreset(t *testing.T) {
	var manual []byte
	for _, page := range []string{"settings", "services"} {
		text, err := os.ReadFile("../../docs/" + page + ".md")
		testkit.Must(t, err)
		manual = append(manual, text...)
	}
	names := knownVars()
	for _, s := range schema {
		if path := strings.Split(s.name, "."); path[0] == "hooks" {
			s.name = "hooks.EVENT." + path[3]
		}
		names = append(names, strings.Replace(strings.TrimSuffix(s.name, ".*"), "*", "NAME", 1))
	}
	for _, p := range llm.Presets {
		names = append(names, p.Name, p.BaseURL)
	}
	for _, name := range names {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}
