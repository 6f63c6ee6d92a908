package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/internal/llm"
	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/internal/textfile"
	"rein/tools/patch"
)

func wrapped(body string) string { return "*** Begin Patch\n" + body + "*** End Patch\n" }

func patchArgs(body string) string { return NewCall("", applyPatchArgs{wrapped(body)}).Args }

func (d *desk) lacks(name string) {
	d.Helper()
	if _, err := os.Lstat(d.path(name)); err == nil {
		d.Errorf("%s exists", name)
	}
}

func TestAPatchAddsUpdatesMovesAndDeletes(t *testing.T) {
	d := newDesk(t, map[string]string{"app.py": "def a():\n    pass\n", "old": "gone\n", "说明.txt": "\xD6\xD0\r\none\r\n", "logo": "\x89PNG\x00\x00\x00\x01"})
	d.gives("apply_patch", patchArgs(`*** Add File: new/hello.txt
+Hello

+world
*** Update File: app.py
*** Move to: src/main.py
@@ def a():
-    pass
+    return 1
*** Update File: 说明.txt
@@
 中
-one
+文
*** Update File: logo
*** Move to: logo.png
*** Delete File: old
`), "Created new/hello.txt with 3 lines.\nMoved app.py to src/main.py (+1 −1 lines).\nChanged 说明.txt (+1 −1 lines).\n"+
		"Moved logo to logo.png (+0 −0 lines).\nDeleted old.")
	d.holds("new/hello.txt", "Hello\n\nworld\n")
	d.holds("src/main.py", "def a():\n    return 1\n")
	d.holds("说明.txt", "\xD6\xD0\r\n\xCE\xC4\r\n")
	d.holds("logo.png", "\x89PNG\x00\x00\x00\x01")
	for _, name := range []string{"app.py", "old", "logo"} {
		d.lacks(name)
	}
}

