package patch

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// errNotAlone refuses a command that does more than apply a patch.
var errNotAlone = errors.New("apply_patch is a tool here, not a program: call it by itself, and run the other commands after it")

// Sent is a patch that came as a shell command.
type Sent struct {
	Input string
	Dir   string // where a cd before it leads
}

// InCommand finds the patch in a command such as `cd web && apply_patch <<'EOF' … EOF`.
// It returns nil for a command that does not call apply_patch.
func InCommand(command string) (*Sent, error) {
	if !strings.Contains(command, begin) {
		return nil, nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, nil //nolint:nilerr // the gate reports a syntax error
	}
	c := commandReader{source: command}
	syntax.Walk(file, c.visit)
	switch {
	case c.calls == 0:
		return nil, nil
	case c.calls > 1 || c.more || c.Input == "":
		return nil, errNotAlone
	}
	return &c.Sent, nil
}

// InInput takes the patch from the tool's input, where models at times put a whole command, or only its here-document.
func InInput(input string) (Sent, error) {
	command := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(input), "%%bash")) // GPT-4.1 learnt it as a notebook's cell
	if strings.HasPrefix(command, "<<") {
		command = "apply_patch " + command
	}
	if strings.HasPrefix(command, "***") || strings.HasPrefix(command, "```") {
		return Sent{Input: input}, nil
	}
	sent, err := InCommand(command)
	if sent == nil {
		return Sent{Input: input}, err
	}
	return *sent, nil
}

type commandReader struct {
	Sent
	source string
	calls  int  // of apply_patch
	more   bool // the command does something else too
}

func (c *commandReader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Redirect:
		c.redirect(node)
		return false
	case *syntax.CallExpr:
		c.call(node)
	case *syntax.BinaryCmd:
		c.more = c.more || node.Op == syntax.OrStmt
	case syntax.Command: // a loop, a condition, a function
		c.more = true
	}
	return true
}

func (c *commandReader) redirect(redirect *syntax.Redirect) {
	switch {
	case redirect.Hdoc != nil: // taken from the source, so that a $ in an unquoted here-document stays a $
		text := c.source[redirect.Hdoc.Pos().Offset():]
		if last := strings.LastIndex(text, end); last >= 0 {
			text = text[:last+len(end)]
		}
		c.takeInput(text)
	case redirect.Op == syntax.WordHdoc:
		c.takeInput(literal(redirect.Word))
	case redirect.Op != syntax.DplOut: // 2>&1 does no harm
		c.more = true
	}
}

func (c *commandReader) call(call *syntax.CallExpr) {
	var words []string
	for _, word := range call.Args {
		words = append(words, literal(word))
	}
	if len(words) == 0 {
		c.more = true
		return
	}
	switch program := path.Base(words[0]); {
	case (program == "apply_patch" || program == "applypatch") && len(words) <= 2:
		c.calls++
		c.takeInput(words[len(words)-1])
	case program == "set": // set -e
	case program == "cd" && len(words) == 2 && words[1] != "" && c.calls == 0 && c.Dir == "":
		c.Dir = words[1]
	case (program == "bash" || program == "sh" || program == "zsh") && len(words) == 3 && strings.HasSuffix(words[1], "c"):
		inner, err := InCommand(words[2])
		if inner != nil {
			c.Input, c.Dir = inner.Input, Within(c.Dir, inner.Dir)
		}
		if c.more = c.more || inner == nil; inner != nil || err != nil {
			c.calls++
		}
	case program != "cat" || len(words) > 1:
		c.more = true
	}
}

func (c *commandReader) takeInput(word string) {
	if strings.Contains(word, begin) {
		c.Input = word
	}
}

// literal returns a word without its quotes, or nothing if only running the command could tell.
func literal(word *syntax.Word) string {
	fields, err := expand.Fields(&expand.Config{NoUnset: true}, word)
	if err != nil || len(fields) != 1 {
		return ""
	}
	return fields[0]
}

// Within returns a path that a patch names, as seen from outside dir.
func Within(dir, name string) string {
	if dir == "" || filepath.IsAbs(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~/") {
		return name
	}
	return dir + "/" + name // not cleaned: a ".." after a link must be followed, not dropped
}
