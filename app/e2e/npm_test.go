//go:build unix && npm

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/mcptest"
)

const todoApp = `import { useState } from 'react'

export default function App() {
  const [todos, setTodos] = useState([])
  const add = (form) => setTodos([...todos, form.get('text')])
  return (
    <form action={add}>
      <h1>%s</h1>
      <input name="text" />
      <ul>{todos.map((text, i) => <li key={i}>{text}</li>)}</ul>
    </form>
  )
}
`

// reachRegistry passes on the user's npm and proxy settings.
func (f *fixture) reachRegistry() {
	network := regexp.MustCompile(`(?i)^(npm_config_\w+|\w+_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+)=`)
	for _, variable := range os.Environ() {
		if network.MatchString(variable) {
			f.env = append(f.env, variable)
		}
	}
	own, err := exec.Command("npm", "config", "get", "userconfig").Output()
	testkit.Must(f.t, err)
	f.env = append(f.env, "npm_config_userconfig="+strings.TrimSpace(string(own)), "npm_config_cache="+filepath.Join(f.home, ".npm"))
}

// waitForRequest outlasts an install, which the terminal's own waits need not.
func (d desk) waitForRequest(count int) llmtest.Request {
	d.t.Helper()
	deadline := time.After(4 * time.Minute)
	for poll := time.Tick(50 * time.Millisecond); len(d.model.Requests()) < count; {
		select {
		case <-poll:
		case <-deadline:
			d.t.Fatalf("request %d never came:\n%s", count, d.Screen())
		}
	}
	return d.model.Requests()[count-1]
}

func TestNPMReactAppFromAPlan(t *testing.T) {
	steps := []string{"Scaffold with Vite", "Write the to-do list", "Install and build"}
	f := newFixture(t,
		llmtest.Calling("First, is the folder empty?", llmtest.Tool("list_dir", `{}`)),
		llmtest.Calling("It is.", llmtest.Plan(0, steps...)),
		llmtest.Calling("Scaffolding.", llmtest.Run("npm create vite@9.4.1 --yes . -- --template react")),
		llmtest.Calling("Reading the template.", llmtest.Plan(1, steps...), llmtest.Read("src/App.jsx")),
		llmtest.Calling("Replacing it.", llmtest.Write("src/App.jsx", fmt.Sprintf(todoApp, "FIRST TRY"))),
		llmtest.Calling("A better title.", llmtest.Write("src/App.jsx", fmt.Sprintf(todoApp, "我的待办"))),
		llmtest.Calling("Installing.", llmtest.Plan(2, steps...), llmtest.Run("npm install")),
		llmtest.Calling("Building.", llmtest.Run("npm run build")),
		llmtest.Calling("", llmtest.Plan(3, steps...)),
		llmtest.Say("The app **builds**."),
	)
	f.reachRegistry()
	d := f.sit(130, 36)
	d.Press("shift+tab")
	d.WaitFor("plan mode")
	d.enter("Make a React to-do app")
	d.answer("y", "Approve this plan", steps[2])
	d.WaitFor("$ npm create vite", "y accept")
	f.expect("package.json", absent)
	d.answer("y", "$ npm create vite")
	testkit.Contains(t, d.waitForRequest(4).LastResult(), "exit 0")

	template := f.read("src/App.jsx")
	d.answer("n", "Thought   Replacing it.", "Edit src/App.jsx")
	testkit.Contains(t, d.waitForRequest(6).LastResult(), "rejected")
	d.WaitFor("A better title.", "y accept")
	f.expect("src/App.jsx", template)
	d.answer("y", "Edit src/App.jsx")

	d.answer("y", "$ npm install")
	testkit.Contains(t, d.waitForRequest(8).LastResult(), "exit 0")
	if !haveSeal(t) {
		d.answer("y", "$ npm run build")
	}
	testkit.Contains(t, d.waitForRequest(9).LastResult(), "built in", "exit 0")
	d.waitIdle("The app builds.")
	d.WaitFor("plan 3/3")
	f.expect("src/App.jsx", fmt.Sprintf(todoApp, "我的待办"))
	bundles, _ := filepath.Glob(filepath.Join(f.dir, "dist/assets/*.js"))
	if len(bundles) != 1 {
		t.Fatalf("the build made %v", bundles)
	}
	testkit.Contains(t, f.read("dist/assets/"+filepath.Base(bundles[0])), "我的待办")

	d.WaitGone("list_dir")
	d.Press("tab")
	d.WaitFor("Steps 12 of 12")
	d.Press(slices.Repeat([]string{"k"}, 11)...)
	d.WaitFor("Steps 1 of 12", "list_dir")
	d.Press("enter")
	d.WaitFor("First, is the folder empty?", "Observation")
}