func TestHunks(t *testing.T) {
	const twins = "def a():\n    x = 1\n\ndef b():\n    x = 1\n"
	for name, c := range map[string]struct{ before, hunks, want, fault string }{
		"no @@ before the first":  {"a\nb\n", "-a\n+A\n", "A\nb\n", ""},
		"an anchor chooses":       {twins, "@@ def b():\n-    x = 1\n+    x = 2\n", "def a():\n    x = 1\n\ndef b():\n    x = 2\n", ""},
		"the first anchor":        {twins, "@@ def a():\n-    x = 1\n+    x = 2\n", "def a():\n    x = 2\n\ndef b():\n    x = 1\n", ""},
		"two anchors":             {"class A:\n def f():\n  1\nclass B:\n def f():\n  1\n", "@@ class B:\n@@  def f():\n-  1\n+  2\n", "class A:\n def f():\n  1\nclass B:\n def f():\n  2\n", ""},
		"an anchor twice":         {"def a():\n 1\n 2\n", "@@ def a():\n- 1\n+ 3\n@@ def a():\n- 2\n+ 4\n", "def a():\n 3\n 4\n", ""},
		"the anchor as context":   {twins, "@@ def b():\n def b():\n+    y\n", "def a():\n    x = 1\n\ndef b():\n    y\n    x = 1\n", ""},
		"like hunks in turn":      {"x\nm\nx\n", "@@\n-x\n+1\n@@\n-x\n+2\n", "1\nm\n2\n", ""},
		"shared context":          {"a\nb\nc\n", "@@\n-a\n+A\n b\n@@\n b\n-c\n+C\n", "A\nb\nC\n", ""},
		"the end of the file":     {"x\nm\nx\n", "@@\n-x\n+2\n*** End of File\n", "x\nm\n2\n", ""},
		"added at the end":        {"a\n", "@@\n+b\n", "a\nb\n", ""},
		"added below an anchor":   {"a\nc\n", "@@ a\n+b\n", "a\nb\nc\n", ""},
		"numbered":                {"x\nx\nx\n", "@@ -2,1 +2,1 @@\n-x\n+y\n@@ -3,0 +4 @@ x\n+z\n", "x\ny\nx\nz\n", ""},
		"bare blank context":      {"a\n\nb\n", "@@\n a\n\n-b\n+c\n\n", "a\n\nc\n", ""},
		"blank context past last": {"a\n", "@@\n-a\n+b\n \n", "b\n", ""},
		"an empty file":           {"", "@@\n+a\n", "a\n", ""},
		"emptied":                 {"a\n", "@@\n-a\n", "", ""},
		"no final newline":        {"a\r\nb", "@@\n b\n+c\n", "a\r\nb\r\nc", ""},
		"a final newline added":   {"a", "@@\n-a\n\\ No newline at end of file\n+a\n", "a\n", ""},
		"mixed endings":           {"a\r\nb\nc\r\n", "@@\n a\n-b\n+B\n c\n", "a\r\nB\nc\r\n", ""},
		"a byte order mark":       {"\uFEFFa\n", "@@\n-a\n+b\n", "\uFEFFb\n", ""},
		"UTF-16":                  {"\xFF\xFEa\x00\n\x00", "@@\n-a\n+b\n", "\xFF\xFEb\x00\n\x00", ""},
		"spaces for tabs":         {"f {\n\ta  \n\tb\n}\n", "@@\n     a\n-    b\n+    c\n", "f {\n\ta  \n\tc\n}\n", ""},
		"a patch as content":      {"*** End Patch\nx\n", "@@\n *** End Patch\n-x\n+*** Delete File: a\n", "*** End Patch\n*** Delete File: a\n", ""},

		"a name's start":         {"class AB:\n 1\nclass A:\n 1\n", "@@ class A\n- 1\n+ 2\n", "class AB:\n 1\nclass A:\n 2\n", ""},
		"a name in a comment":    {"# def b\ndef a():\n 1\ndef b():\n 1\n", "@@ def b\n- 1\n+ 2\n", "# def b\ndef a():\n 1\ndef b():\n 2\n", ""},
		"the second of a name":   {"def f():\n 1\ndef g():\n 2\ndef f():\n 2\n", "@@ def f():\n- 2\n+ 3\n", "def f():\n 1\ndef g():\n 2\ndef f():\n 3\n", ""},
		"context above it":       {twins, "@@ def b():\n \n def b():\n+    y\n", "def a():\n    x = 1\n\ndef b():\n    y\n    x = 1\n", ""},
		"loose in its function":  {" def a():\n  1\ndef b():\n 1\n", "@@ def a():\n- 1\n+ 2\n", " def a():\n  2\ndef b():\n 1\n", ""},
		"an anchor of no block":  {"import a\nimport b\nx\n", "@@ import a\n-x\n+y\n", "import a\nimport b\ny\n", ""},
		"like additions in turn": {"a\nx\na\n", "@@ a\n+1\n@@ a\n+2\n", "a\n1\nx\na\n2\n", ""},
		"unlike blank context":   {"a\n  \nb\n\nc\n", "@@\n a\n \n b\n \n-c\n+d\n", "a\n  \nb\n\nd\n", ""},
		"a careless anchor":      {"def a():\n 1\ndef b():\n 2\n 3\n 4\n", "@@ def a():\n  2\n- 3\n+ 5\n  4\n", "def a():\n 1\ndef b():\n 2\n 5\n 4\n", ""},
		"a long signature":       {"def a(\n x,\n):\n 1\n", "@@ def a(\n- 1\n+ 2\n", "def a(\n x,\n):\n 2\n", ""},
		"a diff's header":        {"a\n", "--- a/f\n+++ b/f\n@@ ... @@\n-a\n+b\n", "b\n", ""},

		"a later function":       {"def a():\n 1\ndef b():\n 2\n", "@@ def a():\n- 2\n+ 3\n", "", "fits at line 4, which is past"},
		"functions out of order": {twins + "def c():\n    x = 1\n", "@@ def b():\n-    x = 1\n+y\n@@ def a():\n-    x = 1\n+z\n", "", "order of the file"},
		"methods out of order":   {"a() {\n x\n}\nb() {\n x\n y\n}\nc() {\n x\n}\n", "@@ b() {\n- y\n+ z\n@@ a() {\n- x\n+ z\n", "", "order of the file"},
		"added out of order":     {twins, "@@ def b():\n+y\n@@ def a():\n+z\n", "", "order of the file"},
		"added below twins":      {"a\nx\na\n", "@@ a\n+1\n", "", "more than once"},
		"added after context":    {twins, "@@\n def a():\n@@\n+y\n", "", "Give it lines of context"},
		"a placeholder":          {twins, "@@\n def a():\n-    x = 1\n-\n-def b():\n-    x = 1\n+# ... existing code ...\n", "", "placeholder"},
		"two places":             {twins, "@@\n-    x = 1\n+    x = 2\n", "", "fits more than once, at lines 2 and 5"},
		"the wrong function":     {"def a():\n 1\ndef b():\n 2\n", "@@ def b():\n- 1\n+ 3\n", "", "only above"},
		"a missing anchor":       {twins, "@@ def c():\n-    x = 1\n+y\n", "", "after @@ that was not found"},
		"a miss":                 {"timeout = 30\n", "@@\n-timeout = 60\n+x\n", "", "hunk 1 was not found. The closest lines are:\n1\ttimeout = 30"},
		"a look-alike":           {"it’s\n", "@@\n-it's\n+x\n", "", "U+2019"},
		"no sign":                {"a\n", "@@\na\n+b\n", "", "line 4 of the patch"},
		"no change":              {"a\n", "@@\n a\n", "", "nothing would change"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, map[string]string{"f": c.before})
			if args := patchArgs("*** Update File: f\n" + c.hunks); c.fault != "" {
				d.refuses("apply_patch", args, c.fault)
				d.holds("f", c.before)
			} else {
				d.says("apply_patch", args, "Changed f")
				d.holds("f", c.want)
			}
		})
	}
}

