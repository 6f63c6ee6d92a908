package secret

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// This file tells secrets from harmless text by their looks: a name, a value, a random string.

const (
	// shortest is the length of the shortest value that is hidden, such as x7Kp2q.
	shortest = 6
	// randomLength is the length from which a string can be told to be random.
	randomLength = 16
)

var secretEndings = []string{
	"key", "token", "secret", "password", "pass", "passwd", "passphrase", "pwd", "_pw", "_pat", "auth", "authorization", "cookie",
	"credential", "credentials", "salt", "pepper", "psk", "authident", "keys", "tokens", "secrets", "passwords",
	"mnemonic", "seed_phrase", "密码", "密钥",
}

// IsName reports whether a variable, header or flag of this name is likely to hold a secret.
func IsName(name string) bool { return hasEnding(strings.ToLower(name), secretEndings...) }

// isPublicName reports whether a name says that its value is no secret, however random it looks.
func isPublicName(name string) bool {
	return hasEnding(strings.ToLower(name), "id", "ids", "sha", "sha1", "sha256", "commit", "revision", "ref", "hash", "digest", "checksum",
		"integrity", "etag", "fingerprint", "lineage", "version", "release", "tag", "name", "user", "email", "host", "domain", "bucket", "region", "arn",
		"model", "image", "path", "file", "dir", "public_key", "publickey", "cache_key", "partition_key", "sort_key", "primary_key",
		"routing_key", "signingkey", "certificate-data", "authority-data")
}

// isSecretSetting reports whether a value is worth hiding, given the name that it stands under.
func isSecretSetting(name, value string) bool {
	lower := strings.ToLower(name)
	switch {
	case isPublicName(name) || isHarmless(value):
		return false
	case strings.Trim(value, "0123456789") == "": // MAX_TOKENS=10000000
		return IsName(name) && (strings.Contains(lower, "pass") || len(value) >= 12)
	case lower == "key" || lower == "keys" || lower == "auth": // these name all sorts of things
		return hasLetterAndDigit(value)
	case IsName(name):
		return !isWords(value) || !isVagueName(lower)
	}
	// SECRET_KEY_BASE, API_KEY_2 and DB_PASS_PROD=Summer2024 are secrets, but PASSWORD_HASHER=argon2id is not.
	mixedCase := value != strings.ToLower(value) && value != strings.ToUpper(value)
	return containsAny(lower, "secret", "password", "pass_", "pwd_", "token_", "key_", "key-") && hasLetterAndDigit(value) && (len(value) >= 12 || mixedCase)
}

// isVagueName reports whether a name that sounds secret often holds a plain word, as ORDER_KEY=created_at and
// SESSION_COOKIE=sessionid do. To hide such a word would hide it throughout the code.
func isVagueName(lower string) bool {
	return hasEnding(lower, "key", "keys", "auth", "cookie", "credentials") &&
		!containsAny(lower, "api", "secret", "access", "private", "crypt", "master", "sign", "jwt")
}

// isHarmless reports whether a value is no secret under any name: it is too short to tell from ordinary text,
// a stand-in, or says where the secret is.
func isHarmless(value string) bool {
	return len(value) < shortest || len(value) < MinLength && !hasLetterAndDigit(value) ||
		isStandIn(value, "") || isReference(value) || isPath(value) || strings.Contains(value, "://")
}

// standInWords make up, with [placeholderWords], the passwords of development and of manuals.
var standInWords = strings.Fields(`
	a an the in is it me to of for with this that please change replace insert enter put set goes todo tbd xxx foo bar baz
	dev development testing tests debug demo default sample mock insecure string redacted hidden optional undefined true false
	enabled disabled bearer basic pass passwd pwd pw p ssw rd user username admin administrator root guest app db database
	access auth client jwt session keyboard cat mysql mariadb postgresql pg mongo mongodb redis rabbitmq rabbit minio
	elastic elasticsearch neo j oracle mssql clickhouse keycloak grafana wordpress django rails laravel homestead docker vagrant
	airflow android openai anthropic github gitlab oauth ci x`)

