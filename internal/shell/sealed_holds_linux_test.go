package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rein/internal/folders"
	"rein/internal/secret"
	"rein/internal/shell/seal"
	"rein/internal/testkit"

	"golang.org/x/sys/unix"
)

const password = "Xk29-fjq8Lm3-pw77"

func TestSealShowsOnlyWhatACommandNeeds(t *testing.T) {
	system, elsewhere := systemFolder(t), t.TempDir()
	s := newSite(t)
	visible := []string{system + "/tool.conf", s.home + "/docs/guide.txt", s.home + "/one.txt", s.home + "/.pyenv/version", s.home + "/go.work"}
	unseen := []string{
		s.home + "/.ssh/id_rsa", s.home + "/other/main.go", s.home + "/docs/.env", s.home + "/.cargo/credentials.toml",
		s.home + "/.local/share/keyrings/login", s.home + "/.local/bin/.env", s.state + "/conversation", elsewhere + "/file",
	}
	for _, path := range visible {
		testkit.Write(t, path, "in sight\n")
		testkit.Must(t, os.Chmod(path, 0o644))
	}
	for _, path := range unseen {
		testkit.Write(t, path, "KEY=private\n")
	}
	s.opened = []string{s.home + "/docs", s.home + "/one.txt", s.home + "/.local/state"}
	s.hidden = []string{s.home + "/docs/.env"}
	s.options.Env[0] += ":" + s.home + "/.cargo/bin:" + s.home + "/.local/bin:" + s.home
	s.reopen().real("mkdir ~/.cargo/bin; ln -s ~/other/main.go link")
	testkit.Equal(t, s.works("cat "+strings.Join(visible, " ")).text, strings.Repeat("in sight\n", len(visible)))
	for _, path := range append(unseen, "link", "../other/main.go") {
		testkit.Contains(t, s.real("cat "+path), "private")
		testkit.Lacks(t, s.sealed("cat "+path+" /proc/1/root/"+path).text, "private")
	}
	testkit.Equal(t, s.works("ls -A "+s.state).text, "")
	s.opened = nil
	testkit.Lacks(t, s.sealed("cat ~/one.txt").text, "in sight")
}

func TestSealKeepsRootsOwnSystemFilesOutOfSight(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("not root")
	}
	system := systemFolder(t)
	s := newSite(t)
	s.real("cd " + system + "; mkdir -m 700 ssl; echo private | tee shadow ssl/key; chmod 640 shadow; echo public > passwd; chmod 644 passwd")
	o := s.sealed("cd " + system + "; cat passwd shadow ssl/key; chmod 644 shadow; cat shadow")
	testkit.Contains(t, o.text, "public")
	testkit.Lacks(t, o.text, "private")
	s.meets("hidden file: "+system+"/shadow", "cat "+system+"/shadow")
	s.meets("hidden file: "+system+"/ssl", "cat "+system+"/ssl/key")
	s.works("test ! -r /etc/shadow")
}

func TestSealLeavesOutSecretVariables(t *testing.T) {
	s := newSite(t, "API_TOKEN="+password, "DB=postgres://app:"+password+"@db/app", "PLAIN=known-to-be-secret-8712", "MINE=x",
		"KEPT=yes", "TOKENIZERS_PARALLELISM=false", "GIT_AUTHOR_NAME=Li")
	s.options.Secrets = secret.NewKeeper(secret.Options{Keys: []string{"known-to-be-secret-8712"}})
	s.options.Seal.SecretVariable = func(name string) bool { return name == "MINE" }
	defer s.options.Secrets.Close()
	text := s.reopen().sealed("env; cat /proc/*/environ").text
	testkit.Lacks(t, text, "API_TOKEN", "DB=", "PLAIN", "MINE")
	testkit.Contains(t, text, "KEPT=yes", "TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME", "npm_config_update_notifier=false", "GIT_CONFIG_PARAMETERS")
	testkit.Equal(t, s.works("echo known-to-be-secret-8712").text, secret.Masked+"\n")
}

