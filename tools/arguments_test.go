package tools

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/tools/arguments"
)

// understand returns what a built-in tool makes of a call. Tools from other packages are stood in for by their arguments.
func understand(t testing.TB) func(tool, args string) (string, error) {
	d := newDesk(t, map[string]string{"web/a": ""})
	sh := shell.New(shell.Options{Dir: d.Root})
	t.Cleanup(sh.Close)
	type step struct {
		Text string `json:"text"`
		Done bool   `json:"done,omitempty"`
	}
	registry := Registry{
		FetchURL(), Commands(sh, d.Workspace, time.Minute)[0], standIn[jobArgs]("job"),
		standIn[struct {
			Steps []step `json:"steps"`
		}](PlanTool),
		standIn[struct {
			Task string `json:"task"`
		}](DelegateTool),
		standIn[struct {
			Name string `json:"name"`
		}](SkillTool),
		standIn[applyPatchArgs](applyPatchTool),
	}.With(d.tools, nil)
	return func(name, args string) (string, error) {
		tool, err := registry.Find(name)
		testkit.Must(t, err)
		action, err := tool.Prepare(args)
		if err != nil {
			return "", err
		}
		return action.Understood, nil
	}
}

func standIn[Args any](name string) Tool {
	return Define(name, "", func(Args) (*Action, error) { return &Action{}, nil })
}

func TestACallMeansWhatTheModelMeant(t *testing.T) {
	read := understand(t)
	for _, c := range [][3]string{
		{"read_file", `{ "path": "a", "limit": 2 }`, `{ "path": "a", "limit": 2 }`},
		{"read_file", `{"filePath":"a","offset":" 2","limit":3.0,"pages":null}`, `{"path":"a","offset":2,"limit":3}`},
		{"read_file", `{"path":12,"offset":"","limit":"None","description":"look"}`, `{"path":"12"}`},
		{"read_file", `{"end_line":"20","startLine":11,"target_file":"a"}`, `{"path":"a","offset":11,"limit":10}`},
		{"read_file", `{"command":"view","path":"a","view_range":[5,-1]}`, `{"path":"a","offset":5}`},
		{"read_file", `{"path":"a","start_line":5,"end_line":6,"should_read_entire_file":true}`, `{"path":"a","offset":0,"limit":0}`},
		{"read_file", `{"path":"a","file_path":"a","path":"\u0061","path":null}`, `{"path":"a"}`},
		{"list_dir", `{"dir_path":"web","recursive":"false"}`, `{"path":"web"}`},
		{"write_file", `{"file_path":"a","contents":"","append":false,"overwrite":true}`, `{"path":"a","content":""}`},
		{"edit_file", `{"file_path":"a","old_string":"<","newString":1.50,"replaceAll":"True"}`, `{"path":"a","old_text":"<","new_text":"1.50","replace_all":true}`},
		{"edit_file", `{"path":"a","old_str":"x","new_str":"","expected_replacements":1}`, `{"path":"a","old_text":"x","new_text":"","replace_all":false}`},
		{"grep", `{"regex":"x","-i":true,"-C":"2","-n":true,"output_mode":"files_with_matches"}`, `{"pattern":"x","ignore_case":true,"context":2,"files_only":true}`},
		{"grep", `{"query":"x","case_sensitive":false,"include":"*.go","-A":1}`, `{"pattern":"x","glob":"*.go","ignore_case":true,"after":1}`},
		{"glob", `{"glob_pattern":"*.go","target_directory":"web"}`, `{"pattern":"*.go","path":"web"}`},
		{"apply_patch", `{"patchText":"p"}`, `{"input":"p"}`},
		{"apply_patch", `{"command":["apply_patch","p"]}`, `{"input":"p"}`},
		{"run_cmd", `{"command":["bash","-lc","a && b"],"workdir":"web","timeout_ms":1500}`, `{"command":"a && b","cwd":"web","timeout":1.5}`},
		{"run_cmd", `{"cmd":"[\"echo\", \"a b\", 1]","run_in_background":1,"timeout":"2m"}`, `{"command":"echo 'a b' 1","timeout":120,"background":true}`},
		{"run_cmd", `{"command":"[ -f a ]","sandbox_permissions":"require_escalated","justification":"x"}`, `{"command":"[ -f a ]","unsandboxed":true}`},
		{"run_cmd", `{"command":"a","timeout":120000}`, `{"command":"a","timeout":120}`},
		{"run_cmd", `{"command":"a","timeout":7200}`, `{"command":"a","timeout":7200}`},
		{"job", `{"id":1,"timeout":"30000"}`, `{"id":1,"wait":30}`},
		{"job", `{"bash_id":"3","timeout_ms":500}`, `{"id":3,"wait":0.5}`},
		{"fetch_url", `{"uri":"https://example.com","prompt":"sum up"}`, `{"url":"https://example.com"}`},
		{"plan", `{"steps":"[\"a\",\"b\"]"}`, `{"steps":[{"text":"a"},{"text":"b"}]}`},
		{"plan", `{"todos":[{"content":"a","status":"completed","activeForm":"x"},{"step":2,"description":"b","done":null}]}`, `{"steps":[{"text":"a","done":true},{"text":"b"}]}`},
		{"plan", `{"explanation":"x","plan":[{"description":"x","step":"a","status":"in_progress"}]}`, `{"steps":[{"text":"a","done":false}]}`},
		{"delegate", `{"description":"short","prompt":"long","subagent_type":"general-purpose"}`, `{"task":"long"}`},
		{"skill", `{"skill":"pdf"}`, `{"name":"pdf"}`},
	} {
		got, err := read(c[0], c[1])
		if again, _ := read(c[0], got); err != nil || got != c[2] || again != got {
			t.Errorf("%s %s:\n got %s, %v, and then %s\nwant %s", c[0], c[1], got, err, again, c[2])
		}
	}
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	read := understand(t)
	for _, c := range [][3]string{
		{"read_file", `{}`, `"path" is missing`},
		{"read_file", `null`, `"path" is missing`},
		{"read_file", `{"path":null}`, `"path" is missing`},
		{"read_file", `{"path":["a","b"]}`, `"path" must be a string`},
		{"read_file", `{"limit":1.5,"offset":"x"}`, `"path" is missing; "limit" must be an integer; "offset" must be an integer`},
		{"read_file", `{"path":"a","limit":1e30}`, `"limit" is too large`},
		{"read_file", `["a"]`, `they must be one JSON object`},
		{"read_file", `{"path"`, "unexpected end of JSON input"},
		{"read_file", `{"path":"a","file_path":"b"}`, `"path" and "file_path" disagree; give only "path"`},
		{"read_file", `{"path":"a","PATH":"b"}`, `"path" and "PATH" disagree; give only "path"`},
		{"read_file", `{"path":"a","path":"b"}`, `"path" is given twice, with different values`},
		{"read_file", `{"path":"a","limit":5,"end_line":9}`, `"limit" and "end_line" disagree; give only "limit"`},
		{"read_file", `{"path":"a","offset":5,"end_line":4}`, `"end_line" is before the first line, 5`},
		{"write_file", `{"path":"a","content":"x","append":true}`, `this tool does not take "append": true. Its arguments are [path, content]`},
		{"write_file", `{"path":"a","content":"x","overwrite":false}`, `this tool does not take "overwrite": false. Its arguments are [path, content]`},
		{"write_file", `{"path":"a","content":"x","mode":"a"}`, `this tool does not take "mode": "a". Its arguments are [path, content]`},
		{"edit_file", `{"path":"a","old_text":"x","new_text":"y","edits":[{"old_string":"a","new_string":"b"}]}`,
			`this tool does not take "edits". Its arguments are [path, old_text, new_text, replace_all]`},
		{"grep", `{"pattern":"x","-c":1,"output_mode":"count"}`,
			`this tool does not take "-c": 1, "output_mode": "count". Its arguments are [pattern, path, glob, ignore_case, context, files_only]`},
		{"run_cmd", `{"command":["echo","a","&&","ls"]}`, `"command" is a list in which "&&" is unclear; give the command as one string`},
		{"run_cmd", `{"command":"ls","background":"maybe"}`, `"background" must be true or false`},
		{"plan", `{"steps":[{"text":"a","status":"cancelled"}]}`, `this tool does not take "steps[0].status": "cancelled". Its arguments are [text, done]`},
		{"delegate", `{"task":"a","model":"small"}`, `this tool does not take "model": "small". Its arguments are [task]`},
	} {
		if got, err := read(c[0], c[1]); err == nil || err.Error() != "invalid arguments: "+c[2] {
			t.Errorf("%s %s:\n got %s, %v\nwant %s", c[0], c[1], got, err, c[2])
		}
	}
}

