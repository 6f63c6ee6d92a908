package program

import (
	"slices"
	"strings"

	"rein/approval/argv"
)

// textOnly are the programs that take no file, and have no option that does harm.
const textOnly = "echo printf true false : pwd expr seq sleep basename dirname which type command whoami id uname arch nproc tr " +
	"exit break continue"

// versioned are the programs that only print their version when given just --version, or the word beside them here.
var versioned = map[string]string{
	"go": "version", "node": "-v", "npm": "-v", "python": "-V", "python3": "-V", "java": "-version",
	"git": "", "npx": "", "deno": "", "bun": "", "pip": "", "pip3": "", "uv": "", "ruby": "", "perl": "", "php": "",
	"gcc": "", "g++": "", "cc": "", "clang": "", "make": "", "cmake": "", "rustc": "", "cargo": "", "javac": "", "dotnet": "",
	"bash": "", "rg": "", "grep": "", "jq": "", "curl": "", "docker": "",
}

// reader describes a program that only reads the files in its operands.
type reader struct {
	options   argv.Spec // those that keep it read-only
	leading   bool      // its options end at the first operand
	namesOnly bool      // it shows names and sizes, never content
	noFiles   bool      // its operands are not files

	script   func(text string) bool                     // its first operand is a pattern or script: is that harmless?
	operands func(name string, all []argv.Word) Concern // if not all operands keep it read-only
	sweep    func(argv.Parsed) *Sweep                   // how it descends into folders
}

var readers = map[string]reader{
	"ls": {namesOnly: true, sweep: lsSweep, options: "1aAbBcCdfFgGhiklmnNopqQrRsStuUvxX all almost-all color classify directory " +
		"human-readable recursive reverse group-directories-first full-time sort: time-style: ignore:"},
	"tree": {namesOnly: true, sweep: nameSweep, options: "adfFhipsugDCnrtL:I:P: dirsfirst noreport gitignore " +
		"prune du charset: filelimit:"},
	"du": {namesOnly: true, sweep: nameSweep, options: "achkmsxbd: summarize human-readable max-depth: " +
		"apparent-size total all exclude:"},
	"df":       {namesOnly: true, options: "hHikmPT human-readable"},
	"stat":     {namesOnly: true, options: "Ltfc: format: printf: dereference"},
	"readlink": {namesOnly: true, options: "femn"},
	"realpath": {namesOnly: true, options: "emsq relative-to:"},

	"cat":   {options: "AbeEnstTuv number show-all show-ends show-tabs squeeze-blank"},
	"tac":   {operands: needsAFile},
	"rev":   {},
	"iconv": {options: "cf:t: from-code: to-code:"},
	"nl":    {options: "b:n:s:v:w:"},
	"head":  headOrTail,
	"tail":  headOrTail,
	"wc":    {options: "clLmw lines words bytes chars max-line-length"},
	"file":  {options: "biLk brief mime mime-type mime-encoding"},
	"sort": {options: "bdfghiMnrRsuVzck:t: reverse unique numeric-sort human-numeric-sort version-sort " +
		"ignore-case stable key: field-separator:"},
	"uniq":    {options: "cdDiuf:s:w: count repeated unique ignore-case", operands: secondIsOutput},
	"cut":     {options: "b:c:d:f:sz bytes: characters: delimiter: fields: complement output-delimiter:"},
	"paste":   {options: "sd:"},
	"column":  {options: "txs:c:"},
	"fold":    {options: "bsw:"},
	"comm":    {options: "123"},
	"cmp":     {options: "bls"},
	"od":      {options: "abcdxovA:j:N:t:w#"},
	"xxd":     {options: "bpuc:g:l:s:", operands: secondIsOutput},
	"hexdump": {options: "Cbcvn:s:"},
	"strings": {options: "an:"},
	"base64":  {options: "dw: decode"},
	"gofmt":   {options: "ldse", sweep: gofmtSweep},
	"diff": {sweep: diffSweep, options: "#abBciNpqrsuwyU:C:W:x: brief recursive unified color side-by-side new-file " +
		"ignore-all-space ignore-space-change strip-trailing-cr exclude:"},

	"md5sum": checksum, "sha1sum": checksum, "sha256sum": checksum, "sha512sum": checksum, "shasum": checksum, "cksum": checksum,

	"date": {noFiles: true, operands: onlyAFormat, options: "uRId: utc date: iso-8601 rfc-3339"},

	"jq": {script: harmlessJq, options: "rcenjsSMCaR raw-output compact-output slurp sort-keys " +
		"null-input raw-input exit-status tab indent:"},
	"sed": {script: harmlessSed, options: "nErsuze: quiet silent regexp-extended expression:"},
	"awk": {script: harmlessAwk, options: "F:v:", leading: true},

	"grep": grep, "egrep": grep, "fgrep": grep,
	"rg": {script: anyPattern, sweep: rgSweep, options: "e:f:FiSsvwxclm:oqbHInNA:B:C:M:aUPg:t:T:d:r:u.0p regexp: file: fixed-strings " +
		"ignore-case smart-case case-sensitive invert-match word-regexp count count-matches files files-with-matches " +
		"files-without-match max-count: only-matching quiet line-number no-line-number with-filename no-filename heading no-heading " +
		"after-context: before-context: context: max-columns: multiline multiline-dotall pcre2 glob: iglob: type: type-not: " +
		"max-depth: replace: hidden no-ignore color: column vimgrep json sort: stats trim null no-messages text"},
}

