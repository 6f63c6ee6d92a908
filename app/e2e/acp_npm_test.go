//go:build unix && npm

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/mcptest"
)

// officialClient puts the protocol's TypeScript client, and a check of every message, between the editor and rein.
func officialClient(t *testing.T) launcher {
	folder := mcptest.Install(t, "acp-client-2.14.0", "@agentclientprotocol/sdk@2.14.0", "zod@4.6.7", "ajv@8.21.0")
	script, err := filepath.Abs("testdata/acp_client.mjs")
	testkit.Must(t, err)
	return func(f *fixture) *exec.Cmd {
		cmd := exec.Command("node", script, folder, program, "acp")
		cmd.Dir, cmd.Env = f.dir, f.env
		return cmd
	}
}

func TestNPMEditor(t *testing.T) { editorScenarios(t, officialClient(t)) }

func TestNPMEditorPassesServers(t *testing.T) {
	var authorized atomic.Bool
	remote := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		authorized.Store(r.Header.Get("Authorization") == "Bearer from-the-editor")
		return mcp.NewServer(&mcp.Implementation{Name: "remote"}, nil)
	}, nil)
	web := httptest.NewServer(remote)
	t.Cleanup(web.Close)
	echo, done := llmtest.Use("mcp__everything__echo", llmtest.Args{"message": "hello"}), llmtest.Say("Done.")
	f, local := newFixture(t, echo, done, echo, done, done), mcptest.Everything(t)
	e := f.inEditor(officialClient(t),
		object{"name": "everything", "command": local.Command, "args": local.Args, "env": []object{}},
		object{"name": "My Remote", "type": "http", "url": web.URL, "headers": []object{{"name": "Authorization", "value": "Bearer from-the-editor"}}})
	testkit.Eventually(t, "both servers", func() bool {
		e.say("/mcp")
		return e.seen("everything: ready", "My Remote: ready") != ""
	})
	testkit.Equal(t, authorized.Load(), true)
	for _, option := range []string{"always", "reject"} { // the second call is not asked about
		e.answerWith(option)
		e.say("echo")
		testkit.Contains(t, f.model.Last().LastResult(), "Echo: hello")
	}
	e.saw(asking, "allow_always", "everything/echo")
	e.await("available_commands_update", "everything:args-prompt")
	e.say("/everything:args-prompt Paris")
	testkit.Contains(t, f.model.Last().LastUser(), "weather in Paris")
}
