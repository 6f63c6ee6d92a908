package agent

import (
	"slices"

	"rein/internal/lazy"
	"rein/internal/llm"
)

const (
	longestCycle   = 4 // replies
	repeatsToNudge = 3
	repeatsToStop  = 5
)

const nudge = "You keep repeating the same calls and getting the same results. Try another way, or say what blocks you."

// repeatWatch notices a model that goes round in circles.
type repeatWatch struct {
	rounds []round
	// matched[n] is how many of the latest rounds each equal the one n+1 before.
	matched [longestCycle]int
}

// round is a reply's calls and what came of them.
type round struct {
	calls        []llm.Call
	observations []Event
}

// count adds a round. If that completes a cycle, it returns how often the cycle has now occurred, and otherwise 0:
// the rounds A B A B A B give 0 0 0 2 0 3.
func (w *repeatWatch) count(calls []llm.Call, observations []Event) int {
	now := round{calls, observations}
	best, completed := 0, 0
	for back, earlier := range w.rounds {
		if !now.equals(earlier) {
			w.matched[back] = 0
			continue
		}
		w.matched[back]++
		length := back + 1
		if times := 1 + w.matched[back]/length; times > best {
			best, completed = times, 0
			if w.matched[back]%length == 0 {
				completed = times
			}
		}
	}
	w.rounds = slices.Insert(w.rounds[:min(len(w.rounds), longestCycle-1)], 0, now)
	return completed
}

// Test runners print how long they took, which is no new result.
var duration = lazy.Regexp(`\d+(\.\d+)? ?m?s\b`)

// equals compares the changed files too: a command that says the same but changes something else is progress.
func (r round) equals(other round) bool {
	sameCall := func(a, b llm.Call) bool { return a.Name == b.Name && a.Args == b.Args }
	sameResult := func(a, b Event) bool {
		return slices.Equal(a.Changes, b.Changes) &&
			(a.Text == b.Text || duration().ReplaceAllString(a.Text, "") == duration().ReplaceAllString(b.Text, ""))
	}
	return slices.EqualFunc(r.calls, other.calls, sameCall) && slices.EqualFunc(r.observations, other.observations, sameResult)
}
