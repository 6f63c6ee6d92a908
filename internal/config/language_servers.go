package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// LanguageServer is a program that reports the errors in some files.
type LanguageServer struct {
	Command string
	Args    []string
	Env     map[string]string
	Files   []string      // globs; one with no slash matches a name in any folder
	Wait    time.Duration // for its errors after a write; zero for the default
	Source  string        // the file:line of its settings
}

func addGlob(globs *[]string, glob string) error {
	if glob = strings.TrimPrefix(strings.TrimSpace(glob), "./"); glob == "" || !doublestar.ValidatePattern(glob) {
		return fmt.Errorf(`takes patterns such as "*.go", not %q`, glob)
	}
	return add(globs, glob)
}

func (s *Settings) resolveLanguageServers() error {
	s.LSP = map[string]LanguageServer{}
	for _, t := range tablesIn("lsp", s.layers...) {
		server := LanguageServer{Source: t.where()}
		switch err := s.apply(target{language: &server}, t.entries...); {
		case err != nil:
			s.Notices = append(s.Notices, fmt.Sprintf("Language server %q was left out: %v", t.name, err))
		case server.Command == "":
			return fmt.Errorf(`%s: language server %q needs a command, as in command = "gopls"`, t.where(), t.name)
		default:
			s.LSP[t.name] = server
		}
	}
	return nil
}

// An Answer is what the user has said about a language server in this workspace. The zero value is that it was never offered.
type Answer string

// The answers.
const (
	Offered Answer = "offered" // and not answered
	Yes     Answer = "yes"
	No      Answer = "no"
)

var answersFile = listFile{"lsp.toml", "answers", "The language servers that were offered in this workspace. Change an answer with /lsp."}

// Answers returns the stored answers by the server's name.
func (s *Settings) Answers() (map[string]Answer, error) {
	items, err := answersFile.read(s.StateDir)
	answers := map[string]Answer{}
	for _, item := range items {
		answer, name := parseAnswer(item.text)
		if !slices.Contains([]Answer{Offered, Yes, No}, answer) || name == "" {
			return nil, fmt.Errorf(`%s: %q is not an answer such as "yes gopls"; mend or delete it`, item.where, item.text)
		}
		answers[name] = answer
	}
	return answers, err
}

// SaveAnswer stores the answer for a server, in the place of an earlier one.
func (s *Settings) SaveAnswer(name string, answer Answer) error {
	return answersFile.update(s.StateDir, func(saved []string) []string {
		others := slices.DeleteFunc(saved, func(text string) bool { _, of := parseAnswer(text); return of == name })
		return append(others, string(answer)+" "+name)
	})
}

func parseAnswer(text string) (answer Answer, name string) {
	word, name, _ := strings.Cut(strings.TrimSpace(text), " ")
	return Answer(strings.ToLower(word)), strings.TrimSpace(name)
}
