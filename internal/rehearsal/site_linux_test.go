package rehearsal_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/rehearsal"
	"rein/internal/secret"
	"rein/internal/shell"
	"rein/internal/shell/seal"
	"rein/internal/testkit"
	"rein/internal/textfile"
)

// failer is what a test and a property test have in common.
type failer interface {
	testkit.T
	Cleanup(func())
	Skip(...any)
}

// site is a home folder with a project in it, a shell that seals commands there, and the project's undo store.
type site struct {
	failer
	home, dir, state string
	shell            *shell.Shell
	store            *checkpoint.Store
	mark             checkpoint.Mark
	codec            textfile.Codec
	secrets          *secret.Keeper
}

const committed = "; git init -qb main; git add -A; git commit -qm first"

// newSite makes the project with a script.
func newSite(t testing.TB, script string) *site {
	s := siteIn(t, t.TempDir())
	s.sh(script)
	return s
}

func siteIn(t failer, home string) *site {
	s := &site{failer: t, home: home, state: home + "/state", mark: checkpoint.Mark{Conversation: "c"}}
	testkit.Write(t, home+"/.gitconfig", "[user]\n\tname = Li Lei\n\temail = li@example.com\n")
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwX", home).Run() })
	return s.at("我的 项目")
}

// at makes a folder in the home folder the workspace.
func (s *site) at(folder string) *site {
	s.dir = filepath.Join(s.home, folder)
	testkit.Must(s, os.MkdirAll(s.dir, 0o755))
	s.shell = shell.New(shell.Options{Dir: s.dir, Env: s.env(), Seal: shell.SealOptions{Dir: s.state + "/seal", Private: []string{s.state}}})
	s.store = checkpoint.Open(s.state, s.dir)
	s.Cleanup(s.shell.Close)
	s.Cleanup(s.store.Close)
	return s
}

func (s *site) env() []string { return []string{"PATH=/usr/bin:/bin", "HOME=" + s.home} }

// sh runs a script for real, as the user would.
func (s *site) sh(script string) string {
	s.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, s.env()
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// prints checks what a script prints, with spaces for its newlines.
func (s *site) prints(script, want string) {
	s.Helper()
	testkit.Equal(s, strings.ReplaceAll(s.sh(script), "\n", " "), want)
}

// sealed runs a script that must succeed in the seal.
func (s *site) sealed(script string) *seal.Copy {
	s.Helper()
	if err := s.shell.Seal(); err != nil {
		s.Skip("there is no seal here:", err)
	}
	job, err := s.shell.Run(context.Background(), shell.Command{Text: "set -e; " + script, Confine: shell.Sealed}, nil)
	testkit.Must(s, err)
	s.Cleanup(job.Copy().Discard)
	if report := job.Report(); report.Status != 0 {
		s.Fatalf("%s: status %d\n%s", script, report.Status, report.Head)
	}
	return job.Copy()
}

// rehearsed is an outcome with its review.
type rehearsed struct {
	*rehearsal.Outcome
	site    *site
	copied  *seal.Copy
	entries []change.File
}

func (s *site) rehearse(script string) rehearsed { s.Helper(); return s.read(s.sealed(script)) }

func (s *site) read(copied *seal.Copy) rehearsed {
	s.Helper()
	o, err := rehearsal.Read(context.Background(), copied, s.dir)
	testkit.Must(s, err)
	return rehearsed{o, s, copied, o.Review(s.codec, s.secrets)}
}

// shown gives the review in short: "+made -deleted changed old>new".
func (r rehearsed) shown() string {
	var all []string
	for _, file := range r.entries {
		switch {
		case file.From != "":
			all = append(all, file.From+">"+file.Path)
		case !file.Before.Exists():
			all = append(all, "+"+file.Path)
		case !file.After.Exists():
			all = append(all, "-"+file.Path)
		default:
			all = append(all, file.Path)
		}
	}
	return strings.Join(all, " ")
}

// try lands, as a turn of its own, all entries but some.
func (r rehearsed) try(dropped ...string) (rehearsal.Landed, error) {
	s := r.site
	s.mark.Turn++
	s.mark.Step++
	kept := slices.DeleteFunc(slices.Clone(r.entries), func(file change.File) bool { return slices.Contains(dropped, file.Path) })
	return r.Land(context.Background(), s.store, s.mark, kept)
}

func (r rehearsed) land(dropped ...string) rehearsal.Landed {
	r.site.Helper()
	landed, err := r.try(dropped...)
	testkit.Must(r.site, err)
	r.copied.Discard()
	return landed
}

// sameTurn makes the next landing part of the last one's turn.
func (s *site) sameTurn() *site { s.mark.Turn--; return s }

func (s *site) apply(r *checkpoint.Restore, err error) string {
	s.Helper()
	testkit.Must(s, err)
	testkit.Must(s, r.Apply(false))
	return r.String()
}

func (s *site) undo() string { s.Helper(); return s.apply(s.store.Undo()) }
func (s *site) redo()        { s.Helper(); s.apply(s.store.Redo()) }

// picture has, for each path in the workspace, all that the tests compare.
type picture map[string]string

// picture leaves out git's objects, which undo never takes away.
func (s *site) picture() picture {
	s.Helper()
	p := picture{}
	s.look(p, ".")
	return p
}

func (s *site) look(p picture, rel string) {
	s.Helper()
	name := filepath.Join(s.dir, rel)
	info, err := os.Lstat(name)
	testkit.Must(s, err)
	if mode := info.Mode(); mode&0o500 != 0o500 && mode.IsDir() || mode&0o400 == 0 {
		testkit.Must(s, os.Chmod(name, mode|0o500))
		defer func() { testkit.Must(s, os.Chmod(name, mode)) }()
	}
	keys := make([]byte, 1000)
	size, _ := unix.Llistxattr(name, keys)
	p[rel] = fmt.Sprintf("%v %d %q ", info.Mode(), info.Sys().(*syscall.Stat_t).Uid, keys[:max(size, 0)])
	switch info.Mode().Type() {
	case 0:
		data, err := os.ReadFile(name)
		testkit.Must(s, err)
		p[rel] += fmt.Sprintf("%d %q %x", len(data), data[:min(len(data), 40)], crc32.ChecksumIEEE(data))
	case fs.ModeSymlink:
		target, _ := os.Readlink(name)
		p[rel] += target
	case fs.ModeDir:
		entries, err := os.ReadDir(name)
		testkit.Must(s, err)
		for _, entry := range entries {
			if inner := filepath.Join(rel, entry.Name()); inner != ".git/objects" {
				s.look(p, inner)
			}
		}
	}
}

func (s *site) expect(want picture) {
	s.Helper()
	got, all := s.picture(), maps.Clone(want)
	maps.Copy(all, got)
	for _, rel := range slices.Sorted(maps.Keys(all)) {
		if got[rel] != want[rel] {
			s.Fatalf("%q is %q, want %q", rel, got[rel], want[rel])
		}
	}
}

// roundTrip lands all, and checks that undo and redo lead back and forth, twice.
func (r rehearsed) roundTrip() {
	s := r.site
	s.Helper()
	before := s.picture()
	r.land()
	after := s.picture()
	for range 2 {
		s.undo()
		s.expect(before)
		s.redo()
		s.expect(after)
	}
}
