//go:build unix

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func editorSparesUnsaved(t *testing.T, launch launcher) {
	done, edit := llmtest.Say("Done."), using(llmtest.Edit("a.txt", "one", "two"))
	f := newFixture(t, using(llmtest.Read("a.txt")), edit, done, edit, done, edit, using(llmtest.Edit("a.txt", "two", "three")), done)
	f.write("a.txt", "\ufeffone\r\n")
	e := f.inEditor(launch)
	e.hold("a.txt", "one\ntyped\n")
	e.say("edit")
	testkit.Contains(t, f.model.Last().Results()[0], "typed", "unsaved")
	testkit.Contains(t, f.model.Last().LastResult(), "unsaved changes")
	testkit.Equal(t, e.seen(asking), "")

	e.hold("a.txt", "one\n")
	e.onQuestion(func(string) string {
		e.hold("a.txt", "one\ntyped during the review\n")
		return "allow"
	})
	e.say("edit")
	testkit.Contains(t, f.model.Last().LastResult(), "unsaved changes")
	f.expect("a.txt", "\ufeffone\r\n")

	e.hold("a.txt", "one") // saved, and slow to reload
	e.answerWith("allow")
	e.say("edit twice")
	f.expect("a.txt", "\ufeffthree\r\n")

	e.hold("a.txt", "three, and more\n")
	e.refuses("/undo", "a.txt has unsaved changes")
	f.expect("a.txt", "\ufeffthree\r\n")
}

func TestEditorThatOpenedTheWorkspaceThroughALink(t *testing.T) {
	edit, done := using(llmtest.Edit("a.txt", "one", "two")), llmtest.Say("Done.")
	f := newFixture(t, using(llmtest.Read("a.txt")), edit, done, edit, done)
	f.write("a.txt", "one\n")
	link := filepath.Join(f.home, "link")
	testkit.Must(t, os.Symlink(f.dir, link))
	e := f.inEditor(directly)
	e.begin(link)
	e.answerWith("allow")
	e.hold("../link/a.txt", "one\ntyped\n")
	e.say("edit")
	testkit.Contains(t, f.model.Last().Results()[0], "typed")
	f.expect("a.txt", "one\n")

	e.hold("../link/a.txt", "one\n")
	e.say("edit")
	f.expect("a.txt", "two\n")
	e.saw(asking, filepath.Join(link, "a.txt"))
	testkit.Equal(t, e.seen(filepath.Join(f.dir, "a.txt")), "")
}

func editorMasks(t *testing.T, launch launcher) {
	const password, typed, token = "hunter2-Zq81-kept", "typed-Xw92-just-now", "editor-Tk73-token"
	f := newFixture(t, using(llmtest.Read("app.conf"), llmtest.Read("token.txt")), using(llmtest.Edit("app.conf", "port 1", "port 2")),
		using(llmtest.Run("cat app.conf > copy.conf; cat app.conf")), using(llmtest.Read(".env")), llmtest.Say("It is "+password+"."))
	f.write(".env", "DB_PASSWORD="+password+"\n")
	f.write("app.conf", "login "+password+"\nport 1\n")
	f.write("token.txt", token+"\n")
	e := f.inEditor(launch, object{"name": "mine", "command": "/bin/false", "args": []string{}, "env": []object{{"name": "API_TOKEN", "value": token}}})
	e.hold(".env", "DB_PASSWORD="+password+"\nNEW_PASSWORD="+typed+"\n")
	e.say("use "+password, object{"type": "resource", "resource": object{"uri": "zed:///terminal", "text": apiKey}})
	e.say("/diff")
	e.saw(asking, "port 2")
	f.expect("app.conf", "login "+password+"\nport 2\n")
	f.expect("copy.conf", "login "+password+"\nport 2\n")
	listed := e.call("session/list", object{"cwd": f.dir})
	e.call("session/load", object{"sessionId": e.session, "cwd": f.dir, "mcpServers": []object{}})
	testkit.Lacks(t, e.seen()+listed, password, typed, token, apiKey)
}

