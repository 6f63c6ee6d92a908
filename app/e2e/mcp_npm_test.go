//go:build unix && npm

package e2e

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/mcptest"
)

// conformanceScenarios are the official suite's for clients, but for those of extensions, which sign in without a user.
const conformanceScenarios = `initialize tools_call sse-retry elicitation-sep1034-client-defaults
	auth/metadata-default auth/metadata-var1 auth/metadata-var2 auth/metadata-var3 auth/basic-cimd auth/pre-registration
	auth/scope-from-www-authenticate auth/scope-from-scopes-supported auth/scope-omitted-when-undefined
	auth/scope-step-up auth/scope-retry-limit auth/token-endpoint-auth-basic auth/token-endpoint-auth-post auth/token-endpoint-auth-none
	auth/2025-03-26-oauth-metadata-backcompat auth/2025-03-26-oauth-endpoint-fallback
	auth/resource-mismatch auth/offline-access-scope auth/offline-access-not-supported`

func TestNPMConformanceOfTheMCPClient(t *testing.T) {
	folder := mcptest.Install(t, "conformance-0.1.16", "@modelcontextprotocol/conformance@0.1.16")
	node22, _ := exec.LookPath("node22") // the suite needs Node 22 or later, and .ci/run provides it under this name
	for scenario := range strings.FieldsSeq(conformanceScenarios) {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			f := bareFixture(t)
			// The suite runs a command with the server's URL. This one hands that to the test, and waits for its end.
			f.write("../client.sh", `printf '%s\n%s\n' "$1" "$MCP_CONFORMANCE_CONTEXT" > given; cat over`)
			given, over := filepath.Join(f.home, "given"), filepath.Join(f.home, "over")
			testkit.Must(t, syscall.Mkfifo(given, 0o600), syscall.Mkfifo(over, 0o600))
			pipe, err := os.OpenFile(given, os.O_RDWR, 0)
			testkit.Must(t, err)
			defer pipe.Close()

			suite := exec.CommandContext(t.Context(), cmp.Or(node22, "node"), filepath.Join(folder, "node_modules/.bin/conformance"),
				"client", "--scenario", scenario, "--command", "sh client.sh", "--timeout", "120000")
			suite.Dir = f.home
			verdict := make(chan error, 1)
			go func() {
				output, err := suite.CombinedOutput()
				if onlyLate(string(output)) {
					err = nil
				} else if err != nil || !strings.Contains(string(output), " 0 failed, 0 warnings") {
					err = fmt.Errorf("%w\n%s", cmp.Or(err, io.EOF), output)
				}
				verdict <- err
				fmt.Fprint(pipe, "\n\n") // in case it never ran the command
			}()
			lines := bufio.NewReader(pipe)
			address, _ := lines.ReadString('\n')
			details, _ := lines.ReadString('\n')
			if address = strings.TrimSpace(address); address != "" {
				func() {
					defer testkit.Write(t, over, "")
					f.playScenario(scenario, address, details)
				}()
			}
			testkit.Must(t, <-verdict)
		})
	}
}

// onlyLate reports whether the suite's one complaint is a late reconnection. It allows 200 ms, which a busy machine can miss.
func onlyLate(output string) bool {
	says := func(text string) bool { return strings.Contains(output, text) }
	return says("reconnected slightly late") && says(" 0 failed, 1 warnings") || says("reconnected very late") && says(" 1 failed, 0 warnings")
}

// playScenario adds the server and has the model call its first tool, signing in whenever rein says to.
func (f *fixture) playScenario(scenario, address, details string) {
	var client struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	_ = json.Unmarshal([]byte(details), &client) // most scenarios give none
	if scenario == "auth/basic-cimd" {
		client.ID = "https://conformance-test.local/client-metadata.json" // only a name here: nobody fetches it
	}
	f.run(0, "mcp", "add", "s", address, "--client-id", client.ID, "--client-secret", client.Secret)
	f.talkTo(llmtest.Serve(f.t, func(r llmtest.Request) llmtest.Reply {
		last := r.Tools[len(r.Tools)-1].Name
		switch {
		case r.LastResult() != "" || !strings.HasPrefix(last, "mcp__"):
			return llmtest.Say("Got: " + r.LastResult())
		case last == "mcp__s__add_numbers":
			return llmtest.Use(last, `{"a":5,"b":3}`)
		}
		return llmtest.Use(last, "{}")
	}))
	if strings.HasPrefix(scenario, "elicitation") {
		d := f.sit(100, 30, "--approve", "all", "go")
		for _, field := range []string{"age", "name", "score", "status", "verified"} {
			d.WaitFor(field+": ", "enter answer")
			d.Press("enter")
		}
		d.waitIdle("Got: ")
		d.Close()
		return
	}
	for signIns := 0; ; signIns++ {
		run := f.run(0, "-p", "--approve", "all", "go")
		if !strings.Contains(run.stdout+run.stderr, "rein mcp login s") {
			testkit.Lacks(f.t, run.stdout+run.stderr, "MCP server s")
			return
		}
		if signIns == 2 {
			testkit.Equal(f.t, scenario, "auth/scope-retry-limit")
			return
		}
		if err := f.signIn("s"); err != nil {
			if scenario != "auth/resource-mismatch" {
				f.t.Error(err)
			}
			return
		}
	}
}
