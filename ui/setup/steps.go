package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"rein/internal/config"
	"rein/internal/crash"
	"rein/internal/llm"
)

// localWait is the longest wait for a local server. Tests raise it, since their machine may be busy.
var localWait = 2 * time.Second

func (w *wizard) welcome() {
	var options []option
	for _, name := range w.settings.Providers() {
		detail := "needs attention"
		if o, err := w.settings.Endpoint(name); err == nil && o.APIKey != "" {
			detail = o.Address() + " · key from " + o.KeySource
		} else if err == nil {
			detail = o.Address()
		}
		options = append(options, option{name, detail, func() tea.Cmd { return w.listModels(config.Pick{Provider: name}) }})
	}
	w.push(&page{
		title: "Set up a model",
		text:  "Where does your model run?",
		options: append(options,
			option{"A provider", "DeepSeek, OpenAI, Anthropic, Qwen, Kimi…", w.askProvider},
			option{"A relay or other URL", "with its key", w.askURL},
			option{"Look for local servers", "Ollama, llama.cpp, LM Studio, vLLM", w.findLocal},
			option{"Try the demo", "needs no key and no network", func() tea.Cmd { return w.end(Demo) }},
		),
		note: "Or set REIN_BASE_URL, REIN_API_KEY and REIN_MODEL.\nYour choice is saved in " + w.settings.UserFile(),
	})
}

func (w *wizard) askProvider() tea.Cmd {
	var options []option
	for _, p := range llm.Presets {
		detail := strings.TrimPrefix(p.BaseURL, "https://")
		if len(p.Aliases) > 0 && !p.Local {
			detail = p.Aliases[0] + " · " + detail
		}
		options = append(options, option{p.Name, detail, func() tea.Cmd {
			pick := config.Pick{Provider: p.Name}
			if p.Local {
				return w.listModels(pick)
			}
			return w.askKey("Paste your key for "+p.BaseURL, pick, w.listModels)
		}})
	}
	return w.push(&page{title: "Which provider?", field: newField("type to filter", textinput.EchoNormal), options: options})
}

func (w *wizard) askURL() tea.Cmd {
	p := &page{
		title: "Base URL", text: "The address that your relay or server gives for its API.",
		field: newField("https://relay.example.com/v1", textinput.EchoNormal),
	}
	p.submit = func(text string) tea.Cmd {
		if _, _, err := llm.ParseBaseURL(text, ""); err != nil {
			p.fault = err.Error()
			return nil
		}
		p.fault = ""
		prompt := "Paste the key for " + llm.Options{BaseURL: text}.Address() + ", or leave it empty if it needs none."
		return w.askKey(prompt, config.Pick{BaseURL: text}, w.askProtocol)
	}
	return w.push(p)
}

func (w *wizard) askKey(prompt string, pick config.Pick, next func(config.Pick) tea.Cmd) tea.Cmd {
	return w.push(&page{
		title: "API key", text: prompt, field: newField("hidden as you type", textinput.EchoPassword),
		note: "It is saved where only you can read it. To keep it out of the file, type ${NAME} of a variable that holds it.",
		submit: func(key string) tea.Cmd {
			pick.APIKey = key
			return next(pick)
		},
	})
}

func (w *wizard) askProtocol(pick config.Pick) tea.Cmd {
	p := &page{title: "Which protocol?"}
	_, pasted, _ := llm.ParseBaseURL(pick.BaseURL, "") // askURL has checked it
	for i, o := range []struct {
		protocol      llm.Protocol
		label, detail string
	}{
		{llm.Chat, "Chat Completions", "most relays and servers"},
		{llm.Messages, "Anthropic Messages", "relays made for Claude"},
		{llm.Responses, "OpenAI Responses", "relays made for Codex"},
	} {
		if o.protocol == pasted {
			p.cursor = i
		}
		p.options = append(p.options, option{o.label, o.detail, func() tea.Cmd {
			pick.Protocol = o.protocol
			return w.listModels(pick)
		}})
	}
	return w.push(p)
}

func (w *wizard) connect(pick config.Pick) (*llm.Client, error) {
	options, err := w.settings.Try(pick)
	if err != nil {
		return nil, err
	}
	return llm.New(options)
}

