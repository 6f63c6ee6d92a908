//go:build npm

package mcp

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/internal/testkit/mcptest"
	"rein/tools"
	"rein/tools/serverio"
)

func TestNPMFilesystemServer(t *testing.T) {
	dir := t.TempDir()
	c := start(t, settings{"files": mcptest.Filesystem(t, ".")}, Options{Dir: dir})
	c.call("mcp__files__write_file", `{"path":"笔记.txt","content":"你好\n"}`)
	if data, err := os.ReadFile(filepath.Join(dir, "笔记.txt")); string(data) != "你好\n" {
		t.Errorf("%q, %v", data, err)
	}
	if result := c.call("mcp__files__read_text_file", `{"path":"笔记.txt","head":null}`); result.Text != "你好\n" {
		t.Errorf("%+v", result)
	}
	if result := c.call("mcp__files__read_text_file", `{"path":"missing"}`); !result.Failed || !strings.Contains(result.Text, "ENOENT") {
		t.Errorf("%+v", result)
	}
	if _, err := c.tool("mcp__files__write_file").Prepare(`{"path":"x"}`); err == nil {
		t.Error("a call without content was prepared")
	}
	if !c.tool("mcp__files__read_text_file").Concurrent || c.tool("mcp__files__write_file").Concurrent {
		t.Error("only reads run side by side")
	}
	if c.Close(); len(c.told()) > 0 {
		t.Errorf("notices %q", c.told())
	}
}

func TestNPMEverythingServer(t *testing.T) {
	for name, servers := range map[string]settings{"stdio": {"s": mcptest.Everything(t)}, "http": {"s": {URL: everythingOverHTTP(t)}}} {
		t.Run(name, func(t *testing.T) {
			c := start(t, servers, Options{})
			for _, call := range []struct{ tool, args, want string }{
				{"echo", `{"message":"你好"}`, "Echo: 你好"},
				{"get-sum", `{"a":2,"b":3}`, "is 5"},
				{"get-structured-content", `{"location":"Chicago"}`, "temperature"},
				{"get-resource-links", `{"count":1}`, "](demo://"},
				{"get-resource-reference", `{}`, "plaintext resource"},
			} {
				if result := c.call("mcp__s__"+call.tool, call.args); result.Failed || !strings.Contains(result.Text, call.want) {
					t.Errorf("%s: %+v", call.tool, result)
				}
			}
			if result := c.call("mcp__s__get-tiny-image", "{}"); len(result.Images) != 1 {
				t.Errorf("%+v", result)
			}
			c.AwaitPrompts(t.Context())
			prompts := c.Prompts()
			at := slices.IndexFunc(prompts, func(p Prompt) bool { return p.Name == "args-prompt" })
			text, err := prompts[at].Get(map[string]string{"city": "杭州"})
			testkit.Must(t, err)
			testkit.Contains(t, text, "杭州")
			testkit.Contains(t, strings.Join(c.Notes(), ""), "Everything")
			testkit.Eventually(t, "the resources", func() bool { return len(c.Resources("architecture")) > 0 })
			attach, _ := c.AttachCall("s:demo://resource/dynamic/text/1")
			read, err := ResourceTool(func() *Servers { return c.Servers }).Prepare(attach.Args)
			testkit.Must(t, err)
			resource, err := read.Run(t.Context(), tools.Grant{Subject: read.Subject})
			testkit.Must(t, err)
			testkit.Contains(t, resource.Text, "plaintext resource")

			ctx, stop := context.WithCancelCause(t.Context())
			grant := tools.Grant{Subject: tools.Subject{Arguments: `{"duration":120,"steps":600}`}, Progress: func(text string) { stop(errors.New(text)) }}
			_, err = c.prepare("mcp__s__trigger-long-running-operation", "{}").Run(ctx, grant)
			testkit.Fails(t, err, "canceled")
			testkit.Contains(t, context.Cause(ctx).Error(), "/600")
			if c.Close(); len(c.told()) > 0 {
				t.Errorf("notices %q", c.told())
			}
		})
	}
}

// Playwright's server lists arguments as required that have a default. No call is made, so no browser starts.
func TestNPMPlaywrightsDefaults(t *testing.T) {
	folder := mcptest.Install(t, "playwright-mcp-0.0.88", "@playwright/mcp@0.0.88")
	script := filepath.Join(folder, "node_modules", "@playwright", "mcp", "cli.js")
	c := start(t, settings{"p": {Command: "node", Args: []string{script}}}, Options{Dir: t.TempDir()})
	for tool, want := range map[string]string{"take_screenshot": `"scale"`, "console_messages": `"level"`, "network_requests": `"static"`} {
		testkit.Contains(t, c.prepare("mcp__p__browser_"+tool, "{}").Arguments, want)
	}
	testkit.Contains(t, catalogue(c.servers[0].listed().tools).search("take a screenshot").Text[:40], "browser_take_screenshot")
}

func everythingOverHTTP(t *testing.T) string {
	server := mcptest.Everything(t, "streamableHttp")
	// The server cannot pick its own port. One below those that the system hands out stays free until it has started.
	var free net.Listener
	testkit.Eventually(t, "a free port", func() bool {
		free, _ = net.Listen("tcp", fmt.Sprint("127.0.0.1:", 20_000+rand.N(10_000)))
		return free != nil
	})
	free.Close()
	var output serverio.Tail
	cmd := exec.Command(server.Command, server.Args...)
	cmd.Env, cmd.Stderr = []string{fmt.Sprint("PORT=", free.Addr().(*net.TCPAddr).Port)}, &output
	process, err := shell.Start(cmd)
	testkit.Must(t, err)
	t.Cleanup(process.Stop)
	testkit.Eventually(t, "the server to listen", func() bool { return strings.Contains(fmt.Sprint(output.Lines(testMask)), "listening") })
	return "http://" + free.Addr().String() + "/mcp"
}
