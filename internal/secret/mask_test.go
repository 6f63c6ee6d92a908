package secret_test

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/secret"
	"rein/internal/testkit"
)

// madeUp returns random-looking letters and digits, so that no source file holds what a scanner takes for a key.
func madeUp(seed, length int) string {
	sum := sha512.Sum512(fmt.Append(nil, seed))
	return strings.NewReplacer("+", "p", "/", "5").Replace(base64.StdEncoding.EncodeToString(sum[:]))[:length]
}

func privateKey(seed int, lineEnd string) string {
	lines := []string{"-----BEGIN RSA PRIVATE KEY-----", madeUp(seed, 64), madeUp(seed+1, 64), madeUp(seed+2, 14) + "==", "-----END RSA PRIVATE KEY-----"}
	return strings.Join(lines, lineEnd) + lineEnd
}

func knowing(values ...string) *secret.Keeper { return secret.NewKeeper(secret.Options{Keys: values}) }

func TestShapesHideWhatWasNeverSeen(t *testing.T) {
	var k *secret.Keeper
	for _, prefix := range []string{"ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-", "npm_", "hf_", "AIza"} {
		hides(t, k, prefix+madeUp(1, 40))
	}
	hides(t, k, "AKIA"+strings.ToUpper(madeUp(2, 16)))
	testkit.Equal(t, k.Mask("origin https://ci:Zx81kQp0@host/a.git (fetch)"), "origin https://ci:[hidden key]@host/a.git (fetch)")
	testkit.Equal(t, k.Mask("https://"+madeUp(3, 30)+"@host"), "https://[hidden key]@host")
	for _, end := range []string{"\n", "\r\n", `\n`, "\n    ", "\n+", "\n-", "\\n\" +\n\t\""} {
		want := "-----BEGIN RSA PRIVATE KEY-----" + strings.Repeat(end+secret.Masked, 3) + end + "-----END RSA PRIVATE KEY-----" + end
		testkit.Equal(t, k.Mask(privateKey(4, end)), want)
	}
}

func TestSourceCodeAndManualsAreUntouched(t *testing.T) {
	shows(t, newWorld(t, map[string]string{".env": "TOKEN=" + madeUp(1, 40) + "\nPASS=a1b2c3"}).keeper(),
		"password = request.password", "postgres://user:password@host", "postgres://postgres:postgres@localhost:5432/db",
		"amqp://guest:guest@rabbit", "https://user:${TOKEN}@host", "mysql://%s:%s@%s/%s", "redis://:$REDIS_PASSWORD@cache",
		"https://USER:PASSWORD@host", "ssh://git@github.com:22/a/b", "http://localhost:3000/@me", "mongodb://user:<password>@host",
		"sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxx", "ghp_your_token_goes_right_here_1234567890", "AKIAIOSFODNN7EXAMPLE", "sk-learn-compatible-estimator-api",
		"npm_config_registry_for_the_scoped_packages_here", "task-"+madeUp(2, 40), "hf_hub_download_with_retries_and_timeout",
		`const header = "-----BEGIN PRIVATE KEY-----"; return header + body + "-----END PRIVATE KEY-----"`,
		"-----BEGIN CERTIFICATE-----\n"+madeUp(3, 64)+"\n-----END CERTIFICATE-----",
		`"integrity": "sha512-`+madeUp(4, 86)+`=="`, "9f00a1b2c3d4e5f60718", "http://u:1a$(touch x)@host", secret.Masked)
}

func TestNoCutShowsAPartOfASecret(t *testing.T) {
	const open = "...... ......\n"
	k := knowing("made-up value", madeUp(1, 40))
	secrets := []string{"made-up value", madeUp(1, 40), "ghp_" + madeUp(2, 36)}
	rapid.Check(t, func(t *rapid.T) {
		text := open + strings.Join(rapid.SliceOfN(rapid.SampledFrom(secrets), 1, 5).Draw(t, "secrets"), open)
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		to := rapid.IntRange(from, len(text)).Draw(t, "to")
		part := k.MaskPart([]byte(text), from, to)
		testkit.Equal(t, strings.Trim(strings.ReplaceAll(part, secret.Masked, ""), ". \n"), "")
		testkit.Equal(t, strings.Count(part, "\n"), strings.Count(text[from:to], "\n"))
		testkit.Equal(t, k.Mask(part), part)
	})
}

func TestALineFromTheMiddleOfAKeyIsHidden(t *testing.T) {
	text := privateKey(1, "\n")
	for _, line := range strings.Split(text, "\n")[1:4] {
		at := strings.Index(text, line)
		testkit.Equal(t, knowing().MaskPart([]byte(text), at, at+len(line)), secret.Masked)
	}
}

func TestAValueThatACommandCutIsStillHidden(t *testing.T) {
	value := madeUp(1, 60)
	testkit.Equal(t, knowing(value).Mask(value[:32]+"…"+value[40:]), "[hidden key]…[hidden key]")
}

func TestPiecesOfAReplyHideAValueBetweenThem(t *testing.T) {
	const text = "The key is made-up-value, not made-up-other."
	k := knowing("made-up-value")
	for size := 1; size < len(text); size++ {
		var shown, ready, rest string
		for at := 0; at < len(text); at += size {
			ready, rest = k.MaskPiece(rest + text[at:min(at+size, len(text))])
			shown += ready
		}
		testkit.Equal(t, shown+rest, "The key is [hidden key], not made-up-other.")
	}
}

func BenchmarkMask(b *testing.B) {
	text := strings.Repeat("func (s *server) handle(w http.ResponseWriter, r *http.Request) { // see https://example.com/a\n", 300)
	for _, count := range []int{1, 10_000} {
		values := make([]string, count)
		for i := range values {
			values[i] = "sk-" + madeUp(i, 40)
		}
		k := knowing(values...)
		k.Refresh()
		b.Run(fmt.Sprint(count, " values"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				k.Mask(text)
			}
		})
	}
}