// A hunk may be refused as ambiguous, but it never lands in the wrong place.
func TestAPatchMadeFromADiffGivesThatDiff(t *testing.T) {
	numbers := regexp.MustCompile(`(?m)^@@ .* @@$`)
	text := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "  d\n", "\n", "中\n", "}\n"}), 0, 40)
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), []string{}
		for _, line := range before {
			if rapid.IntRange(0, 9).Draw(t, "kept") > 0 {
				after = append(after, line)
			}
			if rapid.IntRange(0, 9).Draw(t, "added") == 0 {
				after = append(after, "new\n")
			}
		}
		old, want := strings.Join(before, ""), strings.Join(after, "")
		hunks, numbered := diff.Unified(old, want), rapid.Bool().Draw(t, "numbered")
		if hunks == "" {
			return
		} else if !numbered {
			hunks = numbers.ReplaceAllString(hunks, "@@")
		}
		if rapid.Bool().Draw(t, "crlf") {
			old, want = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(want, "\n", "\r\n")
		}
		operations, err := patch.Parse(wrapped("*** Update File: f\n" + hunks))
		if err != nil {
			t.Fatal(err)
		}
		got, err := textfile.Patch(old, operations[0].Hunks)
		if err != nil && (numbered || !strings.Contains(err.Error(), "more than once")) || err == nil && got != want {
			t.Fatalf("got %q, %v; want %q from\n%s", got, err, want, hunks)
		}
	})
}

func TestAPatchIsWholeOrNothing(t *testing.T) {
	for body, fault := range map[string]string{
		"*** Update File: b\n-nope\n+x\n":                  "cannot update b",
		"*** Delete File: missing\n":                       "does not exist",
		"*** Add File: b\n+x\n":                            "have not read it",
		"*** Update File: a\n*** Move to: b\n":             "it exists",
		"*** Add File: ../outside\n+x\n":                   "outside the workspace",
		"*** Delete File: folder\n":                        "folder",
		"*** Update File: secret\n-nope\n+x\n":             "no lines are shown",
		"*** Add File: c\nx\n":                             "must start with +",
		"*** Update File: b\n":                             "no change",
		"*** End Patch\nnpm test\n*** Begin Patch\n":       "belongs to no file",
		"*** Add File: c\n+1\n*** Add File: c/under\n+2\n": "c",
	} {
		d := newDesk(t, map[string]string{"a": "1\n", "b": "2\n", "folder/x": "", "secret": "hush\n"})
		d.refuses("apply_patch", patchArgs("*** Add File: made/new\n+x\n*** Update File: a\n-1\n+one\n"+body), fault)
		d.holds("a", "1\n")
		d.holds("b", "2\n")
		d.lacks("made")
	}
	newDesk(t, nil).refuses("apply_patch", `{"input": "*** Begin Patch\n*** Add File: a\n+cut sh"}`, "cut short")
}

func TestDeletingAndAddingAFileRewritesIt(t *testing.T) {
	d := newDesk(t, map[string]string{"a": "\uFEFFone\r\n"})
	const rewrite = "*** Delete File: a\n*** Add File: a\n"
	d.gives("apply_patch", patchArgs(rewrite+"+two\n"), "Changed a (+1 −1 lines).")
	d.holds("a", "\uFEFFtwo\r\n")
	d.refuses("apply_patch", patchArgs(rewrite+"+// ... existing code ...\n"), "placeholder")
	d.put("a", "the user's\n")
	d.refuses("apply_patch", patchArgs(rewrite+"+three\n"), "changed since you read it")
}

