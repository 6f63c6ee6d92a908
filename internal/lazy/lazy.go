// Package lazy puts work off until its first use, so that it does not slow every start of rein.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a pattern at its first call. It panics then if the pattern is invalid.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
