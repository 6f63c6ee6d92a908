package ui

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/ui/keys"
)

var update = flag.Bool("update", false, "write the tables of commands and keys into docs/usage.md")

func TestManualListsEveryCommandAndKey(t *testing.T) {
	const path, marker = "../docs/usage.md", "-update -->\n"
	var tables strings.Builder
	tables.WriteString("\n## Commands\n\n| Command | Does |\n|---|---|\n")
	for _, command := range commands() {
		fmt.Fprintf(&tables, "| `/%s` | %s |\n", strings.TrimSpace(command.Name+" "+command.Argument), command.Does)
	}
	tables.WriteString("\n## Keys\n")
	var scope keys.Scope
	for _, binding := range keys.Table {
		if binding.Scope != scope {
			scope = binding.Scope
			fmt.Fprintf(&tables, "\n### %s\n\n| Key | Does | Name |\n|---|---|---|\n", scope)
		}
		fmt.Fprintf(&tables, "| `%s` | %s | `%s` |\n", strings.Join(binding.Labels(), "`, `"), binding.Does, binding.Name)
	}

	written, generated, _ := strings.Cut(strings.ReplaceAll(testkit.Read(t, path), "\r\n", "\n"), marker)
	if *update {
		testkit.Write(t, path, written+marker+tables.String())
	} else if generated != tables.String() {
		t.Error("docs/usage.md is out of date: run go test ./ui -run TestManual -update")
	}
}
