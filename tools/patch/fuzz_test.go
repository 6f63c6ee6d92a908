package patch_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/change/diff"
	"rein/internal/testkit"
	"rein/internal/textfile"
	"rein/tools/patch"
)

func asWindowsSavesIt(text string) string {
	return textfile.BOM + strings.ReplaceAll(text, "\n", "\r\n")
}

func update(before, after string) string {
	return "*** Begin Patch\n*** Update File: a\n" + diff.Unified(before, after) + "*** End Patch\n"
}

func apply(t testkit.T, input, text string) string {
	t.Helper()
	operations, err := patch.Parse(input)
	testkit.Must(t, err)
	patched, err := textfile.Patch(text, operations[0].Hunks)
	testkit.Must(t, err)
	return patched
}

// FuzzDifference checks that the patch between two texts turns one into the other, whatever the line endings of patch and file.
func FuzzDifference(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nB\nc")
	f.Add("", "new\n")
	f.Add("x\n\n\nx\n\n\nx\n\n\nx\n\n\nx\n", "y\n\n\nx\n\n\nx\n\n\nx\n\n\n\tx\n\n")
	f.Add("*** End Patch\n-- a\n@@\n", "++ b\n\\ No newline\n*** End of File\n")
	f.Fuzz(func(t *testing.T, before, after string) { checkDifference(t, before, after) })
}

func TestThePatchBetweenTextsOfLikeLines(t *testing.T) {
	text := rapid.StringMatching(`((a|a|b| a|\ta| |)\n){0,24}(a| )?`)
	rapid.Check(t, func(t *rapid.T) { checkDifference(t, text.Draw(t, "before"), text.Draw(t, "after")) })
}

func checkDifference(t testkit.T, before, after string) {
	if before == after || strings.Contains(before+after, "\r") {
		return
	}
	input := update(before, after)
	testkit.Equal(t, apply(t, input, before), after)
	testkit.Equal(t, apply(t, asWindowsSavesIt(input), before), after)
	if crlf := strings.NewReplacer("\n", "\r\n").Replace; strings.Contains(before, "\n") {
		testkit.Equal(t, apply(t, input, crlf(before)), crlf(after))
	}
}

// FuzzParse checks that any input reads the same with a byte order mark and CRLF, and that a patch that fits adds all its new lines.
func FuzzParse(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ def f():\n-  a\n+  b\n\n@@\n+c\n*** End of File\n*** End Patch", "def f():\n\ta\n")
	f.Add("```\n*** Add File: a\n+x\n\\ No newline at end of file\n*** Delete File: b\n*** End Patch\n```", "")
	f.Add("cd web && apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a\n@@ -2,0 +2 @@\n+b\n*** End Patch\nEOF", "a\nc")
	f.Fuzz(func(t *testing.T, input, text string) {
		if sent, err := patch.InInput(input); err == nil {
			input = sent.Input
		}
		operations, err := patch.Parse(input)
		if !strings.ContainsAny(input, "\r"+textfile.BOM) {
			again, errAgain := patch.Parse(asWindowsSavesIt(input))
			testkit.Equal(t, again, operations)
			testkit.Equal(t, errAgain, err)
		}
		for _, operation := range operations {
			patched, err := textfile.Patch(text, operation.Hunks)
			if err != nil {
				continue
			}
			for _, hunk := range operation.Hunks {
				testkit.Contains(t, patched, strings.Fields(strings.Join(added(hunk), " "))...)
			}
		}
	})
}

func added(hunk textfile.Hunk) []string {
	return slices.DeleteFunc(slices.Clone(hunk.New), func(line string) bool { return slices.Contains(hunk.Old, line) })
}
