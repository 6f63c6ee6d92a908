//go:build unix

package approval_test

import (
	"reflect"
	"slices"
	"testing"

	"rein/approval"
	"rein/tools"
)

func (p *project) runIn(dir, command string) *tools.Action {
	action := run(command)
	action.Dir = p.Resolve(dir).Real
	return action
}

func TestACommandIsJudgedFromTheFolderItStartsIn(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, c := range []struct {
		dir, command string
		mode         approval.Mode
		want         approval.Effect
	}{
		{"/", "rm -rf *", approval.ModeAll, approval.Deny},
		{"~", "rm -rf *", approval.ModeAll, approval.Deny},
		{"/dev", "dd if=image of=sda", approval.ModeAll, approval.Deny},
		{"vault", "cat plans.txt", approval.ModeAll, approval.Deny},
		{"~/.ssh", "cat deploy", approval.ModeAll, approval.Ask},
		{".git", "echo x > config", approval.ModeAll, approval.Ask},
		{"src", "cat ../.env", approval.ModeAll, approval.Ask},
		{"keys", "grep -r KEY", approval.ModeAsk, approval.Ask},
		{"src", "grep -r KEY", approval.ModeAsk, approval.Allow},
		{"src", "cat ../app.go", approval.ModeAsk, approval.Allow},
		{"docs", "echo note > notes.md", approval.ModeAsk, approval.Allow},
		{"src", "go test ./...", approval.ModeAsk, approval.Allow},
		{"../other", "go test ./...", approval.ModeAsk, approval.Ask},
		{"../other", "ls", approval.ModeAsk, approval.Ask},
	} {
		if got := p.gate(c.mode).Judge(t.Context(), p.runIn(c.dir, c.command), approval.Unrestricted); got.Effect != c.want {
			t.Errorf("%s in %s: got %s (%s), want %s", c.command, c.dir, got.Effect, got.Reason, c.want)
		}
	}
}

func TestStartingInAFolderIsLikeGoingThere(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	gate, dirs := p.gate(approval.ModeAsk), []string{"src", "keys", "../other", "../home", "vault"}
	for i, e := range examples(t) {
		dir := dirs[i%len(dirs)]
		started := gate.Judge(t.Context(), p.runIn(dir, e.command), approval.Unrestricted)
		went := gate.Judge(t.Context(), run("cd "+dir+"\n"+e.command), approval.Unrestricted)
		if started.Reason, went.Reason = "", ""; !reflect.DeepEqual(started, went) { // a syntax error names its line
			t.Errorf("%q in %s: %+v, but after cd %+v", e.command, dir, started, went)
		}
	}
}

func TestARuleForACommandHoldsOnlyInTheWorkspace(t *testing.T) {
	p := newProject(t)
	p.options.Allow = rules(t, "run(make *)", "run(cd *)", "read(/**)")
	p.expect(approval.Allow, "cd src && make", "cd ../other && ls")
	p.expect(approval.Ask, "cd ../other && make", "cd link-to-home; make")
}

func TestSedInPlaceIsReadAsGNUAndBSDWriteIt(t *testing.T) {
	p := newProject(t)
	p.options.Allow = nil
	careful, open := p.gate(approval.ModeAsk), p.gate(approval.ModeAll)
	for _, option := range []string{"-i", "-i.before", "-i ''", `-i ""`, "-i .bak", "-i '' -e", "-i -e", "-E -i ''", "-Ei ''", "-I ''"} {
		sed := "sed " + option + " '/^#/d' "
		verdict := careful.Judge(t.Context(), run(sed+"app.go"), approval.Unrestricted)
		if verdict.Reason != "sed -i is not known to be read-only" || len(verdict.Rules) != 1 {
			t.Errorf("%s: got %+v", sed, verdict)
		}
		var got []approval.Effect
		for _, file := range []string{"app.go", ".env", ".git/config", "go.lock"} {
			got = append(got, open.Judge(t.Context(), run(sed+file), approval.Unrestricted).Effect)
		}
		if !slices.Equal(got, []approval.Effect{approval.Allow, approval.Ask, approval.Ask, approval.Deny}) {
			t.Errorf("%s: got %s", sed, got)
		}
	}
}
