package config

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"rein/internal/dotenv"
	"rein/internal/llm"
	"rein/internal/secret"
)

// Pick is what the user chose in the set-up.
type Pick struct {
	Provider string // a preset or one of Providers; empty for a relay
	Model    string

	// With a key or a URL, the provider is saved as a table of its own.
	BaseURL, APIKey string
	Protocol        llm.Protocol
}

// Try returns the endpoint that Save would put in force, and saves nothing.
func (s *Settings) Try(p Pick) (llm.Options, error) {
	next, _, err := s.withPick(p)
	if err != nil {
		return llm.Options{}, err
	}
	return next.Endpoint("")
}

// Save makes a pick the default in the user's file, keeping all else in it, and puts it in force.
func (s *Settings) Save(p Pick) error {
	var next *Settings
	err := rewrite(s.UserFile(), func() (text []byte, err error) {
		next, text, err = s.withPick(p)
		return text, err
	})
	if err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	*s = *next
	var stronger []string
	for _, l := range s.layers[envLayer : projectLayer+1] {
		for _, e := range l.under("provider", "base_url", "api_key", "model") {
			stronger = append(stronger, e.where)
		}
	}
	next.flags = Flags{} // as at the next start
	if next.resolve() == nil && len(stronger) > 0 && !sameModel(s, next) {
		const notice = "the next time rein starts, the saved model is overruled by %s; remove that to use it"
		s.Notices = append(s.Notices, fmt.Sprintf(notice, strings.Join(stronger, ", ")))
	}
	return nil
}

func sameModel(a, b *Settings) bool {
	x, _ := a.Endpoint("")
	y, _ := b.Endpoint("")
	return x.BaseURL == y.BaseURL && x.APIKey == y.APIKey && x.Model == y.Model
}

// withPick returns the user's file with a pick written in, and the settings that follow.
// The pick counts as given by flags, so it holds for this run whatever the environment says.
func (s *Settings) withPick(p Pick) (*Settings, []byte, error) {
	text, err := readText(s.UserFile(), s.UserFile())
	if err != nil {
		return nil, nil, err
	}
	next := *s
	if next.files.user, err = parseSettings(s.UserFile(), text); err != nil {
		return nil, nil, err
	}
	if err := next.resolve(); err != nil {
		return nil, nil, err
	}
	name, table := next.tableFor(p)
	edited := setTopLevel(setTopLevel(string(text), "model", p.Model), "provider", name)
	if table != "" {
		edited = withTable(edited, "providers", name, table)
	}
	if next.files.user, err = parseSettings(s.UserFile(), []byte(edited)); err != nil {
		return nil, nil, err
	}
	next.files.user.file = s.UserFile()
	next.flags.Provider, next.flags.Model, next.flags.BaseURL = name, p.Model, ""
	return &next, []byte(edited), next.resolve()
}

// tableFor returns the name to save a pick under, and the lines of its new table if it needs one.
func (s *Settings) tableFor(p Pick) (name, table string) {
	if c, _ := s.chosen(); p.Provider == c.name() && c.url != "" && p.BaseURL+p.APIKey == "" {
		// A URL from a flag or a variable is gone the next time, unless it is written down.
		if own, _ := s.urlFrom(flagLayer, c.provider); !sameURL(own, c.url) {
			options, _ := s.options(c)
			p = Pick{BaseURL: c.url, Protocol: options.Protocol}
		}
	}
	if p.BaseURL+p.APIKey == "" {
		return p.Provider, ""
	}
	known := preset(p.Provider)
	name = cmp.Or(known.Name, host(p.BaseURL))
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !dotenv.IsName(string(r)) }), "-")
	// Under the preset's name, a variable or an older table would overrule what was just entered.
	taken := func(name string) bool {
		own, _ := s.providerName(name)
		return name == "" || slices.Contains(s.providerTables(), own) || slices.ContainsFunc(s.layers, func(l layer) bool {
			return slices.ContainsFunc(presetVars(preset(name)), l.has)
		})
	}
	for n, stem := 2, cmp.Or(name, "relay"); taken(name); n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	if preset(name).Name == "" {
		p.BaseURL, p.Protocol = cmp.Or(p.BaseURL, known.BaseURL), cmp.Or(p.Protocol, known.Protocol)
	}
	return name, settingLine("base_url", p.BaseURL) + settingLine("protocol", string(p.Protocol)) + settingLine("api_key", asVariable(secret.Clean(p.APIKey)))
}

// asVariable keeps a key that the environment holds out of the file.
func asVariable(key string) string {
	if len(key) < secret.MinLength { // any variable might hold it by chance
		return key
	}
	for _, pair := range os.Environ() {
		name, text, _ := strings.Cut(pair, "=")
		// REIN_API_KEY follows REIN_BASE_URL, so it may hold another server's key tomorrow.
		if secret.Clean(text) == key && dotenv.IsName(name) && name != "REIN_API_KEY" {
			return "${" + name + "}"
		}
	}
	return key
}

// settingLine writes one setting, or nothing for an empty value.
func settingLine(name, text string) string {
	if text == "" {
		return ""
	}
	encoded, _ := toml.Marshal(map[string]string{name: text}) // a string always encodes
	return string(encoded)
}

// setTopLevel gives a setting outside any table a new value in place, or adds it as the first line.
func setTopLevel(document, name, text string) string {
	if text == "" {
		return document
	}
	l, _ := parseSettings("", []byte(document)) // the caller has parsed it before
	if old := l.value(name); old.where != "" {
		encoded := strings.TrimSpace(strings.TrimPrefix(settingLine(name, text), name+" ="))
		return document[:old.start] + encoded + document[old.end:]
	}
	return withNewlinesOf(document, settingLine(name, text)) + document
}

// withTable adds [section.name] and its settings at the end of a document, after an empty line.
func withTable(document, section, name, settings string) string {
	table := "[" + spelt(section, name) + "]\n" + settings
	if strings.HasSuffix(document, "\n") {
		table = "\n" + table
	} else if document != "" {
		table = "\n\n" + table
	}
	return document + withNewlinesOf(document, table)
}

func withNewlinesOf(document, text string) string {
	if strings.Contains(document, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
