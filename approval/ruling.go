package approval

import (
	"cmp"
	"slices"
	"strings"

	"rein/approval/program"
)

// maxSuggestions is the most rules that a verdict offers.
const maxSuggestions = 8

// stage is the part of the pipeline that a finding comes from. The highest decides.
type stage int

const (
	onlyReads stage = iota
	allowedByRule
	allowedByMode
	askedByMode
	sensitive
	askedByRule
	irreversible // it asks like the two before it, but its reason is the one to show
	deniedByRule
	restricted // to reading
	forbidden  // the built-in deny-list, and the limits
)

// ruling gathers what is found about one action. Nothing found can make it milder.
type ruling struct {
	policy      *policy
	restriction Restriction

	stage   stage
	reason  string
	concern program.Concern // why the action is not read-only
	subject string          // the path being judged, if the action has several

	rules                    []string // together they would lift every ask
	mode                     Mode     // and so would this
	beyondRules, beyondModes bool     // some ask is lifted by no rule, or by no mode

	guarded    bool   // a rule or something sensitive stands in the way, so a command is not rehearsed
	unsealable string // why the seal would give the command a false answer; empty if it would not
}

func (r *ruling) readsOnly() bool { return r.concern == program.ReadOnly }

func (r *ruling) note(s stage, reason string) {
	r.guarded = r.guarded || s > askedByMode && s != irreversible
	if s <= r.stage {
		return
	}
	r.stage, r.reason = s, reason
	if s >= askedByMode && !strings.Contains(reason, r.subject) {
		r.reason = r.subject + ": " + reason
	}
}

// ask records a reason to ask, with the rule and the mode that would each lift it.
func (r *ruling) ask(s stage, reason string, rule offer, mode Mode) {
	r.note(s, reason)
	if !slices.Contains(r.rules, string(rule)) && !r.beyondRules {
		r.rules = append(r.rules, string(rule))
	}
	if mode.rank() > r.mode.rank() {
		r.mode = mode
	}
	r.beyondRules = r.beyondRules || rule == noRule || len(r.rules) > maxSuggestions
	r.beyondModes = r.beyondModes || mode == noMode
}

// alwaysAsk records a reason to ask that no rule or mode lifts.
func (r *ruling) alwaysAsk(s stage, reason string) { r.ask(s, reason, noRule, noMode) }

// needs asks unless the mode is at least this one.
func (r *ruling) needs(mode Mode, reason string, rule offer) {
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
		r.note(deniedByRule, "it matches the "+rule.describe())
	default:
		r.alwaysAsk(askedByRule, "it matches the "+rule.describe())
	}
}

// allowRule applies an allow rule that matched, and reports whether there was one.
func (r *ruling) allowRule(rule *Rule) bool {
	if rule != nil {
		r.note(allowedByRule, "it matches the "+rule.describe())
	}
	return rule != nil
}

func (r *ruling) verdict() Verdict {
	if r.restriction != Unrestricted && !r.readsOnly() {
		r.note(restricted, string(r.restriction)+" allows only reading: "+string(r.concern))
	}
	verdict := Verdict{Effect: Allow, Reason: cmp.Or(r.reason, "it only reads inside the workspace")}
	switch {
	case r.stage >= deniedByRule:
		verdict.Effect = Deny
	case r.stage >= askedByMode:
		verdict.Effect = Ask
		if !r.beyondRules {
			verdict.Rules = r.rules
		}
		if !r.beyondModes {
			verdict.Mode = r.mode
		}
	}
	return verdict
}
