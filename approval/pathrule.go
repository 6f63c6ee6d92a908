package approval

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rein/approval/spelling"
	"rein/tools"
)

// place is a path rule tied to a folder: docs/**/*.md is {ROOT/docs, **/*.md}, and .env is {ROOT/.env, ""}.
type place struct{ base, below string }

// withoutEscaped drops the wildcards that a backslash makes plain.
var withoutEscaped = strings.NewReplacer(`\*`, "", `\?`, "", `\[`, "", `\{`, "")

// placesOf ties the pattern of a read or write rule to a workspace.
func placesOf(pattern string, effect Effect, w tools.Workspace) (places []place, root string) {
	base, below := strings.ReplaceAll(pattern, `\`, ""), ""
	if strings.ContainsAny(withoutEscaped.Replace(pattern), "*?[{") {
		base, below = doublestar.SplitPattern(pattern)
		below = strings.TrimSuffix(below, "/")
	}
	if effect != Allow || strings.HasSuffix(pattern, "/") { // a folder stands for all that it holds
		below = path.Join(below, "**")
	}
	at := w.Resolve(base)
	if effect == Allow {
		places = []place{{filepath.ToSlash(at.Given), below}}
		if _, inside := w.Rel(at.Given); !inside { // a link in a cloned repository must not widen the rule
			places = append(places, place{filepath.ToSlash(at.Real), below})
		}
		return places, at.Real
	}
	below = spelling.FoldCase(below)
	places = slices.Compact([]place{{spelling.Fold(at.Given), below}, {spelling.Fold(at.Real), below}})
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") { // as in .gitignore, a bare name holds at any depth
		places = append(places, place{spelling.Fold(w.Root), path.Join("**", spelling.FoldCase(pattern), "**")})
		if _, inside := w.Rel(at.Given); inside {
			return places, w.Root
		}
	}
	return places, at.Real
}

// matchesPath takes a path with slashes, folded unless this is an allow rule.
func (r *Rule) matchesPath(name string) bool {
	return slices.ContainsFunc(r.places, func(p place) bool {
		rest, ok := spelling.Under(p.base, name)
		if rest == "" {
			return ok && (p.below == "" || p.below == "**" || p.below == "**/**")
		}
		return doublestar.MatchUnvalidated(p.below, rest)
	})
}
