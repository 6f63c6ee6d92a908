package secret

import (
	"encoding/base64"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"rein/internal/textfile"
)

// maxFileSize is the size of the largest file that values are learnt from.
const maxFileSize = 16 << 20

// valuesOfFile returns the secrets in a file on disk; none if it cannot be read.
func valuesOfFile(name string, kind fileKind, project string) []string {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return nil
	}
	data, err := textfile.ReadFile(target, maxFileSize)
	if err != nil {
		return nil
	}
	return valuesIn(data, kind, project)
}

// valuesIn returns the secrets in the content of a file. project is the workspace's name.
func valuesIn(data []byte, kind fileKind, project string) []string {
	text, ok := textfile.Codec{}.Text(data)
	if !ok {
		return nil
	}
	f := finder{anyRandom: kind == credentials, own: []string{project}}
	f.shapes(text)
	section, public := "", false
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "-----") && strings.HasSuffix(line, "-----"):
			public = strings.HasPrefix(line, "-----BEGIN") && !strings.Contains(line, "PRIVATE")
		case strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") && !strings.ContainsAny(line, `"{`):
			section = strings.Trim(line, "[]")
		case !public:
			f.line(section, line)
		}
	}
	if word := strings.TrimSpace(text); kind >= mixed && len(settingsIn(word)) == 0 && !strings.ContainsAny(word, " \n#=:{") {
		f.setting("password", word, 0) // the whole file is one password
	}
	return f.values()
}

// valuesOfEnvironment returns the secrets among variables.
func valuesOfEnvironment(variables []string, project string) []string {
	f := finder{own: []string{project}}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if name == "PWD" || name == "OLDPWD" { // the shell's folders, however random they look
			continue
		}
		f.anyRandom = IsName(name) || containsAny(strings.ToLower(name), "webhook", "dsn", "secret")
		f.shapes(value)
		f.setting(name, value, 0)
	}
	return f.values()
}

// finder gathers the secrets among settings, in whatever format they are written.
type finder struct {
	anyRandom bool   // a random string counts even under a name that does not sound secret
	open      string // the name of the value that the next lines may hold
	found     []string
	own       []string // the names of the project, its users and its databases, which development passwords repeat
}

func (f *finder) values() []string {
	own := strings.Join(f.own, " ")
	return slices.DeleteFunc(f.found, func(value string) bool { return len(value) < shortest || isStandIn(value, own) })
}

func (f *finder) shapes(text string) {
	for _, s := range shapesIn(text) {
		f.found = append(f.found, text[s.start:s.end])
	}
}

// line reads one line of a file, which stands under the [section] of an INI or TOML file, if any.
func (f *finder) line(section, line string) {
	found := settingsIn(line)
	if hasStart(line, "#", ";", "// ") {
		if !strings.Contains(line, "=") { // "# Token: optional" is prose
			found = slices.DeleteFunc(found, func(s setting) bool { return !hasLetterAndDigit(s.value) })
		}
	} else if item := strings.Trim(line, "-,\"' "); len(found) == 0 && f.open != "" && len(item) > 1 && nameOpenedBy(line) == "" {
		found = []setting{{f.open, item}}
	} else {
		if len(found) == 1 && found[0].name == "value" {
			found[0].name = f.open
		}
		f.open = nameOpenedBy(line)
	}
	for _, s := range found {
		if hasEnding(strings.ToLower(section), "passwords", "tokens", "keys") {
			s.name = section
		}
		f.setting(s.name, s.value, 0)
	}
	if len(found) == 0 {
		f.unnamed(line)
	}
}

// maxDepth is how far settings are followed into values, as with a password in a connection string in JSON.
const maxDepth = 2

func (f *finder) setting(name, value string, depth int) {
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	plain := value
	if unescaped, err := strconv.Unquote(`"` + value + `"`); err == nil {
		plain = unescaped
	}
	switch lower := strings.ToLower(name); {
	case strings.Contains(plain, "PRIVATE KEY-----"): // its lines have a shape
		return
	case isSecretSetting(name, plain) && (f.anyRandom || !isProse(plain) && !isNameOfSecret(lower, plain)):
		f.found = append(f.found, value)
		f.secret(lower, plain)
	case hasEnding(lower, "name", "user", "_db", "database", "project") && len(value) < 40 && len(f.own) < 100:
		f.own = append(f.own, value)
	case !isPublicName(name) || strings.Contains(plain, "://"):
		f.unnamed(plain)
	}
	if depth < maxDepth {
		for _, s := range settingsWithin(plain) {
			if IsName(s.name) {
				f.setting(s.name, s.value, depth+1)
			}
		}
	}
}

// secret keeps a value that is known to be one, and the secrets that it is made of.
func (f *finder) secret(name, value string) {
	for line := range strings.Lines(value) {
		f.found = append(f.found, strings.TrimSpace(line))
	}
	for _, word := range strings.FieldsFunc(value, func(r rune) bool { return r == ' ' || r == ',' }) { // "Bearer …", or a list
		if len(word) >= MinLength && hasLetterAndDigit(word) && !isHarmless(word) {
			f.found = append(f.found, word)
		}
	}
	if hasEnding(name, "auth", "authorization", "authident") { // user:password in base64
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(value, "Basic "))
		if _, password, _ := strings.Cut(string(decoded), ":"); !isHarmless(password) {
			f.found = append(f.found, password)
		}
	}
}

// unnamed looks for URLs and random strings in text that has no name, or one that sounds neither secret nor public.
func (f *finder) unnamed(text string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`", r) })
	for i, word := range words {
		switch _, address, isURL := strings.Cut(word, "://"); {
		case isURL:
			f.address(address)
		case strings.Contains(word, "@tcp("): // Go's MySQL driver takes a URL without a scheme
			f.address(word)
		case i > 1 && strings.EqualFold(words[i-2], "Authorization:") && !isHarmless(word): // after Basic or Bearer
			f.secret("authorization", word)
		case len(word) >= randomLength && !isPath(word) && !isHost(word) && !isDigest(word):
			f.random(word, "+/=_-.")
		}
	}
}