// isStandIn reports whether a value is made only of stock words and of the words in own, with no digits but a count:
// postgres, mysecretpassword, admin123. A longer phrase must say that it is one, as your-api-key-here does.
func isStandIn(value, own string) bool {
	callsItselfOne := containsAny(strings.ToLower(value), "your", "here", "change", "replace", "example", "placeholder", "dummy", "xxx", "not-", "dev")
	if len(value) > 80 || len(value) > len("mysecretpassword") && !callsItselfOne && !strings.Contains(own, value) {
		return false
	}
	ownWords := letterRuns(strings.ToLower(own))
	for _, number := range strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsDigit(r) }) {
		if len(number) > 1 && !isCount(number) && !strings.Contains(own, number) {
			return false
		}
	}
	for _, run := range letterRuns(strings.ToLower(value)) {
		if strings.Trim(run, "x") != "" && !isCompound(run, placeholderWords, standInWords, ownWords) {
			return false
		}
	}
	return true
}

// isCount reports whether digits count up from 1, or are all 0.
func isCount(digits string) bool {
	return digits == "1234567890"[:min(len(digits), 10)] || strings.Trim(digits, "0") == ""
}

// isCompound reports whether text is listed words, written together. A single letter counts only alone.
func isCompound(text string, lists ...[]string) bool {
	reached := make([]bool, len(text)+1)
	reached[0] = true
	for at := range len(text) {
		if !reached[at] {
			continue
		}
		for _, list := range lists {
			for _, word := range list {
				if strings.HasPrefix(text[at:], word) && (len(word) > 1 || word == text) {
					reached[at+len(word)] = true
				}
			}
		}
	}
	return reached[len(text)]
}

func letterRuns(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// isReference reports whether a value stands for another: ${TOKEN}, $TOKEN, <token>, {{ token }}, os.environ[…].
func isReference(value string) bool {
	if name, ok := strings.CutPrefix(value, "$"); ok && (name == strings.ToUpper(name) || name == strings.ToLower(name)) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }) {
		return true
	}
	for _, marks := range []string{"<>", "{}", "[]", "%%"} {
		if value[0] == marks[0] && value[len(value)-1] == marks[1] {
			return true
		}
	}
	return hasStart(value, "${", "$(", "{{", "<%", "#{", "env(", "env.", "var.", "process.env", "os.environ", "getenv(", "arn:", "!secret ")
}

// isPath reports whether a value names a file. A leading slash is not enough, since one base64 key in 64 has that too.
func isPath(value string) bool {
	switch path.Ext(value) {
	case ".json", ".pem", ".key", ".p8", ".p12", ".jks", ".txt", ".yaml", ".yml", ".sock":
		return true
	}
	return hasStart(value, "./", "../", "~/", "$HOME/") || strings.HasPrefix(value[1:], `:\`) ||
		value[0] == '/' && !looksRandom(value) && !strings.ContainsAny(value, "+=")
}

// isDigest reports whether text pins a version, as a lock file does with the same text: sha256-…, or owner/name/commit.
func isDigest(text string) bool {
	_, last := path.Split(text)
	return hasStart(text, "sha1-", "sha256-", "sha384-", "sha512-") || last != text && isCommit(last)
}

func isCommit(text string) bool {
	return len(text) == 40 && strings.Trim(text, "0123456789abcdef") == ""
}

// looksRandom reports whether text was made by a generator. Such text keeps switching between digits, small letters
// and capitals, as 9fK2mQ7x does, and Meta-Llama-3-70B and getElementById do not.
func looksRandom(text string) bool {
	switches := 0
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if isAlphanumeric(a) && isAlphanumeric(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			switches++
		}
	}
	return len(text) >= randomLength && (switches*4 >= len(text) || switches*6 >= len(text) && hasLetterAndDigit(text))
}

func hasLetterAndDigit(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) && strings.ContainsFunc(text, unicode.IsDigit)
}

func hasEnding(text string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}

func hasStart(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func isDigit(b byte) bool        { return '0' <= b && b <= '9' }
func isLower(b byte) bool        { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool        { return 'A' <= b && b <= 'Z' }
func isAlphanumeric(b byte) bool { return isDigit(b) || isLower(b) || isUpper(b) }

// runEnd returns where the run of letters, digits and marks that starts at start ends.
func runEnd(text string, start int, marks string) int {
	for start < len(text) && (isAlphanumeric(text[start]) || strings.IndexByte(marks, text[start]) >= 0) {
		start++
	}
	return start
}
