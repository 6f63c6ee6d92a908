package app

import "rein/tools/lsp"

func (p *Project) checkLanguageServers() error { return Usage(lsp.CheckSettings(p.Settings.LSP)) }

func (a *App) newLanguageServers(offer bool) *lsp.Servers {
	s := a.Settings
	return lsp.New(lsp.Options{
		Workspace: a.Workspace, Settings: s.LSP, Answers: s, Offer: offer, Env: s.Environment(),
		Codec: s.Tools.Codec, Secrets: a.Secrets(), Hidden: a.gate.Hidden,
		Notice: func(text string, warning bool) { a.Agent.Notify(text, warning) },
	})
}

// LanguageServers lists those that are in the settings or on PATH.
func (a *App) LanguageServers() []lsp.Status { return a.languageServers.Status() }

// TurnLanguageServer turns one on or off, in this workspace and from now on.
func (a *App) TurnLanguageServer(name string, on bool) error { return a.languageServers.Turn(name, on) }
