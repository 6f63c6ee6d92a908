package search_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/testkit"
	"rein/tools/search"
)

func query(t rapid.TB, pattern string, limit int) search.Query {
	t.Helper()
	compiled, err := search.Compile(pattern)
	testkit.Must(t, err)
	return search.Query{Pattern: compiled, Limit: limit}
}

func agreesWithRegexp(t rapid.TB, path, pattern, text string) {
	t.Helper()
	testkit.Write(t, path, text)
	found, err := query(t, pattern, len(text)+1).File(context.Background(), path)
	var got, want []int
	for _, match := range found.Matches {
		got = append(got, match.Line)
	}
	reference := regexp.MustCompile(pattern)
	for i, line := range slices.Collect(strings.Lines(strings.ReplaceAll(text, "\r\n", "\n"))) {
		if reference.MatchString(strings.TrimSuffix(line, "\n")) {
			want = append(want, i+1)
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q in %.200q: got lines %v, %v; want %v", pattern, text, got, err, want)
	}
}

func TestMatchesTheLinesThatRegexpDoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.txt")
	joined := func(most int, parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, most), func(s []string) string { return strings.Join(s, "") })
	}
	patterns := joined(4, "a", "Q", "k", "sk", "中", "é", "|", "(?i)", "^", "$", `\b`, `\B`, ".", `\s`,
		`\w+`, "[^a]", "(aQ|中)", "Q?", "(k|)", "a{2}", `\n`, `\x{FFFD}`, ".*", `\z`)
	texts := joined(30, "a", "q", "Q", "k", "K", "\u212A", "s", "\u017F", "中", "É", "é", " ", "\n", "\r\n", "\r", "\xE4")
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		for range 10 {
			agreesWithRegexp(t, path, patterns.Draw(t, "pattern"), text)
		}
	})
}

func TestContextIsRightAcrossBlocks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.txt")
	rapid.Check(t, func(t *rapid.T) {
		q := query(t, "^hit", 1000)
		q.Before, q.After = rapid.IntRange(0, 4).Draw(t, "before"), rapid.IntRange(0, 4).Draw(t, "after")
		hits := rapid.SliceOfN(rapid.SampledFrom([]bool{true, false, false, false}), 1, 12).Draw(t, "hits")
		var text strings.Builder
		var got, want []string
		for i, hit := range hits {
			start := map[bool]string{true: "hit", false: "hay"}[hit]
			fmt.Fprintf(&text, "%s%02d %s\n", start, i+1, strings.Repeat(" ", 90_000))
			if slices.Contains(hits[max(0, i-q.After):min(len(hits), i+q.Before+1)], true) {
				want = append(want, fmt.Sprintf("%d %v %s%02d", i+1, !hit, start, i+1))
			}
		}
		testkit.Write(t, path, text.String())
		found, err := q.File(context.Background(), path)
		for _, match := range found.Matches {
			got = append(got, fmt.Sprintf("%d %v %.5s", match.Line, match.Context, match.Text))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestAPatternWithVeryManyStates(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 30_000)
	for i := range text {
		text[i] = "aaaaaaaaaaaaaaaaaaaacccccccccccccccccccc\n"[random.IntN(41)]
	}
	agreesWithRegexp(t, filepath.Join(t.TempDir(), "a.txt"), "a[ac]{14}$", string(text))
}

func TestATreeIsSearchedInOrderUpToTheLimit(t *testing.T) {
	root := t.TempDir()
	var want []search.Match
	for i := range 300 {
		want = append(want, search.Match{Path: filepath.Join(root, fmt.Sprintf("d%d", i/100), fmt.Sprintf("%03d", i)), Line: 2, Text: "needle"})
		testkit.Write(t, want[i].Path, "hay\nneedle\r\n")
	}
	found, err := query(t, "needle", 250).Tree(t.Context(), search.Tree{Dir: root})
	if err != nil || !slices.Equal(found.Matches, want[:250]) {
		t.Errorf("got %v, %v", found.Matches, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	visited := 0
	_, err = query(t, "needle", 250).Tree(ctx, search.Tree{Dir: root, Hidden: func(string) bool { visited++; cancel(); return false }})
	if !errors.Is(err, context.Canceled) || visited != 1 {
		t.Errorf("a cancelled search visited %d entries and gave %v", visited, err)
	}
}

func list(t testing.TB, root string) (files []string, err error) {
	_, err = search.Tree{Dir: root, Top: root}.Walk(t.Context(), func(file search.File, _ search.Skipped) bool {
		files = append(files, file.Rel)
		return true
	})
	return files, err
}

func TestAWalkSkipsWhatIsIgnored(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		".gitignore": "out/", "out/a": "", ".git/HEAD": "", "src/.gitignore": "*.o", "src/a.o": "", "src/a.c": "", "a.o": "",
	} {
		testkit.Write(t, filepath.Join(root, name), text)
	}
	if got, err := list(t, root); err != nil || !slices.Equal(got, []string{".gitignore", "a.o", "src/.gitignore", "src/a.c"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

// BenchmarkTree searches the folder in REIN_BENCH_TREE, or else this repository.
func BenchmarkTree(b *testing.B) {
	root := os.Getenv("REIN_BENCH_TREE")
	if root == "" {
		root, _ = filepath.Abs("../..")
	}
	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			if _, err := list(b, root); err != nil {
				b.Fatal(err)
			}
		}
	})
	for _, c := range [][2]string{
		{"literal", "ErrShortWrite"}, {"fold", "(?i)errshortwrite"},
		{"alternation", "ErrShortWrite|Landlock|deadlocked"}, {"no-literal", `[A-Z]{9}[0-9]{5}[a-z]`},
	} {
		b.Run(c[0], func(b *testing.B) {
			q := query(b, c[1], 1<<20)
			for b.Loop() {
				if _, err := q.Tree(b.Context(), search.Tree{Dir: root}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
