package bash

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/internal/lazy"
)

var (
	// The parser takes a carriage return for a space and skips NUL; to bash the first is part of a word.
	forParser = strings.NewReplacer("\r", "\uE00D", argv.Unknown, "${REIN_UNKNOWN}")

	unclearBreak     = lazy.Regexp(`(#.*|\S)\\\n`)
	continuedComment = lazy.Regexp("(?m)((?:^|[\\s;&|(`)])#.*\\\\)\\n")
)

// script follows shell code.
func (r *interpreter) script(text string) {
	if !r.limit.spend(len(text) / 64) {
		return
	}
	if strings.Contains(text, argv.Unknown) {
		r.found.unseen("it runs code that is not known until then")
	}
	text = forParser.Replace(text)
	// The parser and bash differ on a backslash at the end of a line. After "# note \" bash runs the next line, which the
	// parser takes for more of the comment; and bash joins "pu\" and "sh" into one word. So all readings are followed.
	if strings.Contains(text, "\\\n") && unclearBreak().MatchString(text) {
		r.shell.subshell(func() { r.parse(continuedComment().ReplaceAllString(text, "$1 \n")) })
		r.shell.subshell(func() { r.parse(strings.ReplaceAll(text, "\\\n", "")) })
	}
	r.parse(text)
}

func (r *interpreter) parse(text string) {
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		switch { // leaving the loop early makes the parser panic
		case err != nil && strings.Contains(err.Error(), "nesting is deeper"): // the parser's own limit
			r.limit.refuse(tooDeep)
		case err != nil: // bash still runs the lines before it
			r.found.unseen("it cannot be parsed: " + argv.Brief(err.Error()))
		case r.limit.spend(1):
			stmts = append(stmts, stmt)
		}
	}
	r.statements(stmts)
}
