//go:build unix

package e2e

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// waysToSave are what editors and shells make of a text.
var waysToSave = map[string]func(string) string{
	"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	"CR":           strings.NewReplacer("\n", "\r").Replace,
	"UTF-16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	},
}

func TestTextReachesTheModelHoweverItIsSaved(t *testing.T) {
	for name, save := range waysToSave {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, llmtest.Calling("", llmtest.Read("context")), llmtest.Say("Done."))
			f.configure(hook("UserPromptSubmit", "", "cat context") + hook("PreToolUse", "", "cat verdict"))
			f.write("context", save("hook 甲\nhook 乙\n"))
			f.write("verdict", save("{\n\"decision\": \" Deny \",\n\"reason\": \"不行\"}\n"))
			f.write("AGENTS.md", save("rule 甲\nrule 乙\n"))
			f.write(".claude/commands/fix.md", save("---\ndescription: Fix\n---\nfix $1\nfix 乙\n"))
			f.write(".agents/skills/a/SKILL.md", save("---\nname: 发布\ndescription: skill 甲\n---\nTag it.\n"))
			cmd := f.command("-p", "/fix 甲")
			cmd.Stdin = strings.NewReader(save("pipe 甲\npipe 乙\n"))
			f.finish(0, cmd)
			last := f.model.Last()
			testkit.Contains(t, last.Body, `hook 甲\nhook 乙`, `rule 甲\nrule 乙`, `fix 甲\nfix 乙`, `pipe 甲\npipe 乙`, "发布: skill 甲")
			testkit.Contains(t, last.LastResult(), "blocked the call: 不行")
		})
	}
}

func TestTextInALegacyEncodingIsReadOrElseNamesTheSetting(t *testing.T) {
	const gbk, settings = "\xd6\xd0\xce\xc4", "[[hooks.UserPromptSubmit]]\ncommand = 'cat context'\n"
	f := hooked(t, settings, llmtest.Say("Done."), llmtest.Say("Done."))
	f.write("context", "hook "+gbk)
	warnings := func() string {
		cmd := f.command("-p", "go")
		cmd.Stdin = strings.NewReader("pipe " + gbk)
		return f.finish(0, cmd).stderr
	}
	testkit.Contains(t, warnings(), "piped input is not UTF-8", "printed output that is not UTF-8", "legacy_encoding")
	f.configure(settings + "[tools]\nlegacy_encoding = 'gbk'\n")
	testkit.Lacks(t, warnings(), "not UTF-8")
	testkit.Contains(t, f.model.Last().Body, "hook 中文", "pipe 中文")
}

func TestAGuardWithAnUnknownDecisionBlocks(t *testing.T) {
	f := hooked(t, hook("PreToolUse", "", `echo '{"decision": "denied"}'`), llmtest.Calling("", llmtest.Read("a")), llmtest.Say("Done."))
	testkit.Contains(t, f.unasked(0).stderr, "a decision that is not allow, approve, ask, block or deny")
	testkit.Contains(t, f.model.Last().LastResult(), "blocked the call")
}

func TestANotebookMayHoldNaNAndABrokenOneSaysWhy(t *testing.T) {
	t.Parallel()
	const file = `{"cells": [{"cell_type": "code", "source": "x = 1", "outputs": [{"data": {"application/json": [NaN, -Infinity]}}]}]}`
	f := newFixture(t, llmtest.Calling("", llmtest.Read("a.ipynb"), llmtest.Read("b.ipynb"), llmtest.Edit("a.ipynb", "x = 1", "x = NaN")), llmtest.Say("Done."))
	f.write("a.ipynb", file)
	f.write("b.ipynb", "<<<<<<< HEAD\n"+file)
	f.unasked(0)
	results := f.model.Last().Results()
	testkit.Contains(t, results[0], "# %% [code cell 1]")
	testkit.Contains(t, results[1], "shown as plain text, because it is no JSON object")
	f.expect("a.ipynb", strings.Replace(file, "x = 1", "x = NaN", 1))
}
