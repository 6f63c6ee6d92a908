package approval

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// texts take no file, and have no option that does harm.
	texts = "echo printf true false : pwd expr seq sleep basename dirname which type command whoami id uname arch nproc tr exit break continue"
	// listers show names and sizes, never content.
	listers = "ls tree du df stat readlink realpath test ["
	// versioned programs only print their version when that is all they are asked.
	versioned = "git go node npm npx deno bun python python3 pip pip3 uv ruby perl php gcc g++ cc clang make cmake rustc cargo java javac dotnet bash rg grep jq curl docker"

	grepOptions = "#EFGPe:f:iyvwxcLlm:oqsbHhnTZzA:B:C:aIrRU regexp: file: extended-regexp fixed-strings perl-regexp ignore-case invert-match word-regexp line-regexp count " +
		"files-with-matches files-without-match max-count: only-matching quiet silent no-messages with-filename no-filename line-number null text recursive " +
		"after-context: before-context: context: include: exclude: exclude-dir: color colour binary-files: line-buffered"
	headOptions = "#n:c:qvz lines: bytes: quiet verbose"
	sumOptions  = "bta: tag"
)

// readers are the programs that only read the files in their operands, with the options that keep them so.
var readers = map[string]string{
	"ls":       "1aAbBcCdfFgGhiklmnNopqQrRsStuUvxX all almost-all color classify directory human-readable recursive reverse group-directories-first full-time sort: time-style: ignore:",
	"tree":     "adfFhipsugDCnrtL:I:P: dirsfirst noreport gitignore prune du charset: filelimit:",
	"du":       "achkmsxbd: summarize human-readable max-depth: apparent-size total all exclude:",
	"df":       "hHikmPT human-readable",
	"stat":     "Ltfc: format: printf: dereference",
	"readlink": "femn",
	"realpath": "emsq relative-to:",
	"cat":      "AbeEnstTuv number show-all show-ends show-tabs squeeze-blank",
	"tac":      "",
	"rev":      "",
	"iconv":    "cf:t: from-code: to-code:",
	"nl":       "b:n:s:v:w:",
	"head":     headOptions,
	"tail":     headOptions,
	"wc":       "clLmw lines words bytes chars max-line-length",
	"file":     "biLk brief mime mime-type mime-encoding",
	"sort":     "bdfghiMnrRsuVzck:t: reverse unique numeric-sort human-numeric-sort version-sort ignore-case stable key: field-separator:",
	"uniq":     "cdDiuf:s:w: count repeated unique ignore-case",
	"cut":      "b:c:d:f:sz bytes: characters: delimiter: fields: complement output-delimiter:",
	"paste":    "sd:",
	"column":   "txs:c:",
	"fold":     "bsw:",
	"comm":     "123",
	"cmp":      "bls",
	"diff":     "#abBciNpqrsuwyU:C:W:x: brief recursive unified color side-by-side new-file ignore-all-space ignore-space-change strip-trailing-cr exclude:",
	"od":       "abcdxovA:j:N:t:w#",
	"xxd":      "bpuc:g:l:s:",
	"hexdump":  "Cbcvn:s:",
	"strings":  "an:",
	"base64":   "dw: decode",
	"date":     "uRId: utc date: iso-8601 rfc-3339",
	"hostname": "fs",
	"jq":       "rcenjsSMCaR raw-output compact-output slurp sort-keys null-input raw-input exit-status tab indent:",
	"sed":      "nErsuze: quiet silent regexp-extended expression:",
	"awk":      "F:v:",
	"grep":     grepOptions,
	"egrep":    grepOptions,
	"fgrep":    grepOptions,
	"rg": "e:f:FiSsvwxclm:oqbHInNA:B:C:M:aUPg:t:T:d:r:u.0p regexp: file: fixed-strings ignore-case smart-case case-sensitive invert-match word-regexp count count-matches " +
		"files files-with-matches files-without-match max-count: only-matching quiet line-number no-line-number with-filename no-filename heading no-heading " +
		"after-context: before-context: context: max-columns: multiline multiline-dotall pcre2 glob: iglob: type: type-not: max-depth: replace: hidden no-ignore " +
		"color: column vimgrep json sort: stats trim null no-messages text",
	"md5sum": sumOptions, "sha1sum": sumOptions, "sha256sum": sumOptions, "sha512sum": sumOptions, "shasum": sumOptions, "cksum": sumOptions,
}

func strayOption(name, option string) string {
	return name + " " + brief(option) + " is not known to be read-only"
}

