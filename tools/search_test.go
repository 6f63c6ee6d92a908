package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rein/internal/testkit"
)

// A busy machine must not decide what a search says.
func init() { hintTime = time.Minute }

func TestGrepOptions(t *testing.T) {
	d := newDesk(t, map[string]string{"a": "1\nHit\r\n3\nhit\n5\n6\n7\n8\nhit", "b": "hit(\n2\n"})
	d.gives("grep", `{"pattern":"HIT$","ignore_case":true}`, "a:2:Hit\na:4:hit\na:9:hit")
	d.gives("grep", `{"pattern":"hit","files_only":true,"context":3}`, "a\nb")
	d.gives("grep", `{"pattern":"(?i)hit","context":1}`, "a-1-1\na:2:Hit\na-3-3\na:4:hit\na-5-5\n--\na-8-8\na:9:hit\n--\nb:1:hit(\nb-2-2")
	d.gives("grep", `{"pattern":"hit","path":"a","-C":1,"-A":0}`, "a-3-3\na:4:hit\n--\na-8-8\na:9:hit")
	d.gives("grep", `{"pattern":"hit(","literal":true}`, "b:1:hit(")
	d.says("grep", `{"pattern":"hit","context":1,"head_limit":1}`, "a-3-3\na:4:hit\na-5-5\n[Only the first 1 match.")
	d.says("glob", `{"pattern":"*","limit":1}`, "a\n[The first 1 of 2 files.")
	d.refuses("grep", `{"pattern":"hit","context":-1}`, "from 0 to 100")
}

func TestGlobsFindNamesWithBrackets(t *testing.T) {
	d := newDesk(t, nil)
	names := []string{"app/[slug]/page.tsx", "app/(shop)/[[...all]]/page.tsx", "app/[a,b]/[id].ts", "{{name}}/x{1,2}.txt", "a{}[].md"}
	for _, name := range append(names, "x1.txt") {
		d.put(name, "text")
	}
	for _, name := range names {
		d.gives("glob", fmt.Sprintf(`{"pattern":%q}`, name), name)
		d.gives("grep", fmt.Sprintf(`{"pattern":"text","glob":%q}`, "**/"+name), name+":1:text")
	}
	d.gives("glob", `{"pattern":"app/{[slug],[id]}/*.{ts,tsx}"}`, names[0])
	d.gives("glob", `{"pattern":"app/[slug]/*","path":"app/[slug]"}`, names[0])
	d.gives("glob", `{"pattern":"app/\\[slug\\]/*"}`, names[0])
	d.gives("glob", `{"pattern":"x[0-9].txt"}`, "x1.txt")
	d.refuses("glob", `{"pattern":"a[b"}`, "not valid")
}

func TestASearchThatFindsNothingSaysWhatComesClose(t *testing.T) {
	d := newDesk(t, map[string]string{
		".gitignore": "out/\n*.log\n", "out/deep/app.js": "built", "out/secret.js": "built key", "run.log": "built",
		"docs/说明1.md": "\nit’s\u00a0here", "src/secret.go": "", "secrets/a.pem": "",
	})
	const advice = ". To search one, give it or its ignored folder as path.]"
	d.gives("glob", `{"pattern":"*.js"}`, "[No files match.]\n[Ignored files match, such as out/deep/app.js"+advice)
	d.says("grep", `{"pattern":"built"}`, "[Ignored files match, such as run.log, out/deep/app.js"+advice)
	d.gives("grep", `{"pattern":"key","glob":"*.{md,js}"}`, "[No matching line in 1 file.]")
	d.gives("glob", `{"pattern":"*.rs"}`, "[No files match.]")
	d.gives("glob", `{"pattern":"*.pem"}`, "[No files match.]\n[1 path withheld: secret, or closed by a rule.]")
	d.gives("glob", `{"pattern":"说明 1.MD"}`, "[No files match.]\n[Names that look the same: docs/说明1.md.]")
	d.says("grep", `{"pattern":"it's here"}`, "docs/说明1.md has text that looks the same. Line 2 has ’ (U+2019) where your text has ' (U+0027).")

	defer func(usual time.Duration) { hintTime = usual }(hintTime)
	hintTime = 0
	d.says("glob", `{"pattern":"*.js"}`, "too many ignored files")
}

func TestAMissingPathNamesTheNearOne(t *testing.T) {
	d := newDesk(t, map[string]string{"文档（新）/说明1.md": "", "src/Button.tsx": "", "src/secret.go": "", "secrets/notes": ""})
	for _, args := range [][2]string{
		{"read_file", `{"path":"文档(新)/说明 1.md"}`}, {"grep", `{"pattern":"x","path":"文档（新）/说明１.md"}`},
		{"edit_file", `{"path":"文档（新）/说明2.md","old_text":"a","new_text":"b"}`},
	} {
		d.refuses(args[0], args[1], "does not exist. Did you mean 文档（新）/说明1.md?")
	}
	d.refuses("list_dir", `{"path":"文档(新)"}`, "Did you mean 文档（新）?")
	d.refuses("glob", `{"pattern":"文档(新)/*.md"}`, "Did you mean 文档（新）?")
	d.refuses("read_file", `{"path":"src/button.js"}`, "Did you mean src/Button.tsx?")

	outside := t.TempDir()
	testkit.Write(t, filepath.Join(outside, "diary.txt"), "")
	_ = os.Symlink("secrets", d.path("public"))
	for _, path := range []string{"src/secre.go", "secre ts/notes", "publik/notes", "src/other.go", "none/Button.tsx", outside + "/diary.md"} {
		d.refuses("read_file", fmt.Sprintf(`{"path":%q}`, path), "does not exist. Look for it")
	}
}

func TestAStrayNULLeavesAFileText(t *testing.T) {
	d := newDesk(t, map[string]string{
		"a.js": "sep = '\x00'\nn = 1\n", "utf16": "n\x00 \x00=\x00 \x001\x00\n\x00", "object": "\x7fELF\x02\x01\x00\nn = 1\n",
		"a.pdf": "%PDF-1.4\n\x00" + strings.Repeat("n = 1\n", 50),
	})
	d.says("read_file", `{"path":"a.js"}`, "2\tn = 1")
	d.gives("grep", `{"pattern":"n.? "}`, "a.js:2:n = 1")
	d.says("edit_file", `{"path":"a.js","old_text":"1","new_text":"2"}`, "Changed")
	d.holds("a.js", "sep = '\x00'\nn = 2\n")
}

func TestAChoiceInTheSyntaxOfTheGrepCommandIsPointedOut(t *testing.T) {
	d := newDesk(t, map[string]string{"f": "one\n"})
	d.says("grep", `{"pattern":"one\\|two"}`, "write a|b")
}
