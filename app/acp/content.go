package acp

import (
	"fmt"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"rein/app/transcript"
	"rein/internal/change"
	"rein/internal/safetext"
)

// maxDiffs is how many bytes of text the diffs of one call may have, since editors limit a message too.
const maxDiffs = 4 << 20

// Editors read all text as Markdown. These keep a file's name or a command's output from becoming a link or an image.

func escaped(text string) string {
	escapes := strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "*", `\*`, "__", `\_\_`, "```", "\\`\\`\\`", "~~", `\~\~`, "\n", "  \n")
	return escapes.Replace(safetext.Clean(text))
}

func quoted(text string) string { return "> " + strings.ReplaceAll(escaped(text), "\n", "\n> ") }

// markdown is the content for a text, or none if that is empty. So are prose and code.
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
		content = append(content, prose(mask(besidesText(file)))...)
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

// besidesText says what happens to a file that its diff does not show, if anything.
func besidesText(file change.File) string {
	var facts []string
	before, after := file.Before, file.After
	switch {
	case file.From != "":
		facts = append(facts, "moved from "+file.From)
	case before.Exists() && !after.Exists():
		facts = append(facts, "deleted")
	case !before.Exists() && after.Exists() && file.New == "":
		facts = append(facts, "created")
	}
	if after.Link != "" {
		facts = append(facts, "a link to "+after.Link)
	} else if before.Exists() && after.Exists() && after.Mode != 0 && before.Mode != after.Mode {
		facts = append(facts, fmt.Sprintf("mode %v → %v", before.Mode, after.Mode))
	}
	if file.NoText != "" {
		facts = append(facts, "no diff ("+file.NoText+")")
	}
	if len(facts) == 0 {
		return ""
	}
	return safetext.Visible(file.Path + ": " + strings.Join(facts, ", "))
}

func firstChangedLine(file change.File) *int64 {
	same := 0
	for same < min(len(file.Old), len(file.New)) && file.Old[same] == file.New[same] {
		same++
	}
	return new(int64(1 + strings.Count(file.New[:same], "\n")))
}
