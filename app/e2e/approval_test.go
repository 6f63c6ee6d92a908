//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestAListingNamesSecretsButNotWhatARuleCloses(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Use("list_dir", llmtest.Args{}), llmtest.Say("Done."))
	f.configure("[rules]\ndeny = ['read(vault/**)', 'read(*.db)']\nask = ['read(prod.env)']")
	for _, name := range []string{".env", "app.go", "vault/plans", "users.db", "prod.env"} {
		f.write(name, "x")
	}
	f.run(0, "-p", "look")
	if got := f.model.Wait(2).LastResult(); got != ".env (secret)\napp.go\n[3 paths withheld: secret, or closed by a rule.]" {
		t.Errorf("the model was told %q", got)
	}
}

func TestTheFilesOfTheUsersSkillAreReadUnasked(t *testing.T) {
	t.Parallel()
	const skill = "~/.config/rein/skills/pdf/"
	read := func(name string) llmtest.Reply { return llmtest.Use("read_file", llmtest.Args{"path": skill + name}) }
	f := newFixture(t, read("forms.txt"), llmtest.Use("grep", llmtest.Args{"pattern": "fill", "path": skill}), read("link"), llmtest.Say("Done."))
	f.configure("# fill in the key")
	f.write("../.config/rein/skills/pdf/forms.txt", "fill each field")
	f.write("../.config/rein/skills/pdf/.env", "fill=1")
	testkit.Must(t, os.Symlink("../../config.toml", filepath.Join(f.home, ".config/rein/skills/pdf/link")))
	f.run(3, "-p", "look")
	requests := f.model.Requests()
	testkit.Contains(t, requests[1].LastResult(), "fill each field")
	if found := requests[2].LastResult(); strings.Count(found, ":1:") != 1 || !strings.Contains(found, "forms.txt:1:") {
		t.Errorf("grep found %q", found)
	}
	testkit.Contains(t, requests[3].LastResult(), "config.toml may hold secrets")
}

func TestABlockedTemporaryFileIsExplainedThoughThePipeSucceeds(t *testing.T) {
	t.Parallel()
	if err := shell.Sandbox(); err != nil {
		t.Skip(err)
	}
	f := newFixture(t, llmtest.Use("run_cmd", llmtest.Args{"command": "echo x | tac - | wc -l"}), llmtest.Say("Done."))
	f.run(0, "-p", "count")
	testkit.Contains(t, f.model.Wait(2).LastResult(), "[exit 0]", "The sandbox may have blocked this")
}

func TestAFileChangedDuringItsReviewIsKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Use("edit_file", llmtest.Args{"path": "a.txt", "old_text": "one", "new_text": "two"}), llmtest.Say("Stopped."))
	f.write("a.txt", "one\n")
	d := f.sit(100, 30)
	d.enter("go")
	d.WaitFor("a.txt", "y accept")
	f.write("a.txt", "one\nmine\n")
	d.Press("y")
	d.WaitFor("Stopped.")
	f.expect("a.txt", "one\nmine\n")
	testkit.Contains(t, f.model.Wait(2).LastResult(), "changed")
}

func TestACommandsOutputIsReadInTheLegacyEncoding(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Use("run_cmd", llmtest.Args{"command": "echo 文件; cat gbk.txt"}), llmtest.Say("Done."))
	f.configure("[tools]\nlegacy_encoding = 'gbk'")
	f.write("gbk.txt", "\xD6\xD0\xCE\xC4\r\n\xC4\xBF\xC2\xBC\r\n") // the second line is UTF-8 too, by chance
	f.run(0, "-p", "look")
	testkit.Contains(t, f.model.Wait(2).LastResult(), "文件\n中文\n目录\n[exit 0]")
}
