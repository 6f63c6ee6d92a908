//go:build unix

package e2e

import (
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/termtest"
)

func showsHelp(start func(*testing.T) desk, first string) keyTest {
	return func(t *testing.T, hit func(desk)) {
		d := start(t)
		hit(d)
		d.WaitFor("Help", first)
	}
}

func inReview(t *testing.T) desk { return twoHunks(t).reviewing(120, 40) }

var reviewKeys = map[string]keyTest{
	"y": func(t *testing.T, hit func(desk)) {
		d := inReview(t)
		d.expect("list.txt", listBefore)
		hit(d)
		d.waitIdle("1 file changed: list.txt")
		d.expect("list.txt", listAfter)
	},
	"n": func(t *testing.T, hit func(desk)) {
		d := inReview(t)
		hit(d)
		d.waitIdle("✗ rejected")
		d.expect("list.txt", listBefore)
	},
	"space": func(t *testing.T, hit func(desk)) {
		d := inReview(t)
		hit(d)
		d.WaitFor("+1 −1")
		d.Press("y")
		d.waitIdle("All done.")
		d.expect("list.txt", strings.Replace(listBefore, "row 38", "end change", 1))
	},
	"A": acceptTheTurnsEdits,
	"]": moves(inChangeSet, "", "file 1 of 3", "file 2 of 3"),
	"[": moves(inChangeSet, "]", "file 2 of 3", "file 1 of 3"),
	"x": func(t *testing.T, hit func(desk)) {
		d := inChangeSet(t)
		hit(d)
		d.WaitFor("1 file dropped")
		d.Press("y")
		d.waitIdle("2 files changed: b.txt, c.txt")
		d.expect("a.txt", absent)
	},
	"e": func(t *testing.T, hit func(desk)) {
		d := twoHunks(t).useEditor(`text=$(sed 's/top change/my own/' "$1"); printf '%s' "$text" > "$1"`).reviewing(120, 40)
		hit(d)
		d.WaitFor("edited by you", "my own", "y accept")
		d.expect("list.txt", listBefore)
		d.Press("y")
		d.waitIdle("All done.")
		d.expect("list.txt", strings.Replace(listAfter, "top change", "my own", 1))
	},
	"a": func(t *testing.T, hit func(desk)) {
		touch := func(name string) llmtest.Reply {
			return llmtest.Calling("", llmtest.Run("touch "+name))
		}
		f := newFixture(t, touch("a"), touch("b"), llmtest.Say("All done."))
		f.configure(askFirst)
		d := f.reviewing(100, 30)
		hit(d)
		d.WaitFor("› run(touch")
		d.Press("ctrl+u")
		d.Type("rnu(touch *)\r")
		d.WaitFor("this rule:")
		d.Press("ctrl+u")
		d.Type("run(touch *)\r")
		d.WaitFor("Always allow run(touch *)", "y accept and save")
		d.expect("a", absent)
		d.Press("y")
		d.waitIdle("All done.")
		d.expect("b", "")
	},
	"f": func(t *testing.T, hit func(desk)) {
		d := inReview(t)
		hit(d)
		d.WaitFor("Why not?")
		d.Type("you may keep row 2\r")
		testkit.Contains(t, d.model.Wait(3).LastResult(), "you may keep row 2")
		d.expect("list.txt", listBefore)
	},
	"j": func(t *testing.T, hit func(desk)) {
		d := inReview(t)
		hit(d)
		d.WaitFor("hunk 2 of 2")
	},
	"k": func(t *testing.T, hit func(desk)) {
		d := inReview(t)
		d.Press("j")
		d.WaitFor("hunk 2 of 2")
		hit(d)
		d.WaitFor("hunk 1 of 2")
	},
	"s": func(t *testing.T, hit func(desk)) {
		d := inReview(t)
		hit(d)
		d.WaitUntil(func(string) bool {
			_, old := d.Find("row 02")
			_, changed := d.Find("top change")
			return old == changed
		})
	},
	"down": func(t *testing.T, hit func(desk)) {
		d := twoHunks(t).reviewing(60, 18)
		d.WaitFor("row 01", "more rows")
		hit(d)
		hit(d)
		d.WaitGone("row 01")
	},
	"up": func(t *testing.T, hit func(desk)) {
		d := twoHunks(t).reviewing(60, 18)
		d.Press("down", "down")
		d.WaitGone("row 01")
		hit(d)
		hit(d)
		d.WaitFor("row 01")
	},
	"?": showsHelp(inReview, "Accept what is kept"),
}

func inReason(t *testing.T) desk {
	d := inReview(t)
	d.Press("f")
	d.WaitFor("Why not?")
	d.Type("one")
	return d
}

var fieldKeys = map[string]keyTest{
	"ctrl+t": allowForTheConversation,
	"enter":  moves(inReason, "", "› one", "rejected: one"),
	"shift+enter": func(t *testing.T, hit func(desk)) {
		d := inReason(t)
		hit(d)
		d.Type("two\r")
		testkit.Contains(t, d.model.Wait(3).LastResult(), "one\ntwo")
	},
}

