package llm

import "strings"

// Preset is a well-known service.
type Preset struct {
	Name     string
	Aliases  []string
	BaseURL  string
	Protocol Protocol
	KeyVars  []string // the variables that hold its key, strongest first
	URLVar   string   // the variable that moves it to another URL
	Local    bool
}

// Presets lists the services that can be chosen by name.
var Presets = []Preset{
	{
		Name: "openai", BaseURL: "https://api.openai.com/v1", Protocol: Responses,
		KeyVars: []string{"OPENAI_API_KEY"}, URLVar: "OPENAI_BASE_URL",
	},
	{
		Name: "anthropic", BaseURL: "https://api.anthropic.com", Protocol: Messages,
		// Relays have users set the token. It comes first, so that a key to Anthropic itself is not sent in its place.
		KeyVars: []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"}, URLVar: "ANTHROPIC_BASE_URL",
	},
	{
		Name: "deepseek", BaseURL: "https://api.deepseek.com/v1", Protocol: Chat,
		KeyVars: []string{"DEEPSEEK_API_KEY"},
	},
	{
		Name: "openrouter", BaseURL: "https://openrouter.ai/api/v1", Protocol: Chat,
		KeyVars: []string{"OPENROUTER_API_KEY"},
	},
	{
		Name: "gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", Protocol: Chat,
		KeyVars: []string{"GEMINI_API_KEY"},
	},
	{
		Name: "dashscope", Aliases: []string{"qwen"}, BaseURL: "https://dashscope.aliyuncs.com/compatible-mode/v1", Protocol: Chat,
		KeyVars: []string{"DASHSCOPE_API_KEY"},
	},
	{
		Name: "moonshot", Aliases: []string{"kimi"}, BaseURL: "https://api.moonshot.ai/v1", Protocol: Chat,
		KeyVars: []string{"MOONSHOT_API_KEY"},
	},
	{
		Name: "zhipu", Aliases: []string{"glm"}, BaseURL: "https://open.bigmodel.cn/api/paas/v4", Protocol: Chat,
		KeyVars: []string{"ZHIPU_API_KEY", "ZAI_API_KEY"},
	},
	{
		Name: "volcengine", BaseURL: "https://ark.cn-beijing.volces.com/api/v3", Protocol: Chat,
		KeyVars: []string{"ARK_API_KEY"},
	},
	{Name: "ollama", BaseURL: "http://localhost:11434/v1", Protocol: Chat, URLVar: "OLLAMA_HOST", Local: true},
	{Name: "llama.cpp", Aliases: []string{"llamacpp"}, BaseURL: "http://localhost:8080/v1", Protocol: Chat, Local: true},
	{Name: "lmstudio", Aliases: []string{"lm studio", "lm-studio"}, BaseURL: "http://localhost:1234/v1", Protocol: Chat, Local: true},
	{Name: "vllm", BaseURL: "http://localhost:8000/v1", Protocol: Chat, Local: true},
}

// presetPath returns the path of the API at a preset's host. found is false for any other host.
func presetPath(host string) (path string, found bool) {
	for _, preset := range Presets {
		if path, found := strings.CutPrefix(preset.BaseURL, "https://"+host+"/"); found {
			return "/" + path, true
		}
	}
	return "", false
}

// presetHost is the host of the named preset, if the protocol is its own, or else "".
func presetHost(name string, protocol Protocol) string {
	for _, preset := range Presets {
		if preset.Name == name && preset.Protocol == protocol {
			host, _, _ := strings.Cut(strings.TrimPrefix(preset.BaseURL, "https://"), "/")
			return host
		}
	}
	return ""
}
