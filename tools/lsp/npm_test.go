//go:build npm

package lsp

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"rein/internal/change"
	"rein/internal/config"
	"rein/internal/testkit"
	"rein/internal/testkit/mcptest"
)

func withReal(t *testing.T, command string, files map[string]string) *project {
	return newProject(t, map[string]config.LanguageServer{"real": {Command: command, Wait: time.Minute, Source: "test"}}, files)
}

func onPath(t *testing.T, command string) string {
	if _, err := exec.LookPath(command); err != nil {
		t.Skip(command, "is not on PATH")
	}
	return command
}

func fromNPM(t *testing.T, command string) string {
	dir := mcptest.Install(t, "language-servers-1", "pyright@1.1.414", "typescript-language-server@5.3.0", "typescript@5.9.3")
	return filepath.Join(dir, "node_modules", ".bin", command)
}

// rejectThenAccept proposes a change twice, and then takes it back by another write.
func (p *project) rejectThenAccept(file change.File, want ...string) {
	p.t.Helper()
	check := p.review(file)
	p.waitShown(want...)
	check.Close()
	check = p.review(file)
	p.waitShown(want...)
	p.land(check, []change.File{file}, want...)
	p.write(p.to(file.Path, file.Old))
	p.write(file, want...)
	p.write(p.to(file.Path, file.Old))
	testkit.Equal(p.t, p.told(), nil)
}

func TestNPMGopls(t *testing.T) {
	p := withReal(t, onPath(t, "gopls"), map[string]string{
		"go.mod":     "module shop\n\ngo 1.22\n",
		"tax/tax.go": "package tax\r\n\r\nvar Rate = 2\r\n",
		"main.go":    "package main\n\nimport \"shop/tax\"\n\nfunc main() { println(tax.Rate, old) }\n",
	})
	p.write(p.replacing("main.go", "func", "// It moves.\nfunc")) // with the server still cold
	p.rejectThenAccept(p.replacing("tax/tax.go", "Rate = 2", `税率, _ = "😀", missing`), "tax/tax.go:3:18: undefined: missing", "main.go:6:27: undefined: tax.Rate")

	files := []change.File{p.to("more.go", "package main\n\nvar more = nothing\n"), p.replacing("main.go", "old", "old, more")}
	check := p.review(files...)
	p.waitShown("more.go:3:12: undefined: nothing")
	p.land(check, files, "more.go:3:12: undefined: nothing")

	p.write(p.to("unasked/a.go", "package unasked\n\nvar A = none\n"), "unasked/a.go:3:9: undefined: none")
	files = []change.File{p.to("asked/b.go", "package asked\n\nvar B = none\n")}
	check = p.review(files...)
	p.waitShown("asked/b.go:3:9: undefined: none")
	p.land(check, files, "asked/b.go:3:9: undefined: none")

	moved := p.replacing("more.go", "nothing", "nothing + other")
	moved.From, moved.Path = moved.Path, "moved.go"
	check = p.review(moved)
	p.waitShown("moved.go:3:22: undefined: other")
	p.land(check, []change.File{moved}, "moved.go:3:22: undefined: other")

	testkit.Write(t, p.abs("tax/unread.go"), "package tax\n\nvar Free = 0\n") // by a command or the user
	p.write(p.replacing("main.go", "tax.Rate", "tax.Free"))
	testkit.Must(t, os.WriteFile(p.abs("unread.go"), []byte("package main\n\nvar _ = more\n"), 0o644))
	p.write(p.to("moved.go", ""), "main.go:6:38: undefined: more", "unread.go:3:9: undefined: more")
}

func TestNPMTypeScript(t *testing.T) {
	p := withReal(t, fromNPM(t, "typescript-language-server"), map[string]string{
		"tsconfig.json": `{"compilerOptions": {"lib": ["es5"], "types": []}}`,
		"税 1.ts":        "export const rate = 2;\r\n",
		"main.ts":       "import { rate } from './税 1';\nrate + old;\n",
	})
	p.write(p.replacing("main.ts", "rate +", "// It moves.\nrate +"))
	p.rejectThenAccept(p.replacing("税 1.ts", "rate = 2", `税率 = "😀" + missing`), "税 1.ts:1:25: Cannot find name 'missing'", "main.ts:1:10: Module")
}

func TestNPMPyright(t *testing.T) {
	p := withReal(t, fromNPM(t, "pyright-langserver"), map[string]string{"tax.py": "rate = 2\r\n", "main.py": "from tax import rate\nprint(rate, old)\n"})
	p.write(p.replacing("main.py", "print", "# It moves.\nprint"))
	p.rejectThenAccept(p.replacing("tax.py", "rate = 2", `税率 = "😀" + missing`), `tax.py:1:12: "missing" is not defined`, `main.py:1:17: "rate" is unknown`)

	files := []change.File{p.to("more.py", "more = nothing\n"), p.replacing("main.py", "print(rate", "from more import more\nprint(more")}
	check := p.review(files...)
	p.waitShown(`more.py:1:8: "nothing" is not defined`)
	p.land(check, files, `more.py:1:8: "nothing" is not defined`)
}

func TestNPMClangd(t *testing.T) {
	p := withReal(t, onPath(t, "clangd"), map[string]string{"main.c": "int a = old;\nint b = 2;\n"})
	p.write(p.replacing("main.c", "int a", "// It moves.\nint a"))
	p.rejectThenAccept(p.replacing("main.c", "= 2", "/* 税 */ = missing"), "main.c:3:17: Use of undeclared identifier 'missing'")
}