func TestAListOfArgumentsReachesTheProgramAsItIs(t *testing.T) {
	read := understand(t)
	argv := []string{"printf", "<%s>", "a b", "", "it's", "$HOME", "*", "~", "中\n文", "a;b", `\`, "{1,2}", "#x", "A=b"}
	understood, err := read("run_cmd", `{"command":`+string(arguments.Encode(argv))+`}`)
	testkit.Must(t, err)
	var args commandArgs
	testkit.Must(t, json.Unmarshal([]byte(understood), &args))
	printed, err := exec.Command("bash", "-c", args.Command).Output()
	testkit.Must(t, err)
	testkit.Equal(t, string(printed), "<"+strings.Join(argv[2:], "><")+">")
}

func TestNoContentIsEverDropped(t *testing.T) {
	read := understand(t)
	names := rapid.SampledFrom([]string{"path", "file_path", "Path", "content", "contents", "text", "append", "mode", "suffix"})
	values := rapid.SampledFrom([]string{`"one"`, `"two"`, `3`, `true`, `["four"]`})
	rapid.Check(t, func(t *rapid.T) {
		var members, given []string
		for range rapid.IntRange(2, 4).Draw(t, "count") {
			given = append(given, values.Draw(t, "value"))
			members = append(members, `"`+names.Draw(t, "name")+`":`+given[len(given)-1])
		}
		understood, err := read("write_file", "{"+strings.Join(members, ",")+"}")
		for _, value := range given {
			if err == nil && !strings.Contains(understood, value) {
				t.Fatalf("%s became %s", members, understood)
			}
		}
	})
}