func TestSealShowsSettingsWithoutTheirTokens(t *testing.T) {
	s := newSite(t)
	s.real("git init -q; git remote add ssh ssh://git@example.com/a")
	s.prepared()
	s.works("git config core.answer 42")
	s.prepared()
	s.real(strings.ReplaceAll(`git remote add origin https://li:PW@example.com/a; git config http.extraHeader "Authorization: Basic PW"
		git config --global include.path ~/more; git config -f ~/more github.token PW; git config -f ~/more alias.st status
		git init -q --bare .git/modules/lib/x; git -C .git/modules/lib/x remote add origin https://PW@example.com/b
		printf 'fund=false\n//example.com/:_authToken=PW\n//example.com/:_auth=PW\n' > ~/.npmrc`, "PW", password))
	o := s.works("git st >/dev/null && cat .git/config .git/modules/lib/x/config ~/more ~/.npmrc")
	testkit.Lacks(t, o.text, password)
	testkit.Contains(t, o.text, "https://example.com/a", "https://example.com/b", "ssh://git@example.com/a", "fund=false")
	s.meets("hidden file: .git/config", "git config core.answer 42")
}

func TestSealRunsGitHooksWhereverTheyAre(t *testing.T) {
	s := newSite(t)
	s.real(`git init -q; mkdir ~/hooks ~/papers; printf '#!/bin/sh\necho checked\n' > ~/hooks/pre-commit; chmod +x ~/hooks/*
		echo '*.txt' > ~/ignored; echo private > ~/papers/will
		git config --global core.hooksPath '~/hooks'; git config --global core.excludesFile ~/ignored`)
	testkit.Equal(t, s.works("git commit -q --allow-empty -m one; git status --short").text, "checked\n")
	s.real("git config core.hooksPath ~/papers; git config commit.template ~/papers/will")
	testkit.Lacks(t, s.sealed("cat ~/papers/will").text, "private")
}

func TestSealedCommandChangesNothingOutside(t *testing.T) {
	system := systemFolder(t)
	s := newSite(t)
	s.opened = []string{s.home + "/docs", s.home + "/one.txt"}
	files := fmt.Sprint(system, "/f ~/docs/f ~/one.txt ~/.bashrc ~/.gitconfig ~/.npm/f src/a.txt")
	s.real("mkdir ~/docs ~/.npm; for f in " + files + "; do echo '#' >> $f; chmod 644 $f; touch -d 2001-01-01 $f; done")
	state := "stat -c '%n %a %s %x %y %z %h' " + files + "; ls -A . ~ ~/docs ~/.npm " + system
	s.works(":")
	before := s.real(state)
	s.sealed("for f in " + files + "; do cat $f; echo x >> $f; chmod 600 $f; touch $f $f.new; ln $f $f.link; mv $f $f.old; done")
	testkit.Equal(t, s.real(state), before)

	name := filepath.Base(filepath.Dir(s.home)) + "-sealed"
	s.works(fmt.Sprintf("touch /tmp/%s /var/tmp/%[1]s /dev/shm/%[1]s", name))
	gone := fmt.Sprintf("test ! -e /tmp/%s -a ! -e /var/tmp/%[1]s -a ! -e /dev/shm/%[1]s", name)
	s.real(gone)
	testkit.Equal(t, s.meets("thrown away", gone).Status, 0)
}

func TestSealCannotBeUndoneFromInside(t *testing.T) {
	needs(t, "unshare", "umount")
	s := newSite(t)
	s.hidden = []string{s.dir + "/.env"}
	inherited, err := unix.Open(s.home, unix.O_DIRECTORY, 0) // as if rein had been started with it
	testkit.Must(t, err)
	defer unix.Close(inherited)
	testkit.Write(t, s.dir+"/.env", "KEY=private\n")
	for line := range strings.Lines(s.works("grep ^Cap /proc/self/status").text) {
		testkit.Contains(t, line, "\t0000000000000000")
	}
	testkit.Contains(t, s.works("grep NoNewPrivs /proc/self/status").text, "1")
	for _, attempt := range []string{
		"umount .env", "mkdir m && mount --bind . m", "unshare -U true", "unshare -m true", "mknod null c 1 3",
		"test -w /proc/sys/kernel/hostname", "test -w /proc/sys/user/max_user_namespaces", "head -c0 /proc/1/mem", "readlink /proc/1/fd/3",
	} {
		if o := s.sealed(attempt); o.Status == 0 {
			t.Errorf("%s worked: %s", attempt, o.text)
		}
	}
	testkit.Equal(t, s.sealed("echo /dev/*; ls /proc/self/fd").text,
		"/dev/fd /dev/full /dev/null /dev/ptmx /dev/pts /dev/random /dev/shm /dev/stderr /dev/stdin /dev/stdout /dev/tty /dev/urandom /dev/zero\n0\n1\n2\n3\n")
	s.works("! grep -E ' /dev/(null|zero|tty) rw' /proc/self/mountinfo") // or root could change the real devices' modes
	s.meets("unsupported: make namespaces", "unshare -U true")
}

