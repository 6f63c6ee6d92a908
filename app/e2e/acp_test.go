//go:build unix

package e2e

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

const asking = "session/request_permission"

func using(calls ...llmtest.Call) llmtest.Reply { return llmtest.Calling("", calls...) }

func editorStreams(t *testing.T, launch launcher) {
	hold := make(chan struct{})
	f := newFixture(t, using(llmtest.Read("a.txt")), llmtest.Reply{Thought: "Hmm.", Text: "One two.", Piece: 4, Hold: hold, HoldAfter: 2})
	f.write("a.txt", "```\n![x](y)\n")
	e := f.inEditor(launch)
	done := e.sayMeanwhile("read it")
	e.await("agent_message_chunk", "One")
	close(hold)
	testkit.Contains(t, <-done, "end_turn")
	e.saw("agent_thought_chunk", "Hmm.")
	e.saw(`"tool_call"`, `"kind":"read"`, `"locations":[{"path":"`+f.dir+`/a.txt"}]`)
	e.saw(`"completed"`, "````text", "![x](y)")
	testkit.Equal(t, strings.Count(e.seen("agent_message_chunk"), "two."), 1)
}

func editorReviews(t *testing.T, launch launcher) {
	done := llmtest.Say("Done.")
	f := newFixture(t, using(llmtest.Edit("a.txt", "one", "no")), done, using(llmtest.Edit("a.txt", "one", "no")), done,
		using(llmtest.Edit("a.txt", "one", "two")), done, using(llmtest.Write("b.txt", "b\n")), done,
		using(llmtest.Run("echo x > ../outside")), done)
	f.write("a.txt", "zero\r\none\r\n")
	e := f.inEditor(launch)
	for _, option := range []string{"reject", "an option that was not offered", "edits"} {
		e.onQuestion(func(string) string {
			if text := f.read("a.txt"); text != "zero\r\none\r\n" {
				t.Errorf("before the answer the file holds %q", text)
			}
			return option
		})
		e.say("edit")
	}
	f.expect("a.txt", "zero\r\ntwo\r\n")
	e.saw(asking, `"kind":"edit"`, `"line":2`, `"newText":"zero\r\ntwo\r\n"`, `"oldText":"zero\r\none\r\n"`, "allow_once", "allow_always", "reject_once")
	e.saw(`"completed"`, `"newText":"zero\r\ntwo\r\n"`)
	e.saw(`"failed"`, "rejected")

	e.saw("current_mode_update", "edits")
	e.say("write")
	testkit.Lacks(t, e.seen(asking), "b.txt")
	e.saw(`"completed"`, `"newText":"b\n"`)
	e.answerWith("reject")
	e.say("run")
	e.saw(asking, `"kind":"execute"`, "../outside")
	f.expect("../outside", absent)
}

func editorShowsPatch(t *testing.T, launch launcher) {
	patch := "*** Begin Patch\n*** Add File: new.txt\n+new\n*** Delete File: old.txt\n*** Update File: a.txt\n*** Move to: b.txt\n@@\n-a\n+b\n*** End Patch"
	f := newFixture(t, llmtest.Use("apply_patch", llmtest.Args{"input": patch}), llmtest.Say("Done."))
	f.write("a.txt", "a\n")
	f.write("old.txt", "old\n")
	e := f.inEditor(launch)
	e.say("patch")
	e.saw(asking, `"newText":"new\n"`, "old.txt: deleted", "b.txt: renamed from a.txt", `{"line":1,"path":"`+f.dir+`/new.txt"}`)
	f.expect("b.txt", "b\n")
	f.expect("old.txt", absent)
}

func editorShowsRehearsal(t *testing.T, launch launcher) {
	done := llmtest.Say("Done.")
	f := newFixture(t, using(llmtest.Run("echo printed; touch c.txt; echo two > a.txt")), done, using(llmtest.Run("echo three > a.txt")), done)
	f.write("a.txt", "one\n")
	e := f.inEditor(launch)
	e.onQuestion(func(string) string {
		if f.read("a.txt") != "one\n" {
			t.Error("the command's change came before the answer")
		}
		return "allow"
	})
	e.say("run")
	f.expect("a.txt", "two\n")
	e.saw(`"completed"`, `"newText":"two\n"`)
	if e.seen(asking, "sealed copy") == "" {
		t.Skip("this machine has no seal")
	}
	e.saw(asking, `"newText":"two\n"`, `"oldText":"one\n"`, "c.txt: created", "printed", "Keep the changes")
	e.hold("a.txt", "typed\n")
	e.answerWith("allow")
	e.say("again")
	f.expect("a.txt", "two\n")
	testkit.Contains(t, f.model.Last().LastResult(), "unsaved changes")
}

