//go:build npm

package mcp

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/internal/testkit/mcptest"
	"rein/tools"
)

func TestTheRealFilesystemServer(t *testing.T) {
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

func TestTheRealEverythingServer(t *testing.T) {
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
			progress := make(chan string, 2)
			grant := tools.Grant{Subject: tools.Subject{Arguments: `{"duration":1,"steps":2}`}, Progress: func(text string) { progress <- text }}
			if _, err := c.prepare("mcp__s__trigger-long-running-operation", "{}").Run(t.Context(), grant); err != nil || len(progress) == 0 {
				t.Errorf("%d reports of progress, %v", len(progress), err)
			}
			if c.Close(); len(c.told()) > 0 {
				t.Errorf("notices %q", c.told())
			}
		})
	}
}

func everythingOverHTTP(t *testing.T) string {
	server := mcptest.Everything(t, "streamableHttp")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	free.Close()
	var output tail
	cmd := exec.Command(server.Command, server.Args...)
	cmd.Env, cmd.Stderr = []string{fmt.Sprint("PORT=", free.Addr().(*net.TCPAddr).Port)}, &output
	process, err := shell.Start(cmd)
	testkit.Must(t, err)
	t.Cleanup(process.Stop)
	testkit.Eventually(t, "the server to listen", func() bool { return strings.Contains(output.lastLines(testMask), "listening") })
	return "http://" + free.Addr().String() + "/mcp"
}
