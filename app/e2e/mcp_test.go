//go:build unix

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/mcptest"
)

const tokenFile = "../.local/state/rein/mcp-tokens.json"

func addTool(server *sdk.Server, name, about string, answer func(context.Context, *sdk.CallToolRequest) string) {
	schema := json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}}}`)
	server.AddTool(&sdk.Tool{Name: name, Description: about, InputSchema: schema},
		func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer(ctx, r)}}}, nil
		})
}

// tracker has instructions, a prompt, two resources, a tool that repeats its caller's token and one that asks.
func tracker() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "tracker"}, &sdk.ServerOptions{Instructions: "Search first." + strings.Repeat(" More.", 9000)})
	addTool(server, "me", "", func(_ context.Context, r *sdk.CallToolRequest) string {
		return "you are " + strings.TrimPrefix(r.Extra.Header.Get("Authorization"), "Bearer ")
	})
	addTool(server, "deploy", "", func(ctx context.Context, r *sdk.CallToolRequest) string {
		form := json.RawMessage(`{"type":"object","required":["stage"],
			"properties":{"stage":{"type":"string","enum":["test","live"]},"copies":{"type":"integer","description":"How many"}}}`)
		answer, err := r.Session.Elicit(ctx, &sdk.ElicitParams{Message: "Where to?", RequestedSchema: form})
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(answer.Action, " ", answer.Content)
	})
	server.AddPrompt(&sdk.Prompt{Name: "triage", Description: "Sort an issue", Arguments: []*sdk.PromptArgument{{Name: "id", Required: true}}},
		func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			text := &sdk.TextContent{Text: "Triage issue " + r.Params.Arguments["id"] + " with @own.txt"}
			return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: text}}}, nil
		})
	server.AddResource(&sdk.Resource{Name: "first", URI: "issue://1"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "It crashes."}}}, nil
	})
	return server
}

// signIn runs the login and goes to the page that it prints.
func (f *fixture) signIn(name string) error {
	login := f.command("mcp", "login", name)
	var stderr strings.Builder
	login.Env, login.Stderr = append(login.Env, "BROWSER=true"), &stderr
	stdout, err := login.StdoutPipe()
	testkit.Must(f.t, err, login.Start())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http") {
			f.browse(lines.Text())
		}
	}
	if err := login.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, &stderr)
	}
	return nil
}

func (f *fixture) browse(page string) {
	response, err := http.Get(page)
	testkit.Must(f.t, err)
	response.Body.Close()
}

func TestMCPSignIn(t *testing.T) {
	t.Parallel()
	guarded, f := mcptest.Guard(t, tracker()), bareFixture(t)
	f.run(0, "mcp", "add", "t", guarded.URL)
	testkit.Contains(t, f.run(2, "mcp", "login", "x").stderr, "there are: t")
	guarded.Change(func(s *mcptest.Tokens) { s.Lifetime = 1 })
	testkit.Must(t, f.signIn("t"))
	info, err := os.Stat(filepath.Join(f.dir, tokenFile))
	testkit.Must(t, err)
	testkit.Equal(t, info.Mode(), 0o600)
	testkit.Contains(t, f.run(0, "mcp", "list").stdout, "t  "+guarded.URL, "signed in")

	guarded.Change(func(s *mcptest.Tokens) { s.Lifetime = 3600 })
	f.talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		if r.LastResult() == "" && r.Contains("who") {
			return llmtest.Use("mcp__t__me", "{}")
		}
		return llmtest.Say("Got " + r.LastResult())
	}))
	var other strings.Builder
	beside := f.command("-p", "--approve", "all", "who")
	beside.Stdout = &other
	testkit.Must(t, beside.Start())
	own := f.run(0, "-p", "--approve", "all", "who").stdout
	testkit.Must(t, beside.Wait())
	testkit.Equal(t, own+other.String(), strings.Repeat("Got you are [hidden key]\n", 2))
	testkit.Equal(t, guarded.Tokens().Refreshes, 1)

	f.configure("") // a workspace without the server still hides its tokens
	f.run(0, "-p", "see "+guarded.Tokens().Access+" "+guarded.Tokens().Refresh+" at "+guarded.URL)
	testkit.Contains(t, f.model.Last().LastUser(), "see [hidden key] [hidden key] at "+guarded.URL)

	f.run(0, "mcp", "add", "t", guarded.URL)
	f.run(0, "mcp", "logout", "t")
	testkit.Lacks(t, f.read(tokenFile), guarded.URL)
	testkit.Contains(t, f.run(0, "-p", "hello").stderr, "rein mcp login t")
}

func TestScreenSignsInToAServer(t *testing.T) {
	t.Parallel()
	guarded, f := mcptest.Guard(t, tracker()), newFixture(t, llmtest.Use("mcp__t__me", "{}"), llmtest.Say("Known."))
	f.run(0, "mcp", "add", "t", guarded.URL)
	f.write("../browser.sh", `echo "$1" > page.new; mv page.new page`)
	f.env = append(f.env, "BROWSER=no-such-browser:sh ../browser.sh %s")
	d := f.sit(80, 24, "--approve", "all")
	d.WaitFor("needs a sign-in")
	d.enter("/mcp")
	d.WaitFor("sign in to t")
	d.Press("down", "down", "enter")
	d.waitCopied("/authorize?")
	testkit.Eventually(t, "the browser", func() bool { return f.read("page") != absent })
	f.browse(strings.TrimSpace(f.read("page")))
	d.WaitFor("Connected to t.")
	d.say("who", "Known.")
	testkit.Equal(t, d.model.Last().LastResult(), "you are [hidden key]")
}

func TestMCPInstructionsPromptsAndQuestionsWithoutAScreen(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("None."), llmtest.Use("mcp__t__deploy", "{}"), llmtest.Say("One."), llmtest.Say("Two."))
	f.run(0, "-p", "hello")
	f.run(0, "mcp", "add", "t", mcptest.Serve(t, tracker()))
	testkit.Contains(t, f.run(1, "-p", "/t:triage").stderr, "/t:triage ID")
	testkit.Contains(t, f.run(0, "-p", "-c", "--approve", "all", "/t:triage 7").stderr, "declined", "Where to?")
	testkit.Contains(t, f.model.Last().LastResult(), "decline")
	f.run(0, "-p", "-c", "again")
	last := f.model.Last()
	testkit.Contains(t, last.Body, "Triage issue 7")
	testkit.Equal(t, strings.Count(string(last.Body), "Search first."), 1)
	testkit.Equal(t, last.System, f.model.Requests()[0].System)
	if len(last.Body) > 12<<10 {
		t.Errorf("the request has %d bytes", len(last.Body))
	}
}

func TestScreenUsesAServersPromptResourceAndQuestion(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("Read."), llmtest.Say("Denied."), llmtest.Use("mcp__t__deploy", "{}"), llmtest.Say("Deployed."))
	f.configure(fmt.Sprintf("mcp.t.url = %q\nmcp.u.url = %[1]q\n[rules]\nallow = ['mcp(t/deploy)']\ndeny = ['mcp(u/*)']", mcptest.Serve(t, tracker())))
	f.write("own.txt", "kept to myself")
	d := f.sit(80, 24, "看@t:issue://1，好吗")
	d.waitIdle("Read.")
	testkit.Contains(t, d.model.Last().Body, "It crashes.")
	d.Type("@u:iss")
	d.WaitFor("u:issue://1")
	d.Press("tab")
	d.WaitFor("› @u:issue://1")
	d.Press("enter")
	d.waitIdle("Denied.")
	testkit.Equal(t, strings.Count(string(d.model.Last().Body), "It crashes."), 1)

	d.Type("/t:tr")
	d.WaitFor("/t:triage ID", "Sort an issue")
	d.Press("tab")
	d.Type("7")
	d.WaitFor("› /t:triage 7")
	d.Press("enter")
	d.WaitFor("MCP server t asks", "Where to?", "enter answer", "1 of 2")
	d.Press("down")
	d.WaitFor("2 of 2")
	d.Press("enter")
	d.WaitFor("copies: How many", "enter answer")
	d.Type("30")
	d.WaitFor("› 30")
	d.Press("enter")
	d.waitIdle("Deployed.")
	testkit.Equal(t, d.model.Last().LastResult(), "accept map[copies:30 stage:live]")
	testkit.Contains(t, d.model.Last().Body, "Triage issue 7")
	testkit.Lacks(t, d.model.Last().Body, "kept to myself")
}

func TestManyMCPToolsAreSearched(t *testing.T) {
	t.Parallel()
	server := sdk.NewServer(&sdk.Implementation{Name: "many"}, nil)
	for n := range 300 {
		addTool(server, fmt.Sprint("tool_", n), fmt.Sprintf("Handles topic%03d.", n)+strings.Repeat(" Filler.", 80),
			func(_ context.Context, r *sdk.CallToolRequest) string {
				return r.Params.Name + " got " + string(r.Params.Arguments)
			})
	}
	settings := fmt.Sprintf("mcp.s.url = %q\nrules.allow = ['mcp(s/tool_2*)']\nrules.deny = ['mcp(s/tool_13)']\ntools.disabled = ['mcp__s__tool_20']",
		mcptest.Serve(t, server))
	call := func(name string) llmtest.Reply {
		return llmtest.Use("call_tool", llmtest.Args{"name": name, "arguments": `{"text":"好"}`})
	}
	ways := []string{"--tool-calls=text"}
	for _, protocol := range llm.Protocols {
		ways = append(ways, "--protocol="+string(protocol))
	}
	for _, way := range ways {
		f := newFixture(t, llmtest.Use("search_tools", llmtest.Args{"query": "topic250 topic020"}), call("mcp__s__tool_250"),
			llmtest.Use("mcp__s__tool_299", "{}"), call("mcp__s__tool_13"), call("mcp__s__tool_20"), llmtest.Say("Done."))
		f.configure(settings)
		testkit.Contains(t, f.run(0, "-p", "--json", way, "go").stdout, `"tool":"mcp__s__tool_250"`)
		first, last := f.model.Requests()[0], f.model.Last()
		for i, want := range []string{"mcp__s__tool_250: Handles", `tool_250 got {"text":"好"}`, "tool_299 got", "mcp(s/tool_13)", "not the name"} {
			testkit.Contains(t, last.Results()[i], want)
		}
		testkit.Lacks(t, last.Results()[0], "topic020")
		testkit.Equal(t, last.Tools, first.Tools)
		if len(first.Body) > 8<<10 {
			t.Errorf("%s: the first request has %d bytes", way, len(first.Body))
		}
	}
}

func TestMCPListDoesNotDenyAServerThatWasLeftOut(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	f.write(".mcp.json", `{"files": {"command": "true"}}`)
	listed := f.run(0, "mcp", "list")
	testkit.Contains(t, listed.stdout, "No MCP server is in use")
	testkit.Contains(t, listed.stderr, "rein trust", "mcp.files.command")
}

func TestMCPAddListAndRemove(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	const before = "# mine\napprove = 'ask' # for now\n"
	f.configure(before)
	f.run(0, "mcp", "add", "文件", "-e", "A=b=c", "--cwd", "${workspaceFolder}/sub", "--", "sh", "-c", "pwd > where")
	f.run(0, "mcp", "add", "web", "http://127.0.0.1:1/mcp?api_key=a1b2c3d4e5f6", "-H", "X-Team: ${TEAM:-a}")
	listed := f.run(0, "mcp", "list").stdout
	testkit.Contains(t, listed, "文件  sh -c pwd > where  (~/.config/rein/config.toml)", "api_key=[hidden key]")
	for want, args := range map[string][]string{
		"already": {"web", "x"}, "cannot name": {"a/b", "x"}, "https://": {"a", "ftp://x"}, "NAME=VALUE": {"a", "-e", "A", "x"}, "not with a URL": {"a", "http://x", "y"},
		"put -- before": {"a", "npx", "-y", "x"}, "if it is a URL": {"a", "mcp.example.com/mcp"},
	} {
		testkit.Contains(t, f.run(2, append([]string{"mcp", "add"}, args...)...).stderr, want)
	}
	f.run(0, "mcp", "remove", "web")
	f.talkTo(llmtest.Start(t, llmtest.Say("Hi."), llmtest.Say("Hi.")))
	testkit.Contains(t, f.run(0, "-p", "hi").stderr, `/sub" is not a folder`)
	f.write("sub/x", "")
	f.run(0, "-p", "hi")
	f.expect("sub/where", f.dir+"/sub\n")
	f.run(0, "mcp", "remove", "文件")
	f.expect("../.config/rein/config.toml", before)
}
