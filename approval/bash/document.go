package bash

import (
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/lazy"
)

// spelledOut returns the output of a substitution that only prints a here-document with nothing to expand in it.
// That is how models pass a long text, and it is as sure as a word in quotes:
//
//	git commit -m "$(cat <<'EOF'
//	Mend the parser
//	EOF
//	)"
func spelledOut(s *syntax.CmdSubst) (text string, sure bool) {
	if s.Backquotes || len(s.Stmts) != 1 || len(s.Stmts[0].Redirs) != 1 || s.Stmts[0].Background {
		return "", false
	}
	call, _ := s.Stmts[0].Cmd.(*syntax.CallExpr)
	rd := s.Stmts[0].Redirs[0]
	if call == nil || len(call.Assigns) > 0 || len(call.Args) != 1 || call.Args[0].Lit() != "cat" || rd.N != nil || rd.Hdoc == nil {
		return "", false
	}
	body := rd.Hdoc.Lit() // empty if it holds an expansion
	if body == "" || !quotedDelimiter(rd) && strings.Contains(body, `\`) {
		return "", false
	}
	var delimiter builder
	delimiter.parts(rd.Word.Parts, unquoted, func(syntax.WordPart, bool) {})
	var lines strings.Builder
	for line := range strings.Lines(body) {
		if rd.Op == syntax.DashHdoc {
			line = strings.TrimLeft(line, "\t")
		}
		// Unlike the parser, bash ends the document at a line such as "EOF)", and runs what follows.
		if strings.HasPrefix(line, delimiter.text.String()) && strings.Contains(line, ")") {
			return "", false
		}
		lines.WriteString(line)
	}
	// The bash 3.2 of macOS ends the substitution at a stray bracket, even inside the document.
	if runtime.GOOS == "darwin" && strings.Contains(plainBrackets().ReplaceAllString(body, ""), ")") {
		return "", false
	}
	return strings.TrimRight(lines.String(), "\n"), true
}

// plainBrackets matches a pair of brackets with nothing before or between them that could hide the first alone.
var plainBrackets = lazy.Regexp("(^|[^\\\\()])\\([^()'\"`\\\\\\s]*( [^()'\"`\\\\#\\s]+)*\\)")

// quotedDelimiter reports whether a here-document is kept as it is written.
func quotedDelimiter(rd *syntax.Redirect) bool {
	end := rd.Word.Lit()
	return end == "" || strings.Contains(end, `\`)
}
