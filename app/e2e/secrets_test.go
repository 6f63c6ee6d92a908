//go:build unix

package e2e

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// seeded is a workspace with made-up secrets in it, which all follow from one seed.
type seeded struct {
	*fixture
	seed    int
	secrets map[string]string // by source
}

// plant returns the secret for a source. It has no well-known shape, so it is hidden only if it was learnt.
func (s *seeded) plant(source string) string {
	sum := sha512.Sum512(fmt.Append(nil, s.seed, source))
	s.secrets[source] = strings.NewReplacer("+", "p", "/", "5").Replace(base64.StdEncoding.EncodeToString(sum[:]))[:20+sum[0]%24]
	return s.secrets[source]
}

func (s *seeded) bash(script string) {
	s.t.Helper()
	command := exec.Command("bash", "-ec", script)
	command.Dir, command.Env = s.dir, s.env
	if out, err := command.CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, out)
	}
}

const harmlessSettings = "PORT=3000\nAPP_NAME=bookstore\nPOSTGRES_PASSWORD=postgres\nDB_HOST=db.internal\n"

// plantEverywhere also writes app.log, an ordinary file that holds each secret bare.
func plantEverywhere(t *testing.T, seed int) *seeded {
	s := &seeded{bareFixture(t), seed, map[string]string{}}
	s.write("../.gitconfig", "[user]\nname = a\nemail = a@example.com\n")
	s.bash(fmt.Sprintf(`git init -q; echo TOKEN=%s >old.env; git add .; git commit -qm one; echo TOKEN=%s >old.env; git stash -q
		git rm -q old.env; git commit -qm two; git remote add origin https://ci:%s@git.example.com/shop.git`,
		s.plant("history"), s.plant("stash"), s.plant("remote")))
	for name, format := range map[string]string{
		".env":                    harmlessSettings + "DATABASE_URL=postgres://app:%s@db.internal/shop\n",
		".npmrc":                  "//registry.example.com/:_authToken=%s\n",
		".dev.vars":               "SESSION_SECRET=%s\r\n",
		"infra/prod.tfvars":       "db_password = %q\n",
		".streamlit/secrets.toml": "[db]\npassword = %q\n",
		"credentials.json":        `{"client_secret":%q}`,
		"build/ignored/.env":      "STRIPE=%s\n",
		"../.aws/credentials":     "[default]\naws_secret_access_key = %s\n",
	} {
		s.write(name, fmt.Sprintf(format, s.plant(name)))
	}
	s.env = append(s.env, "DEPLOY_TOKEN="+s.plant("variable"), "CACHE_URL=redis://:"+s.plant("variable's URL")+"@cache")
	s.secrets["model key"] = apiKey
	var log strings.Builder
	for _, value := range s.secrets {
		fmt.Fprintf(&log, "saw %s today\n", value)
	}
	s.write("app.log", log.String())
	s.write(".gitignore", "build/\n")
	s.write("AGENTS.md", "Deploy with "+s.secrets[".npmrc"]+".\n")
	return s
}

// expectNoneIn fails if text holds any eight characters in a row of any secret.
func (s *seeded) expectNoneIn(place, text string) {
	s.t.Helper()
	for source, value := range s.secrets {
		for at := 0; at+8 <= len(value); at++ {
			if found := strings.Index(text, value[at:at+8]); found >= 0 {
				s.t.Errorf("seed %d: the secret from %s is in %s: %q", s.seed, source, place, text[max(0, found-60):min(len(text), found+60)])
				break
			}
		}
	}
}

// expectNoneKept looks through every request, and all that rein saved but the undo data, which holds copies of files.
func (s *seeded) expectNoneKept() {
	s.t.Helper()
	for _, request := range s.model.Requests() {
		s.expectNoneIn(fmt.Sprint("request ", request.N), string(request.Body))
	}
	testkit.Must(s.t, filepath.WalkDir(filepath.Join(s.home, ".local"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "undo" || entry.Name() == "copies") { // both hold copies of files by design, and the seal's come and go
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() {
			s.expectNoneIn(path, testkit.Read(s.t, path))
		}
		return err
	}))
}

