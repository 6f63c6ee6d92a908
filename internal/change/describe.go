package change

import (
	"fmt"
	"io/fs"
	"strings"

	"rein/internal/safetext"
)

// Describe says what happens to a file, as in "created" or "renamed from a.sh, mode 644 → 755".
// The names in it are not yet safe to show.
func (f File) Describe() string {
	text := f.fate()
	if kind := f.linkOrMode(); kind != "" {
		text += ", " + kind
	}
	if strings.HasPrefix(text, f.NoText) { // as "build output deleted" has "build output"
		return text
	}
	return text + " · " + safetext.OneLine(f.NoText)
}

// OnlyText reports whether a plain file is created, edited or deleted, with nothing to tell that its diff does not show.
func (f File) OnlyText() bool {
	return f.From == "" && f.NoText == "" && f.Group() == "" && !f.IsFolder() && f.linkOrMode() == ""
}

// ModeChanges reports whether the file has another mode afterwards.
func (f File) ModeChanges() bool {
	return f.Before.Exists() && f.After.Exists() && f.Before.Mode != f.After.Mode
}

func (f File) fate() string {
	what := ""
	if f.Build != "" {
		what = "build output "
	} else if f.IsFolder() {
		what = "folder "
	}
	switch {
	case f.Git != "":
		return "git's own state"
	case !f.After.Exists():
		return what + "deleted"
	case !f.Before.Exists():
		return what + "created"
	case f.From != "":
		return "renamed from " + f.From
	}
	return what + "changed"
}

func (f File) linkOrMode() string {
	before, after := f.Before, f.After
	switch {
	case after.Link != "":
		return "link to " + after.Link
	case before.Link != "":
		return "was a link to " + before.Link
	case f.ModeChanges() && (before.Mode^after.Mode)&^fs.ModePerm != 0: // chmod's three digits would not tell them apart
		return fmt.Sprintf("mode %v → %v", before.Mode, after.Mode)
	case f.ModeChanges():
		return fmt.Sprintf("mode %03o → %03o", before.Mode.Perm(), after.Mode.Perm())
	case !before.Exists() && after.Mode.IsRegular() && after.Mode&0o111 != 0:
		return "executable"
	}
	return ""
}
