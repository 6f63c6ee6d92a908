package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"rein/agent"
	"rein/agent/history"
	"rein/app/transcript"
	"rein/approval"
	"rein/internal/llm"
	"rein/internal/repo"
	"rein/internal/shell"
	"rein/internal/stored"
	"rein/tools/mcp"
	"rein/tools/search"
)

// host is the app as the screen sees it.
type host struct {
	*app
	current atomic.Pointer[connection] // nil in the demo
}

// connection is the model in use, and its provider unless that is the configured one.
type connection struct {
	provider string
	client   *llm.Client
}

func (h *host) Mode() approval.Mode          { return h.gate.Mode() }
func (h *host) SetMode(mode approval.Mode)   { h.gate.SetMode(mode) }
func (h *host) Providers() []string          { return h.settings.Providers() }
func (h *host) Servers() []mcp.Status        { return h.servers.Status() }
func (h *host) Jobs() []shell.JobInfo        { return h.shell.Jobs() }
func (h *host) JobsChanged() <-chan struct{} { return h.shell.JobsChanged() }

func (h *host) Reconnect(ctx context.Context, server string) error {
	return h.servers.Reconnect(ctx, server)
}

func (h *host) Conversations() ([]history.Entry, error) { return history.List(h.conversations()) }

func (h *host) Files(ctx context.Context, visit func(path string) bool) error {
	tree := search.Tree{Dir: h.workspace.Root, Top: h.workspace.Root}
	_, err := tree.Walk(ctx, func(file search.File, _ search.Skipped) bool { return visit(file.Rel) })
	return err
}

func (h *host) Stat(path string) (exists, folder bool) {
	info, err := os.Stat(h.workspace.Resolve(path).Real)
	return err == nil, err == nil && info.IsDir()
}

func (h *host) dial(provider, model string) (*connection, error) {
	current := h.current.Load()
	if current == nil {
		return nil, errors.New("the demo has only its recorded model")
	}
	provider = cmp.Or(provider, current.provider)
	client, err := h.connect(provider, cmp.Or(model, current.client.Options().Model))
	return &connection{provider, client}, err
}

func (h *host) Models(ctx context.Context, provider string) ([]string, error) {
	listed, err := h.dial(provider, "")
	if err != nil {
		return nil, err
	}
	return listed.client.Models(ctx)
}

func (h *host) UseModel(provider, model string) error {
	next, err := h.dial(provider, model)
	if err == nil {
		h.current.Store(next)
		h.agent.SetModel(next.client)
	}
	return err
}

func (h *host) Branch() string { return repo.Branch(h.workspace.Root) }

func (h *host) Export(name string) (string, error) {
	id, saved := h.agent.Conversation()
	if id == "" {
		return "", errors.New("nothing has been said yet")
	}
	events, err := agent.ReadConversation(saved)
	if err != nil {
		return "", err
	}
	var document bytes.Buffer
	if err := transcript.Markdown(&document, events); err != nil {
		return "", err
	}
	if name = strings.Trim(name, `"'`); name == "" { // rein puts nothing in the workspace unless told to
		path := filepath.Join(h.settings.StateDir, "exports", id+".md")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		return h.workspace.FromHome(path), stored.Replace(path, document.Bytes())
	}
	file, err := os.OpenFile(h.workspace.Resolve(name).Given, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s already exists; name a new file, as in /export notes.md", name)
	} else if err != nil {
		return "", err
	}
	_, err = document.WriteTo(file)
	return name, errors.Join(err, file.Close())
}