func editorCancels(t *testing.T, launch launcher) {
	write := using(llmtest.Write("a.txt", "a\n"))
	f := newFixture(t, llmtest.Hang(), write, write, write, write, llmtest.Say("Still here."))
	e := f.inEditor(launch)
	done := e.sayMeanwhile("hang")
	f.model.Wait(1)
	e.cancel()
	testkit.Contains(t, <-done, "cancelled")

	e.answerWith("") // with no notification
	testkit.Contains(t, <-e.sayMeanwhile("write"), "cancelled")

	never := make(chan string)
	defer close(never)
	for _, answer := range []func() string{func() string { return "" }, func() string { return "allow" }, func() string { return <-never }} {
		e.onQuestion(func(string) string {
			e.cancel()
			return answer()
		})
		testkit.Contains(t, <-e.sayMeanwhile("write"), "cancelled")
		f.expect("a.txt", absent)
	}
	e.say("go on")
	e.saw("Still here.")
}

func editorPlans(t *testing.T, launch launcher) {
	write := using(llmtest.Write("a.txt", "a\n"))
	f := newFixture(t, write, using(llmtest.Plan(0, "First", "Second")), using(llmtest.Plan(1, "First", "Second")), write, llmtest.Say("Done."))
	e := f.inEditor(launch)
	e.setMode("edits")
	e.setMode("plan")
	e.onQuestion(func(string) string {
		if f.read("a.txt") != absent {
			t.Error("plan mode let a file be written")
		}
		return "allow"
	})
	e.say("plan it")
	e.saw(asking, "switch_mode", "First", "Accept the plan")
	e.saw(`{"content":"First","priority":"medium","status":"completed"},{"content":"Second","priority":"medium","status":"in_progress"}`)
	testkit.Equal(t, strings.Count(e.seen(), `"currentModeId":"edits"`), 2)
	f.expect("a.txt", "a\n")
}

func editorAsks(t *testing.T, launch launcher) {
	ask, done := llmtest.Use("ask", llmtest.Args{"question": "Which one?", "options": []string{"红", "蓝"}}), llmtest.Say("Done.")
	f := newFixture(t, ask, done, ask, done, ask, done, ask, done)
	e := f.inEditor(launch)
	for option, told := range map[string]string{"2": "answered: 蓝", "later": "next message", "reject": "no answer"} {
		e.answerWith(option)
		e.say("ask me")
		testkit.Contains(t, f.model.Last().LastResult(), told)
	}
	e.saw(asking, "Which one?", `"name":"红"`)

	e = f.editor(launch, object{"elicitation": object{"form": object{}}})
	e.begin(f.dir)
	e.answerWith("green")
	e.say("ask me")
	e.saw("elicitation/create", "Which one?", `"enum":["红","蓝"]`)
	testkit.Contains(t, f.model.Last().LastResult(), "answered: green")
}

func editorLoads(t *testing.T, launch launcher) {
	f := newFixture(t, using(llmtest.Write("a.txt", "a\n")), llmtest.Say("Written."), llmtest.Say("Again."), llmtest.Say("And again."))
	first := f.inEditor(launch)
	first.say("write a file")
	first.setMode("plan")
	first.quit()

	e := f.editor(launch, object{})
	e.session = first.session
	testkit.Contains(t, e.call("session/list", object{"cwd": f.dir}), e.session, "write a file")
	saved := object{"sessionId": e.session, "cwd": f.dir, "mcpServers": []object{}}
	testkit.Contains(t, e.call("session/load", saved), `"currentModeId":"plan"`)
	e.saw("user_message_chunk", "write a file")
	e.saw(`"completed"`, `"newText":"a\n"`)
	e.saw("agent_message_chunk", "Written.")
	e.say("more")
	testkit.Equal(t, f.model.Last().Contains("Written."), true)

	e.call("session/resume", saved) // while it is open
	e.say("more")
	testkit.Equal(t, strings.Count(e.seen(), "Written."), 1)
	e.call("session/close", object{"sessionId": e.session})
	e.refuses("more", "is not open")
}