// address looks through what follows a URL's "://". People leave any character unescaped in a password.
func (f *finder) address(text string) {
	if end := strings.LastIndexByte(text, '@'); end >= 0 {
		user, password, _ := strings.Cut(text[:end], ":")
		port, _, hasPath := strings.Cut(password, "/")
		if !strings.Contains(user, "/") && (!hasPath || strings.Trim(port, "0123456789") != "") { // the @ may be in a path
			if decoded, err := url.PathUnescape(password); !isHarmless(password) && password != user {
				f.found = append(f.found, password)
				if err == nil {
					f.found = append(f.found, decoded)
				}
			}
			text = text[end:]
		}
	}
	_, path, _ := strings.Cut(text, "/")
	for part := range strings.SplitSeq(path, "/") {
		if !isCommit(part) {
			f.random(part, "_-") // a webhook's key
		}
	}
}

// random keeps the random strings in text that are made of letters, digits and marks.
func (f *finder) random(text, marks string) {
	for at := 0; f.anyRandom && at < len(text); at++ {
		end := runEnd(text, at, marks)
		if looksRandom(text[at:end]) {
			f.found = append(f.found, text[at:end])
		}
		at = end
	}
}

// isHost reports whether a word ends as a host's name does, or an e-mail address.
func isHost(word string) bool {
	word = strings.TrimRight(word, ":0123456789,")
	dot := strings.LastIndexByte(word, '.')
	return dot > 0 && len(word)-dot <= len(".internal") && isWords(word[dot+1:])
}

// isNameOfSecret reports whether a setting points at a secret of Kubernetes, as existingSecret: shop-database does.
func isNameOfSecret(name, value string) bool {
	return hasEnding(name, "secret", "secretkey", "secrets") && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz-.") == "" && !strings.Contains(name, "client")
}

// isProse reports whether a value reads like a label, as in the auth.json of a translation: "password": "Mot de passe".
func isProse(value string) bool {
	foreign := strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII })
	words := strings.Contains(value, " ") && !hasStart(value, "Bearer ", "Basic ", "token ")
	return foreign || words || len(value) < randomLength && isWords(value[1:]) && isUpper(value[0])
}
