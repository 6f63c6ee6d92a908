package approval

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"

	"rein/tools"
)

// Rule allows, asks about or denies the actions that it matches.
type Rule struct {
	Text, Source string

	kind    tools.Kind
	pattern string
	words   []word // run: the pattern, word by word

	// These are set when a gate takes the rule.
	effect Effect
	places []place // read, write
}

// place is a folder or file, and a pattern for the paths below it; with no pattern it stands for itself.
type place struct{ base, below string }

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
		rule.kind, rule.pattern, err = tools.Run, text, errors.New("a rule starts with run, read, write, mcp or fetch")
	case string(rule.kind) != name:
		rule.kind, err = cmp.Or(rule.kind, tools.Run), errors.New("a rule starts with run, read, write, mcp or fetch")
	case !opened || !closed:
		err = errors.New("the pattern goes in brackets")
	case pattern == "":
		err = errors.New("the pattern is empty")
	default:
		err = rule.compile()
	}
	if err != nil {
		return Rule{}, fmt.Errorf("%s: invalid rule %q: %w; write it like %s(%s)", source, text, err, rule.kind, cmp.Or(rule.pattern, ruleExamples[rule.kind]))
	}
	return rule, nil
}

// nearestKind also knows the names that tools and other assistants use.
func nearestKind(name string) (nearest tools.Kind) {
	best := 3
	for _, names := range []string{"run bash shell cmd command exec run_cmd", "read read_file", "write edit write_file edit_file", "mcp", "fetch webfetch fetch_url url"} {
		known := strings.Fields(names)
		for _, each := range known {
			if distance := levenshtein.ComputeDistance(name, each); distance < min(best, len(name)-1) {
				best, nearest = distance, tools.Kind(known[0])
			}
		}
	}
	return nearest
}

// compile checks the pattern. On an error it leaves the nearest right one in its place, or none.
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

// bind gives rules their effect and ties their paths to a workspace.
func bind(rules []Rule, effect Effect, w tools.Workspace) []Rule {
	rules = slices.Clone(rules)
	for i := range rules {
		r := &rules[i]
		if r.effect = effect; r.kind != tools.Read && r.kind != tools.Write {
			continue
		}
		base, below := strings.ReplaceAll(r.pattern, `\`, ""), ""
		if strings.ContainsAny(escapes.Replace(r.pattern), "*?[{") {
			base, below = doublestar.SplitPattern(r.pattern)
			below = strings.TrimSuffix(below, "/")
		}
		if effect != Allow || strings.HasSuffix(r.pattern, "/") { // a folder stands for all that it holds
			below = path.Join(below, "**")
		}
		at := w.Resolve(base)
		if effect == Allow {
			r.places = []place{{filepath.ToSlash(at.Given), below}}
			if _, inside := w.Rel(at.Given); !inside { // a link in a cloned repository must not widen the rule
				r.places = append(r.places, place{filepath.ToSlash(at.Real), below})
			}
			continue
		}
		r.places = slices.Compact([]place{{fold(at.Given), foldCase(below)}, {fold(at.Real), foldCase(below)}})
		if !strings.Contains(strings.TrimSuffix(r.pattern, "/"), "/") { // as in .gitignore, a bare name holds at any depth
			r.places = append(r.places, place{fold(w.Root), path.Join("**", foldCase(r.pattern), "**")})
		}
	}
	return rules
}

var escapes = strings.NewReplacer(`\*`, "", `\?`, "", `\[`, "", `\{`, "")

func first(rules []Rule, kind tools.Kind, matches func(*Rule) bool) *Rule {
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

// matchesPath takes a path with slashes, folded unless this is an allow rule.
func (r *Rule) matchesPath(name string) bool {
	return slices.ContainsFunc(r.places, func(p place) bool {
		rest, ok := under(p.base, name)
		if rest == "" {
			return ok && (p.below == "" || p.below == "**" || p.below == "**/**")
		}
		return doublestar.MatchUnvalidated(p.below, rest)
	})
}

// matchesName takes an MCP tool, or a host and its port; a rule with no port holds for every port.
func (r *Rule) matchesName(name, port string) bool {
	pattern := r.pattern
	if host, own, err := net.SplitHostPort(pattern); err == nil && r.kind == tools.Fetch {
		if pattern = host; !wildcard(own, port) {
			return false
		}
	}
	return wildcard(pattern, name) || r.effect != Allow && wildcard(foldCase(pattern), foldCase(name))
}

// exactRule returns the rule that matches just this name, or "" if that could not be shown plainly.
func exactRule(kind tools.Kind, name string) string {
	if name == "" || name != strings.TrimSpace(name) || len(name) > 300 || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return ""
	}
	if kind != tools.Run {
		if strings.Contains(name, `\`) || filepath.Separator != '/' && strings.ContainsAny(name, "*?[{") {
			return ""
		}
		name = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(name)
	}
	rule, _ := ParseRule(string(kind)+"("+name+")", "")
	return rule.Text
}