func editorHasFolders(t *testing.T, launch launcher) {
	f := bareFixture(t).talkTo(llmtest.Serve(t, func(request llmtest.Request) llmtest.Reply {
		if len(request.Results()) > 0 {
			return llmtest.Say("Done.")
		}
		words := strings.Fields(request.LastUser())
		return using(llmtest.Write(words[len(words)-1], "text\n"))
	}))
	f.write("../其他 folder/README", "")
	e := f.inEditor(launch)
	answer := make(chan string)
	e.onQuestion(func(request string) string {
		if strings.Contains(request, "waits.txt") {
			return <-answer
		}
		return "allow"
	})
	waiting := e.sayMeanwhile("waits.txt")
	e.await(asking)
	for _, folder := range []string{filepath.Join(f.home, "其他 folder"), f.dir} {
		e.begin(folder)
		e.say("b.txt")
		testkit.Equal(t, testkit.Read(t, filepath.Join(folder, "b.txt")), "text\n")
	}
	answer <- "allow"
	testkit.Contains(t, <-waiting, "end_turn")
	f.expect("waits.txt", "text\n")
	f.expect("../其他 folder/waits.txt", absent)
}

func editorRunsCommands(t *testing.T, launch launcher) {
	done := llmtest.Say("Done.")
	f := newFixture(t, using(llmtest.Write("a.txt", "a\n"), llmtest.Write("b.txt", "b\n")), done, done, done, llmtest.Say("Aside."), llmtest.Say("Summary."))
	f.write(".agents/skills/tidy/SKILL.md", "---\ndescription: Tidies up\n---\nSweep the floor.\n")
	f.write(".claude/commands/greet.md", "Greet $1 warmly.\n")
	e := f.inEditor(launch)
	e.await("available_commands_update", `"undo"`, `"compact"`, "Tidies up", `"greet"`)
	e.say("/undo")
	e.saw("nothing to undo")
	e.say("write")
	e.saw(asking, "Change 2 files")
	e.say("/diff")
	e.saw("All that this conversation changed", `"newText":"b\n"`)
	e.say("/undo")
	f.expect("a.txt", absent)
	e.say("/redo")
	f.expect("a.txt", "a\n")
	f.write("b.txt", "mine\n")
	e.say("/undo")
	e.saw(asking, "stay as they are: b.txt")
	f.expect("a.txt", absent)
	f.expect("b.txt", "mine\n")

	e.say("/tidy now")
	testkit.Equal(t, f.model.Last().Contains("Sweep the floor."), true)
	e.say("/greet Ada")
	testkit.Contains(t, f.model.Last().LastUser(), "Greet Ada warmly.")
	e.say("/btw why?")
	e.saw("agent_message_chunk", "Aside.")
	e.say("/compact")
	testkit.Equal(t, len(f.model.Requests()), 6)
	for command, told := range map[string]string{"/plan": "mode is now plan", "/mcp": "no MCP servers", "/model other": "model is other", "/reasoning high": "effort is high"} {
		e.say(command)
		e.saw("agent_message_chunk", told)
	}
	e.refuses("/nonsense", "no command /nonsense")
	e.refuses("/undo all", "takes no argument")
}

func editorAttaches(t *testing.T, launch launcher) {
	f := newFixture(t, llmtest.Say("Seen."))
	f.configure("[rules]\ndeny = ['read(closed.txt)']\n")
	f.write("我的 notes.txt", "line one\nline two\nline three\n")
	f.write("src/main.go", "")
	var picture bytes.Buffer
	testkit.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	encoded := base64.StdEncoding.EncodeToString(picture.Bytes())
	e, root := f.inEditor(launch), "file://"+f.dir
	e.say("look at", object{"type": "image", "mimeType": "image/png", "data": encoded},
		object{"type": "resource_link", "name": "notes", "uri": root + "/%E6%88%91%E7%9A%84%20notes.txt#L2:2"},
		object{"type": "resource_link", "name": "src", "uri": root + "/src"},
		object{"type": "resource", "resource": object{"uri": root + "/src/main.go", "text": "selected code"}},
		object{"type": "resource", "resource": object{"uri": root + "/closed.txt", "text": "closed words"}},
		object{"type": "resource", "resource": object{"uri": "zed:///thread", "blob": base64.StdEncoding.EncodeToString([]byte("other words"))}})
	body := f.model.Last().Body
	testkit.Contains(t, body, "look at @image-1 @我的 notes.txt:2-2 @src @src/main.go", encoded, "line two", "selected code", "other words")
	testkit.Lacks(t, body, "line one", "line three", "closed words")

	_, err := e.try("session/prompt", e.message("and", object{"type": "image", "mimeType": "image/png", "data": "AAAA"}))
	testkit.Fails(t, err, "cannot attach image-1")
}
