package shell

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rein/internal/shell/seal"
	"rein/internal/testkit"
)

// withProgram returns a PATH that has a program of the machine's, or skips the test.
func withProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skip("there is no", name)
	}
	return "PATH=" + filepath.Dir(path) + ":/usr/bin:/bin"
}

func (s *site) write(files map[string]string) {
	s.t.Helper()
	for name, text := range files {
		testkit.Write(s.t, filepath.Join(s.dir, name), text)
	}
}

// plainName moves the project to a path that every tool accepts: one with a colon cannot be on PATH.
func (s *site) plainName() *site {
	s.t.Helper()
	dir := filepath.Join(s.home, "我的 项目")
	testkit.Must(s.t, os.Rename(s.dir, dir))
	s.dir = dir
	return s.reopen()
}

func TestSealedRunsLikeAnyCommand(t *testing.T) {
	s := newSite(t)
	for _, text := range []string{
		"echo out; echo err >&2; exit 3", "kill -9 $$", "cat; echo $?", "printf '\xff'|od -c", "umask; id -u; ulimit -n; trap -p; hostname",
		"stat -c '%a %Y' .", "yes | head -1", "echo " + strings.Repeat("x", 200_000) + " | wc -c", "missing-program",
		`sh -c 'for i in $(seq 300); do (:) & echo $i >> /tmp/$$; done; wait; wc -l < /tmp/$$; rm /tmp/$$'`, // signals reach calls that are being watched
	} {
		plain, o := run(t, s.Shell, Unconfined, text), s.sealed(text)
		testkit.Equal(t, fmt.Sprint(o.text, o.Status, o.walls), fmt.Sprint(plain.Head+plain.Tail, plain.Status, ""))
	}
}

func TestSealedGitWorksWhereverTheRepositoryIs(t *testing.T) {
	const setup = `git init -q; git add .; git commit -qm one; git worktree add -q ~/linked; ln -s "$PWD" ~/link
		git clone -q . ~/lib; git -c protocol.file.allow=always submodule -q add ~/lib lib`
	for dir, layers := range map[string][]string{
		"src": {""}, "../link": {""}, "../linked": {"../linked", ".git"}, "lib": {"lib", ".git/modules/lib"},
	} {
		s := newSite(t)
		s.real(setup)
		root := s.dir
		s.dir = filepath.Join(root, dir)
		o := s.reopen().works("touch new && git add new && git commit -qm two && git log -1 --format=%s && pwd")
		testkit.Equal(t, o.text, "two\n"+s.dir+"\n")
		testkit.Equal(t, s.real("git log -1 --format=%s"), "one\n")
		testkit.Equal(t, len(o.Layers), len(layers))
		for i, layer := range o.Layers {
			testkit.Equal(t, layer.Real, filepath.Join(root, layers[i]))
		}
	}
}

func TestSealFindsToolchainsInTheHomeFolder(t *testing.T) {
	s := newSite(t)
	s.real(`cd; tool() { mkdir -p $1/bin $1/lib $1/etc; echo $2 works > $1/lib/data
			printf '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/data"\n' > $1/bin/$2; chmod +x $1/bin/$2; }
		tool .nvm/versions/node/v22 node; tool apps/zig zig; tool .poetry/venv poetry
		mkdir -p .local/bin; ln -s ~/.poetry/venv/bin/poetry .local/bin; ln -s v22 .nvm/versions/node/current
		echo _authToken=` + password + ` | tee .nvm/versions/node/v22/etc/npmrc apps/zig/login .poetry/auth.toml`)
	s.options.Env[0] = strings.ReplaceAll("PATH=~/.nvm/versions/node/current/bin:~/apps/zig/bin:~/.local/bin:/usr/bin:/bin", "~", s.home)
	testkit.Equal(t, s.reopen().works("node; zig; poetry").text, "node works\nzig works\npoetry works\n")
	testkit.Lacks(t, s.sealed("grep -r Token ~").text, password)
}

func TestSealKeepsItsOwnLayerOverACache(t *testing.T) {
	s := newSite(t)
	s.real("mkdir -p ~/.npm/sub ~/.cache/browser; echo theirs > ~/.npm/sub/old; touch ~/.cache/browser/history")
	s.works("echo ours | tee ~/.npm/new ~/.cache/new; rm ~/.npm/sub/old")
	testkit.Equal(t, s.meets("hidden file", "test -e ~/.cache/browser").Status, 1)
	s.Close()
	testkit.Equal(t, s.reopen().works("cat ~/.npm/sub/old ~/.npm/new ~/.cache/new").text, "theirs\nours\nours\n")
	s.real("test ! -e ~/.npm/new -a ! -e ~/.cache/new")

	var all sync.WaitGroup
	for i := range 3 {
		all.Go(func() {
			o := s.sealed(fmt.Sprintf("echo %d | tee mine > ~/.npm/mine; sleep 0.1; cat mine ~/.npm/mine ~/.npm/sub/old", i))
			testkit.Equal(t, o.text, fmt.Sprintf("%d\n%[1]d\ntheirs\n", i))
		})
	}
	all.Wait()

	s.Close()
	s.options.Seal.Limits = seal.Limits{Caches: 1 << 20}
	s.reopen().works("head -c 2M /dev/zero > ~/.npm/big")
	s.works("test ! -e ~/.npm/big")
}

