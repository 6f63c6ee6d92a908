// Package approval is the one gate: an action goes in, a verdict and its reason come out.
//
// A [Gate] (gate.go) judges by a policy (policy.go), which holds the mode and the rules (rule.go, pathrule.go, runrule.go).
// A ruling (ruling.go) gathers what each stage of the pipeline finds about one action, and the strictest finding decides.
// offer.go and routine.go word the rule that would lift a question.
// A command is first turned into facts, by subpackages that know no stage:
//
//	bash      follows the command without running it, and reports what it runs, reads and writes
//	program   tables of what common programs do with their arguments
//	argv      arguments as far as they are known, and their options
//	spelling  the many spellings of one path
//
// command.go applies the stages to those facts, with irreversible.go for what cannot be undone.
// rehearsal.go decides whether a command is rehearsed and judges what it changed, and sight.go says what it may see.
// action.go applies the stages to every other kind of action.
package approval
