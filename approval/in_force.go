package approval

import "slices"

// The sources of the rules that the user makes in a review. Any other source is a place in a file.
const (
	Saved        = "saved rules"
	Conversation = "this conversation"
)

// Effect says what a rule of a gate does.
func (r *Rule) Effect() Effect { return r.effect }

// Rules returns the rules in force, in the order in which they are tried: deny, ask, allow.
func (g *Gate) Rules() []Rule {
	p := g.current()
	return slices.Concat(p.strict, p.allow)
}

// Remove takes some rules out of force.
func (g *Gate) Remove(remove func(Rule) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if slices.ContainsFunc(g.policy.strict, remove) { // otherwise what is known of their paths still holds
		g.policy.setStrict(slices.DeleteFunc(slices.Clone(g.policy.strict), remove))
	}
	g.policy.allow = slices.DeleteFunc(slices.Clone(g.policy.allow), remove)
}
