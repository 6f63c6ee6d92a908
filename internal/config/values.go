package config

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"rein/internal/textfile"
	"rein/internal/words"
)

func oneOf[T ~string](to *T, text string, choices ...T) error {
	*to = T(strings.ToLower(text))
	if !slices.Contains(choices, *to) {
		return fmt.Errorf("must be %s, not %q", words.Either(choices), text)
	}
	return nil
}

func boolean(to *bool, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		*to = true
	case "false", "no", "off", "0":
		*to = false
	default:
		return fmt.Errorf("must be true or false, not %q", text)
	}
	return nil
}

// duration reads a bare number as seconds.
func duration(to *time.Duration, text string) (err error) {
	plain := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if *to, err = time.ParseDuration(plain); err != nil {
		*to, err = time.ParseDuration(plain + "s")
	}
	if err != nil || *to <= 0 {
		return fmt.Errorf(`must be a time such as "90s" or "5m", not %q`, text)
	}
	return nil
}

func count(to *int, text string) (err error) {
	if *to, err = strconv.Atoi(strings.ReplaceAll(text, "_", "")); err != nil || *to <= 0 {
		return fmt.Errorf("must be a whole number above 0, not %q", text)
	}
	return nil
}

func temperature(to **float64, text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || number < 0 || number > 2 {
		return fmt.Errorf("must be a number from 0 to 2, not %q", text)
	}
	*to = &number
	return nil
}

// toolName keeps the case of an MCP tool's name, which is the server's own.
func toolName(text string) string {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "mcp__") {
		return text
	}
	return strings.ToLower(text)
}

func add[T any](to *[]T, item T) error {
	*to = append(*to, item)
	return nil
}

func put(to *map[string]string, name, text string) error {
	if *to == nil {
		*to = map[string]string{}
	}
	(*to)[name] = text
	return nil
}

func codec(to *textfile.Codec, legacyEncoding string) (err error) {
	*to, err = textfile.NewCodec(legacyEncoding)
	return err
}

// withHome reads ~ and ~/PATH as a shell would.
func withHome(text string) string {
	home, err := os.UserHomeDir()
	if err == nil && (text == "~" || len(text) > 1 && text[0] == '~' && os.IsPathSeparator(text[1])) {
		return home + text[1:]
	}
	return text
}