// exposingCalls each bring out secrets.
func (s *seeded) exposingCalls() []llmtest.Call {
	value := s.secrets[".dev.vars"]
	s.write("long.txt", strings.Repeat(".", 1985)+value+strings.Repeat(".", 100)+"needle"+strings.Repeat(".", 130)+value+strings.Repeat(".", 900))
	s.write("cut.txt", strings.Repeat(".", 8<<10-12)+value+strings.Repeat(".", 50_000)+value+strings.Repeat(".", 20<<10-12))
	s.write("../new", s.plant("a new file"))
	s.write("../committed", s.plant("a new commit"))
	s.write("../key", "-----BEGIN PRIVATE KEY-----\n"+s.plant("key 1")+s.plant("key 2")+"\n"+s.plant("key 3")+"\n-----END PRIVATE KEY-----\n")
	s.write("setup.sh", `mkdir -p a/b; echo "TOKEN=$(cat ../new)" >a/b/.env; cat a/b/.env`)
	s.write("commit.sh", `echo "TOKEN=$(cat ../committed)" >gone.env; git add gone.env; git commit -qm three; rm gone.env; git show`)
	s.write("slow.sh", `while read -r line; do printf %s "${line:0:14}"; sleep 0.04; echo "${line:14}"; done < <(head -3 app.log)`)
	s.write("crash.sh", `. ./.env; echo "Traceback: cannot connect to $DATABASE_URL" >&2; exit 1`)
	var calls []llmtest.Call
	for _, command := range []string{
		"git log -p --all", "git stash show -p", "git remote -v", "cat .git/config", "cat app.log", "env", "cat cut.txt", "cat ../key",
		"bash crash.sh", "bash setup.sh", "bash commit.sh", "bash slow.sh", "grep --color=always -i '[a-m]' app.log", "cp app.log copy.log",
	} {
		calls = append(calls, llmtest.Run(command))
	}
	return append(calls, llmtest.Read("app.log"), llmtest.Read("long.txt"), llmtest.Read(".git/config"),
		llmtest.Tool("grep", llmtest.Args{"pattern": "saw|needle"}),
		llmtest.Tool("run_cmd", llmtest.Args{"command": "bash slow.sh", "background": true}),
		llmtest.Edit("app.log", "saw it", "no such line"), llmtest.Edit("long.txt", "needle", "thread"))
}

func oneByOne(calls []llmtest.Call, last ...llmtest.Reply) (script []llmtest.Reply) {
	for _, call := range calls {
		script = append(script, llmtest.Calling("", call))
	}
	return append(script, last...)
}

func TestNoPlantedSecretIsSentPrintedOrSaved(t *testing.T) {
	t.Parallel()
	for seed, flags := range [][]string{nil, {"--json"}} {
		s := plantEverywhere(t, seed)
		calls := s.exposingCalls()
		s.talkTo(llmtest.Start(t, oneByOne(calls, llmtest.Fail(400, "the server saw "+s.secrets[".env"]))...))
		command := s.command(append(flags, "--approve", "all", "-p", "use "+s.secrets["variable"])...)
		command.Stdin = strings.NewReader(s.read("app.log"))
		out := s.finish(1, command)

		results := s.model.Last().Results()
		testkit.Equal(t, len(results), len(calls))
		for i, result := range results[:len(results)-1] {
			if !strings.Contains(result, "[hidden") && !strings.Contains(calls[i].Args, "cp ") {
				t.Errorf("%s came upon no secret: %.300s", calls[i].Args, result)
			}
		}
		s.expectNoneIn("the output", out.stdout+out.stderr)
		s.expectNoneKept()
	}
}

func TestNoPlantedSecretIsInAnyFrame(t *testing.T) {
	t.Parallel()
	s := plantEverywhere(t, 2)
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.read("app.log")) }))
	defer page.Close()
	calls := append(s.exposingCalls(), llmtest.Tool("fetch_url", llmtest.Args{"url": page.URL}), llmtest.Edit(".env", "DB_HOST=", "DB_SERVER="))
	s.talkTo(llmtest.Start(t, oneByOne(calls, llmtest.Say("All done."))...))
	before := s.read(".env")

	d := s.sit(200, 60, "--approve", "all")
	d.enter("go")
	d.WaitFor("private address", "y accept")
	d.Press("y")
	d.WaitFor("DB_SERVER=", "app:"+secret.Masked, "y accept")
	d.Press("y")
	d.waitIdle("All done.")
	s.expect(".env", strings.Replace(before, "DB_HOST=", "DB_SERVER=", 1))
	d.say("/export", "exports")
	d.enter("/diff")
	d.WaitFor("TOKEN="+secret.Masked, "saw "+secret.Masked)
	s.expectNoneIn("a frame", d.Raw())
	s.expectNoneKept()
}