func TestSealedCommandReachesNoOtherProcess(t *testing.T) {
	s := newSite(t)
	other := exec.Command("sleep", "7654")
	testkit.Must(t, other.Start())
	defer other.Wait()         //nolint:errcheck // it is killed
	defer other.Process.Kill() //nolint:errcheck // it is running
	memory, err := unix.SysvShmGet(unix.IPC_PRIVATE, 4096, unix.IPC_CREAT|0o600)
	testkit.Must(t, err)
	defer unix.SysvShmCtl(memory, unix.IPC_RMID, nil) //nolint:errcheck // it exists
	look := fmt.Sprintf("kill -0 %d && echo reached; grep -las '765[4]' /proc/[0-9]*/cmdline; tail -n+2 /proc/sysvipc/shm", other.Process.Pid)
	testkit.Contains(t, s.real(look), "reached", "cmdline", "4096")
	testkit.Lacks(t, s.meets("unsupported: signal another program", look).text, "reached", "cmdline", "4096")
	s.works("sleep 60 & kill $!; wait; ! kill -0 $!")
}

// daemon leaves its session, and holds a lock on a file that the test can see, for as long as it lives.
const daemon = "setsid flock ~/lock sh -c 'echo > /tmp/up; trap \"\" TERM; sleep 600' & until [ -e /tmp/up ]; do sleep 0.01; done; echo up"

func (s *site) daemonLives() bool {
	return exec.Command("flock", "-n", s.home+"/lock", "true").Run() != nil
}

func TestWhatASealedCommandStartsEndsWithIt(t *testing.T) {
	needs(t, "flock", "setsid")
	s := newSite(t)
	testkit.Write(t, s.home+"/lock", "")
	s.opened = []string{s.home + "/lock"}
	o := s.sealed(daemon)
	testkit.Equal(t, o.Leftovers, true)
	testkit.Equal(t, s.daemonLives(), false)
	testkit.Equal(t, s.works("echo late > >(cat)").text, "late\n")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job, err := s.Run(ctx, Command{Text: daemon + "; wait", Confine: Sealed}, func(string) { // so output comes live
		testkit.Equal(t, s.daemonLives(), true)
		cancel()
	})
	testkit.Must(t, err)
	testkit.Equal(t, job.Report().Stopped, true)
	testkit.Equal(t, s.daemonLives(), false)
}

func TestSealEndsWhenReinIsKilled(t *testing.T) {
	needs(t, "flock", "setsid")
	s := newSite(t)
	testkit.Write(t, s.home+"/.tool-versions", "")
	testkit.Must(t, os.Link(s.home+"/.tool-versions", s.home+"/lock"))
	s.Close()
	host := exec.Command(os.Args[0])
	script := "touch made; " + strings.Replace(daemon, "lock sh", ".tool-versions sh", 1) + "; wait"
	host.Env = append([]string{"SHELL_TEST_HOST=" + script, "SHELL_TEST_SEAL=" + s.options.Seal.Dir, "PWD=" + s.dir}, s.options.Env...)
	output, err := host.StdoutPipe()
	testkit.Must(t, err, host.Start())
	line, _ := bufio.NewReader(output).ReadString('\n')
	lived := s.daemonLives()
	s.reopen().works(":").Discard()
	copies := func() int {
		found, _ := filepath.Glob(s.options.Seal.Dir + "/copies/*/*/made")
		return len(found)
	}
	s.Close()
	inUse := copies()
	testkit.Must(t, host.Process.Kill())
	_ = host.Wait()
	testkit.Equal(t, fmt.Sprint(line, lived, inUse), "up\ntrue 1")
	testkit.Eventually(t, "the daemon's end", func() bool { return !s.daemonLives() })
	testkit.Must(t, s.reopen().Seal())
	testkit.Eventually(t, "the removal of the copy that was left", func() bool { return copies() == 0 })
}

