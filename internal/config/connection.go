package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rein/internal/llm"
)

// Connection returns what it takes to reach a model. An empty provider or model means the configured one.
// The error is ErrNoModel if the settings leave either open.
func (s *Settings) Connection(provider, model string) (llm.Options, error) {
	options, err := s.Endpoint(provider)
	options.Model = cmp.Or(strings.TrimSpace(model), options.Model)
	if err == nil && options.Model == "" {
		const fix = "name one with --model or REIN_MODEL (`rein models` lists them), or run `rein setup`"
		err = fmt.Errorf("%w for %s: %s", ErrNoModel, cmp.Or(provider, s.Provider()), fix)
	}
	return options, err
}

// Endpoint is Connection for listing a provider's models: it does not insist on a model.
func (s *Settings) Endpoint(provider string) (llm.Options, error) {
	c, err := s.chosen()
	if provider != "" && !strings.EqualFold(provider, c.name()) {
		var name string
		if name, err = s.providerName(provider); name != c.provider {
			c = choice{provider: name, rank: switched}
		}
	}
	if err != nil {
		return llm.Options{}, err
	}
	return s.options(c)
}

// options gathers the URL, the tables' settings, the model and the key of a choice.
func (s *Settings) options(c choice) (o llm.Options, err error) {
	if o.BaseURL, err = s.urlOf(c); err != nil {
		return o, err
	}
	o.Preset = preset(c.provider).Name
	// A relay in front of OpenAI is sure to speak only Chat Completions.
	if p := preset(c.provider); isOwnServer(p, o.BaseURL) || p.Protocol == llm.Messages {
		o.Protocol = p.Protocol
	}
	for rank, l := range slices.Backward(s.layers) {
		entries := l.table("providers", c.provider)
		if c.rank != switched {
			entries = append(entries, l.under("protocol", "tool_calls")...)
		}
		goesElsewhere := func(e entry) bool {
			return e.is(header) && !s.tableDestination(rank, c.provider, o.BaseURL).is(o.BaseURL)
		}
		if err := s.apply(target{options: &o}, slices.DeleteFunc(entries, goesElsewhere)...); err != nil {
			return o, err
		}
	}
	if o.Model, err = s.model(c, o.Model); err != nil {
		return o, err
	}
	key, heldBack, err := s.pickKey(c, o.BaseURL)
	o.APIKey, o.KeySource = key.text, key.where
	if err != nil || o.APIKey != "" {
		return o, err
	}
	o.KeySource = s.placeForKey(c, o.BaseURL)
	if heldBack != "" {
		o.KeySource += " (" + heldBack + " was given for another URL)"
	}
	return o, s.missingKey(c.provider, o)
}

// missingKey is the error for options without a key, if their server is known to need one.
func (s *Settings) missingKey(provider string, o llm.Options) error {
	p := preset(provider)
	if !isOwnServer(p, o.BaseURL) || p.Local || len(o.Headers) > 0 {
		return nil
	}
	if i := slices.IndexFunc(p.KeyVars, s.files.dotenv.has); i >= 0 && !s.trusts(s.files.dotenv) {
		return fmt.Errorf("%s has no key: %s %w", provider, p.KeyVars[i], errUntrusted)
	}
	return fmt.Errorf("%s has no key: set %s", provider, o.KeySource)
}

// model returns the strongest layer's model, or own, which is the one in the provider's table. A layer that is weaker than the
// choice has another provider in mind, so `rein --provider ollama` takes own before the model at the top of config.toml.
func (s *Settings) model(c choice, own string) (string, error) {
	for rank, l := range s.layers {
		if own != "" && rank > c.rank && c.rank != inferred {
			break
		}
		if model, err := s.lookUp(l, "model"); err != nil || model != "" {
			return model, err
		}
	}
	return own, nil
}

// placeForKey says what to set so that a URL gets a key.
func (s *Settings) placeForKey(c choice, address string) string {
	p := preset(c.provider)
	own, _ := s.urlFrom(projectLayer, c.provider)
	switch {
	case c.url != "" && !sameURL(own, address):
		return "REIN_API_KEY, with this URL as REIN_BASE_URL"
	case len(p.KeyVars) > 0 && (isOwnServer(p, address) || !sameURL(own, address)):
		return strings.Join(p.KeyVars, " or ")
	}
	return fmt.Sprintf("api_key under [providers.%s] in %s", c.provider, s.UserFile())
}
