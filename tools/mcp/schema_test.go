package mcp

import (
	"fmt"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/tools"
)

func TestSchemasSuitKimiAndGemini(t *testing.T) {
	for _, c := range [][2]string{
		{`{"$defs":{"a/b":{"type":"string","description":"far"}},"properties":{"x":{"$ref":"#/$defs/a~1b","description":"near"}}}`,
			`{"x":{"description":"near","type":"string"}}`},
		{`{"$ref":"#/definitions/In","definitions":{"In":{"properties":{"x":{"type":"integer"},"y":{"$ref":"#/definitions/In/properties/x"}}}}}`,
			`{"x":{"type":"integer"},"y":{"type":"integer"}}`},
		{`{"$defs":{"N":{"type":"object","properties":{"next":{"$ref":"#/$defs/N"}}}},"properties":{"x":{"allOf":[{"$ref":"#/$defs/N"}]}}}`,
			`{"x":{"properties":{"next":{"type":"object"}},"type":"object"}}`},
		{`{"properties":{"$ref":{"$ref":"https://example.com/s"},"definitions":{"default":{"type":"array"}}}}`,
			`{"$ref":{},"definitions":{"default":{"type":"array"}}}`},
		{`{"properties":{"x":{"type":"string","anyOf":[{"format":"date"},{"type":"null"}]}}}`,
			`{"x":{"anyOf":[{"format":"date","type":"string"},{"type":"null"}]}}`},
		{`{"properties":{"x":{"type":"object","properties":{"a":{}},"anyOf":[{"required":["a"]}]}}}`,
			`{"x":{"properties":{"a":{}},"type":"object"}}`},
		{`{"oneOf":[{"properties":{"do":{"enum":["a"]}}},{"properties":{"do":{"enum":["b"]}}}]}`,
			`{"do":{"anyOf":[{"enum":["a"]},{"enum":["b"]}]}}`},
	} {
		if got, want := string(adapted(t, c[0]).Schema), `{"properties":`+c[1]+`,"type":"object"}`; got != want {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, want)
		}
	}
}

func TestDefinitionsThatMultiplyStaySmall(t *testing.T) {
	var definitions []string
	for level := range 40 {
		next := fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, level+1)
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"type":"object","properties":{"a":%[2]s,"b":%[2]s,"c":%[2]s,"d":%[2]s}}`, level, next))
	}
	got := string(adapted(t, `{"$ref":"#/$defs/d0","$defs":{`+strings.Join(definitions, ",")+`}}`).Schema)
	if len(got) > 50<<10 || strings.Contains(got, "$") || !strings.Contains(got, `"d":{"properties":{"a":{"properties"`) {
		t.Errorf("%d bytes: %.300s", len(got), got)
	}
}

func TestArgumentsAreReadByTheServersSchema(t *testing.T) {
	const properties = `"properties":{"path":{"type":"string"},"dry_run":{"type":"boolean"},"size":{"type":["number","null"],"minimum":1},
		"order":{"enum":["up","down"]},"count":{"anyOf":[{"type":"integer"},{"type":"null"}]},
		"steps":{"type":"array","items":{"type":"object","required":["text"],"properties":{"done":{"type":"boolean"}}}}}`
	const open, closed = `{` + properties + `}`, `{"additionalProperties":false,` + properties + `}`
	const defaults = `{"required":["type","path"],"properties":{"type":{"type":"string","default":"png"},"path":{"type":"string"},"full":{"default":true}}}`
	for _, c := range [][3]string{
		{open, `{"file_path":"a","description":"b","extra":null,"dryRun":"True"}`, `{"file_path":"a","description":"b","extra":null,"dry_run":true}`},
		{open, `{"count":"9007199254740993","steps":"[{\"text\":1,\"done\":null}]"}`, `{"count":9007199254740993,"steps":[{"text":1}]}`},
		{`{"additionalProperties":true,` + properties + `}`, `{"dryRun":"x"}`, `{"dryRun":"x"}`},
		{`{"properties":{"path":{},"file_path":{}},"additionalProperties":false}`, `{"file_path":"a","path":"b"}`, `{"file_path":"a","path":"b"}`},
		{closed, `{"filePath":"a","explanation":"b","extra":null}`, `{"path":"a"}`},
		{closed, `{"description":"b"}`, `this tool does not take "description": "b". Its arguments are [count, dry_run, order, path, size, steps]`},
		{open, `{"extra":{"a":1,"a":2}}`, `"extra.a" is given twice, with different values`},
		{open, `{"size":true}`, `"size" must be a number or null`},
		{open, `{"size":0}`, "size: minimum: 0/1 is less than 1.000000"},
		{open, `{"order":"left"}`, `"order" must be one of ["up","down"]`},
		{open, `{"steps":[{"text":1},{"done":2}]}`, `"steps[1].text" is missing; "steps[1].done" must be true or false`},
		{`{"properties":{"a":{"type":["string","integer"]},"b":{"type":["string","integer"]}}}`, `{"a":2,"b":"2"}`, `{"a":2,"b":"2"}`},
		{defaults, `{"file_path":"a","type":null}`, `{"path":"a","type":"png"}`},
		{`{"properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}`, `{"a":"2"}`, `{"a":2}`},
		{`{"properties":{"a":{"type":"string","nullable":true}}}`, `{"a":null}`, `{"a":null}`},
	} {
		action, err := adapted(t, c[0]).Prepare(c[1])
		if err != nil {
			testkit.Equal(t, err.Error(), "invalid arguments: "+c[2])
			continue
		}
		testkit.Equal(t, action.Understood, c[2])
		testkit.Equal(t, strings.Join(strings.Fields(action.Arguments), ""), c[2])
	}
}

func TestEditedArgumentsAreNotReinterpreted(t *testing.T) {
	action, err := adapted(t, `{"properties":{"n":{"type":"integer"}}}`).Prepare(`{"n":1}`)
	testkit.Must(t, err)
	_, err = action.Run(t.Context(), tools.Grant{Subject: tools.Subject{Arguments: `{"n":"2"}`}})
	testkit.Fails(t, err, "nothing was sent")
}
