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

// rearranged is a concern because /dev/stdout could then be any file.
const rearranged = "it rearranges file descriptors"

// diverts reports whether a redirection may send the output elsewhere.
func diverts(rd *syntax.Redirect) bool {
	return !strings.HasPrefix(rd.Op.String(), "<") && (rd.N == nil || rd.N.Value != "2") || rd.Op == syntax.DplOut
}

func (r *interpreter) redirect(rd *syntax.Redirect) {
	descriptor := ""
	if rd.N != nil {
		descriptor = rd.N.Value
	}
	reads := strings.HasPrefix(rd.Op.String(), "<")
	usual := descriptor == "" || reads && descriptor == "0" || !reads && argv.In(descriptor, "1 2")
	if !usual || rd.Op == syntax.DplIn {
		r.found.uncertain(rearranged)
	}
	switch rd.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		r.input = program.Stream{Text: r.document(rd)}
	case syntax.WordHdoc:
		w := r.words.value(rd.Word, unquoted)
		r.found.Mention(w)
		r.input = program.Stream{Text: w.Text + "\n"}
	default:
		for _, target := range r.words.fields(rd.Word) {
			r.redirectTo(target, rd.Op, reads)
		}
	}
}

// document returns the text of a here-document. A quoted delimiter keeps it as it is.
func (r *interpreter) document(rd *syntax.Redirect) string {
	if quotedDelimiter(rd) && rd.Hdoc != nil && rd.Hdoc.Lit() != "" {
		return rd.Hdoc.Lit()
	}
	return r.words.value(rd.Hdoc, inDocument).Text
}

func (r *interpreter) redirectTo(target argv.Word, op syntax.RedirOperator, reads bool) {
	if (op == syntax.DplOut || op == syntax.DplIn) && strings.Trim(target.Text, "0123456789-") == "" { // a descriptor
		if !argv.In(target.Text, "1 2 -") || target.Computed {
			r.found.uncertain(rearranged)
		}
		if reads {
			r.input = program.UnknownStream
		}
		return
	}
	if target.IsUnsure() {
		r.found.uncertain(program.NotKnown)
	}
	if reads {
		r.input = program.Stream{Text: cmp.Or(target.Content, argv.Unknown)}
		if slices.ContainsFunc(r.paths(target), func(p tools.Path) bool { return p.Real == "/dev/null" || isFolder(p.Real) }) {
			r.input = program.Stream{} // rg then searches the current folder
		}
		r.inspector().reads(Reads, target)
	}
	if (!reads || op == syntax.RdrInOut) && !target.IsStream() {
		r.found.notReadOnly(program.Concern("it writes " + argv.Brief(target.Text)))
		r.inspector().writes(RedirectTo, target)
	}
}
