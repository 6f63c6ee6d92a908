package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/agnivade/levenshtein"

	"rein/internal/llm"
	"rein/internal/secret"
	"rein/internal/words"
)

// A stage is one part of the way to a model, which the doctor checks and may blame.
type stage string

// The stages, in the order in which a request passes them.
const (
	noStage    stage = "" // nothing is to blame
	proxyStage stage = "proxy"
	urlStage   stage = "URL"
	keyStage   stage = "key"
	modelStage stage = "model"
	callsStage stage = "tool calling"
)

// checkModel reports each check up to the one that fails, and skips the rest.
func (d *doctor) checkModel() {
	client, err := d.Endpoint()
	if err != nil {
		d.report(failed, "provider", err.Error())
		return
	}
	d.report(passed, "provider", d.Settings.Provider())
	broken, err := d.tryModel(client)

	o := client.Options() // with what the call has shown, such as the URL that works
	model, calls := o.Model, "not tried"
	if err == nil {
		model, calls = model+", "+describeWindow(client.Window(d.ctx)), "native"
		if o.TextCalls {
			calls = "as text"
		}
	}
	result := passed
	for _, check := range []struct {
		name stage
		text string
	}{
		{proxyStage, cmp.Or(client.Proxy(), "none")},
		{urlStage, fmt.Sprintf("%s (%s)", o.Address(), o.Protocol)},
		{keyStage, describeKey(o)},
		{modelStage, model},
		{callsStage, calls},
	} {
		if check.name == broken {
			d.report(failed, string(check.name), err.Error())
			result = skipped
		} else {
			d.report(result, string(check.name), check.text)
		}
	}
}

// tryModel returns the stage that fails, and why. One real call decides, since many servers list their models wrongly or to anyone.
func (d *doctor) tryModel(client *llm.Client) (broken stage, err error) {
	model := client.Options().Model
	listed, err := client.Models(d.ctx)
	var reply llm.Reply
	if model != "" {
		const schema = `{"type":"object","properties":{"text":{"type":"string"}}}`
		ping := llm.Tool{Name: "ping", Description: "Tests the connection.", Schema: []byte(schema)}
		reply, err = client.Probe(d.ctx, `Call the tool ping with the text "hello".`, ping)
	} else if err == nil || blame(err) == modelStage {
		_, err = d.Settings.Connection("", "") // says how to name a model
	}
	switch {
	case blame(err) == modelStage && len(listed) > 0 && !slices.Contains(listed, model):
		return modelStage, fmt.Errorf("%w\nThe server lists %s", err, nearestModels(model, listed))
	case err != nil || len(reply.Message.Calls) > 0:
		return blame(err), err
	}
	fix := "choose another model"
	if !client.Options().TextCalls {
		fix += `, or try --tool-calls text (tool_calls = "text")`
	}
	return callsStage, errors.New("the model answered without calling the tool\nFix: " + fix)
}

var culprits = map[llm.Culprit]stage{llm.BadProxy: proxyStage, llm.BadURL: urlStage, llm.BadKey: keyStage, llm.BadModel: modelStage}

// blame returns the stage at which an error arose.
func blame(err error) stage {
	if fault, explained := errors.AsType[*llm.Error](err); explained {
		return culprits[fault.Kind]
	} else if err != nil {
		return modelStage
	}
	return noStage
}

func describeKey(o llm.Options) string {
	if o.APIKey == "" {
		return "none; to send one, set " + o.KeySource
	}
	return secret.Hint(o.APIKey) + " from " + o.KeySource
}

func describeWindow(tokens int) string {
	if tokens == 0 {
		return "window unknown (context_window sets it)"
	}
	return fmt.Sprintf("window of %d tokens", tokens)
}

func nearestModels(name string, models []string) string {
	slices.SortStableFunc(models, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
	return words.Some(models, 3)
}
