package knowledge

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/internal/testkit"
)

func TestWhatCountsAsAnImport(t *testing.T) {
	files := map[string]string{"repo/app/a.md": "A", "repo/app/docs/风格 一.md": "B", "repo/app/README": "C", "repo/app/example.com": "D", "repo/app/types/node/x": ""}
	h := newHome(t, files)
	for text, want := range map[string]string{
		"@a.md": "a.md", "See @./a.md.": "a.md", "(@a.md), **@README**": "a.md README", "- item\n\n  @a.md#part": "a.md",
		"见@a.md的说明": "a.md", "见 @a.md，和“@README”。": "a.md README", `@docs/风格\ 一.md`: "docs/风格 一.md",
		"@a.md @a.md @docs/../a.md": "a.md", "`x` @a.md `y`": "a.md", "@~/repo/app/a.md": "a.md", "<important>\n@a.md\n</important>": "a.md",

		"`@a.md`": "", "``x ` @a.md``": "", "```\n@a.md\n```": "", "~~~\n@a.md": "", "text\n\n    @a.md": "", "> - ```\n>   @a.md": "",
		"<!--\n@a.md\n@a.md -->": "", "x <!-- @a.md -->": "", `\@a.md`: "", "me@example.com": "", "https://x.test/@README": "",
		"@types/node and @alice": "", "@ a.md @": "",
	} {
		h.write("repo/app/AGENTS.md", text)
		if k := h.load(); strings.Join(k.Files[1:], " ") != want || len(k.Notices) > 0 {
			t.Errorf("%q imports %q, notices %q", text, k.Files[1:], k.Notices)
		}
	}
}

func TestImportsNestFromTheirOwnFolderAndEndAtACycle(t *testing.T) {
	k := newHome(t, map[string]string{
		"config/AGENTS.md": "-> ../dotfiles/main.md", "dotfiles/main.md": "@more.md @~/notes.txt", "dotfiles/more.md": "1", "notes.txt": "2",
		"repo/app/CLAUDE.md": "@../docs/a.md", "repo/docs/a.md": "@deep/b.md", "repo/docs/deep/b.md": "\ufeffLAST\r\n@../a.md @../../app/CLAUDE.md",
	}).load()
	testkit.Equal(t, k.Files, []string{"~/config/AGENTS.md", "~/dotfiles/more.md", "~/notes.txt", "CLAUDE.md", "../docs/a.md", "../docs/deep/b.md"})
	testkit.Contains(t, k.Prompt, "<instructions file=\"../docs/deep/b.md\">\nLAST\n")
	testkit.Equal(t, len(k.Notices), 0)
}

func TestAnImportKeepsToTheLimitsOnLinksAndSecrets(t *testing.T) {
	h := newHome(t, map[string]string{
		"repo/app/.env": "PRIVATE", "diary.md": "PRIVATE", "repo/app/link.md": "-> ../../diary.md", "config/config.toml": "PRIVATE", "repo/app/out": "-> ../..",
	})
	for _, c := range []struct{ file, mention, want string }{
		{"repo/app/AGENTS.md", ".env", "secret"},
		{"repo/app/AGENTS.md", "../.git/config", "secret"},
		{"repo/app/AGENTS.md", "../../diary.md", "outside the repository"},
		{"repo/app/AGENTS.md", "~/diary.md", "outside the repository"},
		{"repo/app/AGENTS.md", filepath.Join(h.dir, "diary.md"), "outside the repository"},
		{"repo/app/AGENTS.md", "link.md", "outside the repository"},
		{"repo/app/AGENTS.md", "out/diary.md", "outside the repository"},
		{"repo/app/AGENTS.md", "docs/gone.md", "AGENTS.md imports docs/gone.md, which is not a file"},
		{"config/AGENTS.md", "config.toml", "secret"},
		{"config/AGENTS.md", "~/repo/app/.env", "secret"},
	} {
		h.write(c.file, "@"+c.mention)
		if k := h.load(); len(k.Files) != 1 || len(k.Notices) != 1 || !strings.Contains(k.Notices[0], c.want) {
			t.Errorf("@%s gives the files %q and the notices %q", c.mention, k.Files, k.Notices)
		}
		h.write(c.file, "")
	}
}

