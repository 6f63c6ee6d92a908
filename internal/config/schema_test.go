package config

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualNamesEverySettingAndPreset(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	names := knownVars()
	for _, s := range schema {
		names = append(names, strings.Replace(strings.TrimSuffix(s.name, ".*"), "*", "NAME", 1))
	}
	for _, p := range presets() {
		names = append(names, p.Name, p.BaseURL)
	}
	for _, name := range names {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}
