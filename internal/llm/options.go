package llm

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Protocol is the wire format that a server speaks.
type Protocol string

// The protocols.
const (
	Chat      Protocol = "chat"      // OpenAI Chat Completions
	Responses Protocol = "responses" // OpenAI Responses
	Messages  Protocol = "messages"  // Anthropic Messages
)

// DefaultTimeout is how long a server may stay silent unless the options say otherwise.
const DefaultTimeout = 300 * time.Second

// Options say how to reach a model. Zero values leave the choice to the server.
type Options struct {
	BaseURL, APIKey, Model string
	// Protocol, when empty, is the one that BaseURL ends in, or else Chat.
	Protocol Protocol
	// TextCalls makes the model write its calls as text.
	TextCalls bool
	// Timeout is the longest silence, not the longest answer.
	Timeout                  time.Duration
	ContextWindow, MaxTokens int
	Temperature              *float64
	// Reasoning is an effort such as "low", or for Messages a budget in tokens.
	Reasoning string
	Headers   map[string]string
	// KeySource names where the key came from, for error messages.
	KeySource string
}

// Preset is a well-known service.
type Preset struct {
	Name     string
	Aliases  []string
	BaseURL  string
	Protocol Protocol
	KeyVars  []string
	Local    bool
}

// Presets lists the services that can be chosen by name.
func Presets() []Preset {
	return []Preset{
		{"openai", nil, "https://api.openai.com/v1", Responses, []string{"OPENAI_API_KEY"}, false},
		{"anthropic", nil, "https://api.anthropic.com", Messages, []string{"ANTHROPIC_API_KEY"}, false},
		{"deepseek", nil, "https://api.deepseek.com/v1", Chat, []string{"DEEPSEEK_API_KEY"}, false},
		{"openrouter", nil, "https://openrouter.ai/api/v1", Chat, []string{"OPENROUTER_API_KEY"}, false},
		{"gemini", nil, "https://generativelanguage.googleapis.com/v1beta/openai", Chat, []string{"GEMINI_API_KEY"}, false},
		{"dashscope", []string{"qwen"}, "https://dashscope.aliyuncs.com/compatible-mode/v1", Chat, []string{"DASHSCOPE_API_KEY"}, false},
		{"moonshot", []string{"kimi"}, "https://api.moonshot.ai/v1", Chat, []string{"MOONSHOT_API_KEY"}, false},
		{"zhipu", []string{"glm"}, "https://open.bigmodel.cn/api/paas/v4", Chat, []string{"ZHIPU_API_KEY", "ZAI_API_KEY"}, false},
		{"volcengine", nil, "https://ark.cn-beijing.volces.com/api/v3", Chat, []string{"ARK_API_KEY"}, false},
		{"ollama", nil, "http://localhost:11434/v1", Chat, nil, true},
		{"llama.cpp", []string{"llamacpp"}, "http://localhost:8080/v1", Chat, nil, true},
		{"lmstudio", []string{"lm studio", "lm-studio"}, "http://localhost:1234/v1", Chat, nil, true},
		{"vllm", nil, "http://localhost:8000/v1", Chat, nil, true},
	}
}

// endpoints are the protocols' paths below a versioned base URL.
var endpoints = map[Protocol]string{Chat: "/chat/completions", Responses: "/responses", Messages: "/messages"}

// parseBaseURL reads a base URL as people type it, and settles the protocol.
func parseBaseURL(typed string, protocol Protocol) (url.URL, Protocol, error) {
	// A Chinese input method types these in place of ASCII.
	typed = strings.NewReplacer("：", ":", "／", "/", "．", ".", "。", ".").Replace(strings.Trim(strings.TrimSpace(typed), `"'<>“”，。`))
	if typed == "" {
		return url.URL{}, "", errors.New("no base URL is set: choose a provider or set base_url")
	}
	bare := !strings.Contains(typed, "://")
	if strings.HasPrefix(typed, "sk-") && !strings.ContainsAny(typed, ".:") { // a look-up would send it to the name server
		return url.URL{}, "", errors.New("the base URL looks like a key: give the service's address, such as https://relay.example.com/v1")
	}
	if bare {
		typed = "https://" + typed
	}
	u, err := url.Parse(typed)
	// The URL is not quoted back: it may hold a password, or be a key in the wrong place.
	if err != nil || u.Hostname() == "" || strings.HasSuffix(u.Host, ":") || (u.Scheme != "http" && u.Scheme != "https") {
		return url.URL{}, "", errors.New("the base URL is not a web address: write it like https://relay.example.com/v1")
	}
	u.Host, u.Fragment, u.RawPath = strings.ToLower(u.Host), "", ""
	if bare && isLocal(u.Hostname()) {
		u.Scheme = "http"
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/models")
	for pasted, endpoint := range endpoints {
		if path, ok := strings.CutSuffix(u.Path, endpoint); ok {
			u.Path = strings.TrimRight(path, "/")
			if protocol == "" {
				protocol = pasted
			}
			break
		}
	}
	switch protocol {
	case "":
		protocol = Chat
	case Chat, Responses, Messages:
	default:
		return url.URL{}, "", fmt.Errorf("unknown protocol %q: use chat, responses or messages", protocol)
	}
	if protocol == Messages {
		u.Path = strings.TrimSuffix(u.Path, "/v1")
	} else if u.Path == "" {
		u.Path = usualPath(u.Host)
	}
	return *u, protocol, nil
}

// usualPath is where a host serves its API when the user gave no path.
func usualPath(host string) string {
	for _, preset := range Presets() {
		if path, ok := strings.CutPrefix(preset.BaseURL, "https://"+host+"/"); ok {
			return "/" + path
		}
	}
	return "/v1"
}

// hasVersion reports whether a path has a segment such as v1 or v1beta.
func hasVersion(path string) bool {
	for segment := range strings.SplitSeq(path, "/") {
		if len(segment) > 1 && segment[0] == 'v' && '0' <= segment[1] && segment[1] <= '9' {
			return true
		}
	}
	return false
}

// isLocal reports whether a host is this machine or on a private network.
func isLocal(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	return host == "localhost" || host == "host.docker.internal" || strings.HasSuffix(host, ".local")
}
