package approval

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path"
	"path/filepath"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"

	"rein/approval/argv"
	"rein/approval/spelling"
	"rein/tools"
)

// Rule allows, asks about or denies the actions that it matches.
type Rule struct {
	Text, Source string

	kind    tools.Kind
	pattern string
	words   argv.Pattern // run: the pattern, word by word

	// These are set when a gate takes the rule.
	effect Effect
	places []place // read, write
	root   string  // the real path at or below which all its matches lie
}

// kindNames are the kinds of rule, each followed by the names that tools and other assistants use for it.
var kindNames = []string{
	"run bash shell cmd command exec run_cmd",
	"read read_file",
	"write edit write_file edit_file",
	"mcp",
	"fetch webfetch fetch_url url",
}

var errKind = errors.New("a rule starts with run, read, write, mcp or fetch")

var ruleExamples = map[tools.Kind]string{
	tools.Run: "go test *", tools.Read: "secrets/**", tools.Write: "docs/**", tools.MCP: "server/tool", tools.Fetch: "example.com",
}

// ParseRule reads a rule such as run(go test *). source says where it was written.
func ParseRule(text, source string) (Rule, error) {
	text = strings.TrimSpace(text)
	name, pattern, opened := strings.Cut(text, "(")
	if !opened {
		name, pattern = text, ""
		if at := strings.IndexAny(text, " :（"); at > 0 {
			name, pattern = text[:at], strings.Trim(text[at:], " :（）")
		}
	}
	pattern, closed := strings.CutSuffix(pattern, ")")
	name, pattern = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(pattern)
	rule := Rule{Text: text, Source: source, kind: nearestKind(name), pattern: pattern}
	var err error
	switch {
	case rule.kind == "" && !opened:
		rule.kind, rule.pattern, err = tools.Run, text, errKind
	case string(rule.kind) != name:
		rule.kind, err = cmp.Or(rule.kind, tools.Run), errKind
	case !opened || !closed:
		err = errors.New("the pattern goes in brackets")
	case pattern == "":
		err = errors.New("the pattern is empty")
	default:
		err = rule.compile()
	}
	if err != nil {
		example := cmp.Or(rule.pattern, ruleExamples[rule.kind])
		return Rule{}, fmt.Errorf("%s: invalid rule %q: %w; write it like %s(%s)", source, text, err, rule.kind, example)
	}
	return rule, nil
}

// nearestKind returns the kind that a name is most likely meant for, or "".
func nearestKind(name string) (nearest tools.Kind) {
	best := 3
	for _, names := range kindNames {
		known := strings.Fields(names)
		for _, each := range known {
			if distance := levenshtein.ComputeDistance(name, each); distance < min(best, len(name)-1) {
				best, nearest = distance, tools.Kind(known[0])
			}
		}
	}
	return nearest
}

// compile checks the pattern. On an error it leaves what was probably meant in its place, for the message:
// files/* for mcp(files), and nothing if there is no good guess.
func (r *Rule) compile() (err error) {
	given := r.pattern
	switch r.kind {
	case tools.Run:
		r.words, err = ruleWords(given)
	case tools.Read, tools.Write:
		r.pattern = filepath.ToSlash(given)
		if !doublestar.ValidatePattern(r.pattern) || strings.Contains(given, "), ") || strings.ContainsAny(given[:1], `"'!$`) {
			err = errors.New("that is not a pattern for paths")
		}
	case tools.MCP:
		if _, err = path.Match(given, ""); err == nil && given != "*" && !strings.Contains(given, "/") {
			server, tool, _ := strings.Cut(strings.TrimPrefix(given, "mcp__"), "__")
			r.pattern = server + "/" + cmp.Or(tool, "*")
			return errors.New("it names a server and a tool")
		}
	case tools.Fetch:
		host := strings.TrimPrefix(given, "domain:")
		if _, rest, ok := strings.Cut(host, "://"); ok {
			host = rest
		}
		host, _, _ = strings.Cut(strings.ReplaceAll(host, " ", "/"), "/")
		if r.pattern = strings.TrimSuffix(strings.ToLower(host), "."); host != given {
			return errors.New("it names just a host")
		}
		_, err = path.Match(host, "")
	}
	if err != nil {
		r.pattern = ""
	}
	return err
}

// ruleList holds rules that a gate has taken.
type ruleList []Rule

// bind gives rules their effect and ties their paths to a workspace.
func bind(rules []Rule, effect Effect, w tools.Workspace) ruleList {
	var bound ruleList
	for _, rule := range rules {
		rule.effect = effect
		if rule.kind == tools.Read || rule.kind == tools.Write {
			rule.places, rule.root = placesOf(rule.pattern, effect, w)
		}
		bound = append(bound, rule)
	}
	return bound
}

// first returns the first rule of a kind that matches, or nil.
func (rules ruleList) first(kind tools.Kind, matches func(*Rule) bool) *Rule {
	for i := range rules {
		if rules[i].kind == kind && matches(&rules[i]) {
			return &rules[i]
		}
	}
	return nil
}

func (r *Rule) describe() string {
	return strings.TrimSuffix(fmt.Sprintf("%s rule %s in %s", r.effect, r.Text, r.Source), " in ")
}

// matchesName takes an MCP tool, or a host and its port; a rule with no port holds for every port.
func (r *Rule) matchesName(name, port string) bool {
	pattern := r.pattern
	if host, own, err := net.SplitHostPort(pattern); err == nil && r.kind == tools.Fetch {
		pattern = host
		if !argv.Wildcard(own, port) {
			return false
		}
	}
	return argv.Wildcard(pattern, name) || r.effect != Allow && argv.Wildcard(spelling.FoldCase(pattern), spelling.FoldCase(name))
}
