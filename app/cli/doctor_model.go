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

// The checks of the way to a model, in the order in which a request passes them.
const (
	proxyCheck = "proxy"
	urlCheck   = "URL"
	keyCheck   = "key"
	modelCheck = "model"
	callsCheck = "tool calling"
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
	for _, check := range []struct{ name, text string }{
		{proxyCheck, cmp.Or(client.Proxy(), "none")},
		{urlCheck, fmt.Sprintf("%s (%s)", o.Address(), o.Protocol)},
		{keyCheck, describeKey(o)},
		{modelCheck, model},
		{callsCheck, calls},
	} {
		if check.name == broken {
			d.report(failed, check.name, err.Error())
			result = skipped
		} else {
			d.report(result, check.name, check.text)
		}
	}
}

// tryModel returns the check that fails, and why. One real call decides, since many servers list their models wrongly or to anyone.
func (d *doctor) tryModel(client *llm.Client) (check string, err error) {
	model := client.Options().Model
	listed, err := client.Models(d.ctx)
	var reply llm.Reply
	if model != "" {
		const schema = `{"type":"object","properties":{"text":{"type":"string"}}}`
		ping := llm.Tool{Name: "ping", Description: "Tests the connection.", Schema: []byte(schema)}
		reply, err = client.Probe(d.ctx, `Call the tool ping with the text "hello".`, ping)
	} else if err == nil || blame(err) == modelCheck {
		_, err = d.Settings.Connection("", "") // says how to name a model
	}
	switch {
	case blame(err) == modelCheck && len(listed) > 0 && !slices.Contains(listed, model):
		return modelCheck, fmt.Errorf("%w\nThe server lists %s", err, nearestModels(model, listed))
	case err != nil || len(reply.Message.Calls) > 0:
		return blame(err), err
	}
	fix := "choose another model"
	if !client.Options().TextCalls {
		fix += `, or try --tool-calls text (tool_calls = "text")`
	}
	return callsCheck, errors.New("the model answered without calling the tool\nFix: " + fix)
}

var culprits = map[llm.Culprit]string{llm.BadProxy: proxyCheck, llm.BadURL: urlCheck, llm.BadKey: keyCheck, llm.BadModel: modelCheck}

// blame names the check that an error fails, or none for nil.
func blame(err error) string {
	if fault, explained := errors.AsType[*llm.Error](err); explained {
		return culprits[fault.Kind]
	} else if err != nil {
		return modelCheck
	}
	return ""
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
