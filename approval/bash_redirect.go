package approval

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/tools"
)

// redirect judges a redirection, and reports whether it may send the output elsewhere.
func (j *judge) redirect(r *syntax.Redirect) bool {
	descriptor := ""
	if r.N != nil {
		descriptor = r.N.Value
	}
	reads := strings.HasPrefix(r.Op.String(), "<")
	usual := descriptor == "" || reads && descriptor == "0" || !reads && listed(descriptor, "1 2")
	if !usual || r.Op == syntax.DplIn {
		j.uncertain("it rearranges file descriptors") // /dev/stdout could then be any file
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if end := r.Word.Lit(); r.Hdoc != nil && (end == "" || strings.Contains(end, `\`)) && r.Hdoc.Lit() != "" {
			j.input = r.Hdoc.Lit() // a quoted delimiter keeps the text as it is
		} else {
			j.input = j.value(r.Hdoc, inDocument).text
		}
		return false
	case syntax.WordHdoc:
		w := j.value(r.Word, "")
		j.mention(w)
		j.input = w.text + "\n"
		return false
	}
	for _, target := range j.fields(r.Word) {
		switch {
		case (r.Op == syntax.DplOut || r.Op == syntax.DplIn) && strings.Trim(target.text, "0123456789-") == "":
			if !listed(target.text, "1 2 -") || target.computed {
				j.uncertain("it rearranges file descriptors")
			}
			if reads {
				j.input = unknown
			}
		case target.isUnsure():
			j.uncertain(notKnown)
			fallthrough
		default:
			if reads {
				j.input = cmp.Or(target.content, unknown)
				if slices.ContainsFunc(j.paths(target), func(p tools.Path) bool { return p.Real == "/dev/null" || isFolder(p.Real) }) {
					j.input = "" // rg then searches the current folder
				}
				j.reads(target, content)
			}
			if !reads || r.Op == syntax.RdrInOut {
				j.redirectTo(target)
			}
		}
	}
	return !reads && descriptor != "2"
}

func (j *judge) redirectTo(target word) {
	if isStream(target.text) {
		return
	}
	reason := "it writes " + brief(target.text)
	j.changes(reason)
	for _, path := range j.writes(target, false) {
		j.permit(tools.Write, path, ModeAll, reason)
	}
}
