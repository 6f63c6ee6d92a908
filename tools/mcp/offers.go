package mcp

import (
	"cmp"
	"context"
	"iter"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxListed is how many prompts, and how many resources, of one server are offered to the user.
const maxListed = 1000

// followOffers keeps the prompts and resources current until the link ends. The first request never waits for them.
func (l *link) followOffers() {
	has := cmp.Or(l.session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	for {
		prompts := firstOf(has.Prompts != nil, l.session.Prompts(l.ctx, nil))
		l.server.update(func(o *offers) { o.prompts = prompts })
		if !closed(l.promptsListed) {
			close(l.promptsListed)
		}
		resources := firstOf(has.Resources != nil, l.session.Resources(l.ctx, nil))
		l.server.update(func(o *offers) { o.resources = resources })
		select {
		case <-l.offersChanged:
		case <-l.ctx.Done():
			return
		}
	}
}

// firstOf returns what is listed before any fault. The tools work without it, and a broken connection shows by itself.
func firstOf[T any](offered bool, items iter.Seq2[*T, error]) (list []*T) {
	if !offered {
		return nil
	}
	for item, err := range items {
		if err != nil || len(list) == maxListed {
			break
		}
		list = append(list, item)
	}
	return slices.DeleteFunc(list, func(item *T) bool { return item == nil })
}

// AwaitPrompts waits, 10 s at most, until the servers have listed their prompts.
func (all *Servers) AwaitPrompts(ctx context.Context) {
	for _, s := range all.servers {
		l := s.current()
		select {
		case <-l.promptsListed:
		case <-l.ended:
		case <-l.overdue:
		case <-ctx.Done():
		}
	}
}
