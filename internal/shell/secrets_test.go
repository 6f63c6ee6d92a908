package shell

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/secret"
	"rein/internal/testkit"
)

func TestNoSplitOrCutOfOutputShowsAPartOfASecret(t *testing.T) {
	const value, line = "made-up value 7", "Qw3Er5Ty7Ui9Op1As2Df4Gh6Jk8Lz0XcVb3Nm5Qa7Ws9Ed1Rf2Tg4Yh6Uj8Ik0Ol"
	const begin, end = "-----BEGIN PRIVATE KEY-----\n", "-----END PRIVATE KEY-----\n"
	keeper := secret.NewKeeper(secret.Options{Keys: []string{value}})
	secrets := []string{value, "ghp_" + line[:36], "://:Zx81kQp0@", begin + line + "\n" + line + "\nAb3dEf==\n" + end}
	rapid.Check(t, func(t *rapid.T) {
		hidden := rapid.SampledFrom(secrets).Draw(t, "secret")
		// The secret lies about where the head ends, where the tail starts, or both.
		padding := rapid.OneOf(rapid.IntRange(0, 3), rapid.IntRange(headSize-len(hidden), headSize), rapid.IntRange(tailSize-len(hidden), tailSize),
			rapid.Just(3*tailSize))
		before := strings.Repeat(".", padding.Draw(t, "before"))
		text := before + hidden + strings.Repeat(".", padding.Draw(t, "after"))
		b, shown, at := buffer{secrets: keeper}, "", 0
		for _, size := range rapid.SliceOfN(rapid.IntRange(1, 40), 0, 12).Draw(t, "pieces") {
			next := min(max(at, len(before))+size, len(text))
			b.add([]byte(text[at:next]))
			out := b.take(true)
			shown, at = shown+out.Head+out.Tail, next
		}
		b.add([]byte(text[at:]))
		out := b.take(false)
		shown = strings.ReplaceAll(shown+out.Head+out.Tail, secret.Masked, "")
		if rest := strings.TrimLeft(shown, ".ghp"); strings.ContainsAny(rest, "abcdefghijklmnopqrstuvwxyz0123456789=") {
			t.Fatalf("%q shows", rest)
		}
	})
}

func TestAPromptWithoutANewlineIsNotHeldBack(t *testing.T) {
	b := buffer{secrets: secret.NewKeeper(secret.Options{Keys: []string{"your-made-up-7"}})}
	for _, text := range []string{"Ready", "....", " listening on http://localhost:3000"} {
		b.add([]byte(text))
		testkit.Equal(t, b.take(true).Tail, text)
	}
}
