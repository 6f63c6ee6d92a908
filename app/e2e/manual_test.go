//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"rein/app/cli"
	"rein/internal/testkit"
)

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	top, _ := filepath.Glob("../../*.md")
	docs, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range slices.Concat(top, docs) {
		text, err := os.ReadFile(path)
		testkit.Must(t, err)
		pages[path] = string(text)
	}
	return pages
}

func TestTheManualAndTheProgramHaveTheSameCommandsAndFlags(t *testing.T) {
	pages := manual(t)
	reference, root := pages["../../docs/scripting.md"], cli.Command()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	known := []string{"--help"}
	for _, command := range append(root.Commands(), root) {
		if command != root {
			testkit.Contains(t, reference, "`rein "+command.Name())
			known = append(known, command.Name())
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			testkit.Contains(t, reference, "`--"+flag.Name)
			known = append(known, "--"+flag.Name, "-"+flag.Shorthand)
		})
	}

	uses := regexp.MustCompile("(?m)(?:`|^|\\| )rein( [a-z]+)?((?: -[-\\w]+(?: [^-`\\s]+)?)*)")
	for path, page := range pages {
		var code string // outside of it, "rein" starts a sentence
		for _, span := range regexp.MustCompile("(?s)```sh\n.*?```|`rein[^`\n]*`").FindAllString(page, -1) {
			code += span + "\n"
		}
		for _, use := range uses.FindAllStringSubmatch(code, -1) {
			for _, word := range append(strings.Fields(use[1]), regexp.MustCompile(` -[-\w]+`).FindAllString(use[2], -1)...) {
				if !slices.Contains(known, strings.TrimSpace(word)) {
					t.Errorf("%s: rein has no %s", path, word)
				}
			}
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `-.*?\\| ").FindAllString(reference, -1) {
		for _, flag := range regexp.MustCompile("`(-[-\\w]+)").FindAllStringSubmatch(row, -1) {
			if !slices.Contains(known, flag[1]) {
				t.Errorf("rein has no %s", flag[1])
			}
		}
	}
}

// pflag 1.1.0 would print "--json[=true|false]".
func TestTheHelpShowsASwitchByItsNameAlone(t *testing.T) {
	testkit.Contains(t, cli.Command().UsageString(), "--json ", "--print ")
}

func TestEveryLinkLeadsSomewhereAndTheREADMEListsEveryPage(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		if name, found := strings.CutPrefix(path, "../../docs/"); found {
			testkit.Contains(t, pages["../../README.md"], "(docs/"+name+")")
		}
	}
}
