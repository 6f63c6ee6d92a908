package program

import (
	"regexp"
	"strings"
	"sync"

	"rein/internal/lazy"
)

func anyPattern(string) bool         { return true }
func harmlessSed(script string) bool { return printingSed().MatchString(script) }
func harmlessAwk(script string) bool { return !riskyAwk().MatchString(script) }
func harmlessJq(script string) bool  { return !riskyJq().MatchString(script) }

var (
	assigningFormat = lazy.Regexp(`%[^a-zA-Z%]*[hjlLtz]*n`)
	riskyAwk        = lazy.Regexp(`(?s)system|getline|ENVIRON|ARGV|SYMTAB|@|\\\n|print(.*[^|])?\|($|[^|])|print.*>`)
	riskyJq         = lazy.Regexp(`(^|[^.\w])(env|ENV|import|include|modulemeta)\b`)
	printingSed     = sync.OnceValue(func() *regexp.Regexp { return sedSyntax(true) })
	selectingSed    = sync.OnceValue(func() *regexp.Regexp { return sedSyntax(false) })
)

// sedSyntax matches the sed scripts that only pick lines to print, such as "1,20p" and "/^#/d".
// With rewrites it also takes those that change what is printed, such as "s/a/b/g".
func sedSyntax(rewrites bool) *regexp.Regexp {
	// @ stands for the delimiter. One inside brackets is left out, since seds differ on it.
	const (
		class      = `\[:[a-z]+:\]`
		brackets   = `\[\^?(` + class + `|[^]\[@^\n])(` + class + `|[^]\[@\n])*\]`
		regex      = `(\\[^\n]|` + brackets + `|[^@\\\[\n])*`
		substitute = `s@` + regex + `@(\\[^\n]|[^@\\\n])*@[gpiI\d]*`
	)
	address := strings.ReplaceAll(`(\d+(~\d+)?|\$|\+\d+|@`+regex+`@I?)`, "@", "/")
	with := func(delimiter string) string { return strings.ReplaceAll(substitute, "@", delimiter) }
	commands := `[pdqQ=nN]`
	if rewrites {
		commands += "|l|" + with("/") + "|" + with(`\|`) + "|" + with("#")
	}
	lines := `(` + address + ` *(, *` + address + `)?)? *!? *`
	return regexp.MustCompile(`^([\s;{}]*` + lines + `(\{|(` + commands + `) *([;\n}]|$)))*[\s;}]*$`)
}