func TestAPatchArrivesInManyWrappings(t *testing.T) {
	const content = "+echo \"$HOME\" `it's` \\n\n"
	body := wrapped("*** Add File: a\n" + content)
	quoted := "'" + strings.ReplaceAll(body, "'", `'\''`) + "'"
	call := func(tool, key, value string) llm.Call {
		args, _ := json.Marshal(map[string]string{key: value})
		return llm.Call{Name: tool, Args: string(args)}
	}
	run := func(command string) llm.Call { return call(RunTool, "command", command) }
	for name, c := range map[string]struct {
		call llm.Call
		path string // or else it is refused
	}{
		"fenced":        {call("apply_patch", "input", "```diff\n"+body+"```"), "a"},
		"CRLF":          {call("apply_patch", "input", "\n"+strings.ReplaceAll(body, "\n", "\r\n")), "a"},
		"a whole call":  {call("apply_patch", "input", "apply_patch <<'EOF'\n"+body+"EOF"), "a"},
		"bare heredoc":  {call("apply_patch", "input", "<<\"EOF\"\n"+body+"EOF\n"), "a"},
		"a cell":        {call("apply_patch", "input", "%%bash\napply_patch <<\"EOF\"\n"+body+"EOF"), "a"},
		"a fenced call": {call("apply_patch", "input", "```bash\napply_patch <<'EOF'\n"+body+"EOF\n```"), "a"},
		"a stray EOF":   {call("apply_patch", "input", body+"EOF\n"), "a"},
		"as a command":  {call("apply_patch", "command", "cd web && apply_patch <<'EOF'\n"+body+"EOF"), "web/a"},
		"set -e":        {run("set -e\napply_patch <<'EOF'\n" + body + "EOF"), "a"},
		"heredoc":       {run("apply_patch <<'PATCH'\n" + body + "PATCH\n"), "a"},
		"cd":            {run("cd web && applypatch <<\"EOF\"\n" + body + "EOF"), "web/a"},
		"argument":      {run("apply_patch " + quoted), "a"},
		"pipe":          {run("cat <<'EOF' | apply_patch 2>&1\n" + body + "EOF"), "a"},
		"substitution":  {run("apply_patch \"$(cat <<'EOF'\n" + body + "EOF\n)\""), "a"},
		"a folder":      {NewCall(RunTool, map[string]string{"command": "apply_patch " + quoted, "workdir": "web"}), "web/a"},
		"a list":        {NewCall(RunTool, map[string][]string{"command": {"apply_patch", body}}), "a"},
		"in a shell":    {run("bash -lc '" + strings.ReplaceAll("apply_patch <<'E'\n"+body+"E", "'", `'\''`) + "'"), "a"},
		"with a second": {run("apply_patch <<'EOF' && make\n" + body + "EOF"), ""},
		"and after":     {run("apply_patch <<'EOF'\n" + body + "EOF\nmake"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, map[string]string{"web/x": ""})
			sh := shell.New(shell.Options{Dir: d.Root, Env: os.Environ()})
			defer sh.Close()
			action, err := Registry(slices.Concat(d.tools, Commands(sh, d.Workspace, 0))).Prepare(c.call)
			if c.path == "" {
				testkit.Fails(t, err, "call it by itself")
				return
			}
			testkit.Must(t, err)
			_, err = d.land([]*Action{action}, slices.Clone[[]change.File])
			testkit.Must(t, err)
			d.holds(c.path, content[1:])
		})
	}
	if sent, err := patch.InCommand("cat > notes.md <<'EOF'\napply_patch\n" + body + "EOF"); sent != nil || err != nil {
		t.Errorf("a command that only mentions a patch was taken for one: %v, %v", sent, err)
	}
}

func TestAModelIsOfferedTheEditingToolsThatItKnows(t *testing.T) {
	all := newDesk(t, nil).tools
	for _, c := range []struct{ model, disabled, want string }{
		{"gpt-5.3-codex", "", "[apply_patch]"},
		{"claude-sonnet-5", "", "[write_file edit_file]"},
		{"gpt-5.3-codex", "apply_patch", "[write_file edit_file]"},
		{"gpt-5.3-codex", "write_file", "[edit_file]"},
	} {
		var names []string
		for _, tool := range Registry(nil).With(all, []string{c.disabled}).OfferedTo(c.model).Definitions()[4:] {
			names = append(names, tool.Name)
		}
		if fmt.Sprint(names) != c.want {
			t.Errorf("%+v: got %v", c, names)
		}
	}
}
