package highlight

import (
	"iter"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alecthomas/chroma/v3"

	"rein/internal/testkit"
)

// crawler is a lexer that takes its time over each line.
type crawler struct {
	chroma.Lexer
	perLine time.Duration
}

func (c *crawler) Tokenise(_ *chroma.TokeniseOptions, text string) (iter.Seq[chroma.Token], error) {
	time.Sleep(c.perLine) // on the test's own clock
	return slices.Values([]chroma.Token{{Type: chroma.Keyword, Value: text}}), nil
}

func TestALanguageThatFallsBehindStaysPlainUntilItHasCaughtUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &language{lexer: &crawler{perLine: Patience}}
		var coloured []bool
		for range 4 {
			tokens, _ := l.tokens("if", nil)
			coloured = append(coloured, len(tokens) > 0)
		}
		testkit.Equal(t, coloured, []bool{true, true, true, false})
		l.behind = Patience + perLine
		plain, _ := l.tokens("if", nil)
		again, _ := l.tokens("if", nil)
		testkit.Equal(t, []int{len(plain), len(again)}, []int{0, 1})
	})
}
