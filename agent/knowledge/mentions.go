package knowledge

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// maxMentions bounds the looks at the disk that one file can cause.
const maxMentions = 500

// mentions returns the words of a Markdown text that follow an @ and so may name a file to import.
// "See @docs/style.md." gives "docs/style.md"; code, comments and e-mail addresses give nothing.
func mentions(markdown string) (words []string) {
	if !strings.Contains(markdown, "@") {
		return nil
	}
	prose := strings.ReplaceAll(withoutCode(markdown), `\ `, "\x00") // an escaped space is part of a name
	for len(words) < maxMentions {
		before, after, found := strings.Cut(prose, "@")
		if !found {
			break
		}
		end := strings.IndexFunc(after+" ", endsMention)
		word := strings.TrimRight(after[:end], ".,;:!?)]}*_'")
		if previous, _ := utf8.DecodeLastRuneInString(before); word != "" && !endsAddress(previous) {
			words = append(words, strings.ReplaceAll(word, "\x00", " "))
		}
		prose = after[end:]
	}
	return words
}

// endsAddress reports whether an @ after c is the middle of something, as in me@example.com or pkg@1.2.
// Chinese has no spaces between words, so its letters do not count.
func endsAddress(c rune) bool {
	return c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune(`./\`, c))
}

func endsMention(c rune) bool {
	return unicode.IsSpace(c) || strings.ContainsRune("\"<>|#，。；：！？、）」』】》”", c)
}

// readings returns the names that a mention may stand for, the longest first.
// In "见@docs/风格.md的说明" the sentence goes on right after the extension.
func readings(mention string) []string {
	extension := path.Ext(mention)
	if end := strings.IndexFunc(extension, func(c rune) bool { return c >= utf8.RuneSelf }); end > 1 {
		return []string{mention, strings.TrimSuffix(mention, extension[end:])}
	}
	return []string{mention}
}

// looksLikePath tells a broken import from a user's name or a package such as @types/node.
func looksLikePath(mention string) bool {
	first, _, _ := strings.Cut(mention, "/")
	return first == "." || first == ".." || first == "~" || strings.EqualFold(path.Ext(mention), ".md")
}

// withoutCode returns a Markdown text with spaces in place of its code and its comments.
func withoutCode(markdown string) string {
	source, prose := []byte(markdown), []byte(markdown)
	blank := func(segments ...text.Segment) {
		for _, segment := range segments {
			copy(prose[segment.Start:], strings.Repeat(" ", segment.Stop-segment.Start))
		}
	}
	all := func(segments *text.Segments) []text.Segment { return segments.Sliced(0, segments.Len()) }
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // this visitor never fails
		switch node := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			blank(all(node.Lines())...)
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				blank(node.Segment)
			}
		case *ast.RawHTML:
			blank(all(node.Segments)...)
		case *ast.HTMLBlock:
			if node.HTMLBlockType == ast.HTMLBlockType2 { // a comment
				blank(all(node.Lines())...)
				if node.HasClosure() {
					blank(node.ClosureLine)
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return string(prose)
}
