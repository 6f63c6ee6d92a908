package shell

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"rein/internal/testkit"

	"golang.org/x/sys/unix"
)

func dial(address net.Addr) string {
	return "cat </dev/tcp/" + strings.Replace(address.String(), ":", "/", 1)
}

func TestNetworkIsAWall(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := newSite(t)
	address, count := serve(t, "tcp", farAway+":0")
	testkit.Equal(t, s.meets("network", dial(address)+" 2>/dev/null || true").Status, 0)
	s.meets("network", "echo x > /dev/udp/"+farAway+"/9")
	s.meets("network", "cat < /dev/tcp/rein.test/80")
	s.meets("network", "echo x > /dev/udp/127.0.0.53/53") // a resolver on the machine itself
	testkit.Equal(t, count.Load(), 0)
	testkit.Equal(t, s.real(dial(address)), "served\n")
}

func TestOnlyAServiceOfTheMachinesIsAWall(t *testing.T) {
	needs(t, "perl")
	if !isolated(t) {
		return
	}
	s := newSite(t)
	address, count := serve(t, "tcp", "127.0.0.1:5432")
	s.meets("local service: port 5432", dial(address))
	s.meets("local service: port 5432", "cat </dev/tcp/localhost/5432")
	testkit.Equal(t, count.Load(), 0)
	testkit.Equal(t, s.real(dial(address)), "served\n")

	const server = `perl -MIO::Socket -e 'print {IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1:%d")->accept} "own\n"'`
	polls := fmt.Sprintf("(sleep 0.05; "+server+") & until cat </dev/tcp/127.0.0.1/%[1]d; do sleep 0.01; done 2>/dev/null", 8080)
	testkit.Equal(t, s.works(polls).text, "own\n")
	s.works(`perl -MIO::Socket -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1:5432"); IO::Socket::INET->new("127.0.0.1:5432") or die'`)
}

