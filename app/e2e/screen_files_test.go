//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestScreenDiffNamesEveryFileAndReadsEachEncoding(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Run("cp ../after/* .")), llmtest.Say("All done."))
	f.configure("[tools]\nlegacy_encoding = \"gbk\"\n")
	for name, texts := range map[string][2]string{
		"binary":    {"\x00\x01\x02", "\x00\x01\x03"},
		"crlf.txt":  {"one\r\n", "two\r\n"},
		"gbk.txt":   {"\xc4\xe3\xba\xc3\n", "\xd4\xd9\xbc\xfb\n"},
		"long.txt":  {"", numberedRows("row %d", 90)},
		"utf16.txt": {"\xff\xfe\x2d\x4e\n\x00", "\xff\xfe\x87\x65\n\x00"},
	} {
		f.write(name, texts[0])
		f.write("../after/"+name, texts[1])
	}
	d := f.sit(80, 24, "go")
	d.answer("y", "$ cp")
	d.waitIdle("All done.")
	d.enter("/diff")
	if screen := d.WaitFor("binary     changed · binary", "utf16.txt  changed", "- one", "+ two", "- 你好", "+ 再见"); strings.Contains(screen, "␍") {
		t.Errorf("unchanged line endings are drawn:\n%s", screen)
	}
	d.Press("G")
	d.WaitFor("- 中", "+ 文")
}

func TestScreenExportWithNoNameLeavesTheWorkspaceAlone(t *testing.T) {
	t.Parallel()
	d := sitDown(t, llmtest.Say("About apples."), llmtest.Say("About pears."))
	d.say("apples", "About apples.")
	d.say("/export", "~/.local/state/rein/")
	d.say("pears", "About pears.")
	d.enter("/export")
	d.WaitUntil(func(screen string) bool { return strings.Count(screen, "Exported to") == 2 })
	var exports []string
	testkit.Must(t, filepath.WalkDir(d.home, func(path string, _ os.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			exports = append(exports, strings.TrimPrefix(path, d.home))
		}
		return err
	}))
	if len(exports) != 1 || !strings.HasPrefix(exports[0], "/.local/state/rein/") {
		t.Fatalf("exported to %v", exports)
	}
	testkit.Contains(t, d.read(".."+exports[0]), "About apples.", "About pears.")
}

func TestScreenSaysBackgroundAndKeepsTheReasonForARejection(t *testing.T) {
	t.Parallel()
	d := newFixture(t, llmtest.Use("run_cmd", llmtest.Args{"command": "make serve", "background": true}), llmtest.Say("Understood.")).reviewing(80, 24)
	d.WaitFor("Run this command in the background")
	d.Press("f")
	d.WaitFor("Why not?")
	d.enter("端口被占用")
	d.waitIdle("run_cmd make serve · rejected: 端口被占用")
}

func TestAMentionInALongMessageFromTheEditorAttaches(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("Seen.")).useEditor(`{ echo "see @a.txt"; seq 15; } > "$1"`)
	f.write("a.txt", "the content")
	d := f.sit(100, 30)
	d.Press("ctrl+g")
	d.WaitFor("16 lines]")
	d.Press("enter")
	d.waitIdle("Seen.")
	testkit.Contains(t, d.model.Last().LastUser(), "the content")
}

func TestAMessageThatWasClearedAndRecalledIsSaved(t *testing.T) {
	t.Parallel()
	d := sitDown(t, llmtest.Say("Seen."))
	d.Type("second thoughts")
	d.WaitFor("› second thoughts")
	d.Press("ctrl+c")
	d.WaitGone("› second thoughts")
	d.Press("up")
	d.WaitFor("› second thoughts")
	d.Press("enter")
	d.waitIdle("Seen.")
	testkit.Eventually(t, "the history file", func() bool {
		saved, _ := filepath.Glob(filepath.Join(d.home, ".local/state/rein/*/prompts.jsonl"))
		return len(saved) == 1 && strings.Contains(testkit.Read(t, saved[0]), "second thoughts")
	})
}
