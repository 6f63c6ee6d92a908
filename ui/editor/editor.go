// Package editor lets the user change a text in their own editor, and keeps the editor from changing more.
package editor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"rein/internal/textfile"
)

// Draft is a text to edit. It is a command for Bubble Tea's Exec.
type Draft struct {
	Name string // of the temporary file
	Text string // replaced by a Run that succeeds

	stdin          io.Reader
	stdout, stderr io.Writer
}

// SetStdin gives the editor the terminal's input.
func (d *Draft) SetStdin(in io.Reader) { d.stdin = in }

// SetStdout gives the editor the terminal's output.
func (d *Draft) SetStdout(out io.Writer) { d.stdout = out }

// SetStderr gives the editor a place for its errors.
func (d *Draft) SetStderr(out io.Writer) { d.stderr = out }

// Run opens $VISUAL or $EDITOR on a private copy of the text and waits for it.
func (d *Draft) Run() error {
	words, err := command()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rein-edit-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, d.Name)
	if err := os.WriteFile(path, []byte(d.Text), 0o600); err != nil {
		return err
	}
	cmd := exec.Command(words[0], append(words[1:], path)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = d.stdin, d.stdout, d.stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor ($VISUAL or $EDITOR) failed: %w", err)
	}
	edited, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	const lost = "\ufffd"
	if strings.Count(string(edited), lost) > strings.Count(d.Text, lost) {
		return errors.New("the editor replaced bytes that are not UTF-8, so the edit was not taken")
	}
	d.Text = asBefore(d.Text, string(edited))
	return nil
}

func command() ([]string, error) {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	line := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), fallback)
	if _, err := exec.LookPath(line); err == nil { // a bare path may hold spaces or backslashes
		return []string{line}, nil
	}
	words, err := shell.Fields(line, nil)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("%q in $VISUAL or $EDITOR is not a command", line)
	}
	return words, nil
}

// asBefore takes back what editors do unasked: converting line endings, and adding or dropping
// a byte order mark or the last line break.
func asBefore(original, edited string) string {
	edited = strings.TrimPrefix(edited, textfile.BOM)
	if edited != "" && strings.HasSuffix(original, "\n") && !strings.HasSuffix(edited, "\n") {
		edited += "\n"
	}
	if strings.HasPrefix(original, textfile.BOM) {
		edited = textfile.BOM + edited
	}
	if !strings.Contains(original, "\n") { // with no ending to follow, Rewrite would keep the editor's
		return strings.TrimSuffix(strings.ReplaceAll(edited, "\r\n", "\n"), "\n")
	}
	return textfile.Rewrite(original, edited)
}
