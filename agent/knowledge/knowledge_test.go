package knowledge

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rein/internal/testkit"
	"rein/internal/textfile"
	"rein/tools"
)

// home is a home folder with the repository ~/repo and the workspace ~/repo/app.
type home struct {
	t   testing.TB
	dir string
}

func newHome(t testing.TB, files map[string]string) home {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	h := home{t, dir}
	h.write("repo/.git/config", "url = https://TOKEN@example.com")
	h.write("repo/.git/HEAD", "ref: refs/heads/主线\n")
	h.write("repo/app/main.go", "")
	for name, text := range files {
		h.write(name, text)
	}
	return h
}

// write makes a file or, if text starts with "-> ", a link.
func (h home) write(name, text string) {
	path := filepath.Join(h.dir, name)
	_ = os.Remove(path)
	if target, ok := strings.CutPrefix(text, "-> "); ok {
		testkit.Must(h.t, os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(target, path))
	} else {
		testkit.Write(h.t, path, text)
	}
}

func (h home) options(workspace string) Options {
	config := filepath.Join(h.dir, "config")
	return Options{
		Workspace: tools.Workspace{Root: filepath.Join(h.dir, workspace), Home: h.dir}, ConfigDir: config,
		Hidden: func(path string) bool { return filepath.Base(path) == ".env" || strings.HasPrefix(path, config) },
	}
}

func (h home) loadIn(workspace string) Knowledge { return Load(h.options(workspace)) }
func (h home) load() Knowledge                   { return h.loadIn("repo/app") }

func callSkill(t *testing.T, k Knowledge, name string) (string, error) {
	action, err := k.Tools()[0].Prepare(fmt.Sprintf(`{"name":%q}`, name))
	if err != nil {
		return "", err
	}
	result, err := action.Run(t.Context(), tools.Grant{})
	return result.Text, err
}

func TestNothingFoundAddsNothing(t *testing.T) {
	if k := newHome(t, nil).load(); k.Prompt != "" || len(k.Files)+len(k.Notices)+len(k.Tools()) > 0 {
		t.Errorf("%+v", k)
	}
}

func TestInstructionsRunFromTheUserDownToTheWorkspace(t *testing.T) {
	k := newHome(t, map[string]string{
		"config/AGENTS.md": "-> ../dotfiles/rules.md", "dotfiles/rules.md": "ONE",
		"repo/AGENTS.md": "TWO", "repo/CLAUDE.md": "WRONG", "AGENTS.md": "WRONG", "repo/app/sub/AGENTS.md": "WRONG",
		"repo/app/AGENTS.md": " \n", "repo/app/CLAUDE.md": "-> ../docs/app.txt", "repo/docs/app.txt": "THREE",
	}).load()
	if want := []string{"~/config/AGENTS.md", "../AGENTS.md", "CLAUDE.md"}; !slices.Equal(k.Files, want) || len(k.Notices) > 0 {
		t.Errorf("files %q, notices %q", k.Files, k.Notices)
	}
	one, two, three := strings.Index(k.Prompt, "ONE"), strings.Index(k.Prompt, "TWO"), strings.Index(k.Prompt, "THREE")
	if !strings.HasPrefix(k.Prompt, "\n\nFollow") || one < 0 || two < one || three < two || strings.Contains(k.Prompt, "WRONG") {
		t.Error(k.Prompt)
	}
}

func TestAFileWithTwoNamesLoadsOnce(t *testing.T) {
	k := newHome(t, map[string]string{"repo/AGENTS.md": "ONCE", "repo/app/AGENTS.md": "-> ../AGENTS.md"}).load()
	if strings.Count(k.Prompt, "ONCE") != 1 {
		t.Error(k.Prompt)
	}
}

func TestADotfilesRepositoryIsNotTheProject(t *testing.T) {
	k := newHome(t, map[string]string{".git/HEAD": "", "AGENTS.md": "home", "diary.txt": "private", "unpacked/AGENTS.md": "-> ../diary.txt"}).loadIn("unpacked")
	if k.Prompt != "" || len(k.Notices) != 1 {
		t.Errorf("%+v", k)
	}
}

