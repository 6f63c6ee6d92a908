package acp

import (
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"rein/app/transcript"
	"rein/internal/change"
	"rein/internal/safetext"
)

// maxDiffs is how many bytes of text the diffs of one call may have, since editors limit a message too.
const maxDiffs = 4 << 20

// escaped keeps a file's name or a command's output from becoming a link or an image: editors read all text as Markdown.
func escaped(text string) string {
	escapes := strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "*", `\*`, "__", `\_\_`, "```", "\\`\\`\\`", "~~", `\~\~`, "\n", "  \n")
	return escapes.Replace(safetext.Clean(text))
}

func quoted(text string) string { return "> " + strings.ReplaceAll(escaped(text), "\n", "\n> ") }

// markdown, prose and code return the content for a text, or none if the text is empty.
func markdown(text string) []sdk.ToolCallContent {
	if text == "" {
		return nil
	}
	return []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(text))}
}

func prose(text string) []sdk.ToolCallContent { return markdown(escaped(text)) }

func code(text string) []sdk.ToolCallContent {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return markdown(transcript.Fenced(text))
}

// diffs shows changed files. Their texts only ever go to the editor, so a mask in them cannot reach the disk.
func (s *session) diffs(files []change.File) (content []sdk.ToolCallContent, locations []sdk.ToolCallLocation) {
	mask, room := s.app.Secrets().MaskKnown, maxDiffs
	for _, file := range files {
		path := mask(filepath.Join(s.folder, file.Path))
		if size := len(file.Old) + len(file.New); size > room {
			file.NoText = "too much has changed to show every diff"
		} else {
			room -= size
		}
		if diffSaysAll := file.OnlyText() && file.After.Exists() && file.Old != file.New; !diffSaysAll {
			content = append(content, prose(safetext.Visible(mask(file.Path+": "+file.Describe())))...)
		}
		switch {
		case file.NoText != "" || file.IsFolder() || file.Old == file.New:
		case file.Before.Exists():
			content = append(content, sdk.ToolDiffContent(path, mask(file.New), mask(file.Old)))
		default:
			content = append(content, sdk.ToolDiffContent(path, mask(file.New)))
		}
		locations = append(locations, sdk.ToolCallLocation{Path: path, Line: firstChangedLine(file)})
	}
	return content, locations
}

func firstChangedLine(file change.File) *int64 {
	same := 0
	for same < min(len(file.Old), len(file.New)) && file.Old[same] == file.New[same] {
		same++
	}
	return new(int64(1 + strings.Count(file.New[:same], "\n")))
}
