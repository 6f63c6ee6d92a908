package shell

import (
	"os"
	"path/filepath"
	"testing"

	"rein/internal/testkit"
)

// realFolder makes a folder of the test's own, with a file in it, directly in one of the machine's.
func realFolder(t *testing.T, parent string) string {
	t.Helper()
	dir, err := os.MkdirTemp(parent, "rein-test") //nolint:usetesting // its place is what is tested
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { testkit.Must(t, os.RemoveAll(dir)) })
	testkit.Write(t, dir+"/data", "1")
	return dir
}

func TestQuietlyDoingWithoutAFileIsAWall(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{".toolrc", ".config/tool/rc", "other/lib.c", ".bashrc", ".local/share/tool/db", ".local/state/tool/log", ".cache/tool/model", ".ssh/id_rsa"} {
		testkit.Write(t, s.home+"/"+name, "1")
	}
	s.hidden = []string{s.home + "/.ssh/id_rsa"}
	for text, path := range map[string]string{
		"test -f ~/.toolrc": ".toolrc", "cat ~/.config/tool/rc": ".config/tool", "echo ../other/*.c": "other", "test -e ~/.ssh/id_rsa": ".ssh",
		"stat ~/.local/share/tool/db": ".local/share/tool", "test -s ~/.local/state/tool/log": ".local/state/tool", "test -e ~/.cache/tool/model": ".cache/tool",
	} {
		s.meets("hidden file: "+s.home+"/"+path, text+" 2>/dev/null || true")
	}
	s.works("id; for f in ~/{,.config/,.cache/,.local/share/}absent/rc ~/.bashrc /absent /{tmp,var,var/tmp,run}/absent; do test -f $f; done; true")
}

func TestALookAnywhereOnTheMachineIsAWall(t *testing.T) {
	for _, parent := range []string{"/tmp", "/var/tmp", "/dev/shm", "/var/lib", "/var/cache", "/run"} {
		t.Run(parent, func(t *testing.T) {
			s, dir := newSite(t), realFolder(t, parent)
			s.meets("hidden file: "+dir, "test -e "+dir+"/data || true")
			s.meets("unsupported: see all that is in "+parent, "echo "+parent+"/rein-test*")
			s.works("test -e " + dir + "-absent || true")
		})
	}
	s := newSite(t)
	for _, path := range []string{"/srv", "/mnt", "/boot", "/var/log", "/dev/kmsg"} {
		if _, err := os.Stat(path); err == nil {
			s.meets("hidden file: "+path, "test -e "+path+" || true")
		}
	}
}

func TestStartingAfreshWhereARealFileIsIsAWall(t *testing.T) {
	temp := t.TempDir()
	s := newSite(t, "TMPDIR="+temp)
	s.real("cd $TMPDIR; mkdir work empty pytest-of-li; touch lock work/done pytest-of-li/0")
	s.meets("hidden file: "+temp+"/lock", "cd $TMPDIR; test -e lock || touch lock")
	s.meets("hidden file: "+temp+"/work", "cd $TMPDIR; mkdir -p work; test -e work/done || true")
	s.works("cd $TMPDIR; mkdir -p empty pytest-of-li; ls pytest-of-li")
}

func TestListingAFolderThatLooksEmptyIsAWall(t *testing.T) {
	s := newSite(t)
	s.real("mkdir -p ~/notes ~/.cache/tool ~/.local/share")
	s.meets("unsupported: see all that is in "+s.home, "ls ~")
	s.meets("unsupported: see all that is in "+s.home+"/.cache", "echo ~/.cache/*")
	s.works("touch ~/.cache/own; sleep 0.4") // long enough for rein to measure the caches
	s.works("test -d ~/.cache; ls ~/.local/share /usr")
	s.works(`until [ "$PWD" = / ]; do cd ..; ls; done`) // as esbuild does
}

func TestAWalkThroughReinsOwnFoldersIsNoWall(t *testing.T) {
	s := newSite(t)
	s.real("mkdir -p ~/.cache/tool")
	s.reopen().prepared()
	s.real("ls -R " + s.state + "/seal/caches")
	s.works("cat src/a.txt")
	s.meets("unsupported: see all that is in "+s.home+"/.cache", "ls ~/.cache")
}

func TestAMissingFolderOnPathIsNoWall(t *testing.T) {
	s := newSite(t)
	s.real("mkdir ~/.tool; touch ~/.tool/login")
	s.options.Env[0] = "PATH=" + s.home + "/.tool/bin:/usr/bin:/bin"
	s.reopen().works("cat src/a.txt")
	s.meets("hidden file: "+s.home+"/.tool/login", "test -e ~/.tool/login || true")
}

