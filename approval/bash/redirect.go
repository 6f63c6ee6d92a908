package bash

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/tools"
)

// rearranged is a reason because /dev/stdout could then be any file.
const rearranged = "it rearranges file descriptors"

// redirect follows a redirection, and reports whether it may send the output elsewhere.
func (r *reader) redirect(rd *syntax.Redirect) bool {
	descriptor := ""
	if rd.N != nil {
		descriptor = rd.N.Value
	}
	reads := strings.HasPrefix(rd.Op.String(), "<")
	usual := descriptor == "" || reads && descriptor == "0" || !reads && argv.In(descriptor, "1 2")
	if !usual || rd.Op == syntax.DplIn {
		r.uncertain(rearranged)
	}
	switch rd.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		r.input = r.document(rd)
	case syntax.WordHdoc:
		w := r.value(rd.Word, "")
		r.mention(w)
		r.input = w.Text + "\n"
	default:
		for _, target := range r.fields(rd.Word) {
			r.redirectTo(target, rd.Op, reads)
		}
	}
	return !reads && descriptor != "2"
}

// document returns the text of a here-document. A quoted delimiter keeps it as it is.
func (r *reader) document(rd *syntax.Redirect) string {
	end := rd.Word.Lit()
	if quoted := end == "" || strings.Contains(end, `\`); quoted && rd.Hdoc != nil && rd.Hdoc.Lit() != "" {
		return rd.Hdoc.Lit()
	}
	return r.value(rd.Hdoc, inDocument).Text
}

func (r *reader) redirectTo(target argv.Word, op syntax.RedirOperator, reads bool) {
	if (op == syntax.DplOut || op == syntax.DplIn) && strings.Trim(target.Text, "0123456789-") == "" { // a descriptor
		if !argv.In(target.Text, "1 2 -") || target.Computed {
			r.uncertain(rearranged)
		}
		if reads {
			r.input = argv.Unknown
		}
		return
	}
	if target.IsUnsure() {
		r.uncertain(program.NotKnown)
	}
	if reads {
		r.input = cmp.Or(target.Content, argv.Unknown)
		if slices.ContainsFunc(r.paths(target), func(p tools.Path) bool { return p.Real == "/dev/null" || isFolder(p.Real) }) {
			r.input = "" // rg then searches the current folder
		}
		r.reads(Reads, target)
	}
	if (!reads || op == syntax.RdrInOut) && !target.IsStream() {
		r.notReadOnly("it writes " + argv.Brief(target.Text))
		r.writes(RedirectTo, target, false)
	}
}