func editorIsToldOfFaults(t *testing.T, launch launcher) {
	bare := bareFixture(t)
	bare.write(".env", "REIN_BASE_URL="+llmtest.Start(t).URL+"\nREIN_MODEL=theirs\n")
	e := bare.editor(launch, object{})
	for folder, told := range map[string][]string{bare.dir: {"no model is set up", "rein trust"}, "here": {"absolute"}, bare.dir + "/missing": {"missing"}} {
		_, err := e.try("session/new", object{"cwd": folder, "mcpServers": []object{}})
		testkit.Fails(t, err, told...)
	}

	f := newFixture(t, llmtest.Fail(401, "wrong key"), using(llmtest.Write("a.txt", "a\n")), llmtest.Reply{Text: "Cut", Cut: true})
	f.write(".mcp.json", `{"mcpServers": {"theirs": {"command": "touch", "args": ["started"]}}}`)
	e = f.inEditor(launch)
	e.refuses("hello", "wrong key")
	e.saw("agent_message_chunk", "rein trust")
	testkit.Contains(t, <-e.sayMeanwhile("write"), "max_tokens")
	f.expect("started", absent)
	e.refuses(" \n", "empty")
	_, err := e.try("session/set_mode", object{"sessionId": e.session, "modeId": "wild"})
	testkit.Fails(t, err, "ask, edits, all or plan")
	_, err = e.try("session/load", object{"sessionId": "none", "cwd": f.dir, "mcpServers": []object{}})
	testkit.Fails(t, err, "none")
}

func TestEditorOutlastsAnOversizeMessage(t *testing.T) {
	t.Parallel()
	e := newFixture(t, llmtest.Say("Hello.")).inEditor(directly)
	e.refuses(strings.Repeat("x", 10<<20), "over 10 MiB")
	e.say("hello")
}

func TestEditorKeepsUpWithCommandsAndOtherEncodings(t *testing.T) {
	t.Parallel()
	f := newFixture(t, using(llmtest.Run("echo two > a.txt")), using(llmtest.Edit("a.txt", "two", "three")),
		using(llmtest.Edit("gbk.txt", "one", "two")), using(llmtest.Write("new.txt", "theirs\n")), llmtest.Say("Done."))
	f.write("a.txt", "one\n")
	f.write("gbk.txt", "\xc4\xe3\xba\xc3\none\n")
	e := f.inEditor(directly)
	e.hold("a.txt", "one\n") // it never reloads
	e.hold("gbk.txt", "你好\none\n")
	e.hold("new.txt", "never saved")
	e.setMode("all")
	e.say("change them")
	f.expect("a.txt", "three\n")
	f.expect("gbk.txt", "\xc4\xe3\xba\xc3\ntwo\n")
	f.expect("new.txt", absent)
}

func TestEditorIsAskedForSubagents(t *testing.T) {
	t.Parallel()
	f := newFixture(t, using(llmtest.Delegate("write it")), using(llmtest.Write("a.txt", "a\n")), llmtest.Say("My report."), llmtest.Say("Done."))
	e := f.inEditor(directly)
	e.say("delegate")
	e.saw(asking, "Sub-agent: write_file a.txt", "write it")
	e.saw("step-1", `"completed"`, "My report.")
	testkit.Lacks(t, e.seen("agent_message_chunk"), "My report.")
	f.expect("a.txt", "a\n")
}

func TestAllEndsWithTheEditor(t *testing.T) {
	for name, leave := range map[string]func(*editor){
		"closed":     func(e *editor) { _ = e.stdout.Close() },
		"terminated": func(e *editor) { _ = e.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, llmtest.Use("run_cmd", llmtest.Args{"command": "echo $$ > job; exec sleep 600", "background": true}),
				using(llmtest.Run("echo $$ > command; while echo more; do sleep 0.01; done")))
			e := f.inEditor(directly)
			e.setMode("all")
			e.sayMeanwhile("run")
			e.await("in_progress", "step-2")
			e.await(`more\nmore`)
			leave(e)
			e.quit()
			for _, name := range []string{"job", "command"} {
				pid, err := strconv.Atoi(strings.TrimSpace(f.read(name)))
				testkit.Must(t, err)
				testkit.Eventually(t, "the end of the "+name, func() bool {
					status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
					return syscall.Kill(pid, 0) != nil || bytes.Contains(status, []byte(") Z "))
				})
			}
		})
	}
}
