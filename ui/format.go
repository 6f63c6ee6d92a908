package ui

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"rein/agent"
)

// short writes a count in at most four digits.
func short(n int) string {
	value, unit := float64(n)/1e3, "k"
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n >= 999_500:
		value, unit = value/1e3, "M"
	case n >= 100_000:
		return fmt.Sprintf("%.0fk", value)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + unit
}

func took(d time.Duration) string {
	switch {
	case d <= 0:
		return ""
	case d < time.Second:
		return fmt.Sprintf("%d ms", max(d.Milliseconds(), 1))
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return clock(d)
}

// clock is took for a time that is still running.
func clock(d time.Duration) string {
	seconds := int(max(d, 0).Seconds())
	if seconds < 60 {
		return fmt.Sprintf("%d s", seconds)
	}
	if seconds < 3600 {
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d h %d min %d s", seconds/3600, seconds/60%60, seconds%60)
}

// timeOfDay names the day too, unless it is today.
func timeOfDay(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return at.Format("Jan 2 15:04")
}

func dollars(cost float64) string {
	switch {
	case cost <= 0:
		return ""
	case cost < 0.001:
		return "<$0.001"
	case cost < 1:
		return fmt.Sprintf("$%.3f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}

// counted writes a number of tokens, with ~ if it is an estimate.
func counted(tokens int, usage agent.Usage) string {
	if usage.Estimated {
		return "~" + short(tokens)
	}
	return short(tokens)
}

func tokensIn(usage agent.Usage) string {
	text := "in " + counted(usage.Input, usage)
	if usage.Cached > 0 && usage.Input > 0 {
		text += fmt.Sprintf(" (%d%% cached)", 100*usage.Cached/usage.Input)
	}
	return text
}

// cost is empty when no price is known, and ends in + when some are not.
func cost(usage agent.Usage) string {
	text := dollars(usage.Cost)
	if text != "" && usage.Unpriced {
		text += "+"
	}
	return text
}