// readOnly judges the files that a known program reads. It returns why the call is not read-only, or "".
func (j *judge) readOnly(name string, args []word) string {
	table, known := readers[name]
	switch {
	case listed(name, texts):
		for _, arg := range args {
			j.mention(arg)
		}
		// printf -v and %n assign, and `command` comes here only without a command to run.
		if name == "printf" && len(args) > 0 && (args[0].varies() || args[0].isOption() || assigningFormat().MatchString(args[0].text)) {
			return strayOption(name, args[0].text)
		}
		return ""
	case name == "test", name == "[":
		return j.test(args)
	case asksVersion(name, args), asksGoEnv(name, args):
		return ""
	case !known:
		return brief(name+" "+subcommand(name, args)) + " is not a known read-only command"
	}
	c := parseOptions(args, table, name == "awk")
	files, why := c.operands, ""
	if listed(name, "grep egrep fgrep rg sed awk jq") {
		programs := c.values("e regexp expression")
		if name == "jq" || !c.has("e regexp expression f file files") {
			programs, files = files[:min(1, len(files))], files[min(1, len(files)):]
		}
		if !c.has("files") && slices.ContainsFunc(programs, func(w word) bool { return len(w.matches) > 0 || !harmlessProgram(name, w.text) }) {
			why = "this " + name + " program is not known to be read-only"
		}
		files = slices.Concat(files, c.values("f file"))
	}
	switch {
	case c.stray != "":
		why = strayOption(name, c.stray)
	case slices.ContainsFunc(args, word.isUnsure):
		why = notKnown
	case listed(name, "uniq xxd") && (len(files) > 1 || len(files) == 1 && len(files[0].matches) > 1): // the second is its output
		why = strayOption(name, files[len(files)-1].text)
	case name == "tac" && len(files) == 0:
		why = "tac keeps what it reads from a pipe in a temporary file"
	case listed(name, "date hostname") && len(files) > 0: // an operand sets it
		if name == "hostname" || len(files) > 1 || !strings.HasPrefix(files[0].text, "+") {
			return strayOption(name, files[0].text)
		}
		return ""
	}
	use := content
	if listed(name, listers) || c.has("files") {
		use = listing
	}
	sweep, recursive := sweepOf(name, c)
	if recursive && len(files) == len(c.values("f file")) && (name != "rg" || j.input == "" || c.has("files")) {
		files = append(files, word{text: "."})
	}
	for _, only := range sweep.only {
		if sweep.content && namesSecret(word{text: only.text, pattern: only.text}) {
			j.ask(sensitive, brief(only.text)+" could name a sensitive file", "", "")
		}
	}
	for _, file := range files {
		if j.reads(file, use); recursive {
			why = cmp.Or(why, j.descends(file, sweep))
		}
	}
	return why
}

func asksVersion(name string, args []word) bool {
	short := map[string]string{"go": "version", "node": "-v", "npm": "-v", "python": "-V", "python3": "-V", "java": "-version"}
	return len(args) == 1 && listed(name, versioned) && !args[0].isUnsure() && listed(args[0].text, "--version "+short[name])
}

func asksGoEnv(name string, args []word) bool {
	isOther := func(w word) bool { return w.isUnsure() || !strings.HasPrefix(w.text, "GO") }
	return name == "go" && len(args) > 1 && args[0].text == "env" && !slices.ContainsFunc(args[1:], isOther)
}

func subcommand(name string, args []word) string {
	if listed(name, versioned) && len(args) > 0 && strings.Trim(args[0].text, "abcdefghijklmnopqrstuvwxyz") == "" {
		return args[0].text
	}
	return ""
}

func (j *judge) test(args []word) (why string) {
	for _, arg := range args {
		// -v evaluates a subscript.
		if j.evaluates(arg); arg.varies() || listed(arg.text, "-v -R") {
			why = strayOption("test", arg.text)
		}
	}
	return why
}

var (
	assigningFormat = lazyRegexp(`%[^a-zA-Z%]*[hjlLtz]*n`)
	// sed programs of addresses and the commands that only print. A delimiter inside brackets is left out, since seds differ on it.
	printingSed = lazyRegexp(func() string {
		const regex = `(\\[^\n]|\[\^?(\[:[a-z]+:\]|[^]\[@^\n])(\[:[a-z]+:\]|[^]\[@\n])*\]|[^@\\\[\n])*`
		address := strings.ReplaceAll(`(\d+(~\d+)?|\$|\+\d+|@`+regex+`@I?)`, "@", "/")
		substitute := func(delimiter string) string {
			return strings.ReplaceAll(`|s@`+regex+`@(\\[^\n]|[^@\\\n])*@[gpiI\d]*`, "@", delimiter)
		}
		commands := `[pdqQ=lnN]` + substitute("/") + substitute(`\|`) + substitute("#")
		return `^([\s;{}]*(` + address + ` *(, *` + address + `)?)? *!? *(\{|(` + commands + `) *([;\n}]|$)))*[\s;}]*$`
	}())
	riskyAwk = lazyRegexp(`(?s)system|getline|ENVIRON|ARGV|SYMTAB|@|\\\n|print(.*[^|])?\|($|[^|])|print.*>`)
	riskyJq  = lazyRegexp(`(^|[^.\w])(env|ENV|import|include|modulemeta)\b`)
)

func harmlessProgram(name, program string) bool {
	switch name {
	case "sed":
		return printingSed().MatchString(program)
	case "awk":
		return !riskyAwk().MatchString(program)
	case "jq":
		return !riskyJq().MatchString(program)
	}
	return true
}
