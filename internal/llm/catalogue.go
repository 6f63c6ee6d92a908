package llm

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
)

// facts are what the catalogue knows of one model. Prices are in dollars a million tokens, and zero when unknown.
type facts struct {
	window                            int
	input, cached, cacheWrite, output float64
}

// makers are the catalogue's providers that make models, and how the names of their own models start.
var makers = map[catwalk.InferenceProvider]string{
	"anthropic": "claude", "openai": "", "gemini": "gemini", "xai": "grok", "deepseek": "deepseek",
	"moonshot": "", "zhipu": "glm", "minimax": "minimax", "alibaba-singapore": "qwen",
}

// lookUp reads the whole catalogue, which takes milliseconds, and keeps nothing of it but the result.
// A price holds only at the service that set it. Elsewhere the window is that of the model's maker, or else
// the smallest of any host: too small a window only compacts early, while too large a one loses a request.
func lookUp(base url.URL, model string) facts {
	var makersWindow, smallest int
	for _, provider := range embedded.GetAll() {
		for _, entry := range provider.Models {
			if entry.ID == model && serves(provider, base) {
				return factsOf(entry, strings.Contains(base.Path, "/coding"))
			}
			window := int(entry.ContextWindow)
			if window <= 0 || !strings.EqualFold(path.Base(entry.ID), path.Base(model)) {
				continue
			}
			smallest = min(cmp.Or(smallest, window), window)
			if prefix, ok := makers[provider.ID]; ok && strings.HasPrefix(strings.ToLower(entry.ID), prefix) {
				makersWindow = window
			}
		}
	}
	return facts{window: cmp.Or(makersWindow, smallest)}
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

func factsOf(entry catwalk.Model, subscription bool) facts {
	if subscription { // a coding plan is not paid by the token
		return facts{window: int(entry.ContextWindow)}
	}
	f := facts{
		window: int(entry.ContextWindow), input: entry.CostPer1MIn, output: entry.CostPer1MOut,
		cached: entry.CostPer1MIn, cacheWrite: max(entry.CostPer1MIn, entry.CostPer1MInCached),
	}
	// The catalogue keeps the price of reading the cache in either field.
	for _, price := range []float64{entry.CostPer1MInCached, entry.CostPer1MOutCached} {
		f.cached = min(f.cached, cmp.Or(price, f.cached))
	}
	return f
}

func (f facts) cost(u Usage) (dollars float64, known bool) {
	fresh := max(u.Input-u.Cached-u.CacheWrite, 0)
	total := float64(fresh)*f.input + float64(u.Cached)*f.cached + float64(u.CacheWrite)*f.cacheWrite + float64(u.Output)*f.output
	return total / 1e6, f.input+f.output > 0
}
