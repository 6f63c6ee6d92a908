//go:build unix

package e2e

import (
	"strings"
	"testing"

	"rein/internal/testkit"
)

func TestTheModelIsToldOnceWhichVariablesTheSealLacks(t *testing.T) {
	f := sealedFixture(t, "sh test.sh", "sh test.sh again")
	f.write("test.sh", ". ./suite.sh\n")
	f.write("suite.sh", `test -n "$API_TOKEN" || echo 1 skipped`)
	f.env = append(f.env, "API_TOKEN=made-up-for-this-test")
	f.run(0, "-p", "test")
	var told string
	for _, message := range f.model.Last().Messages {
		told += message.Text
	}
	testkit.Equal(t, strings.Count(told, "1 skipped"), 2)
	testkit.Equal(t, strings.Count(told, "without these secret variables: API_TOKEN."), 1)
	testkit.Lacks(t, told, "made-up")
}