func TestWhatAnOrdinaryEnvironmentNamesIsNoWall(t *testing.T) {
	s := newSite(t)
	s.real("cd; mkdir -p sdk/{include,old} kitty/x certs; touch sdk/include/z.h kitty/x/term certs/corp.pem; echo 'BEGIN PRIVATE KEY' > certs/both.pem")
	s.options.Env = append(s.options.Env, "OLDPWD="+s.home+"/sdk/old", "CPATH="+s.home+"/sdk/absent:"+s.home+"/sdk/include", "TERMINFO="+s.home+"/kitty",
		"NODE_EXTRA_CA_CERTS="+s.home+"/certs/corp.pem", "SSL_CERT_FILE="+s.home+"/certs/both.pem")
	s.reopen().works("test ! -e ~/sdk/absent && cat ~/sdk/include/z.h $TERMINFO/x/term $NODE_EXTRA_CA_CERTS && cd src && cd \"$OLDPWD\"")
	testkit.Lacks(t, s.meets("hidden file: "+s.home+"/certs/both.pem", "cat $SSL_CERT_FILE").text, "PRIVATE")

	s.options.Env = append(s.options.Env, "BASH_ENV="+s.home+"/sdk/old")
	testkit.Fails(t, s.reopen().Seal(), s.home+"/sdk/old, which is hidden from it: see whether a variable")
}

func TestLeavingATemporaryFileForLaterIsAWall(t *testing.T) {
	s := newSite(t)
	name := filepath.Base(filepath.Dir(s.home)) + "-report" // which the machine does not have
	report := "/tmp/" + name
	s.write(map[string]string{
		"quiet.sh": "echo 1 > ${TMPDIR:-/tmp}/" + name, "tidy.sh": "echo 1 > " + report + "; ls " + report + "; rm " + report,
	})
	s.works("sh tidy.sh")
	s.works("test -e " + report + " || true")
	for _, text := range []string{
		"sh quiet.sh", "sh -c 'echo 1 > " + report + "'", "f=$(mktemp); echo 已保存到$f。", "d=$(mktemp -d); touch $d/index.html; echo See $d/.",
	} {
		s.meets("write outside: /tmp/", text)
	}
	s.meets("unsupported: use "+report+", which was thrown away", "test -e "+report+" || true")
	s.works("mktemp > /dev/null; d=$(mktemp -d); touch $d/a; echo cannot open $d/b; mkdir /tmp/jest_0; touch /tmp/jest_0/map; ls /tmp/jest_0/map")
}

func TestListingProcessesIsAWall(t *testing.T) {
	needs(t, "ps", "pgrep")
	s := newSite(t)
	s.meets("unsupported", "sh -c 'pgrep -x server || echo it is not running'")
	s.meets("unsupported", "ps aux | wc -l")
	s.meets("unsupported: see other programs in /proc", "echo /proc/[0-9]*")
	s.works("sleep 9 & pgrep -P $$; ps -o pid --ppid $$")
	s.works("cat /proc/self/status /proc/meminfo /proc/$$/stat; sleep 0.3") // long enough for rein to count its processes
}

func TestMissingASecretVariableIsAWall(t *testing.T) {
	needs(t, "perl")
	s := newSite(t, "DB_PASSWORD=made-up-for-this-test")
	s.write(map[string]string{"check.sh": "#!/bin/sh\n[ -n \"$DB_PASSWORD\" ] || exit 0\n", "check.pl": "exit unless $ENV{DB_PASSWORD};\n"})
	s.real("chmod +x check.sh; echo 'echo DB_PASSWORD is not set' > warn.sh; git init -q; git add .")
	for _, text := range []string{
		`test -n "${DB_PASSWORD:-}" || echo no database`, "echo 1 test needs DB_PASSWORD", "printenv DB_PASSWORD",
		"./check.sh", "sh -e check.sh", "perl check.pl", `sh -c 'test "$DB_PASSWORD"'`,
		"env | grep DB_PASSWORD", "echo check.pl | xargs perl", ". ./warn.sh | tail", "cat > out <<EOF\n$DB_PASSWORD\nEOF",
	} {
		s.meets("hidden file: $DB_PASSWORD", text)
	}
	s.works(`sed -i 's/$DB_PASSWORD/$OTHER/' check.sh; wc check.pl; echo OLD_DB_PASSWORD is not set`)
	s.works("cat > README.md <<'EOF'\nSet the environment variable $DB_PASSWORD.\nEOF")
	s.works("grep -rl ENV --include=*.pl . | xargs sed -i 's/ENV{DB_PASSWORD}/ENV{OTHER}/' && git diff")
	s.works("git commit -m 'Read DB_PASSWORD from the environment'")
}

func TestLookingForSettingsThatDoNotExistIsNoWall(t *testing.T) {
	s := newSite(t)
	s.real("mkdir -p ~/.pip ~/.config/{pip,mise}; touch ~/.pip/log")
	s.reopen().works("cat ~/.pip/pip.conf ~/.config/{pip/pip.conf,mise/config.toml} || true")
	s.meets("hidden file: "+s.home+"/.pip/log", "test -e ~/.pip/log || true")
}
