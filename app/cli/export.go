package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rein/agent"
	"rein/app"
	"rein/app/transcript"
	"rein/internal/stored"
)

// host is the app as the screen sees it.
type host struct{ *app.App }

func (h host) Export(name string) (string, error) {
	id, saved := h.Agent.Conversation()
	if id == "" {
		return "", errors.New("nothing has been said yet")
	}
	events, err := agent.ReadConversation(saved, h.Secrets())
	if err != nil {
		return "", err
	}
	var document bytes.Buffer
	if err := transcript.Markdown(&document, events); err != nil {
		return "", err
	}
	if name = strings.Trim(name, `"'`); name == "" { // rein puts nothing in the workspace unless told to
		path := filepath.Join(h.Settings.StateDir, "exports", id+".md")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		return h.Workspace.FromHome(path), stored.Replace(path, document.Bytes())
	}
	file, err := os.OpenFile(h.Workspace.Resolve(name).Given, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s already exists; choose a name that is not taken", name)
	} else if err != nil {
		return "", err
	}
	_, err = document.WriteTo(file)
	return name, errors.Join(err, file.Close())
}
