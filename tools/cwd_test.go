//go:build unix

package tools_test

import (
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/tools"
)

func granted(command string) tools.Grant {
	return tools.Grant{Subject: tools.Subject{Command: command}}
}

func TestACommandStartsInItsFolder(t *testing.T) {
	c := newCommandTools(t)
	c.approved("mkdir web other; touch file; ln -s web link", shell.Unconfined)
	action, err := c.run.Prepare(`{"command":"ls","cwd":"link/"}`)
	testkit.Must(t, err)
	if action.Title != "(in web) ls" || action.Folder != "web" || !filepath.IsAbs(action.Dir) || filepath.Base(action.Dir) != "web" {
		t.Errorf("got %+v", action)
	}
	action.SetCommand("pwd")
	testkit.Equal(t, action.Title, "(in web) pwd")
	for _, args := range []string{`{"command":"x","cwd":"web"}`, `{"command":"x","cwd":"web","background":true}`} {
		testkit.Contains(t, c.call(t.Context(), c.run, args, granted(`echo "$PWD" "$(pwd -P)"`)).Text, action.Dir+" "+action.Dir+"\n")
	}

	c.approved("rm link; ln -s other link", shell.Unconfined)
	_, err = action.Run(t.Context(), granted("pwd"))
	testkit.Fails(t, err, "leads somewhere else")
	for _, cwd := range []string{"file", "missing"} {
		_, err = c.run.Prepare(`{"command":"ls","cwd":"` + cwd + `"}`)
		testkit.Fails(t, err, cwd, "is not a folder")
	}
	if action, err = c.run.Prepare(`{"command":"ls","cwd":"."}`); err != nil || action.Title != "ls" || action.Dir != "" {
		t.Errorf("got %+v, %v", action, err)
	}
}

func TestAFolderDoesNotChangeWhereACommandMayWrite(t *testing.T) {
	if err := shell.Sandbox(); err != nil {
		t.Skip(err)
	}
	c := newCommandTools(t)
	c.approved("mkdir web", shell.Unconfined)
	home := strings.Fields(c.approved("echo ~", shell.Unconfined).Text)[0]
	grant := granted("touch made ../web/made")
	grant.Confine = shell.InWorkspace
	if got := c.call(t.Context(), c.run, `{"command":"x","cwd":"web"}`, grant); got.Failed {
		t.Errorf("got %+v", got)
	}
	grant.Command = "touch made"
	if got := c.call(t.Context(), c.run, `{"command":"x","cwd":"`+home+`"}`, grant); !got.Failed {
		t.Errorf("got %+v", got)
	}
}

func TestALookAtAJobWaitsAsLongAsItIsAskedTo(t *testing.T) {
	c := newCommandTools(t)
	c.call(t.Context(), c.run, `{"command":"x","background":true}`, granted("echo ready; sleep 3; echo late; sleep 300"))
	testkit.Contains(t, c.call(t.Context(), c.job, `{"id":1,"wait":0}`, tools.Grant{}).Text, "[job 1: running")
	testkit.Contains(t, c.call(t.Context(), c.job, `{"id":1,"wait":200}`, tools.Grant{}).Text, "late\n[job 1: running")
}
