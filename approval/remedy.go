package approval

import "strings"

// Remedy names the flag or rule that would lift an Ask.
func (v Verdict) Remedy() string {
	var ways []string
	if v.Mode != "" {
		ways = append(ways, "pass --approve "+string(v.Mode))
	}
	if len(v.Rules) > 0 {
		ways = append(ways, "add "+strings.Join(v.Rules, " and ")+" to rules.allow")
	}
	if len(ways) == 0 {
		return "No flag or allow rule lifts this: approve it on the screen."
	}
	return "To allow it, " + strings.Join(ways, ", or ") + "."
}
