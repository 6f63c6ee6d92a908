package llm

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLine is how much of a line is looked at.
const maxLine = 2 << 10

// position follows Markdown as it streams, far enough to tell where a tag is only being quoted.
type position struct {
	line  []byte // the current one, up to maxLine
	fence string // that opened the current code block, if any
}

func (p *position) advance(text string) {
	for part := range strings.Lines(text) {
		p.line = append(p.line, part[:min(len(part), maxLine-len(p.line))]...)
		if strings.HasSuffix(part, "\n") {
			p.endLine(strings.TrimSpace(string(p.line)))
			p.line = p.line[:0]
		}
	}
}

func (p *position) endLine(line string) {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return
	}
	info := strings.TrimLeft(line, line[:1])
	switch fence := line[:len(line)-len(info)]; {
	case p.fence == "" && !strings.Contains(info, "`"):
		p.fence = fence
	case info == "" && strings.HasPrefix(fence, p.fence):
		p.fence = ""
	}
}

// quoted reports whether the text is now inside code or a quotation.
func (p *position) quoted() bool {
	if p.fence != "" {
		return true
	}
	indented := bytes.HasPrefix(p.line, []byte("    ")) || bytes.HasPrefix(p.line, []byte("\t"))
	return indented || bytes.HasPrefix(bytes.TrimSpace(p.line), []byte(">")) || bytes.Count(p.line, []byte("`"))%2 == 1
}

// inSentence reports whether the line has words that have not come to a full stop. "1." is none.
func (p *position) inSentence() bool {
	words := bytes.TrimSpace(p.line)
	last, _ := utf8.DecodeLastRune(words)
	stopped := strings.ContainsRune(".!。！", last) && bytes.ContainsFunc(words, unicode.IsLetter) && len(p.line) < maxLine
	return len(words) > 0 && !stopped
}