func TestWhatCannotBeUsedCostsOneNotice(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"repo/app/AGENTS.md", "-> ../../outside/x/SKILL.md", "outside the repository"},
		{"repo/app/AGENTS.md", "-> .env", "secret"},
		{"repo/app/AGENTS.md", "-> ../.git/config", "secret"},
		{"repo/app/AGENTS.md", "-> gone.md", "gone.md does not exist"},
		{"repo/app/AGENTS.md", "-> AGENTS.md", "AGENTS.md is not loaded"},
		{"repo/app/AGENTS.md", "-> ..", "a folder"},
		{"repo/app/AGENTS.md", "\xd6\xd0\xce\xc4", "save it as UTF-8"},
		{"repo/app/AGENTS.md", "\x7fELF\x00\x00", "save it as UTF-8"},
		{"repo/app/AGENTS.md", strings.Repeat("x", maxFile+1), "larger than 1 MB"},
		{"config/AGENTS.md", "-> ../repo/app/.env", "secret"},
		{"repo/app/.claude/skills", "-> ../../../outside", "outside the repository"},
		{"repo/app/.claude/skills/x/SKILL.md", "-> ../../../.env", "secret"},
		{"repo/app/.claude/skills/x/SKILL.md", "---\nname: x\nbody", "no closing ---"},
	} {
		k := newHome(t, map[string]string{"repo/app/.env": "KEY=1", "outside/x/SKILL.md": "private", c.file: c.text}).load()
		if k.Prompt != "" || len(k.Notices) != 1 || !strings.Contains(k.Notices[0], c.want) {
			t.Errorf("%s as %.30q: prompt %.80q, notices %q", c.file, c.text, k.Prompt, k.Notices)
		}
	}
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("一条规则\n", 20_000)
	h := newHome(t, map[string]string{"repo/AGENTS.md": long, "repo/app/AGENTS.md": "NEAREST", "repo/app/.agents/skills/long/SKILL.md": long})
	for i := range maxSkills {
		h.write(fmt.Sprintf("config/skills/s%d/SKILL.md", i), "x")
	}
	k := h.load()
	if len(k.Prompt) > maxInstructions+4000 || !strings.Contains(k.Prompt, "NEAREST") || len(k.Skills) != maxSkills || len(k.Notices) != 2 {
		t.Errorf("%d bytes, %d skills, notices %q", len(k.Prompt), len(k.Skills), k.Notices)
	}
	if text, err := callSkill(t, k, "long"); err != nil || len(text) > tools.MaxResult || !strings.HasSuffix(text, "Read the rest in .agents/skills/long/SKILL.md]") {
		t.Errorf("%d bytes, %v", len(text), err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "---\nname: 发布\ndescription: Cut a release\n---\n\nStep one.\nStep two.\n"
	see := func(text string) string {
		k := newHome(t, map[string]string{"repo/AGENTS.md": text, "repo/.agents/skills/x/SKILL.md": text}).load()
		body, err := callSkill(t, k, "发布")
		return fmt.Sprint(k.Prompt, k.Notices, body, err)
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	want := see(clean)
	for _, text := range []string{"\ufeff" + clean, crlf, wide, "\n\n" + clean + "\n\n", strings.ReplaceAll(clean, "\n", "\r"), strings.Replace(clean, "description", "\x1b[1mdescription", 1)} {
		if got := see(text); got != want {
			t.Errorf("%q gives\n%s", text, got)
		}
	}
}

func TestTheLegacyEncodingApplies(t *testing.T) {
	h := newHome(t, map[string]string{"repo/AGENTS.md": "\xd6\xd0\xce\xc4"})
	codec, err := textfile.NewCodec("gbk")
	testkit.Must(t, err)
	options := h.options("repo")
	options.Codec = codec
	testkit.Contains(t, Load(options).Prompt, "中文")
}

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		"---\nname: pdf\ndescription: Fill forms\n---\nBody":                           "pdf: Fill forms",
		"---\nname: 'pdf'\ndescription: \"Say \\\"hi\\\"\" # why\n---":                 `pdf: Say "hi"`,
		"---\ndescription: >-\n  Fill\n\n  forms: all\nmetadata:\n  name: no\n---":     "folder: Fill forms: all",
		"---\ndescription: |\n  Fill\n  ---\n  forms\n---":                             "folder: Fill --- forms",
		"---\ndescription: Use when: forms\n  need filling\n---":                       "folder: Use when: forms need filling",
		"---\nargument-hint: [a] [b]\ndescription: [beta] forms\n---":                  "folder: [beta] forms",
		"---\ndescription: Fill\nforms\n# a comment\ntools:\n- a\n---":                 "folder: Fill forms",
		"--- \n\n  Name : My Skill\n  DESCRIPTION:Fill\n--- \t\nBody":                  "My-Skill: Fill",
		"---\nname：表单\ndescription: 用途：填写\n---":                                        "表单: 用途：填写",
		"---\nname: 2048\ndescription: no\n---":                                        "2048: no",
		"---\nname:\n---\n\n# Fill forms\nBody":                                        "folder: Fill forms",
		"Fill forms\n\n---\nname: not front matter\n---":                               "folder: Fill forms",
		"---\ndescription: Fill forms\ndisable-model-invocation: false\n...\nThe body": "folder: Fill forms",
	} {
		k := newHome(t, map[string]string{"repo/.claude/skills/folder/SKILL.md": text}).load()
		if !strings.HasSuffix(k.Prompt, "\n- "+want) {
			t.Errorf("%q gives %q %q", text, k.Prompt, k.Notices)
		}
	}
}

