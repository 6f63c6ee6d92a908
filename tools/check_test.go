package tools

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func TestWrongArgumentsAreNamed(t *testing.T) {
	d := newDesk(t, map[string]string{"a": "x"})
	for args, want := range map[string]string{
		`{}`:                         `"path" is missing`,
		`null`:                       `"path" is missing`,
		`{"path":null}`:              `"path" is missing`,
		`{"path":1}`:                 `"path" must be a string`,
		`{"path":"a","offset":"2"}`:  `"offset" must be an integer, without quotes`,
		`{"limit":1.5,"offset":"x"}`: `"path" is missing; "limit" must be an integer; "offset" must be an integer`,
		`{"path":"a","limit":1e30}`:  `"limit" must be a small integer in plain digits`,
		`["a"]`:                      `they must be one JSON object`,
		`{"path"`:                    "unexpected end of JSON input",
	} {
		if _, err := d.prepare("read_file", args); err == nil || err.Error() != "invalid arguments: "+want {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
	d.refuses("edit_file", `{"path":"a","old_text":"x","new_text":"y","replace_all":"true"}`, `"replace_all" must be true or false, without quotes`)
	d.says("read_file", `{"path":"a","stray":true}`, "1\tx")
}

func TestFaultsAreNamedInAnySchema(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(`{"type":"object","properties":{
		"size":{"type":["number","null"],"minimum":1}, "order":{"enum":["up","down"]},
		"steps":{"type":"array","items":{"type":"object","required":["text"],"properties":{"done":{"type":"boolean"}}}}}}`), &schema); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		`{"size":true}`:                     `"size" must be a number or null`,
		`{"size":0}`:                        "size: minimum: 0/1 is less than 1.000000",
		`{"order":"left"}`:                  `"order" must be one of ["up","down"]`,
		`{"steps":"[]"}`:                    `"steps" must be an array, without quotes`,
		`{"steps":[{"text":1},{"done":1}]}`: `"steps[1].text" is missing; "steps[1].done" must be true or false`,
	} {
		if err := Checker(&schema)(args); err == nil || err.Error() != "invalid arguments: "+want {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
}
