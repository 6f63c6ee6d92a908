package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/llm"
	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/internal/textfile"
)

// desk is a workspace with the file tools, GBK as the legacy encoding, and every path with "secret" in it hidden.
type desk struct {
	testing.TB
	Workspace
	tools []Tool
	store *checkpoint.Store
}

func newDesk(t testing.TB, files map[string]string) *desk {
	t.Helper()
	d := &desk{TB: t}
	workspace, err := OpenWorkspace(t.TempDir())
	testkit.Must(d, err)
	codec, err := textfile.NewCodec("gbk")
	testkit.Must(d, err)
	hidden := func(path string) bool { return strings.Contains(strings.TrimPrefix(path, workspace.Root), "secret") }
	d.Workspace, d.tools = workspace, Files(FileOptions{Workspace: workspace, Codec: codec, Hidden: hidden})
	d.store = checkpoint.Open(t.TempDir(), workspace.Root)
	t.Cleanup(d.store.Close)
	for name, text := range files {
		d.put(name, text)
	}
	return d
}

func (d *desk) path(name string) string { return filepath.Join(d.Root, name) }

func (d *desk) put(name, text string) { testkit.Write(d, d.path(name), text) }

func (d *desk) holds(name, want string) {
	d.Helper()
	if got, err := os.ReadFile(d.path(name)); err != nil || string(got) != want {
		d.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func (d *desk) prepare(tool, args string) (*Action, error) {
	return d.tools[slices.IndexFunc(d.tools, func(t Tool) bool { return t.Name == tool })].Prepare(args)
}

// call runs a tool as the loop does. review, if given, stands for the time in which the user looks at a draft.
func (d *desk) call(tool, args string, review ...func(*change.File)) (Result, error) {
	action, err := d.prepare(tool, args)
	if err != nil {
		return Result{}, err
	} else if action.Kind != Write {
		return action.Run(d.Context(), Grant{})
	}
	approved, err := d.land([]*Action{action}, func(files []change.File) []change.File {
		for _, look := range review {
			look(&files[0])
		}
		return files
	})
	if err != nil {
		return Result{}, err
	}
	return approved[0].Result, nil
}

// land drafts edits together, and writes what review keeps of them.
func (d *desk) land(edits []*Action, review func([]change.File) []change.File) ([]Approved, error) {
	draft := Draft{}
	for _, edit := range edits {
		if err := draft.Add(edit); err != nil {
			return nil, err
		}
	}
	approved, err := draft.Approve(review(draft.Files()))
	if err != nil {
		return nil, err
	}
	var parts []checkpoint.Part
	for i, each := range approved {
		parts = append(parts, checkpoint.Part{Mark: checkpoint.Mark{Conversation: "c", Turn: 1, Step: i + 1}, Set: each.Set})
	}
	if _, err = d.store.Land(d.Context(), parts...); err == nil {
		draft.Landed()
	}
	return approved, err
}

func (d *desk) says(tool, args, want string, review ...func(*change.File)) string {
	d.Helper()
	result, err := d.call(tool, args, review...)
	if err != nil || !strings.Contains(result.Text, want) || len(result.Text) > MaxResult {
		d.Errorf("%s %s: got %d bytes, %.300q, %v; want %q", tool, args, len(result.Text), result.Text, err, want)
	}
	return result.Text
}

func (d *desk) gives(tool, args, want string) {
	d.Helper()
	if got := d.says(tool, args, ""); got != want {
		d.Errorf("%s %s: got %q, want %q", tool, args, got, want)
	}
}

func (d *desk) refuses(tool, args, want string, review ...func(*change.File)) {
	d.Helper()
	if result, err := d.call(tool, args, review...); err == nil || !strings.Contains(err.Error(), want) {
		d.Errorf("%s %s: got %.300q, %v; want the error %q", tool, args, result.Text, err, want)
	}
}

func TestWhatWasApprovedIsWritten(t *testing.T) {
	d := newDesk(t, map[string]string{"a": "\xD6\xD0\r\none\r\n"})
	d.says("read_file", `{"path":"a"}`, "1\t中\n2\tone")
	d.says("write_file", `{"path":"a","content":"中\ntwo\n"}`, "+1 −1", func(draft *change.File) {
		if draft.Old != "中\r\none\r\n" || draft.New != "中\r\ntwo\r\n" {
			t.Errorf("the draft is %+v", *draft)
		}
		d.holds("a", "\xD6\xD0\r\none\r\n")
		draft.New = "中\r\n文\n"
	})
	d.holds("a", "\xD6\xD0\r\n\xCE\xC4\n")
	d.says("write_file", `{"path":"a","content":"x"}`, "rejected", func(draft *change.File) { draft.New = draft.Old })
	d.refuses("write_file", `{"path":"a","content":"😀"}`, "gbk", func(*change.File) { t.Error("unencodable text was offered for review") })
	d.refuses("write_file", `{"path":"a","content":"中\n文\n"}`, "nothing would change")
	d.refuses("write_file", `{"path":"a","content":"key=[hidden key]"}`, secret.Masked)
	d.says("write_file", `{"path":"new/deep/empty","content":""}`, "Created new/deep/empty")
	d.holds("new/deep/empty", "")
}

func TestUnseenContentIsNotOverwritten(t *testing.T) {
	d := newDesk(t, map[string]string{"a": "one\ntwo\n"})
	const rewrite = `{"path":"a","content":"mine\n"}`
	d.says("edit_file", `{"path":"a","old_text":"one","new_text":"1"}`, "Changed")
	d.refuses("write_file", rewrite, "have not read")
	d.says("read_file", `{"path":"a"}`, "two")
	d.put("a", "1\ntwo\ntheirs\n")
	d.refuses("write_file", rewrite, "changed since")
	d.says("edit_file", `{"path":"a","old_text":"two","new_text":"2"}`, "Changed")
	d.says("read_file", `{"path":"a","limit":2}`, "offset 3")
	d.refuses("write_file", rewrite, "offset 3")
	d.says("read_file", `{"path":"a","offset":3}`, "theirs")
	d.says("edit_file", `{"path":"a","old_text":"2","new_text":"II"}`, "Changed")
	d.says("write_file", rewrite, "Changed")

	d.refuses("edit_file", `{"path":"a","old_text":"mine","new_text":"x"}`, "changed while", func(*change.File) { d.put("a", "ours\n") })
	d.holds("a", "ours\n")
	d.refuses("write_file", `{"path":"b","content":"x"}`, "changed while", func(*change.File) { d.put("b", "theirs") })
	d.holds("b", "theirs")
	d.gives("list_dir", `{}`, "a\nb")
}

func TestARewriteNeedsEveryLineShown(t *testing.T) {
	d := newDesk(t, map[string]string{"a": "1\n2\n3\n4\n", "long": strings.Repeat("0123456789\n", 3000), "wide": strings.Repeat("x", 50_000) + "\nend"})
	const rewrite = `{"path":"a","content":"mine\n"}`
	d.says("read_file", `{"path":"a","offset":4}`, "4")
	d.refuses("write_file", rewrite, "only part of it. Read on from offset 1")
	d.says("read_file", `{"path":"a","limit":1}`, "1")
	d.says("read_file", `{"path":"a","offset":3,"limit":1}`, "3")
	d.refuses("write_file", rewrite, "offset 2")
	d.says("read_file", `{"path":"a","limit":2}`, "2")
	d.says("write_file", rewrite, "Changed")

	d.says("read_file", `{"path":"long"}`, "Continue with offset")
	d.refuses("write_file", `{"path":"long","content":"x"}`, "only part")
	d.says("read_file", `{"path":"long","offset":1500}`, "3000\t")
	d.says("write_file", `{"path":"long","content":"x"}`, "Changed")

	d.says("read_file", `{"path":"wide"}`, "[cut;")
	d.says("write_file", `{"path":"wide","content":"x"}`, "Changed")
}

func TestAMissShowsTheClosestLinesOfAllButSecrets(t *testing.T) {
	text := strings.Repeat("filler\n", 50) + "timeout = 30 # seconds\n" + strings.Repeat("filler\n", 50)
	d := newDesk(t, map[string]string{"a": text, "secret": text, "cr": "a\rb\r"})
	d.refuses("edit_file", `{"path":"cr","old_text":"a\nb","new_text":"x"}`, "CR alone")
	d.refuses("edit_file", `{"path":"a","old_text":"timeout = 60","new_text":"x"}`, "50\tfiller\n51\ttimeout = 30 # seconds\n52\tfiller")
	if _, err := d.call("edit_file", `{"path":"secret","old_text":"timeout = 60","new_text":"x"}`); err == nil || strings.Contains(err.Error(), "seconds") {
		t.Errorf("got %v", err)
	}
	d.refuses("edit_file", `{"path":"a","old_text":"","new_text":"x"}`, "empty")
	d.refuses("edit_file", `{"path":"b","old_text":"a","new_text":"x"}`, "does not exist")
}

func TestReadFile(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	d := newDesk(t, map[string]string{
		"empty": "", "dir/a": "\xFF\xFE\x2D\x4E\r\x00\n\x00", "binary": "a\x00b", "a.png": png, "big.png": png + strings.Repeat("x", llm.MaxImage),
		"many": strings.Repeat("0123456789\n", 10_000), "wide": strings.Repeat("中", 100_000) + "needle\nend",
	})
	d.says("read_file", `{"path":"empty"}`, "empty")
	d.gives("read_file", `{"path":"dir/a","offset":null}`, "1\t中")
	d.says("read_file", `{"path":"many"}`, "of 10000. Continue with offset")
	d.gives("read_file", `{"path":"many","offset":10000}`, "10000\t0123456789")
	d.says("read_file", `{"path":"wide"}`, "中… [cut; the line has 300006 bytes]\n2\tend")
	d.says("read_file", `{"path":"wide","limit":1}`, strings.Repeat("中", 9000))
	d.says("grep", `{"pattern":"needle"}`, "中中needle")
	d.refuses("read_file", `{"path":"many","offset":10001}`, "has 10000 lines")
	d.refuses("read_file", `{"path":"dir"}`, "list_dir")
	d.refuses("read_file", `{"path":"nope"}`, "does not exist")
	d.refuses("read_file", `{"path":"binary"}`, "binary")
	d.refuses("read_file", `{"path":"big.png"}`, "3.75 MB")
	if result, err := d.call("read_file", `{"path":"a.png"}`); err != nil || len(result.Images) != 1 || string(result.Images[0].Data) != png {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAFileTooLargeToHold(t *testing.T) {
	d := newDesk(t, map[string]string{"log": strings.Repeat(strings.Repeat("x", 999)+"\n", 34_000) + "the end"})
	d.gives("read_file", `{"path":"log","offset":34001}`, "34001\tthe end")
	d.gives("grep", `{"pattern":"the end"}`, "log:34001:the end")
	d.refuses("edit_file", `{"path":"log","old_text":"the end","new_text":"x"}`, "32 MB")
}

func TestSearches(t *testing.T) {
	d := newDesk(t, map[string]string{
		".gitignore": "out/\n*.log\n", "out/x/a.log": "中", "a.go": "中", "src/a.log": "中", "src/gbk.go": "\n\xD6\xD0", "src/x/wide.go": "\xFE\xFF\x4E\x2D",
		"binary": "中\x00", "src/secret.go": "中", "secrets/a.go": "中",
	})
	const one, two = "\n[1 path withheld: secret, or closed by a rule.]", "\n[2 paths withheld: secret, or closed by a rule.]"
	d.gives("grep", `{"pattern":"中"}`, "a.go:1:中\nsrc/gbk.go:2:中\nsrc/x/wide.go:1:中"+two)
	d.gives("grep", `{"pattern":"中","path":"src","glob":"!gbk.*"}`, "src/x/wide.go:1:中"+one)
	d.gives("grep", `{"pattern":"中","path":"out"}`, "out/x/a.log:1:中")
	d.gives("grep", `{"pattern":"中","path":"src/a.log"}`, "src/a.log:1:中")
	d.says("grep", `{"pattern":"nothing"}`, "No matching line in 4 files")
	d.says("grep", `{"pattern":"中","path":"out","glob":"*.go,*.log"}`, "No file was searched")
	d.refuses("grep", `{"pattern":"f("}`, "RE2")
	d.gives("glob", `{"pattern":"*.go"}`, "a.go\nsrc/gbk.go\nsrc/x/wide.go"+two)
	d.gives("glob", `{"pattern":"./*.go"}`, "a.go")
	d.gives("glob", `{"pattern":"src/*.{go,c}","path":"src"}`, "src/gbk.go"+one)
	d.gives("glob", `{"pattern":"out/**"}`, "out/x/a.log")
	d.gives("glob", `{"pattern":"*.go","path":"a.go"}`, "a.go")
	d.gives("list_dir", `{}`, ".gitignore\na.go\nbinary\nout/ (ignored)\nsrc/"+one)
	if action, err := d.prepare("glob", `{"pattern":"../*"}`); err != nil || action.Paths[0].Real != filepath.Dir(d.Root) {
		t.Errorf("the gate would not see where the glob leads: %+v, %v", action, err)
	}
}

func TestALongLineIsNotCutWithinAKey(t *testing.T) {
	key, filler := "sk-"+strings.Repeat("k", 160), strings.Repeat("a ", 500)
	line := key + " needle " + key
	newDesk(t, map[string]string{"a": filler + line + " " + filler}).says("grep", `{"pattern":"needle"}`, line)
}

func TestLongListsSayHowToGetTheRest(t *testing.T) {
	d := newDesk(t, nil)
	for i := range 400 {
		d.put(fmt.Sprintf("%0100d", i), "needle")
	}
	d.says("list_dir", `{}`, "of 400 entries. Use glob")
	d.says("glob", `{"pattern":"*"}`, "of 400 files. Narrow")
	d.says("grep", `{"pattern":"needle"}`, "Narrow")
}

func TestFileToolsAreBriefAndOnlyReadsRunSideBySide(t *testing.T) {
	for _, tool := range newDesk(t, nil).tools {
		if size := len(tool.Name) + len(tool.Description) + len(tool.Schema); size > 400 || !json.Valid(tool.Schema) {
			t.Errorf("%s takes %d bytes: %s", tool.Name, size, tool.Schema)
		}
		if writes := tool.Name == "write_file" || tool.Name == "edit_file" || tool.Name == "apply_patch"; tool.Concurrent == writes {
			t.Errorf("%s: concurrent is %v", tool.Name, tool.Concurrent)
		}
	}
}

func TestListedNameFindsTheSpellingOnDisk(t *testing.T) {
	d := newDesk(t, map[string]string{"Secrets/a": "", "other": ""})
	for _, name := range []string{"Secrets", "SECRETS", "SECRET~1"} {
		if got := listedName(d.Root, name, func(listed string) bool { return listed == "Secrets" }); got != "Secrets" {
			t.Errorf("%s is spelt %s", name, got)
		}
	}
}

func BenchmarkReadFile(b *testing.B) {
	d := newDesk(b, map[string]string{"src/a.go": strings.Repeat("const limit = 10 // a line of code\n", 80)})
	for b.Loop() {
		if _, err := d.call("read_file", `{"path":"src/a.go"}`); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkDraftAnEdit(b *testing.B) {
	d := newDesk(b, map[string]string{"a": strings.Repeat("const limit = 10 // a line of code\r\n", 100_000) + "last"})
	for b.Loop() {
		action, err := d.prepare("edit_file", `{"path":"a","old_text":"last","new_text":"end"}`)
		testkit.Must(d, err)
		testkit.Must(d, new(Draft).Add(action))
	}
}

func TestALineLongerThanTheLargestFileIsNotReadToItsEnd(t *testing.T) {
	d := newDesk(t, map[string]string{"a": "first\n" + strings.Repeat("x", textfile.MaxSize+100) + "\nthird\nfourth"})
	testkit.Contains(t, d.says("read_file", `{"path":"a"}`, "1\tfirst\n2\txxx"), "the line has over 32 MB", "Continue with offset 3")
	d.gives("read_file", `{"path":"a","offset":3}`, "3\tthird\n4\tfourth")
}

func TestAnEditThatCannotBeIndentedSaysSo(t *testing.T) {
	d := newDesk(t, map[string]string{"a": "\t\tb()\n"})
	_, err := d.call("edit_file", `{"path":"a","old_text":"        b()","new_text":"        b()\n    } else {"}`)
	testkit.Fails(t, err, "Indent both as the file does", "1\t\t\tb()")
}
