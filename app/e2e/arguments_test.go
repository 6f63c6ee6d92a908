//go:build unix

package e2e

import (
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestOtherToolsArgumentsAreHonouredOrRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t,
		llmtest.Calling("", llmtest.Tool("run_cmd", `{"cmd":["bash","-lc","touch made"],"workdir":"web","description":"Make it"}`)),
		llmtest.Calling("", llmtest.Tool("read_file", `{"file_path":"log","start_line":"1"}`)),
		llmtest.Calling("", llmtest.Tool("write_file", `{"path":"log","content":"two\n","append":true}`)),
		llmtest.Calling("", llmtest.Tool("edit_file", `{"filePath":"log","oldString":"one","newString":1,"replaceAll":"true"}`)),
		llmtest.Calling("", llmtest.Tool("plan", `{"todos":[{"content":"Ship","status":"completed"}]}`)),
		llmtest.Say("Done."))
	f.write("web/index.html", "")
	f.configure(askFirst)
	f.write("log", "one one\n")
	out := f.run(0, "-p", "--approve", "all", "go")
	testkit.Contains(t, out.stderr, "run_cmd (in web) touch made", "read_file log", `does not take "append": true`, "1 of 1 done")
	f.expect("web/made", "")
	f.expect("made", absent)
	f.expect("log", "1 1\n")
}

func TestJSONEventsGiveACallAsItWasUnderstood(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Tool("run_cmd", `{"cmd":"pwd","timeout_ms":"90000"}`)), llmtest.Say("Done."))
	testkit.Contains(t, f.run(0, "-p", "--json", "go").stdout, `"args":{"command":"pwd","timeout":90}`)
}

func TestScreenShowsACommandsFolderBeforeAndAfterAnEdit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Tool("run_cmd", `{"command":"touch theirs","workdir":"web"}`)), llmtest.Say("All done."))
	f.write("web/index.html", "")
	f.configure(askFirst)
	d := f.useEditor(`echo "touch mine" > "$1"`).sit(120, 30, "go")
	d.WaitFor("$ touch theirs", "Folder    web", "y accept")
	d.Press("e")
	d.WaitFor("$ touch mine", "Folder    web", "y accept")
	d.Press("y")
	d.waitIdle("All done.")
	d.WaitFor("(in web) touch mine")
	d.expect("web/mine", "")
	d.expect("mine", absent)
}
