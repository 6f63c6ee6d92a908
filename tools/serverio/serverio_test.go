package serverio

import (
	"fmt"
	"strings"
	"testing"

	"rein/internal/testkit"
)

func TestNoCutLeavesHalfASecretInTheTail(t *testing.T) {
	const key, last = "START0123456789END", "\nit failed\n"
	for kept := range len(key) + 1 {
		var tail Tail
		fmt.Fprint(&tail, "key ", key)
		fmt.Fprint(&tail, strings.Repeat("\r", tailSize-kept-len(last)), last) // none of the filling is shown
		testkit.Equal(t, tail.Lines(strings.NewReplacer(key, "[hidden]").Replace), []string{"it failed"})
	}
}
