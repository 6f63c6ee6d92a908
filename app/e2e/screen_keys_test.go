//go:build unix

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/termtest"
	"rein/ui/keys"
)

// keyTest tries one row of the key table. It presses the key by calling hit.
type keyTest func(t *testing.T, hit func(desk))

// TestEveryKey runs each key of the table, and fails for one that no test presses.
func TestEveryKey(t *testing.T) {
	tests := map[keys.Scope]map[string]keyTest{
		keys.Anywhere: anywhereKeys, keys.Composer: composerKeys, keys.Review: reviewKeys, keys.Field: fieldKeys,
		keys.Steps: stepsKeys, keys.Details: detailsKeys, keys.Confirm: confirmKeys, keys.Picker: pickerKeys,
		keys.Question: inquiryKeys, keys.RewindFiles: rewindFilesKeys,
	}
	for _, binding := range keys.Table {
		for _, key := range binding.Keys {
			t.Run(string(binding.Scope)+" "+key, func(t *testing.T) {
				t.Parallel()
				pressed := false
				if test := tests[binding.Scope][binding.Keys[0]]; test != nil {
					test(t, func(d desk) { pressed = true; d.Press(key) })
				}
				if !pressed {
					t.Error("no test presses this key")
				}
			})
		}
	}
}

func afterLongAnswer(t *testing.T) desk {
	d := sitDown(t, llmtest.Say(numberedRows("- item %02d", 70)))
	d.say("count", "item 70")
	return d
}

var anywhereKeys = map[string]keyTest{
	"ctrl+o": openLastChange,
	"shift+tab": func(t *testing.T, hit func(desk)) {
		d := sitDown(t, llmtest.Calling("", llmtest.Write("a", "x")), llmtest.Say("Refused."))
		hit(d)
		d.WaitFor("plan mode")
		d.enter("write")
		d.WaitFor("✗ denied", "Refused.")
		hit(d)
		d.waitIdle("Refused.")
	},
	"tab": func(t *testing.T, hit func(desk)) {
		d := sitDown(t)
		d.Type("/comp")
		d.waitSelected("/compact")
		hit(d)
		d.WaitFor("› /compact", "tab steps")
		hit(d)
		d.WaitFor("r rewind")
		hit(d)
		d.WaitGone("r rewind")
	},
	"pgup": func(t *testing.T, hit func(desk)) {
		d := afterLongAnswer(t)
		hit(d)
		d.WaitFor("item 30", "more below")
	},
	"pgdown": func(t *testing.T, hit func(desk)) {
		d := afterLongAnswer(t)
		d.Press("pgup")
		d.WaitGone("item 70")
		hit(d)
		d.WaitFor("item 70")
	},
	"esc": func(t *testing.T, hit func(desk)) {
		d := sitDown(t, llmtest.Hang())
		d.enter("wait")
		d.model.Wait(1)
		d.enter("and then")
		d.WaitFor("queued: and then")
		d.Press("ctrl+f")
		d.WaitFor("Search the chat")
		hit(d)
		d.WaitFor("esc interrupt", "queued: and then")
		hit(d)
		d.WaitFor("Interrupted.", "› and then")
	},
	"ctrl+c": func(t *testing.T, hit func(desk)) {
		d := sitDown(t, llmtest.Hang())
		d.enter("wait")
		d.model.Wait(1)
		d.Type("draft")
		d.WaitFor("› draft")
		hit(d)
		d.WaitFor("Type to queue", "again to quit")
		d.Press("left")
		d.WaitGone("again to quit")
		hit(d)
		d.WaitFor("Interrupted.")
		hit(d)
		if status := d.Wait(); status != 0 {
			t.Errorf("exit status %d", status)
		}
	},
	"ctrl+f": func(t *testing.T, hit func(desk)) {
		d := afterLongAnswer(t)
		hit(d)
		d.WaitFor("Search the chat")
		d.Type("ITEM 07")
		d.WaitFor("1 of 1")
		d.Press("enter")
		d.WaitFor("item 06", "item 08", emptyComposer)
	},
	"ctrl+y": func(t *testing.T, hit func(desk)) {
		d := sitDown(t, llmtest.Say("Use **this**:\n\n```go\n\tx := 1\n```\n"))
		d.say("how", "x := 1")
		hit(d)
		d.waitSelected("answer")
		d.Press("enter")
		d.waitCopied("Use **this**:\n\n```go\n\tx := 1")
	},
	"ctrl+z": func(t *testing.T, hit func(desk)) {
		f := newFixture(t)
		shell := exec.Command("bash", "--norc", "--noprofile", "-i")
		shell.Dir, shell.Env = f.dir, append(f.env, "PS1=ready:")
		d := desk{f, termtest.Start(t, shell, 80, 24)}
		d.WaitFor("ready:")
		d.Type(program + "\r")
		d.WaitFor(emptyComposer)
		d.Type("draft")
		d.WaitFor("› draft")
		hit(d)
		d.WaitUntil(func(screen string) bool { return strings.Contains(screen, "Stopped") && !d.AltScreen() })
		d.Type("fg\r")
		d.WaitFor("› draft")
		d.Type(" goes on")
		d.WaitFor("› draft goes on")
		d.Press("ctrl+c", "ctrl+c")
		d.WaitUntil(func(string) bool { return !d.AltScreen() })
	},
}

