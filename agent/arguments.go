package agent

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Argument is one of a call's arguments. A string is the text that it stands for, any other value its JSON.
type Argument struct{ Name, Text string }

// Arguments returns the call's arguments in their order, and false if they are no JSON object.
func (a *Action) Arguments() (all []Argument, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(a.Args))
	if open, _ := decoder.Token(); open != json.Delim('{') || !json.Valid([]byte(a.Args)) {
		return nil, false
	}
	for decoder.More() { // the JSON is valid, so nothing below fails
		name, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		text := string(value)
		_ = json.Unmarshal(value, &text) // leaves what is not a string as it is
		all = append(all, Argument{fmt.Sprint(name), text})
	}
	return all, true
}
