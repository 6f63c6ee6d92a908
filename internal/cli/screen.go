package cli

import (
	"context"
	"errors"

	"rein/agent"
)

var errNoScreen = errors.New("the screen is not built yet")

func (a *app) runScreen(context.Context, opening) error { return errNoScreen }

func (p *project) runReplay(context.Context, string, []agent.Event) error { return errNoScreen }
