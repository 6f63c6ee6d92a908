//go:build unix

package e2e

import (
	"fmt"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestAConversationMovesThroughEveryProtocol(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	f.write("a.txt", "the content")
	servers, settings := map[string]*llmtest.Server{}, ""
	read := llmtest.Use("read_file", llmtest.Args{"path": "a.txt"})
	read.Thought = "Look first."
	order := []string{"chat", "messages", "responses", "text"}
	for _, name := range order {
		how, step := "protocol = '"+name+"'", read
		if name == "text" {
			how, step = "tool_calls = 'text'", llmtest.Say("思考：先看看。\n行动：read_file\n行动输入：{\"path\": \"a.txt\"}")
		}
		servers[name] = llmtest.Start(t, step, llmtest.Say("Done by "+name))
		settings += fmt.Sprintf("[providers.%s]\nbase_url = %q\napi_key = 'sk-key-for-%[1]s'\nmodel = 'm'\n%[3]s\n", name, servers[name].URL, how)
	}
	f.configure(settings)
	for i, name := range order {
		args := []string{"-p", "read it", "--provider", name}
		if i > 0 {
			args = append(args, "--continue")
		}
		testkit.Contains(t, f.run(0, args...).stdout, "Done by "+name)
		last := servers[name].Last()
		testkit.Contains(t, last.LastResult(), "the content")
		testkit.Contains(t, last.Header.Get("Authorization"), "sk-key-for-"+name)
		for _, earlier := range order[:i] {
			testkit.Contains(t, string(last.Body), "Done by "+earlier)
		}
	}
}

func TestABrokenMCPFileCostsOneNotice(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("It works."))
	f.write(".mcp.json", "{\n// none yet\n}")
	out := f.run(0, "-p", "hello")
	testkit.Contains(t, out.stderr, ".mcp.json:2", "its servers were left out")
	testkit.Contains(t, out.stdout, "It works.")
}
