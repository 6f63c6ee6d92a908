package notebook

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"
)

func anyJSON(t *rapid.T, depth int) any {
	tricky := rapid.StringOf(rapid.SampledFrom([]rune(`"\,:[]{} a中`)))
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case kind == 0 && depth > 0:
		return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) any { return anyJSON(t, depth-1) }), 0, 3).Draw(t, "list")
	case kind == 1 && depth > 0:
		return rapid.MapOfN(tricky, rapid.Custom(func(t *rapid.T) any { return anyJSON(t, depth-1) }), 0, 3).Draw(t, "object")
	case kind == 2:
		return rapid.Int().Draw(t, "number")
	}
	return tricky.Draw(t, "string")
}

func TestOpenFindsTheMembersThatADecoderFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, _ := json.MarshalIndent(anyJSON(t, 3), "", rapid.SampledFrom([]string{"", " ", "\r\t"}).Draw(t, "indent"))
		var list []json.RawMessage
		var object map[string]json.RawMessage
		_, _ = json.Unmarshal(file, &list), json.Unmarshal(file, &object) // at most one of them fits
		items := open(value{text: string(file)}).items
		if len(items) != len(list)+len(object) {
			t.Fatalf("%s has %d members", file, len(items))
		}
		for i, item := range items {
			want := object[item.key]
			if list != nil {
				want = list[i]
			}
			if item.text != string(want) || string(file[item.start:item.end()]) != item.text {
				t.Fatalf("in %s, %+v should be %s", file, item, want)
			}
		}
	})
}