const devServer = `require('http').createServer((_, response) => {
  response.setHeader('content-type', 'text/html')
  response.end('<h1>Served page</h1>')
}).listen(0, '127.0.0.1', function () { console.log('http://127.0.0.1:' + this.address().port + '/') })
`

func TestNPMSubagentsMCPAndADevServer(t *testing.T) {
	var working atomic.Int32
	release := make(chan struct{})
	f := bareFixture(t)
	mcp := func(tool string, args llmtest.Args) llmtest.Call { return llmtest.Tool("mcp__files__"+tool, args) }
	delegate := func(task string) llmtest.Call { return llmtest.Tool("delegate", llmtest.Args{"task": task}) }
	notes, address := filepath.Join(f.dir, "notes.txt"), regexp.MustCompile(`http://127\S+`)
	f.talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		task := withoutDate(r.Messages[0].Text)
		last, result := r.Messages[len(r.Messages)-1], r.LastResult()
		switch {
		case task != "survey" && last.Role == llm.User:
			return llmtest.Calling("", llmtest.Read("notes.txt"))
		case task != "survey":
			working.Add(1)
			return llmtest.Reply{Text: "Report on " + task, Hold: release}
		case withoutDate(last.Text) == "survey":
			return llmtest.Calling("", delegate("area one"), delegate("area two"), delegate("area three"), mcp("read_text_file", llmtest.Args{"path": notes}))
		case result == "original notes" && last.Role == llm.ToolResult:
			return llmtest.Calling("", mcp("write_file", llmtest.Args{"path": notes, "content": "rewritten"}))
		case strings.HasSuffix(last.Text, "serve it"):
			return llmtest.Use("run_cmd", llmtest.Args{"command": "node server.cjs", "background": true})
		case strings.Contains(result, "Served page"):
			return llmtest.Use("job", `{"id":1,"stop":true}`)
		case address.MatchString(result):
			return llmtest.Use("fetch_url", llmtest.Args{"url": address.FindString(result)})
		case strings.Contains(result, "running"):
			return llmtest.Use("job", `{"id":1}`)
		case strings.Contains(result, "stopped"):
			return llmtest.Say("Served and stopped.")
		}
		return llmtest.Say("Survey finished.")
	}))
	f.write("notes.txt", "original notes")
	f.write("server.cjs", devServer)
	server := mcptest.Filesystem(t, f.dir)
	args, _ := json.Marshal(server.Args)
	f.configure(fmt.Sprintf("[rules]\nallow = [\"mcp(files/read_*)\"]\n[mcp.files]\ncommand = %q\nargs = %s\n", server.Command, args))

	d := f.sit(150, 50)
	d.enter("survey")
	d.WaitUntil(func(screen string) bool {
		log := f.run(0, "log").stdout
		return working.Load() == 3 && strings.Contains(screen, "area three") && strings.Contains(screen, "read_text_file") &&
			strings.Count(f.run(0, "log", strings.Fields(log)[0]).stdout, "original notes") == 4
	})
	close(release)
	d.WaitFor("files/write_file", "rewritten", "y accept")
	f.expect("notes.txt", "original notes")
	d.answer("y", `"rewritten"`)
	d.waitIdle("Survey finished.")
	f.expect("notes.txt", "rewritten")
	testkit.Contains(t, strings.Join(f.model.Last().Results(), " "), "Report on area one Report on area two Report on area three original notes")

	d.enter("/undo")
	d.waitIdle("Undid")
	f.expect("notes.txt", "original notes")

	d.enter("serve it")
	d.answer("y", "$ node server.cjs")
	d.WaitFor("fetch_url", "job 1")
	if running := processesIn(f.dir); !strings.Contains(running, "server.cjs") || !strings.Contains(running, "server-filesystem") {
		t.Fatalf("running: %s", running)
	}
	d.answer("y", "http://127.0.0.1")
	d.waitIdle("Served and stopped.")
	testkit.Contains(t, string(f.model.Last().Body), "# Served page")
	if running := processesIn(f.dir); strings.Contains(running, "server.cjs") {
		t.Errorf("still running: %s", running)
	}
	d.enter("/quit")
	if status := d.Wait(); status != 0 || processesIn(f.dir) != "" {
		t.Errorf("exit status %d; still running: %s", status, processesIn(f.dir))
	}
}

// processesIn lists the processes that work in dir. It needs Linux's /proc.
func processesIn(dir string) (commands string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == dir {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
			commands += string(command) + "\n"
		}
	}
	return commands
}
