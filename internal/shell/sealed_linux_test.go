package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/shell/seal"
	"rein/internal/testkit"
)

// site is a home folder with a project in it, and a shell that can seal commands there.
type site struct {
	*Shell
	t                testing.TB
	home, dir, state string
	options          Options
	hidden, opened   []string
}

func newSite(t testing.TB, env ...string) *site {
	t.Helper()
	s := &site{t: t, home: t.TempDir()}
	s.dir, s.state = filepath.Join(s.home, "我的 项目,a:b"), filepath.Join(s.home, ".local/state/rein")
	testkit.Write(t, s.dir+"/src/a.txt", "one\n")
	testkit.Write(t, s.home+"/.gitconfig", "[user]\n\tname = Li Lei\n\temail = li@example.com\n")
	s.options = Options{
		Env: append([]string{"PATH=/usr/bin:/bin", "HOME=" + s.home}, env...),
		Seal: SealOptions{
			Dir: s.state + "/seal", Private: []string{s.state},
			Hidden: func() ([]string, error) { return s.hidden, nil },
			Opened: func() []string { return s.opened },
		},
	}
	if err := s.reopen().Seal(); err != nil {
		if exec.Command("unshare", "-Urnpf", "--mount-proc", "true").Run() != nil {
			t.Skip("there is no seal here:", err)
		}
		t.Fatal(err)
	}
	return s
}

// reopen takes up changes to the site's folder and options.
func (s *site) reopen() *site {
	s.options.Dir = s.dir
	s.Shell = New(s.options)
	s.t.Cleanup(s.Close)
	return s
}

// outcome is what a sealed command gave.
type outcome struct {
	Report
	*seal.Copy
	text, walls string
}

func (s *site) sealed(text string) outcome {
	s.t.Helper()
	job, err := s.Run(s.t.Context(), Command{Text: text, Confine: Sealed}, nil)
	testkit.Must(s.t, err)
	o := outcome{Report: job.Report(), Copy: job.Copy()}
	var walls []string
	for _, wall := range o.Walls {
		walls = append(walls, strings.TrimSuffix(string(wall.Kind)+": "+wall.Detail, ": "))
	}
	o.text, o.walls = o.Head+o.Tail, strings.Join(walls, "; ")
	return o
}

// works runs a sealed command that must succeed and meet no wall.
func (s *site) works(text string) outcome {
	s.t.Helper()
	o := s.sealed(text)
	if o.Status != 0 || o.walls != "" {
		s.t.Fatalf("%s\nstatus %d, walls %q\n%s", text, o.Status, o.walls, o.text)
	}
	return o
}

// real runs a command with no seal, which must succeed.
func (s *site) real(text string) string {
	s.t.Helper()
	report := run(s.t, s.Shell, Unconfined, text)
	if report.Status != 0 {
		s.t.Fatalf("%s\nstatus %d\n%s", text, report.Status, report.Tail)
	}
	return report.Head + report.Tail
}

func TestSealedCommandChangesOnlyItsCopy(t *testing.T) {
	s := newSite(t)
	s.real("git init -q && echo old > gone && git add . && git commit -qm one")
	s.PrepareSeal()
	testkit.Write(t, s.dir+"/late.txt", "saved after the seal was prepared\n")
	o := s.works("cat late.txt; echo two >> src/a.txt; rm gone; git commit -qam two; git log -1 --format=%an; pwd")
	testkit.Equal(t, o.text, "saved after the seal was prepared\nLi Lei\n"+s.dir+"\n")
	testkit.Equal(t, o.Layers[0].Real, s.dir)
	testkit.Equal(t, testkit.Read(t, o.Layers[0].Upper+"/src/a.txt"), "one\ntwo\n")
	testkit.Equal(t, s.real("cat src/a.txt gone; git log --format=%s"), "one\nold\none\n")
	o.Discard()
	testkit.Eventually(t, "the copy's removal", func() bool {
		_, err := os.Stat(o.Layers[0].Upper)
		return err != nil
	})
}
