package mcp

import (
	"os"
	"strings"
	"testing"

	"rein/internal/testkit"
)

func TestCloseEndsAStubbornServerAndItsChild(t *testing.T) {
	c := start(t, settings{"s": fake("stubborn")}, Options{})
	var pids []string
	testkit.Eventually(t, "its pids", func() bool {
		_, text, _ := strings.Cut(c.Status()[0].Problem, "pids")
		pids = strings.Fields(text)
		return len(pids) == 2
	})
	c.Close()
	for _, pid := range pids {
		testkit.Eventually(t, "the end of "+pid, func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}