var (
	headOrTail = reader{options: "#n:c:qvz lines: bytes: quiet verbose"}
	checksum   = reader{options: "bta: tag"}
	grep       = reader{script: anyPattern, sweep: grepSweep, options: "#EFGPe:f:iyvwxcLlm:oqsbHhnTZzA:B:C:aIrRU regexp: file: " +
		"extended-regexp fixed-strings perl-regexp ignore-case invert-match word-regexp line-regexp count files-with-matches " +
		"files-without-match max-count: only-matching quiet silent no-messages with-filename no-filename line-number null text " +
		"recursive after-context: before-context: context: include: exclude: exclude-dir: color colour binary-files: line-buffered"}
)

func needsAFile(name string, files []argv.Word) Concern {
	if len(files) == 0 {
		return Concern(name + " keeps what it reads from a pipe in a temporary file")
	}
	return ReadOnly
}

func secondIsOutput(name string, files []argv.Word) Concern {
	if len(files) > 1 || len(files) == 1 && len(files[0].Matches) > 1 {
		return unlistedUse(name, files[len(files)-1].Text)
	}
	return ReadOnly
}

// onlyAFormat is for date, which any other operand makes set the clock.
func onlyAFormat(name string, operands []argv.Word) Concern {
	if len(operands) == 0 || len(operands) == 1 && strings.HasPrefix(operands[0].Text, "+") {
		return ReadOnly
	}
	return unlistedUse(name, operands[0].Text)
}

// describeReader takes any program but git and find. hasInput says whether something is piped to it.
func describeReader(name string, args []argv.Word, hasInput bool) Effects {
	row, known := readers[name]
	switch {
	case name == "printf" && len(args) > 0 && (args[0].Varies() || args[0].IsOption() || assigningFormat().MatchString(args[0].Text)):
		return Effects{Texts: args, Concern: unlistedUse(name, args[0].Text)} // -v and %n set variables
	case argv.In(name, textOnly): // `command` comes here only with no command to run
		return Effects{Texts: args}
	case name == "test" || name == "[":
		return Effects{Variables: args, Concern: testEvaluates(args)}
	case asksVersion(name, args):
		return Effects{}
	case !known:
		return Effects{Concern: Unlisted(name + " " + subcommand(name, args))}
	case name == "sed":
		args = withoutBackupSuffix(args)
	}
	return row.describe(name, args, hasInput)
}

func (row reader) describe(name string, args []argv.Word, hasInput bool) (e Effects) {
	parsed := argv.Parse(args, row.options)
	if row.leading {
		parsed = argv.ParseLeading(args, row.options)
	}
	files, listsFiles := parsed.Operands, parsed.Has("files") // rg --files
	if row.script != nil {
		var scripts []argv.Word
		scripts, files = splitScripts(name, parsed)
		e.Reads = parsed.Values("f file")
		if slices.ContainsFunc(scripts, func(w argv.Word) bool { return len(w.Matches) > 0 || !row.script(w.Text) }) {
			e.Concern = Concern("this " + name + " program is not known to be read-only")
		}
	}
	switch {
	case parsed.Unlisted != "":
		e.Concern = unlistedUse(name, parsed.Unlisted)
	case argv.AnyUnsure(args):
		e.Concern = NotKnown
	case row.operands != nil:
		e.Concern = row.operands(name, files)
	}
	if row.sweep != nil {
		e.Sweep = row.sweep(parsed)
	}
	if searchesInput := name == "rg" && hasInput && !listsFiles; e.Sweep != nil && len(files) == 0 && !searchesInput {
		files = []argv.Word{{Text: "."}}
	}
	if row.namesOnly || listsFiles {
		e.Lists = files
	} else if !row.noFiles {
		e.Reads = append(e.Reads, files...)
	}
	return e
}

// splitScripts tells patterns and scripts from files. The first operand is one, unless an option takes its place.
func splitScripts(name string, parsed argv.Parsed) (scripts, files []argv.Word) {
	if name != "jq" && parsed.Has("e regexp expression f file files") { // jq's -e means something else
		return parsed.Values("e regexp expression"), parsed.Operands
	}
	first := min(1, len(parsed.Operands))
	return parsed.Operands[:first], parsed.Operands[first:]
}

// testEvaluates looks for what could make test run code, as test -v 'a[$(code)]' does.
func testEvaluates(args []argv.Word) Concern {
	for _, arg := range slices.Backward(args) {
		if arg.Varies() || argv.In(arg.Text, "-v -R") {
			return unlistedUse("test", arg.Text)
		}
	}
	return ReadOnly
}

func asksVersion(name string, args []argv.Word) bool {
	short, known := versioned[name]
	return known && len(args) == 1 && !args[0].IsUnsure() && argv.In(args[0].Text, "--version "+short)
}

// subcommand returns the word that a reason should name with a program, as in "npm install", or "".
func subcommand(name string, args []argv.Word) string {
	if _, known := versioned[name]; known && len(args) > 0 && strings.Trim(args[0].Text, "abcdefghijklmnopqrstuvwxyz") == "" {
		return args[0].Text
	}
	return ""
}

// opensNoFile reports whether a program never shows the content of a file, whatever its arguments.
func opensNoFile(name string) bool {
	return readers[name].namesOnly || argv.In(name, textOnly) || argv.In(name, "test [ kill")
}

// startsReader reports whether a command starts a program that may be read-only once its files are known.
func startsReader(command []argv.Word) bool {
	if len(command) == 0 {
		return false
	}
	_, known := readers[command[0].Text]
	return known
}
