package approval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/tools"
)

const notKnown = "part of it is not known until it runs"

// programName is what a program is called, wherever it lies and however it is spelt.
func programName(text string) string {
	return strings.TrimSuffix(strings.ToLower(text[strings.LastIndexAny(text, `/\`)+1:]), ".exe")
}

func (j *judge) simple(c *syntax.CallExpr) {
	args := j.fields(c.Args...)
	var env []word
	for _, a := range c.Assigns {
		if value := j.assignment(a); len(args) == 0 {
			j.assign(a.Name.Value, value)
		} else {
			value.text = a.Name.Value + "=" + value.text
			env = append(env, value)
		}
	}
	j.command(env, args)
}

// command judges a program with its arguments, and the variables that are set for it alone.
func (j *judge) command(env, args []word) {
	if len(args) == 0 {
		return
	}
	before := map[string]*string{}
	var loaded []word // those that can change what the program does
	for _, w := range env {
		name, value, _ := strings.Cut(w.text, "=")
		if _, seen := before[name]; !seen {
			before[name] = j.variables[name]
		}
		if j.remember(name, word{text: value, computed: w.computed}); !harmless(name) {
			loaded = append(loaded, w)
			j.guess(word{text: value}, false)
		}
	}
	cover, wrapped := j.coveringRule, j.wrapped
	j.nest(func() { j.program(loaded, args) })
	j.coveringRule, j.wrapped = cover, wrapped
	for name, value := range before {
		if delete(j.variables, name); value != nil {
			j.variables[name] = value
		}
	}
}

func (j *judge) program(env, args []word) {
	j.spend(len(args) / 8)
	text, rest := args[0].values()[0], args[1:]
	name := programName(text)
	if strings.Contains(name, unknown) || len(args[0].matches) > 1 || args[0].pattern != "" && args[0].matches == nil {
		j.conceals("the program to run is not known until then")
		j.command(nil, rest) // it may be nothing at all, or a wrapper
		return
	}
	if subcommand, ok := strings.CutPrefix(name, "git-"); ok {
		name, rest = "git", slices.Concat([]word{{text: subcommand}}, rest)
	}
	j.denyList(text, name, rest)
	j.runRules(name, rest)
	for _, body := range j.functions[text] {
		j.invoke(body, slices.Concat([]word{{text: unknown}}, rest))
	}
	if rule := j.allowRun(slices.Concat(env, args)); rule != nil {
		j.coveringRule = rule
	}
	why := ""
	if dir, base := path.Split(text); base != name || !slices.Contains([]string{"", "/bin/", "/usr/bin/"}, dir) || args[0].isUnsure() {
		why = brief(text) + " is not a known read-only command"
	} else if len(env) > 0 {
		variable, _, _ := strings.Cut(env[0].text, "=")
		why = "it sets " + variable
	}
	inner, own := j.unwrap(name, rest)
	if inner == nil {
		own = j.inspect(name, rest)
	}
	if why = cmp.Or(why, own); why != "" {
		j.authorize(env, args, why)
		j.wrapped = true
	}
	if inner != nil {
		inner()
	}
}

// runRules applies the deny and ask rules to one program.
func (j *judge) runRules(name string, args []word) {
	catching := func(maybe bool) *Rule {
		return first(j.strict, tools.Run, func(rule *Rule) bool { return rule.catches(name, args, j.workspace.Home, maybe) })
	}
	j.strictRule(catching(false))
	if rule := catching(true); rule != nil {
		j.couldMatch(rule)
	}
}

func (j *judge) couldMatch(rule *Rule) {
	if rule != nil {
		j.ask(askedByRule, "it could match the "+rule.describe(), "", "")
	}
}

func (j *judge) allowRun(words []word) *Rule {
	if slices.ContainsFunc(words, word.isUnsure) {
		return nil
	}
	return first(j.allow, tools.Run, func(rule *Rule) bool { return rule.allows(words, j.workspace.Home) })
}

// authorize is the last stage for a command that is not read-only.
func (j *judge) authorize(env, args []word, why string) {
	j.changes(why)
	words := slices.Concat(env, args)
	switch {
	case slices.ContainsFunc(words, word.isUnsure):
		j.uncertain(why)
	case j.allowRule(j.allowRun(words)), j.wrapped:
	case j.input != "" && isInterpreter(programName(args[0].text)): // its input may be its program
		j.needs(ModeAll, why, "")
	default:
		j.needs(ModeAll, why, runRule(env, args))
	}
}

func isInterpreter(name string) bool {
	return listed(strings.TrimRight(name, "0123456789."), "python node deno bun perl ruby php lua awk gawk mawk sed pwsh powershell cmd "+shells)
}

// inspect judges what a program does to files and to the shell. It returns why it is not read-only, or "".
func (j *judge) inspect(name string, args []word) string {
	j.print(j.forecast(name, args))
	why := name + " is not a known read-only command"
	printsToVariable := name == "printf" && len(args) > 0 && strings.HasPrefix(args[0].text, "-v")
	switch {
	case listed(name, "cd pushd popd"):
		return j.changeFolder(name, args)
	case listed(name, "export declare typeset local readonly read mapfile readarray getopts unset let wait"), printsToVariable:
		j.setsVariables(name, args)
		return "it changes variables with " + name
	case listed(name, "alias hash enable bind complete compgen fc") && slices.ContainsFunc(args, func(w word) bool { return w.text != "-r" }):
		j.conceals(name + " can make a word run something else")
	case name == "shopt":
		j.wideGlobs = true
	case name == "shift", name == "set":
		if c := parseOptions(args, "euxo:", false); name == "set" && c.stray == "" && len(c.operands) == 0 && len(c.options) > 0 &&
			!slices.ContainsFunc(c.values("o"), func(w word) bool { return !listed(w.text, "pipefail errexit nounset xtrace") }) {
			return ""
		}
		j.arguments = nil
	case name == "git":
		why = j.git(args)
	default:
		why = j.readOnly(name, args)
	}
	if why != "" && !j.changesFiles(name, args) && !listed(name, texts+" "+listers+" kill") {
		for _, arg := range args {
			j.guess(arg, isInterpreter(name))
		}
		if isInterpreter(name) && j.input != unknown {
			j.guess(word{text: j.input}, true)
		}
	}
	return why
}

func (j *judge) changeFolder(name string, args []word) string {
	c := parseOptions(args, "LP", true)
	target := word{text: j.variable("HOME")}
	if len(c.operands) > 0 {
		target = c.operands[0]
	}
	fromStack := name != "cd" && (len(c.operands) == 0 || strings.HasPrefix(target.text, "+"))
	if c.stray != "" || fromStack || target.text == "-" || j.variables["CDPATH"] != nil {
		target = word{text: unknown}
	}
	j.enter(target, c.has("P"))
	if target.isUnsure() || len(c.operands) > 1 {
		j.stranded = union(j.stranded, j.visited)
		return "the folder it goes to is not known"
	}
	return ""
}

// enter follows a change of folder. Unless that is physical, ".." undoes the last name even if it was a link.
func (j *judge) enter(target word, physical bool) {
	var folders []string
	for _, path := range j.paths(target) {
		logical := j.workspace.Resolve(path.Given)
		if !physical {
			folders = append(folders, path.Given)
			j.readsPath(logical)
		}
		if physical || logical.Real != path.Real {
			folders = append(folders, path.Real)
			j.readsPath(path)
		}
	}
	if j.blind(target) || len(folders) == 0 {
		folders = append(folders, unknown)
	}
	j.moveTo(folders, !j.removes)
}
