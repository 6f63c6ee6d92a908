package approval

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/tools"
)

// Past these limits a command is refused.
const (
	maxNesting = 100     // commands within commands
	maxWork    = 100_000 // about one for each command, word and path

	tooDeep = "the command is nested too deeply to judge: simplify it, or write it to a script"
	tooLong = "the command has too many parts to judge: split it up, or write it to a script"
)

// judge follows a command as bash would run it, as far as that can be known, and rules on each part.
type judge struct {
	*ruling
	state
	ctx         context.Context
	depth, work int
	entries     int // of folders, read so far
	turns       int // how often the enclosing loops are judged, less one

	resolved    map[string]tools.Path
	gitPrograms map[string]string // by folder

	functions map[string][]*syntax.Stmt
	calling   []*syntax.Stmt // the bodies of the functions being judged
	forking   bool           // in a pipe or the background
	bounded   bool           // in a condition or a loop, which may end a recursion

	input, printed string // what the current command reads, and what has been printed for another to read
	coveringRule   *Rule  // the allow rule that matched the current command or its wrapper
	wrapped        bool   // a wrapper around the current command has been ruled on as a whole

	found, piped func() *word // the files that the last find prints, and those that it pipes to the current xargs

	removes    bool   // something has been removed or moved
	wideGlobs  bool   // shell options may have changed what globs match
	mentioned  string // a secret that was named where that alone does no harm
	readsBlind bool   // something reads a path that is not known
}

func judgeCommand(ctx context.Context, r *ruling, text string) {
	j := &judge{
		ctx: ctx, ruling: r, state: state{variables: map[string]*string{}, folders: []string{r.workspace.Root}},
		resolved: map[string]tools.Path{}, gitPrograms: map[string]string{}, functions: map[string][]*syntax.Stmt{},
	}
	j.set("HOME", filepath.ToSlash(r.workspace.Home))
	j.set("IFS", defaultIFS)
	j.set("RANDOM", "0")
	j.script(text)
	if j.readsBlind && j.mentioned != "" {
		j.ask(sensitive, "it could read "+brief(j.mentioned)+", which may hold secrets", "", "")
	}
}

func (j *judge) refuse(reason string) {
	j.note(forbidden, reason)
	j.work = maxWork + 1
}

// spend counts work, and reports whether judging goes on.
func (j *judge) spend(work int) bool {
	if j.work += work; j.work > maxWork || j.ctx.Err() != nil {
		j.refuse(tooLong)
	}
	return j.work <= maxWork
}

func (j *judge) nest(body func()) {
	if j.depth++; j.depth > maxNesting {
		j.refuse(tooDeep)
	}
	if j.spend(1) {
		body()
	}
	j.depth--
}

// uncertain notes a part that is not read-only and that no rule can describe.
func (j *judge) uncertain(reason string) {
	j.changes(reason)
	j.needs(ModeAll, reason, "")
}

// conceals notes code that cannot be seen, and so could be on the deny-list.
func (j *judge) conceals(reason string) {
	j.changes(reason)
	j.ask(sensitive, reason, "", "")
}

// script judges shell code.
func (j *judge) script(text string) {
	if !j.spend(len(text) / 64) {
		return
	}
	if strings.Contains(text, unknown) {
		j.conceals("it runs code that is not known until then")
	}
	// The parser takes a carriage return for a space and skips NUL; to bash the first is part of a word.
	text = strings.NewReplacer("\r", "\uE00D", unknown, "${REIN_UNKNOWN}").Replace(text)
	// It also lets a backslash continue a comment, and misreads one that follows another or splits a word.
	// So the other readings are judged too.
	if strings.Contains(text, "\\\n") && unclearBreak().MatchString(text) {
		j.subshell(func() { j.parse(continuedComment().ReplaceAllString(text, "$1 \n")) })
		j.subshell(func() { j.parse(strings.ReplaceAll(text, "\\\n", "")) })
	}
	j.parse(text)
}

var (
	unclearBreak     = lazyRegexp(`(#.*|\S)\\\n`)
	continuedComment = lazyRegexp(`(?m)((?:^|[\s;&|(` + "`" + `)])#.*\\)\n`)
)

func (j *judge) parse(text string) {
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser().StmtsSeq(shallowReader{strings.NewReader(text)}) {
		switch { // leaving the loop early makes the parser panic
		case errors.Is(err, errTooDeep):
			j.refuse(tooDeep)
		case err != nil: // bash still runs the lines before it
			j.conceals("it cannot be parsed: " + brief(err.Error()))
		case j.spend(1):
			stmts = append(stmts, stmt)
		}
	}
	j.statements(stmts)
}

var errTooDeep = errors.New(tooDeep)

// shallowReader stops the parser, which has no limit of its own, before its recursion eats the memory.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(40*maxNesting, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}
