//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// submit sends what the composer holds, once it shows the text, and returns the request that follows.
func (d desk) submit(shown string) llmtest.Request {
	d.t.Helper()
	count := len(d.model.Requests()) + 1
	d.WaitFor(shown)
	d.Press("enter")
	d.waitIdle(fmt.Sprint("Answer ", count))
	return d.model.Last()
}

func TestLineBreaksSurviveAnyEncoding(t *testing.T) {
	t.Parallel()
	d := agreeable(t).sit(100, 40)
	d.Paste("a\rb\r\nc\x1b[106;5ud\x1b[27;5;106~e\x1b[13uf\x1b[109;5u\x1b[106;5ug\x1b[27;5;13~h\x1b[105;5ui")
	d.Press("alt+enter")
	d.Type("last")
	testkit.Equal(t, typed(d.submit("last")), "a\nb\nc\nd\ne\nf\ng\nh\ti\nlast")
}

func TestMentionAttachesOnlyItsLines(t *testing.T) {
	t.Parallel()
	d := agreeable(t).sit(100, 30)
	d.write("a.py", numberedRows("row %02d", 9))
	d.Type("explain @a.py:2-3")
	message := d.submit("@a.py:2-3").LastUser()
	testkit.Contains(t, message, "2\trow 02\n3\trow 03")
	testkit.Lacks(t, message, "row 01", "row 04")
}

func TestDroppedImagesAttachUnasked(t *testing.T) {
	t.Parallel()
	f := agreeable(t)
	f.configure("[rules]\ndeny = [\"read(~/closed/**)\"]\n")
	for _, name := range []string{"my 图.png", "b.png", "c.png", "d.png", "closed/e.png"} {
		f.write("../"+name, pixel+name)
	}
	f.write("../fake.png", "private words")
	testkit.Must(t, os.Symlink("closed/e.png", filepath.Join(f.home, "link.png")))
	d := f.sit(200, 50)
	at := strings.NewReplacer("~", f.home).Replace

	d.Paste(at(`~/my\ 图.png file://~/b.png '~/fake.png' ~/closed/e.png ~/link.png `))
	d.WaitFor("Goes with the message: my 图.png, b.png")
	d.Type("compare")
	request := d.submit("compare")
	testkit.Equal(t, attached(request), []string{pixel + "my 图.png", pixel + "b.png"})
	testkit.Lacks(t, request.Body, "private words")

	d.Paste(at("the log says that ~/c.png is missing"))
	testkit.Equal(t, len(attached(d.submit("is missing"))), 2)
	d.Paste(at("~/c.png"))
	d.Press("ctrl+u")
	d.Type("never mind")
	testkit.Equal(t, len(attached(d.submit("never mind"))), 2)
	d.Type(at("'~/d.png' ")) // a terminal that does not mark a drop as a paste
	testkit.Equal(t, attached(d.submit("d.png"))[2:], []string{pixel + "d.png"})
}

func TestDroppedImageThatIsSwappedShowsNothing(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	d := sitDown(t, llmtest.Reply{Text: "First.", Hold: hold}, llmtest.Say("Second."))
	d.write("../a.png", pixel)
	d.enter("go")
	d.Paste("~/a.png")
	d.WaitFor("Goes with the message")
	d.Press("enter")
	d.WaitFor("take back")
	d.write("../a.png", "private words")
	close(hold)
	d.waitIdle("Second.")
	testkit.Contains(t, d.model.Last().LastUser(), "no longer an image")
	testkit.Lacks(t, d.model.Last().Body, "private words")
}

func TestClipboardGivesAnImageOrText(t *testing.T) {
	t.Parallel()
	needFakeClipboard(t)
	for program, variable := range map[string]string{"wl-paste": "WAYLAND_DISPLAY", "xclip": "DISPLAY", "powershell.exe": "WSL_DISTRO_NAME"} {
		f := agreeable(t)
		f.write("../bin/"+program, "#!/bin/sh\ncase \"$*\" in *GetImage*) base64 -w0 ~/image;; *image/png) cat ~/image;; *image/*) exit 1;; *) cat ~/text;; esac\n")
		f.write("../tmp/.keep", "")
		testkit.Must(t, os.Chmod(filepath.Join(f.home, "bin", program), 0o755))
		f.env = append(f.env, variable+"=none", "PATH="+f.home+"/bin:"+os.Getenv("PATH"), "TMPDIR="+f.home+"/tmp")
		d := f.sit(100, 30)
		d.Press("ctrl+v")
		d.WaitFor("There is no image or text on the clipboard")
		d.write("../text", "some\r\n文字")
		d.Press("ctrl+v")
		d.WaitFor("› some\n   文字")
		d.write("../image", pixel)
		d.Press("ctrl+v", "enter") // the message waits for its image
		d.waitIdle("Answer 1")
		testkit.Equal(t, attached(d.model.Last()), []string{pixel})
		d.Type("exit\r")
		d.Wait()
		left, _ := filepath.Glob(f.home + "/tmp/*/*.png")
		testkit.Equal(t, left, nil)
	}
}

func pasteWithNoClipboard(t *testing.T, hit func(desk)) {
	needFakeClipboard(t)
	d := sitDown(t)
	hit(d)
	d.WaitFor("There is no clipboard here")
}

func needFakeClipboard(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it would read the real clipboard")
	}
}

func TestReboundKeysWorkAndHintsFollow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Write("a", "text")), llmtest.Say("All done."))
	f.configure("[keys]\nsend = [\"ctrl+s\"]\naccept = [\"Enter\", \"ctrl+a\"]\nstart_mention = \"ctrl+t\"\n")
	f.write(".rein/config.toml", "[keys]\nreject = \"y\"\n")
	d := f.sit(100, 30)
	d.WaitFor("ctrl+t files", ".rein/config.toml:2: [keys] is left out")
	d.Type("one\rtwo")
	d.Press("ctrl+t")
	d.WaitFor("› one\n   two@")
	d.Press("ctrl+s")
	d.WaitFor("enter accept", "n reject")
	for _, burst := range []string{"y", "\r\r", "j\r", "\r\n", "\t\r", "\x01\x01\x01"} { // the old key, pastes, and a held key
		d.Type(burst)
		d.WaitFor("tab to review")
		d.expect("a", absent)
		d.Press("tab")
		d.WaitFor("enter accept")
	}
	d.Press("enter")
	d.WaitFor("All done.")
	d.expect("a", "text")
	d.Press("ctrl+c", "?")
	d.WaitFor("Ctrl+S", "Enter, Shift+Enter")
}

func TestClashOfKeysIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.configure("[keys]\n\nsend = [\"ctrl+r\"]\n")
	for _, args := range [][]string{nil, {"-p", "go"}} {
		testkit.Contains(t, f.run(2, args...).stderr, "config.toml:3: keys.send", "history")
	}
}