func TestSealKeepsTheRepositorysCachesWarm(t *testing.T) {
	s := newSite(t)
	s.real("chmod 750 src; touch -d 2001-01-01 src")
	next := func(o outcome) {
		o.KeepWarm("src/__pycache__")
		s.Close() // which waits for the discarding
		s.reopen()
	}
	next(s.works("mkdir src/__pycache__; echo compiled > src/__pycache__/a"))
	o := s.works("cat src/__pycache__/a; stat -c '%a %Y' src")
	testkit.Equal(t, o.text, "compiled\n"+s.real("stat -c '%a %Y' src; test ! -e src/__pycache__"))
	next(o)
	s.real("mv src lib")
	s.works("test ! -e src")
}

func goSite(t testing.TB) *site {
	t.Helper()
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	flags, _ := exec.Command("go", "env", "GOFLAGS").Output()
	s := newSite(t, withProgram(t, "go"), "GOTOOLCHAIN=local", "GOCACHE="+strings.TrimSpace(string(cache)), "GOFLAGS="+strings.TrimSpace(string(flags)))
	s.write(map[string]string{"go.mod": "module a\n", "a_test.go": fmt.Sprintf("package a\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Log(%q) }\n", s.home)})
	return s
}

func TestSealedGoIsCachedFromTheSecondRun(t *testing.T) {
	s := goSite(t)
	testkit.Lacks(t, s.works("go test ./...").text, "(cached)")
	o := s.works("go test ./... && go telemetry")
	testkit.Contains(t, o.text, "(cached)", "off")
	testkit.Equal(t, s.real("ls -A "+o.Layers[0].Upper), "")
}

func TestSealedMake(t *testing.T) {
	needs(t, "make", "cc")
	s := newSite(t)
	s.write(map[string]string{"main.c": "int main(void) { return 0; }\n", "Makefile": "check: main\n\t./main\n"})
	s.works("make -j2")
	s.real("test ! -e main && make")
	testkit.Equal(t, s.works("make").text, "./main\n")
}

func TestSealedCargo(t *testing.T) {
	home, _ := os.UserHomeDir()
	s := newSite(t, withProgram(t, "cargo"), "RUSTUP_HOME="+home+"/.rustup").plainName()
	s.write(map[string]string{"Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "src/main.rs": "fn main() {}\n#[test]\nfn a() {}\n"})
	testkit.Contains(t, s.works("cargo test").text, "1 passed")
	s.real("cargo test --offline")
	testkit.Lacks(t, s.works("cargo test").text, "Compiling")
	testkit.Contains(t, s.works("echo >> src/main.rs; cargo test").text, "Compiling")
}

func TestSealedPytestInAVirtualEnvironment(t *testing.T) {
	needs(t, "pytest")
	s := newSite(t).plainName()
	s.write(map[string]string{"test_a.py": "import multiprocessing\ndef test_a(tmp_path):\n    (tmp_path / 'f').write_text('x')\n    multiprocessing.Lock()\n"})
	s.real("python3 -m venv --without-pip --system-site-packages .venv")
	testkit.Contains(t, s.works(". .venv/bin/activate && python -m pytest").text, "1 passed")
}

func TestSealedPyenv(t *testing.T) {
	root, err := exec.Command("pyenv", "root").Output()
	if err != nil {
		t.Skip("there is no pyenv")
	}
	dir := strings.TrimSpace(string(root))
	s := newSite(t, "PYENV_ROOT="+dir, "PATH="+dir+"/shims:"+dir+"/bin:/usr/bin:/bin")
	const text = "python3 -B -c 'import ssl, sys; print(sys.executable)'"
	testkit.Equal(t, s.works(text).text, s.real(text))
}

// BenchmarkSeal times a command from Run to its end. A seal is prepared beforehand, as while the model thinks.
func BenchmarkSeal(b *testing.B) {
	for _, text := range []string{"true", "go test ./..."} {
		for name, confine := range map[string]Confinement{"plain": Unconfined, "sealed": Sealed} {
			b.Run(strings.Fields(text)[0]+"/"+name, func(b *testing.B) {
				s := goSite(b)
				s.real("go telemetry off; " + text)
				for b.Loop() {
					b.StopTimer()
					s.prepared()
					b.StartTimer()
					job, err := s.Run(b.Context(), Command{Text: text, Confine: confine}, nil)
					testkit.Must(b, err)
					job.Copy().Discard()
				}
			})
		}
	}
}
