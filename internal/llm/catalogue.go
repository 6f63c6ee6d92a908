package llm

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/url"
	"path"
	"strings"
)

// catalogue has a line for each service, "@anthropic https://api.anthropic.com", and below it one for each of its models:
// the name, a tab, and the facts. TestCatalogue makes it from catwalk's lists, which are ten times as large.
//
//go:embed catalogue.txt
var catalogue string

// facts are what the catalogue knows of one model. Prices are in dollars a million tokens, and zero when unknown.
type facts struct {
	window                            int
	input, cached, cacheWrite, output float64
}

// makers are the catalogue's services that make models, and how the names of their own models start.
var makers = map[string]string{
	"anthropic": "claude", "openai": "", "gemini": "gemini", "xai": "grok", "deepseek": "deepseek",
	"moonshot": "", "zhipu": "glm", "minimax": "minimax", "alibaba-singapore": "qwen",
}

// lookUp returns a price only at the service that set it. Elsewhere the window is that of the model's maker, or else
// the smallest of any host: too small a window only compacts early, while too large a one loses a request.
func lookUp(base url.URL, model string) facts {
	var service, endpoint string
	var makersWindow, smallest int
	for line := range strings.Lines(catalogue) {
		name, numbers, isModel := strings.Cut(line, "\t")
		if !isModel {
			service, endpoint, _ = strings.Cut(strings.TrimSpace(line[1:]), " ")
		}
		if !isModel || !strings.EqualFold(path.Base(name), path.Base(model)) {
			continue
		}
		var f facts
		_, _ = fmt.Sscan(numbers, &f.window, &f.input, &f.cached, &f.cacheWrite, &f.output)
		if name == model && serves(endpoint, base) {
			if isCodingPlan(base) {
				return facts{window: f.window}
			}
			return f
		}
		if f.window > 0 {
			smallest = min(cmp.Or(smallest, f.window), f.window)
			if prefix, ok := makers[service]; ok && strings.HasPrefix(strings.ToLower(name), prefix) {
				makersWindow = f.window
			}
		}
	}
	return facts{window: cmp.Or(makersWindow, smallest)}
}

func serves(endpoint string, base url.URL) bool {
	u, err := url.Parse(endpoint)
	return err == nil && u.Host == base.Host && isCodingPlan(*u) == isCodingPlan(base)
}

// isCodingPlan tells a subscription, which is not paid by the token.
func isCodingPlan(u url.URL) bool { return strings.Contains(u.Path, "/coding") }

func (f facts) cost(u Usage) (dollars float64, known bool) {
	fresh := max(u.Input-u.Cached-u.CacheWrite, 0)
	total := float64(fresh)*f.input + float64(u.Cached)*f.cached + float64(u.CacheWrite)*f.cacheWrite + float64(u.Output)*f.output
	return total / 1e6, f.input+f.output > 0
}