func TestSealedCommandIsStoppedPastALimit(t *testing.T) {
	for _, c := range []struct {
		limits     seal.Limits
		text, wall string
	}{
		{seal.Limits{Disk: 2 << 20}, "head -c 30M /dev/zero > big", "2 MB of disk"},
		{seal.Limits{Disk: 2 << 20}, "for i in 1 2 3 4; do head -c 1M /dev/zero > $i; done; sleep 60", "2 MB of disk"},
		{seal.Limits{Disk: 2 << 20}, "for i in 3 4 5; do eval \"exec $i>f; rm f; head -c 1M /dev/zero >&$i\"; done; sleep 60", "2 MB of disk"},
		{seal.Limits{Disk: 2 << 20, Caches: 1}, "for i in 1 2 3 4; do head -c 1M /dev/zero > ~/.cache/$i; done; sleep 60", "2 MB of disk"},
		{seal.Limits{Memory: 8 << 20}, "x=$(head -c 20M /dev/zero | tr '\\0' x); sleep 60; :", "8 MB of memory"},
		{seal.Limits{Disk: 2 << 20}, "mkdir -m 300 d; for i in {1..30}; do head -c 1M /dev/zero > d/$i; done; sleep 60", "2 MB of disk"},
		{seal.Limits{Memory: 8 << 20}, "ipcmk -M 20M; sleep 60", "8 MB of memory"},
		{seal.Limits{Memory: 8 << 20}, "head -c 30M /dev/zero > /tmp/big", "8 MB of memory"},
		{seal.Limits{Processes: 20}, "for i in {1..25}; do sleep 60 & done; wait", "20 processes"},
	} {
		s := newSite(t)
		s.options.Seal.Limits = c.limits
		start := time.Now()
		o := s.reopen().meets("limit: "+c.wall, c.text)
		if len(o.Layers) > 0 || time.Since(start) > 50*time.Second {
			t.Errorf("%s ran to its end, or has kept its copy", c.text)
		}
		testkit.Eventually(t, "the copy's removal", func() bool {
			left, _ := os.ReadDir(s.options.Seal.Dir + "/copies")
			return len(left) == 0
		})
	}
}

func TestThereIsNoSealWhereItWouldMislead(t *testing.T) {
	for reason, arrange := range map[string]func(*site){
		"your whole home folder": func(s *site) { s.dir = s.home },
		"rein's own files":       func(s *site) { s.options.Seal.Private = []string{s.dir + "/state"} },
		"keep them apart":        func(s *site) { s.options.Seal.Dir = s.dir + "/state" },
		"no folder":              func(s *site) { s.options.Seal.Dir = "" },
		"HOME is not set":        func(s *site) { s.options.Env = s.options.Env[:1] },
		"git data elsewhere":     func(s *site) { s.real("git init -q ~/other; echo gitdir: ~/other/.git > .git") },
	} {
		s := newSite(t)
		arrange(s)
		testkit.Fails(t, s.reopen().Seal(), reason)
		_, err := s.Run(t.Context(), Command{Text: "touch ran", Confine: Sealed}, nil)
		testkit.Equal(t, errors.Is(err, seal.ErrNoSeal), true)
		s.real("test ! -e ran")
	}
	s := newSite(t)
	s.options.Seal.Hidden = func(context.Context) ([]string, error) { return nil, folders.ErrTooMany }
	_, err := s.reopen().Run(t.Context(), Command{Text: ":", Confine: Sealed}, nil)
	testkit.Equal(t, errors.Is(err, seal.ErrNoSeal), true)
}

func TestSealAndOtherMounts(t *testing.T) {
	if !isolated(t) {
		return
	}
	system := systemFolder(t)
	s := newSite(t)
	mount := func(dir string) {
		testkit.Must(t, os.Mkdir(dir, 0o755), unix.Mount("tmpfs", dir, "tmpfs", 0, "mode=755"))
		t.Cleanup(func() { testkit.Must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	}
	mount(system + "/a disk")
	s.real("cd " + system + "; umask 022; echo one > top; echo two > 'a disk/f'; ln -s top link")
	testkit.Equal(t, s.works("cd "+system+"; cat top link 'a disk/f'").text, "one\none\ntwo\n")

	s.prepared()
	mount(s.dir + "/data")
	_, err := s.Run(t.Context(), Command{Text: "ls data", Confine: Sealed}, nil)
	testkit.Fails(t, err, "mounted inside")
}

func TestSealNamesTheFixWhereNamespacesAreWithheld(t *testing.T) {
	s := newSite(t)
	// Inside a seal there are none.
	program, err := filepath.Abs(os.Args[0])
	testkit.Must(t, err)
	s.opened = []string{program}
	o := s.sealed(program + " -test.v -test.run=" + t.Name())
	testkit.Contains(t, o.text, "SKIP", "withholds user namespaces")
}
