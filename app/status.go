package app

import (
	"context"

	"rein/agent/history"
	"rein/approval"
	"rein/internal/repo"
	"rein/internal/shell"
	"rein/tools/search"
)

// Mode says what runs without asking.
func (a *App) Mode() approval.Mode { return a.gate.Mode() }

// SetMode changes that, in the middle of a turn too.
func (a *App) SetMode(mode approval.Mode) { a.Agent.SetMode(mode) }

// Address is the model's URL without its credentials, or nothing for a recorded model.
func (a *App) Address() string {
	if current := a.current.Load(); current != nil {
		return a.Secrets().Mask(current.client.Options().Address())
	}
	return ""
}

// Jobs lists the background commands.
func (a *App) Jobs() []shell.JobInfo { return a.shell.Jobs() }

// JobsChanged delivers a value after one of them has started or ended.
func (a *App) JobsChanged() <-chan struct{} { return a.shell.JobsChanged() }

// Conversations lists the workspace's saved conversations, the latest first.
func (p *Project) Conversations() ([]history.Entry, error) { return history.List(p.ConversationsDir()) }

// Branch names git's current branch, if there is one.
func (p *Project) Branch() string { return repo.Branch(p.Workspace.Root) }

// Files visits the paths that are not ignored, until visit returns false.
func (p *Project) Files(ctx context.Context, visit func(path string) bool) error {
	tree := search.Tree{Dir: p.Workspace.Root, Top: p.Workspace.Root}
	_, err := tree.Walk(ctx, func(file search.File, _ search.Skipped) bool { return visit(file.Rel) })
	return err
}
