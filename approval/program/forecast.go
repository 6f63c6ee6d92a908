package program

import (
	"strings"

	"mvdan.cc/sh/v3/expand"

	"rein/approval/argv"
)

// MaxForecast is the most bytes of output that are forecast.
const MaxForecast = 64 << 10

// Forecast is what a call will print, as far as that matters to a program that takes it for code or for a path.
// The call reads input, and runs in folder.
func Forecast(name string, args []argv.Word, input, folder string) string {
	values := argv.Values(args)
	switch name {
	case "cd", "true", "false", ":", "set", "export":
		return ""
	case "pwd":
		return folder + "\n"
	case "mktemp":
		if len(values) == 0 || len(values) == 1 && values[0] == "-d" { // a new name, which no rule can mean
			return "/tmp/tmp.XXXXXXXXXX\n"
		}
		return "/tmp/tmp." + argv.Unknown + "\n"
	case "nproc":
		return "1\n"
	case "which":
		if len(values) == 1 {
			return "/usr/bin/" + values[0] + "\n"
		}
	case "cat":
		if len(values) == 0 {
			return input
		}
	case "echo":
		return echoes(values)
	case "printf":
		if len(values) > 0 {
			return formats(values[0], values[1:])
		}
	}
	return argv.Unknown
}

func echoes(values []string) string {
	end, options := "\n", 0
	for ; options < len(values) && argv.In(values[options], "-n -e -E -ne -en"); options++ {
		if strings.Contains(values[options], "n") {
			end = ""
		}
	}
	text := strings.Join(values[options:], " ")
	if options > 0 {
		text = strings.ReplaceAll(text, `\n`, "\n")
	}
	if strings.Contains(text, `\`) { // some shells' echo reads escapes, so it may be this or anything
		return argv.Unknown + "\n" + text + "\n" + argv.Unknown
	}
	return text + end
}

// formats follows a printf that has only %s, and goes through its format once.
func formats(format string, values []string) string {
	if strings.Contains(strings.ReplaceAll(format, "%s", ""), "%") || len(format) >= MaxForecast {
		return argv.Unknown
	}
	text, used, err := expand.Format(&expand.Config{}, format, append([]string{}, values...)) // given nil, it ignores %s
	if err != nil || used < len(values) {
		return argv.Unknown
	}
	return text
}
