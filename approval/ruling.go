package approval

import (
	"cmp"
	"slices"
)

// maxSuggestions is the most rules that a verdict offers.
const maxSuggestions = 8

// stage is the part of the pipeline that a finding comes from. The highest decides.
type stage int

const (
	readsOnly stage = iota
	allowedByRule
	allowedByMode
	askedByMode
	sensitive
	askedByRule
	deniedByRule
	planMode
	forbidden // the built-in deny-list, and the limits
)

// ruling gathers what is found about one action. Nothing found can make it milder.
type ruling struct {
	policy *policy
	stage  stage
	reason string
	change string // the first reason why it is not read-only

	rules          []string // together they would lift every ask
	lifts          Mode     // and so would this
	noRule, noMode bool     // some ask is beyond any rule, or any mode
}

func (r *ruling) note(s stage, reason string) {
	if s > r.stage {
		r.stage, r.reason = s, reason
	}
}

// ask records a reason to ask, with the rule and the mode that would each lift it, if there are any.
func (r *ruling) ask(s stage, reason, rule string, mode Mode) {
	r.note(s, reason)
	if !slices.Contains(r.rules, rule) && !r.noRule {
		r.rules = append(r.rules, rule)
	}
	if mode.rank() > r.lifts.rank() {
		r.lifts = mode
	}
	r.noRule = r.noRule || rule == "" || len(r.rules) > maxSuggestions
	r.noMode = r.noMode || mode == ""
}

// alwaysAsk records a reason to ask that no rule or mode lifts.
func (r *ruling) alwaysAsk(s stage, reason string) { r.ask(s, reason, "", "") }

// needs asks unless the mode is at least this one.
func (r *ruling) needs(mode Mode, reason, rule string) {
	if r.policy.mode.rank() >= mode.rank() {
		r.note(allowedByMode, "mode "+string(r.policy.mode)+" allows it")
	} else {
		r.ask(askedByMode, reason, rule, mode)
	}
}

// strictRule applies a deny or ask rule that matched, or nil.
func (r *ruling) strictRule(rule *Rule) {
	switch {
	case rule == nil:
	case rule.effect == Deny:
		r.note(deniedByRule, rule.describe())
	default:
		r.alwaysAsk(askedByRule, rule.describe())
	}
}

// allowRule applies an allow rule that matched, and reports whether there was one.
func (r *ruling) allowRule(rule *Rule) bool {
	if rule != nil {
		r.note(allowedByRule, rule.describe())
	}
	return rule != nil
}

func (r *ruling) verdict(planning bool) Verdict {
	if planning && r.change != "" {
		r.note(planMode, "plan mode allows only reading: "+r.change)
	}
	verdict := Verdict{Effect: Allow, Reason: cmp.Or(r.reason, "it only reads inside the workspace")}
	switch {
	case r.stage >= deniedByRule:
		verdict.Effect = Deny
	case r.stage >= askedByMode:
		verdict.Effect = Ask
		if !r.noRule {
			verdict.Rules = r.rules
		}
		if !r.noMode {
			verdict.Mode = r.lifts
		}
	}
	return verdict
}
