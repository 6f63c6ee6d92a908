// Package patch reads the format in which GPT and Codex models write their edits:
//
//	*** Begin Patch
//	*** Add File: hello.txt
//	+Hello
//	*** Update File: app.py
//	*** Move to: main.py
//	@@ def greet():
//	-    print("Hi")
//	+    print("Hello")
//	*** Delete File: old.txt
//	*** End Patch
package patch

import (
	"fmt"
	"strings"

	"rein/internal/safetext"
	"rein/internal/textfile"
)

const (
	begin     = "*** Begin Patch"
	end       = "*** End Patch"
	moveTo    = "*** Move to:"
	endOfFile = "*** End of File"
)

// Verb is what a patch does to a file. Its value is the line that says so, up to the path.
type Verb string

// The verbs.
const (
	Add    Verb = "*** Add File:"
	Update Verb = "*** Update File:"
	Delete Verb = "*** Delete File:"
)

// Operation is the part of a patch that concerns one file.
type Operation struct {
	Verb    Verb
	Path    string
	Content string          // Add
	Hunks   []textfile.Hunk // Update
	MoveTo  string          // Update, if the file is renamed
}

// section is an operation's first line and the lines up to the next.
type section struct {
	Operation
	line int // of its first line, counted from 1
	body []string
}

// Parse reads a patch, which may stand in a code fence.
func Parse(input string) ([]Operation, error) {
	sections, err := split(input)
	if err != nil {
		return nil, err
	}
	operations := make([]Operation, len(sections))
	for i, s := range sections {
		for len(s.body) > 0 && s.body[len(s.body)-1] == "" {
			s.body = s.body[:len(s.body)-1]
		}
		switch {
		case s.Path == "":
			err = fault(s.line, string(s.Verb), "names no file")
		case s.Verb == Add:
			err = s.readContent()
		case s.Verb == Update:
			err = s.readHunks()
		}
		if err != nil {
			return nil, err
		}
		operations[i] = s.Operation
	}
	return operations, nil
}

func split(input string) (sections []*section, err error) {
	var open *section // nil between patches
	for i, line := range strings.Split(strings.TrimPrefix(input, textfile.BOM), "\n") {
		line = textfile.WithoutEnding(line)
		marker := strings.TrimRight(line, " \t") // a leading space makes it a line of context
		if open == nil {
			marker = strings.TrimSpace(line)
		}
		switch verb, path := header(marker); {
		case verb != "":
			open = &section{Operation: Operation{Verb: verb, Path: path}, line: i + 1}
			sections = append(sections, open)
		case marker == end || marker == end+" ***":
			open = nil
		case open != nil:
			open.body = append(open.body, line)
		case !isWrapping(marker):
			return nil, fault(i+1, line, fmt.Sprintf("belongs to no file. Between %q and %q, start each with %q, %q or %q", begin, end, Add, Update, Delete))
		}
	}
	switch {
	case open != nil:
		return nil, fmt.Errorf("the patch has no closing line %q, so it may be cut short. Send it whole", end)
	case len(sections) == 0:
		return nil, fmt.Errorf("the patch names no file. Start each with %q, %q or %q, on a line of its own", Add, Update, Delete)
	}
	return sections, nil
}

// isWrapping reports whether a line outside the files says nothing: it belongs to a code fence or a here-document.
func isWrapping(line string) bool {
	opensInput := strings.HasPrefix(line, "apply_patch <<") && !strings.ContainsAny(line, "&;|")
	return line == "" || line == "EOF" || opensInput || strings.HasPrefix(line, begin) || strings.HasPrefix(line, "```")
}

func header(line string) (Verb, string) {
	for _, verb := range []Verb{Add, Update, Delete} {
		if path, ok := strings.CutPrefix(line, string(verb)); ok {
			return verb, strings.TrimSpace(path)
		}
	}
	return "", ""
}

func fault(number int, line, what string) error {
	return fmt.Errorf("line %d of the patch, %q, %s", number, safetext.Ends(line, 200), what)
}

// noNewline matches diff's "\ No newline at end of file".
func noNewline(line string) bool { return strings.HasPrefix(line, `\ No newline`) }

func (s *section) readContent() error {
	var content strings.Builder
	unended := false
	for i, line := range s.body {
		switch text, added := strings.CutPrefix(line, "+"); {
		case added || line == "":
			content.WriteString(text + "\n")
		case noNewline(line):
			unended = true
		case strings.TrimSpace(line) != endOfFile && (i > 0 || !strings.HasPrefix(line, "@@")):
			return fault(s.line+1+i, line, "must start with +, as every line of a new file does")
		}
	}
	if s.Content = content.String(); unended {
		s.Content = strings.TrimSuffix(s.Content, "\n")
	}
	return nil
}

func (s *section) readHunks() error {
	var hunk textfile.Hunk
	var sign byte // of the line before
	blanks := 0   // empty lines, which are context if more of the hunk follows them
	finish := func() {
		if len(hunk.Old)+len(hunk.New) > 0 {
			s.Hunks, hunk = append(s.Hunks, hunk), textfile.Hunk{}
		}
		blanks = 0
	}
	for i, line := range s.body {
		switch {
		case line == "":
			blanks += min(1, len(hunk.Old)+len(hunk.New))
		case i < 2 && s.hasDiffHeader():
		case strings.HasPrefix(line, moveTo) && s.MoveTo == "":
			s.MoveTo = strings.TrimSpace(line[len(moveTo):])
		case strings.HasPrefix(line, "@@"):
			finish()
			readHunkHeader(&hunk, line)
		case strings.TrimRight(line, " \t") == endOfFile:
			hunk.AtEnd = true
			finish()
		case noNewline(line):
			hunk.OldUnended, hunk.NewUnended = hunk.OldUnended || sign != '+', hunk.NewUnended || sign != '-'
		case strings.IndexByte(" +-", line[0]) < 0:
			return fault(s.line+1+i, line, "must start with a space, + or -")
		default:
			for ; blanks > 0; blanks-- {
				addLine(&hunk, " ")
			}
			addLine(&hunk, line)
			sign = line[0]
		}
	}
	if finish(); len(s.Hunks) == 0 && s.MoveTo == "" {
		return fault(s.line, string(Update)+" "+s.Path, "is followed by no change")
	}
	return nil
}

// hasDiffHeader reports whether the hunks follow the two lines with which a unified diff names its file.
func (s *section) hasDiffHeader() bool {
	return len(s.body) > 2 && strings.HasPrefix(s.body[0], "--- ") && strings.HasPrefix(s.body[1], "+++ ") && strings.HasPrefix(s.body[2], "@@")
}

func addLine(hunk *textfile.Hunk, line string) {
	if line[0] != '+' {
		hunk.Old = append(hunk.Old, line[1:])
	}
	if line[0] != '-' {
		hunk.New = append(hunk.New, line[1:])
	}
}

// readHunkHeader reads "@@ def run():", or the "@@ -12,3 +12,4 @@" of a unified diff.
func readHunkHeader(hunk *textfile.Hunk, line string) {
	start, count := 0, 1
	if read, _ := fmt.Sscanf(line, "@@ -%d,%d", &start, &count); read > 0 {
		if hunk.Line = start; count == 0 { // "-5,0" inserts below line 5
			hunk.Line++
		}
	} else if anchor := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(line[2:]), "@@")); anchor != "" && anchor != "..." {
		hunk.Anchors = append(hunk.Anchors, anchor)
	}
}