func TestImportsAreBounded(t *testing.T) {
	for name, c := range map[string]struct {
		text  func(i int) string
		files int
	}{
		"a chain":     {func(i int) string { return fmt.Sprintf("@%d.md", i+1) }, maxImportDepth},
		"many files":  {func(int) string { return "x" }, maxImportedFiles},
		"large files": {func(int) string { return strings.Repeat("x", maxInstructions) }, maxImportedBytes / maxInstructions},
	} {
		h, all := newHome(t, nil), ""
		for i := range c.files + 2 {
			h.write(fmt.Sprintf("repo/%d.md", i), c.text(i))
			all += fmt.Sprintf("@%d.md ", i)
		}
		if name == "a chain" {
			all = "@0.md"
		}
		h.write("repo/AGENTS.md", all)
		if k := h.load(); len(k.Files) != 1+c.files || len(k.Notices) != 1 {
			t.Errorf("%s: %d files, notices %q", name, len(k.Files), k.Notices)
		}
	}
}

func TestTheFoldersOfOtherAssistants(t *testing.T) {
	k := newHome(t, map[string]string{
		"repo/CLAUDE.md": "same", "repo/.claude/CLAUDE.md": "same", "repo/app/AGENTS.md": "one", "repo/app/.claude/CLAUDE.md": "two",
		".agents/skills/mine/SKILL.md": "-> ../../../dotfiles/mine.md", "dotfiles/mine.md": "shared",
		".agents/skills/both/SKILL.md": "weaker", "config/skills/both/SKILL.md": "stronger",
	}).load()
	testkit.Equal(t, k.Files, []string{"../CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md"})
	testkit.Contains(t, k.Prompt, "- both: stronger\n- mine: shared")
	text, err := callSkill(t, k, "mine")
	testkit.Must(t, err)
	testkit.Contains(t, text, "~/.agents/skills/mine/")
}

func TestNestedInstructions(t *testing.T) {
	h := newHome(t, map[string]string{
		"repo/app/AGENTS.md": "@api/AGENTS.md", "repo/app/api/AGENTS.md": "imported at the start", "repo/app/.claude/CLAUDE.md": "read at the start",
		"repo/app/web/AGENTS.md": "@style.md", "repo/app/web/CLAUDE.md": "a stand-in", "repo/app/web/style.md": "x", "repo/app/web/src/ui/CLAUDE.md": "x",
		"repo/lib/AGENTS.md": "x", "elsewhere/AGENTS.md": "x", "repo/app/bad/AGENTS.md": "-> ../.env", "repo/app/.env": "KEY=1",
		"repo/.gitignore": "node_modules", "repo/app/node_modules/pkg/AGENTS.md": "a stranger's",
	})
	nested := h.load().Nested
	find := func(paths, known string) string {
		var absolute, names []string
		for path := range strings.FieldsSeq(paths) {
			absolute = append(absolute, filepath.Join(h.dir, "repo/app", path))
		}
		files, notices := nested.Find(absolute, func(name string) bool { return name == known })
		for _, file := range files {
			names = append(names, file.Name)
		}
		return strings.Join(slices.Concat(names, notices), " ")
	}
	testkit.Equal(t, find("web/src/ui/new/a.js web", ""), "web/AGENTS.md web/style.md web/src/ui/CLAUDE.md")
	testkit.Equal(t, find("web/src/ui", "web/AGENTS.md"), "web/src/ui/CLAUDE.md")
	testkit.Equal(t, find("../lib/a.go", ""), "../lib/AGENTS.md")
	testkit.Equal(t, find(". .. main.go api/a.go .claude/x ../../elsewhere/a node_modules/pkg/a.js", ""), "")
	testkit.Contains(t, find("bad/a", ""), "bad/AGENTS.md is not loaded: it is a secret")
	testkit.Equal(t, find("bad/a", ""), "")
}
