package dotenv_test

import (
	"strings"
	"testing"

	"rein/internal/dotenv"
	"rein/internal/testkit"
)

func TestAQuotedValueMayEndInABackslash(t *testing.T) {
	for written, want := range map[string]string{
		`'C:\keys\' # mine`: `C:\keys\`, `"C:\keys\"`: `C:\keys\`, `"a\"b"`: `a\"b`, "\"{\\\"a\\\"\nB=inside\n}\"": `{\"a\"`,
	} {
		found := dotenv.Parse("A=" + written + "\nC='c'")
		testkit.Equal(t, []string{found[0].Value, found[1].Name}, []string{want, "C"})
	}
}

// FuzzParse checks that a file reads the same however its lines end, and that a value reads back as it was written.
func FuzzParse(f *testing.F) {
	f.Add("# keys\nexport A=1 # one\nset b = 'two'\n$env:C=\"x\ny\"\nD: `4`\n", "sk-a#b=c")
	f.Add("A=\"never closed\nB=\"2\"\n", `C:\keys\`)
	f.Fuzz(func(t *testing.T, text, value string) {
		if strings.Contains(text, "\r") || strings.ContainsAny(value, "\r\n") {
			t.Skip()
		}
		found := dotenv.Parse(text)
		testkit.Equal(t, dotenv.Parse(strings.ReplaceAll(text, "\n", "\r\n")), found)
		testkit.Equal(t, dotenv.Parse(strings.ReplaceAll(text, "\n", "\r")), found)
		testkit.Equal(t, dotenv.Parse(strings.ReplaceAll(text, "\n", " \n")), found)
		for _, a := range found {
			testkit.Contains(t, strings.Split(text, "\n")[a.Line-1], a.Value)
		}
		if value = strings.TrimSpace(value); !strings.Contains(value, "'") {
			want := []dotenv.Assignment{{Name: "A", Value: value, Line: 1, Literal: true}, {Name: "B", Value: "b", Line: 2, Literal: true}}
			testkit.Equal(t, dotenv.Parse("A='"+value+"' # a note\nB='b'"), want)
		}
	})
}
