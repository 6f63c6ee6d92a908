package agent

import "slices"

// Spending is one model's share of the counter. Requests that an older rein counted name no model.
type Spending struct {
	Model string
	Usage
}

// Spending returns what each model has used in the conversation, in the order of their first requests.
func (a *Agent) Spending() []Spending {
	c := a.current()
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.ledger.models)
}

// ledger splits the counter by model. It is a fold over all Counted events, those that were rewound too.
type ledger struct {
	models []Spending
	total  Usage
}

func (l *ledger) apply(event Event) {
	if event.Kind != Counted {
		return
	}
	at := slices.IndexFunc(l.models, func(s Spending) bool { return s.Model == event.Model })
	if at < 0 {
		at, l.models = len(l.models), append(l.models, Spending{Model: event.Model})
	}
	share, now := &l.models[at], *event.Usage
	share.Input += now.Input - l.total.Input
	share.Cached += now.Cached - l.total.Cached
	share.Output += now.Output - l.total.Output
	share.Cost += now.Cost - l.total.Cost
	share.Unpriced = share.Unpriced || now.Unpriced && (now.Cost == l.total.Cost || !l.total.Unpriced)
	share.Estimated = share.Estimated || now.Estimated
	l.total = now
}