func (w *wizard) findLocal() tea.Cmd {
	clients := make([]*llm.Client, len(w.local))
	var asked []string
	for i, pick := range w.local {
		// Any program may be listening on these ports, so it gets no key.
		o, _ := w.settings.Try(pick)
		clients[i], _ = llm.New(llm.Options{BaseURL: o.BaseURL})
		asked = append(asked, o.Address())
	}
	return w.wait("Local servers", "Looking…", func(ctx context.Context) func() tea.Cmd {
		ctx, cancel := context.WithTimeout(ctx, localWait)
		defer cancel()
		found := make([]option, len(clients))
		var group sync.WaitGroup
		for i, client := range clients {
			if client == nil {
				continue
			}
			group.Go(func() {
				defer crash.Guard()
				if models, err := client.Models(ctx); err == nil {
					address := client.Options().Address()
					detail := fmt.Sprintf("models: %d · %s", len(models), address)
					found[i] = option{cmp.Or(w.local[i].Provider, address), detail, func() tea.Cmd {
						return w.askModel(w.local[i], models, nil)
					}}
				}
			})
		}
		group.Wait()
		p := &page{title: "Local servers", options: slices.DeleteFunc(found, func(o option) bool { return o.choose == nil })}
		if len(p.options) == 0 {
			p.text = "Nothing answers at\n  " + strings.Join(asked, "\n  ") +
				"\n\nStart a server and look again, or go back and give its URL."
		}
		return func() tea.Cmd { return w.push(p) }
	})
}

func (w *wizard) listModels(pick config.Pick) tea.Cmd {
	client, err := w.connect(pick)
	if err != nil {
		return w.fail("That cannot work yet", err, nil)
	}
	return w.wait("Which model?", "Asking "+client.Options().Address()+" for its models…", func(ctx context.Context) func() tea.Cmd {
		models, err := client.Models(ctx)
		return func() tea.Cmd { return w.askModel(pick, models, err) }
	})
}

func (w *wizard) askModel(pick config.Pick, models []string, listing error) tea.Cmd {
	p := &page{title: "Which model?", field: newField("type to filter, or type a name", textinput.EchoNormal)}
	p.submit = func(model string) tea.Cmd {
		if pick.Model = model; model == "" {
			return nil
		}
		return w.test(pick)
	}
	for _, model := range models {
		p.options = append(p.options, option{label: model, choose: func() tea.Cmd { return p.submit(model) }})
	}
	if len(models) == 0 {
		p.text, p.field.Placeholder = "No models are listed. Go back, or type a name.", "the model's name"
	}
	if listing != nil {
		p.fault = listing.Error()
	}
	return w.push(p)
}

// test makes one call, and saves the pick if it is answered.
func (w *wizard) test(pick config.Pick) tea.Cmd {
	client, err := w.connect(pick)
	if err != nil {
		return w.fail("That cannot work yet", err, nil)
	}
	return w.wait("Testing", "Waiting for "+pick.Model+" to answer…", func(ctx context.Context) func() tea.Cmd {
		_, err := client.Probe(ctx, "Reply with OK.")
		return func() tea.Cmd {
			if err != nil {
				return w.fail("The test call failed", err, func() tea.Cmd { return w.test(pick) })
			}
			if pick.BaseURL != "" {
				pick.BaseURL, pick.Protocol = client.Options().BaseURL, client.Options().Protocol
			}
			return w.save(pick)
		}
	})
}

func (w *wizard) save(pick config.Pick) tea.Cmd {
	if err := w.settings.Save(pick); err != nil {
		return w.fail("The model works, but is not saved", err, func() tea.Cmd { return w.save(pick) })
	}
	return w.end(Configured)
}

func (w *wizard) fail(title string, err error, again func() tea.Cmd) tea.Cmd {
	p := &page{title: title, fault: err.Error(), options: []option{{label: "Go back", choose: func() tea.Cmd {
		w.pop()
		return nil
	}}}}
	if again != nil {
		p.options = append(p.options, option{label: "Try again", choose: func() tea.Cmd {
			w.pop()
			return again()
		}})
	}
	return w.push(p)
}
