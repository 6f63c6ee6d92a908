package tools

import "testing"

func TestAPlaceholderDoesNotReplaceCode(t *testing.T) {
	const code = "import os\n\ndef a():\n    return 1\n\ndef b():\n    return 2\n"
	write := func(content string) string { return NewCall("", writeFileArgs{"f", content}).Args }
	for line, refused := range map[string]bool{
		"# ... rest of the file unchanged ...":       true,
		"// ... existing code ...":                   true,
		"    /* ... */":                              true,
		"{/* ... other components ... */}":           true,
		"<!-- rest of the document is unchanged -->": true,
		"# Rest of the code remains the same":        true,
		"// (other methods omitted for brevity)":     true,
		"// rest of the code":                        true,
		"# <existing code>":                          true,
		"# [previous code remains]":                  true,
		"# keep the remaining functions":             true,
		"// Keep existing code":                      true,
		"# existing functions here":                  true,
		"-- previous content…":                       true,
		"... rest of file ...":                       true,
		"[... unchanged ...]":                        true,
		"func b() { /* unchanged */ }":               true,
		"# ... 其余代码保持不变 ...":                         true,
		"// 此处省略":                                    true,
		"（以下内容不变）":                                   true,

		"...":                                false,
		"  ...rest,":                         false,
		"const { a, ...others } = existing;": false,
		"f(args...) // pass the rest on":     false,
		"# Other values are unchanged":       false,
		"# Wait for the remaining workers":   false,
		"# Loading...":                       false,
		`print("# ... existing code ...")`:   false,
		"// 其他情况返回错误":                        false,
		"for (i--; i; ) rest(...same)":       false,
	} {
		d := newDesk(t, map[string]string{"f": code})
		d.says("read_file", `{"path":"f"}`, "def b")
		if args := write("import sys\n\ndef a():\n    return 3\n\n" + line + "\n"); refused {
			d.refuses("write_file", args, "placeholder")
			d.holds("f", code)
		} else {
			d.says("write_file", args, "Changed")
		}
	}
}

func TestAFileMayReallyHoldAPlaceholder(t *testing.T) {
	const line = "# ... rest of the file unchanged ...\n"
	d := newDesk(t, nil)
	write := func(content string) string { return NewCall("", writeFileArgs{"f", content}).Args }
	d.says("write_file", write("a\n"+line+"b\nc\nd\n"), "Created")
	d.says("write_file", write("A\n"+line+"B\nc\nd\n"), "Changed")
	d.says("write_file", write("A\n"+line+"B\nc\nd\n// ... existing code ...\n"), "Changed")
	d.refuses("write_file", write("A\n"+line+"B\n"+line), "placeholder")
	d.refuses("edit_file", NewCall("", editFileArgs{Path: "f", OldText: "B\nc\nd\n", NewText: "X\n" + line}).Args, "placeholder")
	d.says("edit_file", NewCall("", editFileArgs{Path: "f", OldText: "d\n", NewText: line}).Args, "Changed")
}
