// Package clipboard reads the system's clipboard, through the programs that each system has for it.
package clipboard

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rein/internal/llm"
)

// patience is how long the clipboard's owner, which may be a program that hangs, has to answer.
const patience = 8 * time.Second

// Content is an image or else text.
type Content struct {
	Image llm.Image
	Text  string
}

// A reader is one system's commands. Each of images prints one, in a form that decode reads, or fails.
type reader struct {
	images [][]string
	decode func(printed []byte) ([]byte, error) // nil if it is printed as it is
	text   []string
}

// Read returns what is on the clipboard. Its errors are for the user.
func Read(ctx context.Context) (Content, error) {
	r, err := systemReader()
	if err != nil {
		return Content{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, command := range r.images {
		data, err := run(ctx, command)
		if err == nil && r.decode != nil {
			data, err = r.decode(bytes.TrimSpace(data))
		}
		if err != nil {
			continue
		}
		if image, err := llm.NewImage(fitted(data)); !errors.Is(err, llm.ErrNoImage) {
			return Content{Image: image}, err
		}
	}
	text, _ := run(ctx, r.text) // these programs fail on an empty clipboard
	switch {
	case ctx.Err() != nil:
		return Content{}, errors.New("the program that holds the clipboard does not answer")
	case len(text) == 0 || !utf8.Valid(text):
		return Content{}, errors.New("there is no image or text on the clipboard")
	}
	return Content{Text: string(text)}, nil
}

func run(ctx context.Context, command []string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.WaitDelay = time.Second
	return cmd.Output()
}

// fitted makes a JPEG of a PNG that is too large for a model, as the shot of a whole large screen is.
func fitted(data []byte) []byte {
	if len(data) <= llm.MaxImage {
		return data
	}
	picture, err := png.Decode(bytes.NewReader(data))
	var smaller bytes.Buffer
	if err != nil || jpeg.Encode(&smaller, picture, nil) != nil {
		return data
	}
	return smaller.Bytes()
}

func systemReader() (reader, error) {
	has := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	wayland, x11 := os.Getenv("WAYLAND_DISPLAY") != "", os.Getenv("DISPLAY") != ""
	switch {
	case runtime.GOOS == "darwin":
		return macOS(), nil
	case runtime.GOOS == "windows", os.Getenv("WSL_DISTRO_NAME") != "" && has("powershell.exe"):
		return windows(), nil
	case wayland && has("wl-paste"):
		return byType([]string{"wl-paste", "--no-newline", "--type"}, "text"), nil
	case x11 && has("xclip"):
		return byType([]string{"xclip", "-selection", "clipboard", "-o", "-t"}, "UTF8_STRING"), nil
	case wayland:
		return reader{}, errors.New("install wl-clipboard to paste images, or drop the file here")
	case x11:
		return reader{}, errors.New("install xclip to paste images, or drop the file here")
	}
	return reader{}, errors.New("there is no clipboard here, as over SSH: paste the image's path")
}

// byType reads with a program whose last argument is the type that it is to print.
func byType(command []string, text string) reader {
	asking := func(kind string) []string { return slices.Concat(command, []string{kind}) }
	return reader{images: [][]string{asking("image/png"), asking("image/jpeg"), asking("image/webp")}, text: asking(text)}
}

// macOS reads a copied file as its path. Read as an image, it would give the file's icon.
func macOS() reader {
	const hasFile = `if (clipboard info for «class furl») is not {} then `
	return reader{
		images: [][]string{{"osascript", "-e", hasFile + `error`, "-e", `the clipboard as «class PNGf»`}},
		decode: func(printed []byte) ([]byte, error) {
			return hex.DecodeString(strings.TrimSuffix(strings.TrimPrefix(string(printed), "«data PNGf"), "»"))
		},
		text: []string{"/bin/sh", "-c", `osascript -e '` + hasFile + `return POSIX path of (the clipboard as «class furl»)' -e error || pbpaste`},
	}
}

func windows() reader {
	powerShell := func(script string) []string {
		const start = "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; $c = [Windows.Forms.Clipboard]; "
		return []string{"powershell.exe", "-NoProfile", "-NonInteractive", "-STA", "-Command", start + script}
	}
	return reader{
		images: [][]string{powerShell("$m = New-Object IO.MemoryStream; $c::GetImage().Save($m, [Drawing.Imaging.ImageFormat]::Png); " +
			"[Convert]::ToBase64String($m.ToArray())")},
		decode: func(printed []byte) ([]byte, error) { return base64.StdEncoding.AppendDecode(nil, printed) },
		text:   powerShell("$b = [Text.Encoding]::UTF8.GetBytes($c::GetText()); [Console]::OpenStandardOutput().Write($b, 0, $b.Length)"),
	}
}
