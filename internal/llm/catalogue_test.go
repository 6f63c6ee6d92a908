package llm_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"charm.land/catwalk/pkg/embedded"

	"rein/internal/llm"
)

var update = flag.Bool("update", false, "write catalogue.txt from catwalk's lists")

func TestCatalogue(t *testing.T) {
	var want strings.Builder
	for _, service := range embedded.GetAll() {
		endpoint := service.APIEndpoint
		for _, preset := range llm.Presets {
			if preset.Name == string(service.ID) && strings.HasPrefix(endpoint, "$") {
				endpoint = preset.BaseURL
			}
		}
		fmt.Fprintf(&want, "@%s %s\n", service.ID, endpoint)
		for _, m := range service.Models {
			// catwalk keeps the price of reading the cache in either field.
			cached := min(m.CostPer1MIn, cmp.Or(m.CostPer1MInCached, m.CostPer1MIn), cmp.Or(m.CostPer1MOutCached, m.CostPer1MIn))
			fmt.Fprintf(&want, "%s\t%d %g %g %g %g\n", m.ID, m.ContextWindow, m.CostPer1MIn, cached, max(m.CostPer1MIn, m.CostPer1MInCached), m.CostPer1MOut)
		}
	}
	if *update {
		if err := os.WriteFile("catalogue.txt", []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile("catalogue.txt"); err != nil || strings.ReplaceAll(string(got), "\r", "") != want.String() {
		t.Errorf("catalogue.txt is not catwalk's (%v): run go test ./internal/llm -run TestCatalogue -update", err)
	}
}
