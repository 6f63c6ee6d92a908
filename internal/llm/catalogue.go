package llm

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
)

// listing is what the catalogue knows of one model. Prices are in dollars a million tokens, and zero when unknown.
type listing struct {
	window                            int
	input, cached, cacheWrite, output float64
}

// lookUp reads the whole catalogue, which takes milliseconds, and keeps nothing of it but the result.
// A price holds only at the service that set it. A window is the model's own, wherever it runs.
func lookUp(base url.URL, model string) listing {
	var windows []int
	for _, provider := range embedded.GetAll() {
		for _, entry := range provider.Models {
			if entry.ID == model && serves(provider, base) {
				return listingOf(entry, strings.Contains(base.Path, "/coding"))
			}
			if entry.ContextWindow > 0 && strings.EqualFold(path.Base(entry.ID), path.Base(model)) {
				windows = append(windows, int(entry.ContextWindow))
			}
		}
	}
	if len(windows) == 0 {
		return listing{}
	}
	slices.Sort(windows) // hosts of one model differ, so take the middle
	return listing{window: windows[(len(windows)-1)/2]}
}

func serves(provider catwalk.Provider, base url.URL) bool {
	endpoint := provider.APIEndpoint
	for _, preset := range Presets() {
		if preset.Name == string(provider.ID) && strings.HasPrefix(endpoint, "$") {
			endpoint = preset.BaseURL
		}
	}
	u, err := url.Parse(endpoint)
	return err == nil && u.Host == base.Host && strings.Contains(u.Path, "/coding") == strings.Contains(base.Path, "/coding")
}

func listingOf(entry catwalk.Model, subscription bool) listing {
	if subscription { // a coding plan is not paid by the token
		return listing{window: int(entry.ContextWindow)}
	}
	l := listing{int(entry.ContextWindow), entry.CostPer1MIn, entry.CostPer1MIn, max(entry.CostPer1MIn, entry.CostPer1MInCached), entry.CostPer1MOut}
	// The catalogue keeps the price of reading the cache in either field.
	for _, price := range []float64{entry.CostPer1MInCached, entry.CostPer1MOutCached} {
		l.cached = min(l.cached, cmp.Or(price, l.cached))
	}
	return l
}

func (l listing) cost(u Usage) (dollars float64, known bool) {
	fresh := max(u.Input-u.Cached-u.CacheWrite, 0)
	total := float64(fresh)*l.input + float64(u.Cached)*l.cached + float64(u.CacheWrite)*l.cacheWrite + float64(u.Output)*l.output
	return total / 1e6, l.input+l.output > 0
}
