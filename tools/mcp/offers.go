package mcp

import (
	"context"
	"iter"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxListed is how many prompts, and how many resources, of one server are offered to the user.
const maxListed = 1000

// offers is what a server has for the user rather than the model.
type offers struct {
	prompts   []*sdk.Prompt
	resources []*sdk.Resource
}

// followOffers keeps the lists current until the link ends. The first request never waits for them.
func (l *link) followOffers() {
	has := l.session.InitializeResult().Capabilities
	for first := true; ; first = false {
		var found offers
		if has != nil && has.Prompts != nil {
			found.prompts = firstOf(l.session.Prompts(l.ctx, nil))
		}
		l.server.offers.Store(&offers{found.prompts, l.server.listed().resources})
		if first {
			close(l.promptsListed)
		}
		if has != nil && has.Resources != nil {
			found.resources = firstOf(l.session.Resources(l.ctx, nil))
		}
		l.server.offers.Store(&found)
		select {
		case <-l.offersChanged:
		case <-l.ctx.Done():
			return
		}
	}
}

// firstOf returns what is listed before any fault. The tools work without it, and a broken connection shows by itself.
func firstOf[T any](items iter.Seq2[*T, error]) (list []*T) {
	for item, err := range items {
		if err != nil || len(list) == maxListed {
			break
		}
		list = append(list, item)
	}
	return slices.DeleteFunc(list, func(item *T) bool { return item == nil })
}

func (s *server) listed() offers {
	if current := s.offers.Load(); current != nil {
		return *current
	}
	return offers{}
}

// AwaitPrompts waits, 10 s at most, until the servers have listed their prompts.
func (all *Servers) AwaitPrompts(ctx context.Context) {
	for _, s := range all.servers {
		l := s.current()
		patient, cancel := context.WithDeadline(ctx, l.started.Add(s.patience))
		select {
		case <-l.promptsListed:
		case <-l.ended:
		case <-patient.Done():
		}
		cancel()
	}
}
