package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rein/agent"
	"rein/internal/llm"
)

// connection is the model in use, and its provider unless that is the configured one.
type connection struct {
	provider string
	effort   string // as the user set it with /reasoning
	client   *llm.Client
}

// Connect returns a client for a provider's model; "" means the configured one.
func (p *Project) Connect(provider, model string) (*llm.Client, error) {
	return clientFor(p.Settings.Connection(provider, model))
}

// Endpoint returns a client for the configured provider, which needs no model to be chosen.
func (p *Project) Endpoint() (*llm.Client, error) { return clientFor(p.Settings.Endpoint("")) }

func clientFor(options llm.Options, err error) (*llm.Client, error) {
	if err != nil {
		return nil, Usage(err)
	}
	client, err := llm.New(options)
	return client, Usage(err)
}

func (p *Project) subagent() (agent.Subagent, error) {
	set := p.Settings.Subagent
	subagent := agent.Subagent{MaxSteps: set.MaxSteps, MaxParallel: set.MaxParallel, Timeout: set.Timeout}
	if set.Provider == "" && set.Model == "" {
		return subagent, nil
	}
	client, err := p.Connect(set.Provider, set.Model)
	if err != nil {
		return subagent, Usage(fmt.Errorf("[subagent]: %w", err))
	}
	subagent.Model = client
	return subagent, nil
}

// inUse returns the options of the model in use, and none for a recorded one.
func (a *App) inUse() llm.Options {
	if current := a.current.Load(); current != nil {
		return current.client.Options()
	}
	return llm.Options{}
}

// Model names the model in use, or nothing for a recorded one.
func (a *App) Model() string { return a.inUse().Model }

// Providers names those that the settings know.
func (a *App) Providers() []string { return a.Settings.Providers() }

// dial connects to a model, without putting it to use. An empty provider or model is the one in use.
func (a *App) dial(provider, model, effort string) (*connection, error) {
	current := a.current.Load()
	if current == nil {
		return nil, errors.New("the demo has only its recorded model")
	}
	provider = cmp.Or(provider, current.provider)
	options, err := a.Settings.Connection(provider, cmp.Or(model, current.client.Options().Model))
	if takesEffort(options, effort) {
		options.Reasoning = effort
	}
	client, err := clientFor(options, err)
	return &connection{provider, effort, client}, err
}

func (a *App) use(next *connection) {
	a.current.Store(next)
	a.Agent.SetModel(next.client)
}

// Models lists a provider's models; "" means the current provider.
func (a *App) Models(ctx context.Context, provider string) ([]string, error) {
	listed, err := a.dial(provider, "", "")
	if err != nil {
		return nil, err
	}
	return listed.client.Models(ctx)
}

// UseModel makes another model answer from the next step on.
func (a *App) UseModel(provider, model string) error {
	effort := ""
	if current := a.current.Load(); current != nil {
		effort = current.effort
	}
	next, err := a.dial(provider, model, effort)
	if err == nil {
		a.use(next)
	}
	return err
}
