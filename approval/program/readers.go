package program

import (
	"slices"
	"strings"

	"rein/approval/argv"
)

// textOnly are the programs that take no file, and have no option that does harm.
const textOnly = "echo printf true false : pwd expr seq sleep basename dirname which type command whoami id uname arch nproc tr " +
	"exit break continue"

// versioned are the programs that only print their version when given just --version.
const versioned = "go git node npm npx deno bun python python3 pip pip3 uv java javac ruby perl php gcc g++ cc clang make cmake " +
	"rustc cargo dotnet bash rg grep jq curl docker"

// reader describes a program that only reads the files in its operands.
type reader struct {
	options   argv.Spec                // those that keep it read-only
	namesOnly bool                     // it shows names and sizes, never content
	script    func(text string) bool   // its first operand is a pattern or script: is that harmless?
	sweep     func(argv.Parsed) *Sweep // how it descends into folders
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
	"tac":   {},
	"rev":   {},
	"iconv": {options: "cf:t: from-code: to-code:"},
	"nl":    {options: "b:n:s:v:w:"},
	"head":  headOrTail,
	"tail":  headOrTail,
	"wc":    {options: "clLmw lines words bytes chars max-line-length"},
	"file":  {options: "biLk brief mime mime-type mime-encoding"},
	"sort": {options: "bdfghiMnrRsuVzck:t: reverse unique numeric-sort human-numeric-sort version-sort " +
		"ignore-case stable key: field-separator:"},
	"uniq":    {options: "cdDiuf:s:w: count repeated unique ignore-case"},
	"cut":     {options: "b:c:d:f:sz bytes: characters: delimiter: fields: complement output-delimiter:"},
	"paste":   {options: "sd:"},
	"column":  {options: "txs:c:"},
	"fold":    {options: "bsw:"},
	"comm":    {options: "123"},
	"cmp":     {options: "bls"},
	"od":      {options: "abcdxovA:j:N:t:w#"},
	"xxd":     {options: "bpuc:g:l:s:"},
	"hexdump": {options: "Cbcvn:s:"},
	"strings": {options: "an:"},
	"base64":  {options: "dw: decode"},
	"gofmt":   {options: "ldse", sweep: gofmtSweep},
	"diff": {sweep: diffSweep, options: "#abBciNpqrsuwyU:C:W:x: brief recursive unified color side-by-side new-file " +
		"ignore-all-space ignore-space-change strip-trailing-cr exclude:"},

	"md5sum": checksum, "sha1sum": checksum, "sha256sum": checksum, "sha512sum": checksum, "shasum": checksum, "cksum": checksum,

	"jq": {script: harmlessJq, options: "rcenjsSMCaR raw-output compact-output slurp sort-keys " +
		"null-input raw-input exit-status tab indent:"},
	"sed": {script: harmlessSed, options: "nErsuze: quiet silent regexp-extended expression:"},
	"awk": {script: harmlessAwk, options: "F:v:"},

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

// describeReader takes any program but git and find. hasInput says whether something is piped to it.
func describeReader(name string, args []argv.Word, hasInput bool) Effects {
	row, known := readers[name]
	mayEvaluate := func(w argv.Word) bool { return w.Varies() || argv.In(w.Text, "-v -R") } // test -v 'a[$(code)]' runs the code
	isFormat := func(w argv.Word) bool { return strings.HasPrefix(w.Text, "+") }
	switch {
	case name == "printf" && len(args) > 0 && (args[0].Varies() || args[0].IsOption() || assigningFormat().MatchString(args[0].Text)):
		return Effects{Texts: args, Concern: unlistedUse(name, args[0].Text)} // -v and %n set variables
	case argv.In(name, textOnly): // `command` comes here only with no command to run
		return Effects{Texts: args}
	case argv.In(name, "test [") && !slices.ContainsFunc(args, mayEvaluate), asksVersion(name, args),
		name == "date" && (len(args) == 0 || len(args) == 1 && isFormat(args[0]) && !args[0].Varies()):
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
	if name == "awk" { // whose options end at its program
		parsed = argv.ParseLeading(args, row.options)
	}
	files, listsFiles := parsed.Operands, parsed.Has("files") // rg --files
	var scripts []argv.Word
	if row.script != nil {
		scripts, files = splitScripts(name, parsed)
		e.Reads = parsed.Values("f file")
	}
	switch {
	case parsed.Unlisted != "":
		e.Concern = unlistedUse(name, parsed.Unlisted)
	case argv.AnyUnsure(args):
		e.Concern = NotKnown
	case slices.ContainsFunc(scripts, func(w argv.Word) bool { return len(w.Matches) > 0 || !row.script(w.Text) }):
		e.Concern = Concern("this " + name + " program is not known to be read-only")
	case name == "tac" && len(files) == 0, argv.In(name, "uniq xxd") && len(argv.Values(files)) > 1: // a temporary one, or the second
		e.Concern = Concern(name + " may write a file")
	}
	if row.sweep != nil {
		e.Sweep = row.sweep(parsed)
	}
	if searchesInput := name == "rg" && hasInput && !listsFiles; e.Sweep != nil && len(files) == 0 && !searchesInput {
		files = []argv.Word{{Text: "."}}
	}
	if row.namesOnly || listsFiles {
		e.Lists = files
	} else {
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

// withoutBackupSuffix drops the suffix of sed's -i, which GNU joins to it and BSD takes from the next word:
// "-i.bak SCRIPT" and "-i .bak SCRIPT" both become "-i SCRIPT". No script is empty or starts with a dot.
func withoutBackupSuffix(args []argv.Word) []argv.Word {
	for i, arg := range args {
		flags := strings.TrimLeft(arg.Text, "-nErsuz")
		if !arg.IsOption() || arg.Text[1] == '-' || flags == "" || flags[0] != 'i' && flags[0] != 'I' {
			continue
		}
		rest := args[i+1:]
		if len(flags) == 1 && len(rest) > 1 && (rest[0].Text == "" || strings.ContainsAny(rest[0].Text[:1], ".~") && !strings.Contains(rest[0].Text, "/")) {
			rest = rest[1:]
		}
		return slices.Concat(args[:i], []argv.Word{{Text: "-i"}}, rest)
	}
	return args
}

func asksVersion(name string, args []argv.Word) bool {
	return len(args) == 1 && !args[0].IsUnsure() && (argv.In(name, versioned) && args[0].Text == "--version" ||
		argv.In(name+":"+args[0].Text, "go:version node:-v npm:-v python:-V python3:-V java:-version"))
}

// subcommand returns the word that a reason should name with a program, as in "npm install", or "".
func subcommand(name string, args []argv.Word) string {
	if argv.In(name, versioned) && len(args) > 0 && strings.Trim(args[0].Text, "abcdefghijklmnopqrstuvwxyz") == "" {
		return args[0].Text
	}
	return ""
}

// startsReader reports whether a command starts a program that may be read-only once its files are known.
func startsReader(command []argv.Word) bool {
	return len(command) > 0 && readers[command[0].Text].options != ""
}
