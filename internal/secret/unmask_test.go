package secret_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/secret"
	"rein/internal/testkit"
)

// In these tests ① ② ③ are secrets, and ? is a mask that stands for none of them for sure.
var (
	three    = []string{"first-value", "second-value", "third-value"}
	asValues = strings.NewReplacer("①", three[0], "②", three[1], "③", three[2])
	asMasks  = strings.NewReplacer("①", secret.Masked, "②", secret.Masked, "③", secret.Masked, "?", secret.Masked)
)

func TestEachValueGoesBackWhereItsMaskStands(t *testing.T) {
	for name, c := range map[string][2]string{
		"an edit beside":        {"A=①\nPORT=1\nB=②\n", "A=①\nPORT=2\nB=②\n"},
		"CRLF":                  {"A=①\r\nB=②\r\n", "B=②\r\nC=1\r\nA=①\r\n"},
		"an edit in the line":   {"url = pg://u:①@old/db\nB=②\n", "url = pg://u:①@new/db\nB=②\n"},
		"a deletion":            {"A=①\nB=②\nC=③\n", "C=③\nA=①\n"},
		"a copy":                {"A=①\nB=②\n", "A=①\nB=②\n[test]\nA=①\n"},
		"a rename":              {"A=①\nB=②\n", "A=①\nRENAMED=②\n"},
		"all renamed":           {"A=①\nB=②\n", "export A=\"①\"\nexport B=\"②\"\n"},
		"moved and renamed":     {"x\ny\ncall(①)\nB=②\n", "const key = ①\nx\ny\ncall(key)\nB=②\n"},
		"two in a line":         {`{"a":"①","b":"②"}`, "{\n  \"a\": \"①\",\n  \"b\": \"②\"\n}"},
		"swapped blocks":        {"dev:\n  pw: ①\nprod:\n  pw: ②\n", "prod:\n  pw: ②\ndev:\n  pw: ①\n"},
		"a deleted block":       {"dev:\n  pw: ①\nprod:\n  pw: ②\n", "prod:\n  pw: ②\n"},
		"a renamed block":       {"[dev]\npw=①\n[prod]\npw=②\n", "[local]\npw=①\n[prod]\npw=②\n"},
		"swapped hosts":         {"a:\n  host: x\n  pw: ①\nb:\n  host: y\n  pw: ②\n", "a:\n  host: y\n  pw: ①\nb:\n  host: x\n  pw: ②\n"},
		"the first item gone":   {"[\n {\n  u: a,\n  pw: ①\n },\n {\n  u: b,\n  pw: ②\n }\n]", "[\n {\n  u: b,\n  pw: ②\n }\n]"},
		"the last item gone":    {"[\n {\n  u: a,\n  pw: ①\n },\n {\n  u: b,\n  pw: ②\n }\n]", "[\n {\n  u: a,\n  pw: ①\n }\n]"},
		"an indented key":       {"BEGIN\n①\n②\n③\nEND\n", "key: |\n  BEGIN\n  ①\n  ②\n  ③\n  END\n"},
		"a mask in the file":    {"rein writes [hidden key]\nA=①\n", "A=①\nrein writes [hidden key]\n"},
		"a new one":             {"A=①\n", "A=①\nB=?\n"},
		"one of like lines":     {"- ①\n- ②\n- ③\n", "- ?\n- ?\n"},
		"renamed and reordered": {"DB=①\nMAIL=②\n", "NEW_MAIL=?\nNEW_DB=?\n"},
		"a file with none":      {"A=1\n", "A=?\n"},
	} {
		got, err := knowing(three...).View(asValues.Replace(c[0])).Unmask(asMasks.Replace(c[1]))
		if strings.Contains(c[1], "?") {
			if err == nil || !strings.Contains(err.Error(), "line ") {
				t.Errorf("%s: got %q, %v; want a refusal that names the line", name, got, err)
			}
		} else if want := asValues.Replace(c[1]); got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestNoEditGivesANameAnothersValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		heading := rapid.SampledFrom([]string{"[s%d]\npw = %s\n", "s%d:\n  pw: %s\n", "KEY_%d=%s\n", "- user: u%d\n  pw: %s\n"}).Draw(t, "format")
		var values, blocks []string
		for i := range rapid.IntRange(1, 6).Draw(t, "count") {
			values = append(values, madeUp(i, 20))
			blocks = append(blocks, fmt.Sprintf(heading, i, values[i]))
		}
		k := knowing(values...)
		view := k.View(strings.Join(blocks, ""))
		kept := rapid.Permutation(append(blocks, "# new\n", "\n")).Draw(t, "order")
		want := strings.Join(kept[rapid.IntRange(0, len(kept)).Draw(t, "dropped"):], "")
		got, err := view.Unmask(k.Mask(want))
		testkit.Must(t, err)
		testkit.Equal(t, got, want)
	})
}

func TestAnEditCannotUncoverAValueThatOnlyItsShapeHid(t *testing.T) {
	k := knowing()
	got, err := k.View("url = pg://u:Zx81kQp0@host\n").Unmask("password = [hidden key]\n")
	testkit.Must(t, err)
	testkit.Equal(t, got, "password = Zx81kQp0\n")
	hides(t, k, "Zx81kQp0")
}