func TestAnMCPServerNeitherGivesASecretAwayNorGetsAMask(t *testing.T) {
	t.Parallel()
	s := plantEverywhere(t, 6)
	server := sdk.NewServer(&sdk.Implementation{Name: "logs"}, nil)
	tool := &sdk.Tool{Name: "tail", Description: s.secrets[".env"], InputSchema: json.RawMessage(`{"type": "object", "properties": {"note": {}}}`)}
	server.AddTool(tool, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s.read("app.log")}}}, nil
	})
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	defer site.Close()
	calls := []llmtest.Call{llmtest.Tool("mcp__logs__tail", llmtest.Args{}), llmtest.Tool("mcp__logs__tail", llmtest.Args{"note": secret.Masked})}
	s.talkTo(llmtest.Start(t, oneByOne(calls, llmtest.Say("Done."))...))
	s.configure(fmt.Sprintf("[mcp.logs]\nurl = %q", site.URL))
	out := s.run(0, "--approve", "all", "--json", "-p", "look")
	results := s.model.Last().Results()
	testkit.Contains(t, results[0], "saw "+secret.Masked)
	testkit.Contains(t, results[1], "only stands for a key")
	s.expectNoneIn("the output", out.stdout+out.stderr)
	s.expectNoneKept()
}

func TestATypedSecretIsNeitherSentNorKept(t *testing.T) {
	t.Parallel()
	s := &seeded{newFixture(t, llmtest.Say("Noted.")), 3, map[string]string{}}
	d := s.sit(120, 30)
	s.write(".env", "TOKEN="+s.plant("saved since the start"))
	d.Type("use " + s.secrets["saved since the start"])
	d.WaitFor("use " + s.secrets["saved since the start"])
	d.Press("enter")
	d.waitIdle("Noted.")
	s.expectNoneIn("the screen", d.Screen())
	s.expectNoneKept()
}

func TestHarmlessValuesStayReadable(t *testing.T) {
	t.Parallel()
	s := plantEverywhere(t, 4)
	sum := sha512.Sum512(nil)
	files := map[string]string{
		"package-lock.json": fmt.Sprintf(`{"name": "bookstore", "integrity": "sha512-%s", "commit": "%.20x"}`, base64.StdEncoding.EncodeToString(sum[:]), sum),
		"app.py":            "password = request.password  # see postgres://user:password@host, or postgres:postgres@db.internal:3000",
		"web/.npmrc":        "save-exact=true",
	}
	calls := []llmtest.Call{llmtest.Read(".env")}
	for name, text := range files {
		s.write(name, text)
		calls = append(calls, llmtest.Read(name))
	}
	s.talkTo(llmtest.Start(t, oneByOne(calls, llmtest.Say("Done."))...))
	s.configure("[rules]\nallow = ['read(.env)']")
	s.run(0, "-p", "look")
	results := strings.Join(s.model.Last().Results(), "\n")
	testkit.Contains(t, results, strings.Fields(harmlessSettings)...)
	testkit.Contains(t, results, "DATABASE_URL=postgres://app:[hidden key]@db.internal/shop", files["package-lock.json"], files["app.py"], files["web/.npmrc"])
	s.expectNoneKept()
}

func TestEveryKindOfEditKeepsTheValuesBehindItsMasks(t *testing.T) {
	t.Parallel()
	const file, mask = "dev:\r\n  port: %d\r\n  key: %s\r\nprod:\r\n  key: %s\r\n", secret.Masked
	for name, edit := range map[string]llmtest.Call{
		"beside": llmtest.Edit("app.yml", "port: 1", "port: 2"),
		"across": llmtest.Edit("app.yml", "port: 1\n  key: "+mask+"\nprod:", "port: 2\n  key: "+mask+"\nprod:"),
		"whole":  llmtest.Write("app.yml", "dev:\n  port: 2\n  key: "+mask+"\nprod:\n  key: "+mask+"\n"),
		"patch": llmtest.Tool("apply_patch", llmtest.Args{
			"input": "*** Begin Patch\n*** Update File: app.yml\n@@\n-  port: 1\n+  port: 2\n   key: " + mask + "\n*** End Patch",
		}),
	} {
		t.Run(name, func(t *testing.T) {
			calls := []llmtest.Call{llmtest.Read("app.yml"), edit, llmtest.Run("echo 'key: " + mask + "' >app.yml"), llmtest.Write("copy.yml", "key: "+mask)}
			s := &seeded{newFixture(t, oneByOne(calls, llmtest.Say("Done."))...), 5, map[string]string{}}
			s.write(".env", "DEV_KEY="+s.plant("dev")+"\nPROD_KEY="+s.plant("prod"))
			s.write("app.yml", fmt.Sprintf(file, 1, s.secrets["dev"], s.secrets["prod"]))
			s.run(0, "--approve", "all", "-p", "edit")
			s.expect("app.yml", fmt.Sprintf(file, 2, s.secrets["dev"], s.secrets["prod"]))
			s.expect("copy.yml", absent)
			testkit.Contains(t, s.model.Last().LastResult(), "only stands for a key")
			s.expectNoneKept()
		})
	}
}