func TestSkillsLoadOnDemand(t *testing.T) {
	skill := func(description string) string {
		return "---\ndescription: " + description + "\n---\nBODY of " + description
	}
	h := newHome(t, map[string]string{
		"repo/app/.agents/skills/ship/SKILL.md": skill("near"), "repo/app/.claude/skills": "-> ../.agents/skills",
		"repo/.claude/skills/ship/SKILL.md": skill("far"), "repo/.claude/skills/README.md": "not a skill", "repo/app/.env": "KEY=1",
		"config/skills/ship/SKILL.md": skill("own"), "config/skills/notes/SKILL.md": skill("mine"),
		"config/skills/deploy/SKILL.md": skill("by hand\ndisable-model-invocation: true"),
	})
	k := h.load()
	if !strings.HasSuffix(k.Prompt, "first.\n- notes: mine\n- ship: near") || len(k.Skills) != 3 || len(k.Notices) > 0 {
		t.Errorf("%+v", k)
	}
	if text, err := callSkill(t, k, "/Ship"); err != nil || text != "Skill ship. The files that it names are in .agents/skills/ship/\n\nBODY of near" {
		t.Errorf("%q, %v", text, err)
	}
	if text, err := callSkill(t, k, "notes"); err != nil || !strings.Contains(text, "~/config/skills/notes/\n\nBODY of mine") {
		t.Errorf("%q, %v", text, err)
	}
	if _, err := callSkill(t, k, "../ship"); err == nil {
		t.Error("an unknown skill was loaded")
	}
	h.write("repo/app/.agents/skills/ship/SKILL.md", "-> ../../../.env")
	if text, err := callSkill(t, k, "ship"); err == nil {
		t.Errorf("a link made after the start gave %q", text)
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, skills := range []int{0, 5} {
		b.Run(fmt.Sprint(skills, " skills"), func(b *testing.B) {
			text := strings.Repeat("A line of instructions.\n", 150)
			h := newHome(b, map[string]string{"repo/AGENTS.md": text})
			for i := range skills {
				h.write(fmt.Sprintf("repo/.agents/skills/s%d/SKILL.md", i), "---\ndescription: Does a thing\n---\n"+text)
			}
			b.ReportAllocs()
			for b.Loop() {
				h.load()
			}
		})
	}
}
