package approval

import (
	"strings"
	"testing"

	"rein/approval/argv"
)

func TestABrokenRuleNamesItsSourceAndTheNearestForm(t *testing.T) {
	for text, want := range map[string]string{
		"rnu(make *)":                    "run(make *)",
		"Bash(make *)":                   "run(make *)",
		"wirte(docs/**)":                 "write(docs/**)",
		"Edit(docs/**)":                  "write(docs/**)",
		"run(make *":                     "run(make *)",
		"run make *":                     "run(make *)",
		"run: make":                      "run(make)",
		"run（make）":                      "run(make)",
		"git push *":                     "run(git push *)",
		"read()":                         "read(secrets/**)",
		"read(a/[b)":                     "read(secrets/**)",
		"read(a), read(b)":               "read(secrets/**)",
		"read($HOME/a)":                  "read(secrets/**)",
		"run(make && make check)":        "run(go test *)",
		"run(make $TARGET)":              "run(go test *)",
		`run("git push")`:                "run(go test *)",
		"mcp(files)":                     "mcp(files/*)",
		"mcp(mcp__files__read)":          "mcp(files/read)",
		"fetch(https://pkg.go.dev/std)":  "fetch(pkg.go.dev)",
		"fetch(domain:docs.example.com)": "fetch(docs.example.com)",
		"":                               "run(go test *)",
	} {
		_, err := ParseRule(text, "config.toml:3")
		if err == nil || !strings.HasPrefix(err.Error(), "config.toml:3: ") || !strings.HasSuffix(err.Error(), " like "+want) {
			t.Errorf("%q: got %v, want an error that ends with %s", text, err, want)
		}
	}
}

func TestStraySpacesAndCaseDoNotChangeARule(t *testing.T) {
	rule, err := ParseRule("  Run ( go   test * ) ", "")
	if err != nil || rule.kind != "run" || argv.Join(rule.words) != "go test *" {
		t.Errorf("got %+v, %v", rule, err)
	}
}

func TestParseMode(t *testing.T) {
	if mode, err := ParseMode(" Edits "); mode != ModeEdits || err != nil {
		t.Errorf("got %q, %v", mode, err)
	}
	if _, err := ParseMode("yes"); err == nil || !strings.Contains(err.Error(), "ask, edits or all") {
		t.Errorf("got %v", err)
	}
}