func TestSocketsAndPipesInSightLeadNowhere(t *testing.T) {
	needs(t, "perl")
	system := systemFolder(t)
	s := newSite(t)
	t.Chdir(s.dir) // a socket's path is short
	connect := `perl -MIO::Socket -e '$_ = shift; s/^@/\0/; $s = IO::Socket::UNIX->new($_) or die; print <$s>' `
	for _, name := range []string{"app.sock", "../agent.sock", system + "/db.sock", "@" + system} {
		_, count := serve(t, "unix", name)
		if name[0] != '@' {
			testkit.Must(t, os.Chmod(name, 0o777))
		}
		s.meets("local service", connect+name)
		testkit.Equal(t, count.Load(), 0)
		testkit.Equal(t, s.real(connect+name), "served\n")
	}
	s.works(`perl -MIO::Socket -e '$s = IO::Socket::UNIX->new(Local => "/tmp/s", Listen => 1); IO::Socket::UNIX->new("/tmp/s") or die'`)

	for _, name := range []string{"pipe", system + "/pipe"} {
		testkit.Must(t, unix.Mkfifo(name, 0o600), os.Chmod(name, 0o666))
		pipe, err := unix.Open(name, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		testkit.Must(t, err)
		_, _ = unix.Write(pipe, []byte("waiting\n"))
		o := s.sealed("exec 3<>" + name + "; echo sealed >&3; head -1 <&3")
		data := make([]byte, 100)
		n, _ := unix.Read(pipe, data)
		unix.Close(pipe)
		testkit.Equal(t, string(data[:n]), "waiting\n")
		testkit.Equal(t, o.walls != "", true)
	}
}

func TestACommandStuckOnAWallIsEnded(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := newSite(t)
	try := "cat </dev/tcp/" + farAway + "/80"
	for _, text := range []string{try + "; sleep 100", "until " + try + "; do sleep 0.4; done"} {
		testkit.Equal(t, s.meets("network", text).Stopped, true)
	}
	for _, text := range []string{"while ((SECONDS < 3)); do :; done", "for i in {1..9}; do sleep 0.2; echo ok; done"} {
		o := s.meets("network", try+"; "+text+"; echo finished")
		testkit.Contains(t, o.text, "finished")
	}
}

func TestAHiddenFileIsAWall(t *testing.T) {
	s := newSite(t)
	s.real("git init -q; mkdir vault; echo withheld | tee .env src/key.pem; echo closed > vault/plan; ln -s .env link; git add vault; git commit -qm one")
	s.hidden = []string{s.dir + "/.env", s.dir + "/src/key.pem", s.dir + "/missing", s.home + "/.ssh/id_rsa"}
	for _, text := range []string{
		"cat .env", "cat link", ". ./.env", "cp .env copy; cat copy", "mv .env other", "ln .env other", "rm -f .env", "echo x >> .env",
		"echo x > new; mv new .env", "git add -A && git commit -qm two && git show", "tar c . | tar xO",
	} {
		testkit.Lacks(t, s.meets("hidden file: .env", text).text, "withheld")
	}
	s.meets("hidden file: src/key.pem", "mv src lib")
	o := s.works("ls -lA . src; test -f .env; git status; cat src/a.txt")
	testkit.Equal(t, s.real("ls -A "+o.Layers[0].Upper), "")

	s.prepared()
	s.hidden = []string{s.dir + "/vault"}
	for _, text := range []string{"cat vault/plan", "ls vault", "cd vault; cat ./plan", "git commit -am two", "touch vault/new"} {
		testkit.Lacks(t, s.meets("hidden file: vault", text).text, "closed")
	}
	s.works("cat src/a.txt")
}

func TestMissingWhatIsOutOfSightIsAWall(t *testing.T) {
	s := newSite(t)
	s.real("mkdir ~/tools; cp /bin/true ~/tools/python; ln -s ~/tools/python python")
	s.meets("hidden file: "+s.home+"/tools/python", "./python || true")
	s.real("echo x | tee ~/tools/go.mod '../my notes'; ln -s ~/tools shared")
	for _, text := range []string{"cat ../tools/go.mod", "cat ~/tools/go.mod | wc", "cat shared/go.mod"} {
		s.meets("hidden file: "+s.home+"/tools/go.mod", text)
	}
	s.meets("hidden file: "+s.home+"/my notes", "cat ~/'my notes'")
	s.works("cat ~/missing ../missing src/missing; echo / .. /tmp ~ not found")
}

func TestAWriteOutsideIsAWall(t *testing.T) {
	system := systemFolder(t)
	s := newSite(t)
	s.real("mkdir -p ~/.config/app ~/.npm/_cacache; touch ~/.bashrc " + system + "/f; ln -s ~/.bashrc link")
	for text, path := range map[string]string{
		"echo x >> ~/.bashrc": "/.bashrc", "echo x > link": "/.bashrc", "chmod +x ~/.gitconfig": "/.gitconfig",
		"touch ../beside": "/beside", "mkdir ~/new": "/new", "cp src/a.txt ~/.config/app/a": "/.config/app/a",
		"mv src/a.txt ~": "/a.txt", "git config --global a.b c": "/.gitconfig", "rm -r ~/.npm/_cacache": "/.npm/_cacache",
		"unlink ~/.bashrc": "/.bashrc", "rm -f ~/.bashrc": "/.bashrc",
	} {
		s.meets("write outside: "+s.home+path, text+" 2>/dev/null || true")
	}
	s.meets("write outside: "+system+"/f", "touch "+system+"/f")
	s.works("mkdir -p ~/.config/app ~/.cache/tool; echo x | tee $(mktemp) ~/.cache/tool/x /dev/null /dev/stderr > >(cat); rm -f ~/missing")
}

func TestARenameThatTheCopyCannotDoIsAWall(t *testing.T) {
	needs(t, "perl")
	s := newSite(t)
	s.real("git init -q; git add .")
	s.meets("unsupported: rename src", "git mv src lib")
	s.meets("unsupported: rename src", `perl -e 'rename "src", "lib"'; rm -r src`)
	s.meets("unsupported: rename /tmp/f", `touch /tmp/f; perl -e 'rename "/tmp/f", "f"'`)
	s.works("mv src lib && cat lib/a.txt")
	s.works("mkdir lib && mv src lib/ && touch /tmp/f && mv /tmp/f src && mv src /tmp/g")
	s.works(`mkdir new; perl -e 'rename "new", "newer" or die; rename "src/a.txt", "b" or die'`)
	s.works(`rm -r src; mkdir src; perl -e 'rename "src", "lib" or die'`)
}

func TestRootsRightsAreAWall(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("not root")
	}
	s := newSite(t)
	s.real("echo x | tee theirs locked closed src/mine; chown 1234:1234 theirs closed src; chmod 444 locked; chmod 600 closed")
	for _, text := range []string{"echo y >> theirs", "echo y >> locked", "touch src/new", "chmod 600 theirs", "chown 1234 locked", "cat closed"} {
		s.meets("unsupported", text+" || true")
	}
	s.works("cat theirs; echo y >> src/mine; chmod 644 locked; git init -q; git hash-object -w theirs theirs")
	s.real("chown 1234 .")
	testkit.Fails(t, s.reopen().Seal(), "belongs to another user")
}

func TestAnotherGroupsFileIsAWall(t *testing.T) {
	groups, _ := os.Getgroups()
	other := -1
	for _, group := range groups {
		if group != os.Getgid() {
			other = group
		}
	}
	if os.Getuid() == 0 || other < 0 {
		t.Skip("needs an ordinary user with a second group")
	}
	s := newSite(t)
	testkit.Must(t, os.Chown(s.dir+"/src", -1, other))
	s.meets("unsupported: change src", "echo two >> src/a.txt")
	s.works("cat src/a.txt; touch top")
}