func afterTwoPrompts(t *testing.T) desk {
	d := sitDown(t, llmtest.Say("One."), llmtest.Say("Two."))
	d.say("older", "One.")
	d.say("newer", "Two.")
	return d
}

var composerKeys = map[string]keyTest{
	"ctrl+v": pasteWithNoClipboard,
	"enter": func(t *testing.T, hit func(desk)) {
		hold := make(chan struct{})
		d := sitDown(t, llmtest.Reply{Text: "One.", Hold: hold}, llmtest.Say("Two."))
		d.Type("first")
		hit(d)
		d.model.Wait(1)
		d.Type("second")
		hit(d)
		d.WaitFor("queued: second")
		close(hold)
		testkit.Contains(t, d.model.Wait(2).LastUser(), "second")
	},
	"shift+enter": func(t *testing.T, hit func(desk)) {
		d := sitDown(t, llmtest.Say("Fine."))
		d.Type("one")
		hit(d)
		d.Type("two\r")
		testkit.Contains(t, d.model.Wait(1).LastUser(), "one\ntwo")
	},
	"up": func(t *testing.T, hit func(desk)) {
		d := sitDown(t, llmtest.Hang())
		d.enter("first")
		d.model.Wait(1)
		d.enter("second")
		d.WaitFor("queued: second")
		hit(d)
		d.WaitFor("› second")
		d.WaitGone("queued")
		hit(d)
		hit(d)
		d.WaitFor("› first")
	},
	"down": func(t *testing.T, hit func(desk)) {
		d := afterTwoPrompts(t)
		d.Type("draft")
		d.Press("up", "up")
		d.WaitFor("› older")
		hit(d)
		d.WaitFor("› newer")
		hit(d)
		d.WaitFor("› draft")
	},
	"ctrl+r": func(t *testing.T, hit func(desk)) {
		d := afterTwoPrompts(t)
		hit(d)
		d.Type("old\r")
		d.WaitFor("› older")
	},
	"ctrl+g": func(t *testing.T, hit func(desk)) {
		d := newFixture(t).useEditor(`echo " and more" >> "$1"`).sit(80, 24)
		d.Type("draft")
		hit(d)
		d.WaitFor("› draft and more")
	},
	"?": func(t *testing.T, hit func(desk)) {
		d := sitDown(t)
		hit(d)
		d.WaitFor("Help", "Shift+Enter, Alt+Enter, Ctrl+J")
		d.Type("qwhy")
		hit(d)
		d.WaitFor("› why?")
	},
	"/": func(t *testing.T, hit func(desk)) {
		f := newFixture(t, llmtest.Say("Released."))
		f.write(".agents/skills/ship/SKILL.md", "---\nname: ship\ndescription: Cut a release\n---\nTag it first.\n")
		d := f.sit(80, 24)
		hit(d)
		d.WaitFor("/help", "/model")
		d.Type("shi")
		d.WaitFor("Cut a release")
		d.Type("\tv2\r")
		if request := d.model.Wait(1); !request.Contains("Tag it first.") || !request.Contains("v2") {
			t.Errorf("the model got %s", request.Body)
		}
	},
	"@": func(t *testing.T, hit func(desk)) {
		f := newFixture(t, llmtest.Say("Seen."))
		f.write("src/deep/my notes.txt", "the content")
		d := f.sit(80, 24)
		d.Type("看看")
		hit(d)
		d.Type("sdmn")
		d.waitSelected("src/deep/my notes.txt")
		d.Type("\t\r")
		if request := d.model.Wait(1); !request.Contains("the content") {
			t.Errorf("the model got %s", request.Body)
		}
	},
	"!": func(t *testing.T, hit func(desk)) {
		d := sitDown(t, llmtest.Say("Seen."))
		hit(d)
		d.Type("echo $((6*7))x\r")
		d.waitIdle("  42x")
		d.say("what was that", "Seen.")
		if requests := d.model.Requests(); len(requests) != 1 || !requests[0].Contains("42x") {
			t.Errorf("the model got %d requests", len(requests))
		}
	},
}
