package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rein/agent"
	"rein/internal/llm"
	"rein/internal/safetext"
)

// connect returns a client for a provider's model; "" means the configured one.
func (p *project) connect(provider, model string) (*llm.Client, error) {
	return clientFor(p.settings.Connection(provider, model))
}

func clientFor(options llm.Options, err error) (*llm.Client, error) {
	if err != nil {
		return nil, usageError(err)
	}
	client, err := llm.New(options)
	return client, usageError(err)
}

func (p *project) subagent() (agent.Subagent, error) {
	set := p.settings.Subagent
	subagent := agent.Subagent{MaxSteps: set.MaxSteps, MaxParallel: set.MaxParallel, Timeout: set.Timeout}
	if set.Provider == "" && set.Model == "" {
		return subagent, nil
	}
	client, err := p.connect(set.Provider, set.Model)
	if err != nil {
		return subagent, usageError(fmt.Errorf("[subagent]: %w", err))
	}
	subagent.Model = client
	return subagent, nil
}

func modelsCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "models",
		Short: "List the provider's models",
		Args:  cobra.NoArgs,
		RunE: f.with(openProject, func(ctx context.Context, p *project, _ []string) error {
			warn(p.untrusted())
			client, err := clientFor(p.settings.Endpoint(""))
			if err != nil {
				return err
			}
			models, err := client.Models(ctx)
			if err == nil && len(models) == 0 {
				err = errors.New("the server lists no models; install one there, or take a name from its documentation")
			}
			for _, model := range models {
				fmt.Println(safetext.Visible(model))
			}
			return err
		}),
	}
}