// moves tests a key that, pressed after some others, brings a text on the screen.
func moves(start func(*testing.T) desk, first, from, to string) keyTest {
	return func(t *testing.T, hit func(desk)) {
		d := start(t)
		d.Press(strings.Fields(first)...)
		d.WaitFor(from)
		d.WaitGone(to)
		hit(d)
		d.WaitFor(to)
	}
}

func inSteps(t *testing.T) desk { return amongSteps(t) }

var stepsKeys = map[string]keyTest{
	"u": takeBackAStep,
	"q": func(t *testing.T, hit func(desk)) {
		d := amongSteps(t)
		hit(d)
		d.waitIdle("All done.")
	},
	"enter": moves(inSteps, "k", "Steps 2 of 3", "a needle"),
	"j":     moves(inSteps, "g", "Steps 1 of 3", "Steps 2 of 3"),
	"k":     moves(inSteps, "", "Steps 3 of 3", "Steps 2 of 3"),
	"g":     moves(inSteps, "", "Steps 3 of 3", "Steps 1 of 3"),
	"G":     moves(inSteps, "g", "Steps 1 of 3", "Steps 3 of 3"),
	"r":     moves(inSteps, "k", "Steps 2 of 3", "Rewind to before step 2?"),
	"?":     showsHelp(inSteps, "Select the next step"),
	"/": func(t *testing.T, hit func(desk)) {
		d := amongSteps(t)
		hit(d)
		d.Type("row 77\r")
		d.WaitFor("Step 1", "row 77", "row 78")
	},
	"c": func(t *testing.T, hit func(desk)) {
		d := amongSteps(t)
		d.Press("k")
		hit(d)
		d.waitCopied(`Action: read_file {"path":"b.txt"}`)
	},
}

func inDetails(t *testing.T) desk {
	d := amongSteps(t)
	d.Press("g", "enter")
	d.WaitFor("path: long.txt")
	return d
}

func inDiff(t *testing.T) desk {
	d := newFixture(t, llmtest.Calling("", llmtest.Run("seq -f 'a row %g' 60 > a.txt; seq -f 'b row %g' 60 > b.txt")), llmtest.Say("All done.")).
		sit(100, 30, "--approve", "all", "go")
	d.waitIdle("All done.")
	d.enter("/diff")
	d.WaitFor("Changes in this conversation: 2 files", "a.txt  created · +60 −0") // the chat has the second text too
	return d
}

var detailsKeys = map[string]keyTest{
	"u": takeBackOneFile,
	"]": moves(inDiff, "]", "a row 1", "b row 1"),
	"[": moves(inDiff, "] ]", "b row 1", "a row 1"),
	"s": moves(inDiff, "", "a row 1", "│ 1 + a row 1"),
	"q": moves(inDetails, "", "Step 1", "Steps 1 of 3"),
	"k": moves(inDetails, "j", "path: long.txt", "Action  read_file"),
	"g": moves(inDetails, "G", "row 90", "path: long.txt"),
	"G": moves(inDetails, "", "row 01", "row 90"),
	"j": func(t *testing.T, hit func(desk)) {
		d := inDetails(t)
		hit(d)
		d.WaitGone("Action  read_file")
	},
	"c": func(t *testing.T, hit func(desk)) {
		d := inDetails(t)
		hit(d)
		d.waitCopied("row 90")
	},
}

func beforeRewind(t *testing.T) desk {
	d := twoHunks(t).sit(120, 40, "--approve", "all", "go")
	d.waitIdle("All done.")
	d.Press("tab", "k", "r")
	d.WaitFor("Rewind to before step 2?", "top change", "y go ahead")
	return d
}

var confirmKeys = map[string]keyTest{
	"y": func(t *testing.T, hit func(desk)) {
		d := beforeRewind(t)
		hit(d)
		d.waitIdle("Rewound to before step 2.")
		d.WaitGone("All done.")
		d.expect("list.txt", listBefore)
	},
	"n": func(t *testing.T, hit func(desk)) {
		d := beforeRewind(t)
		hit(d)
		d.WaitFor("All done.")
		d.expect("list.txt", listAfter)
	},
}

func inModes(t *testing.T) desk {
	d := sitDown(t)
	d.enter("/approve")
	d.waitSelected("ask")
	return d
}

var pickerKeys = map[string]keyTest{
	"enter": moves(inModes, "down", "▸ edits", "scripted · edits"),
	"down":  moves(inModes, "", "▸ ask", "▸ edits"),
	"up":    moves(inModes, "down", "▸ edits", "▸ ask"),
}

func TestScreenTakesItsColoursFromALightTerminal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.env = append(f.env, "COLORTERM=truecolor")
	terminal := termtest.Light.Start(t, f.command(), 80, 24)
	const lightAccent = "38;2;31;95;196"
	terminal.WaitUntil(func(string) bool { return strings.Contains(terminal.Raw(), lightAccent) })
}

func TestScreenPutsTheCursorAfterJapaneseAndKoreanText(t *testing.T) {
	t.Parallel()
	d := sitDown(t)
	d.Type("こんにちは \u110b\u1161\u11ab녕 ｶﾅ") // 안 is decomposed
	d.WaitFor("ｶﾅ")
	for _, column := range []int{21, 20, 19, 18, 16, 14, 13, 11} {
		d.WaitUntil(func(string) bool { x, _, _ := d.Cursor(); return x == column })
		d.Press("left")
	}
}
