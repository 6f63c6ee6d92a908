package approval

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// forecast is what a program will print, as far as that matters to one that takes it for code or for a path.
func (j *judge) forecast(name string, args []word) string {
	var values []string
	for _, arg := range args {
		values = append(values, arg.values()...)
	}
	switch name {
	case "cd", "true", "false", ":", "set", "export":
		return ""
	case "pwd":
		return j.variable("PWD") + "\n"
	case "mktemp":
		if len(values) == 0 || len(values) == 1 && values[0] == "-d" { // a new name, which no rule can mean
			return "/tmp/tmp.XXXXXXXXXX\n"
		}
		return "/tmp/tmp." + unknown + "\n"
	case "nproc":
		return "1\n"
	case "which":
		if len(values) == 1 {
			return "/usr/bin/" + values[0] + "\n"
		}
	case "cat":
		if len(values) == 0 {
			return j.input
		}
	case "echo":
		end, text := "\n", strings.Join(values, " ")
		for len(values) > 0 && listed(values[0], "-n -e -E -ne -en") {
			if strings.Contains(values[0], "n") {
				end = ""
			}
			values = values[1:]
			text = strings.ReplaceAll(strings.Join(values, " "), `\n`, "\n")
		}
		if strings.Contains(text, `\`) { // some shells' echo reads escapes, so it may be this or anything
			return unknown + "\n" + text + "\n" + unknown
		}
		return text + end
	case "printf":
		if len(values) > 0 && !strings.ContainsAny(strings.ReplaceAll(values[0], "%s", ""), "%") && len(values[0]) < 64<<10 {
			if text, used, err := expand.Format(&expand.Config{}, values[0], append([]string{}, values[1:]...)); err == nil && used >= len(values)-1 {
				return text
			}
		}
	}
	return unknown
}
