package approval

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"rein/tools"
)

// fold gives one spelling to all the names that some file system takes for the same path.
// Only what denies or asks compares folded paths, so folding too much is safe.
func fold(name string) string {
	if runtime.GOOS == "windows" {
		if strings.Contains(name, "~") { // a short name such as GIT~1
			name = longName(name)
		}
		name = foldWindows(name)
	}
	return foldCase(name)
}

func foldCase(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }

func longName(name string) string {
	if long, err := filepath.EvalSymlinks(name); err == nil {
		return long
	}
	if dir := filepath.Dir(name); dir != name {
		return filepath.Join(longName(dir), filepath.Base(name))
	}
	return name
}

// foldWindows drops what Windows ignores: the \\?\ prefix, a stream's name, and dots and spaces at the end of a name.
func foldWindows(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	parts := strings.Split(strings.TrimPrefix(strings.TrimPrefix(name, "//?/"), "//./"), "/")
	for i := 1; i < len(parts); i++ {
		part, _, _ := strings.Cut(parts[i], ":")
		parts[i] = strings.TrimRight(part, ". ")
	}
	return strings.Join(parts, "/")
}

// under returns what is left of name below dir, and whether it is dir or lies in it. Both have slashes.
func under(dir, name string) (string, bool) {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	if !ok || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}

// secretName reports whether a folded path is, by its name, a file of keys or passwords.
func secretName(name string) bool {
	dir, base := path.Split(name)
	stem, ext := strings.TrimSuffix(base, path.Ext(base)), path.Ext(base)
	switch {
	case base == ".env" || base == ".envrc" || ext == ".env" || strings.HasPrefix(base, ".env") && strings.ContainsAny(base[4:5], "._-~"):
		return !containsAny(base, "example", "sample", "template", ".dist", ".tmpl", ".d.ts")
	case ext == ".pub":
		return false
	case strings.HasPrefix(base, "id_") && containsAny(base, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"):
		return true
	case ext == ".pem":
		return containsAny(stem, "priv") || !containsAny("-"+stem, "cert", "chain", "pub", "-ca", "_ca", "crt", "bundle", "root") ||
			strings.Contains(stem, "key") && !strings.Contains(stem, "pub")
	case base == "environ":
		return strings.HasPrefix(dir, "/proc/")
	}
	switch ext {
	case ".key", ".p12", ".pfx", ".ppk", ".jks", ".netrc", ".pgpass", ".pypirc", ".git-credentials", ".ssh", ".aws":
		return true
	}
	if strings.HasPrefix(base, "ssh_host_") {
		return true
	}
	if !strings.Contains(name, "/.") {
		return name == "/etc/shadow"
	}
	return strings.Contains(dir, "/.ssh/") && !containsAny(base, "config", "known_hosts", "authorized_keys") ||
		containsAny(name+"/", "/.gnupg/", "/.aws/credentials/", "/.aws/sso/", "/.kube/config/", "/.docker/config.json/",
			"/.config/gh/hosts.yml/", "/.config/gcloud/", "/.cargo/credentials")
}

// skillsFolder is the part of the settings folder that holds no keys.
const skillsFolder = "skills"

func (p *policy) secret(kind tools.Kind, folded string) bool {
	return secretName(folded) || slices.ContainsFunc(p.private, func(dir string) bool {
		rest, inside := under(dir, folded)
		_, skill := under(skillsFolder, rest)
		return inside && (!skill || kind != tools.Read)
	})
}

// open reports whether a real path lies where reading needs no approval.
func (p *policy) open(name string) bool {
	_, inside := p.workspace.Rel(name)
	return inside || slices.ContainsFunc(p.skills, func(dir string) bool {
		_, inside := under(dir, filepath.ToSlash(name))
		return inside
	})
}

// control reports whether writing a folded path could change what git or rein runs.
func (p *policy) control(folded string) bool {
	if rest, inside := under(fold(p.workspace.Root), folded); inside {
		folded = "/" + rest
	}
	return containsAny(folded+"/", "/.git/", "/.rein/", "/.mcp.json/")
}

// strictFor returns the deny or ask rule for a folded path, or nil.
func (p *policy) strictFor(kind tools.Kind, folded string) *Rule {
	return first(p.strict, kind, func(rule *Rule) bool { return rule.matchesPath(folded) })
}

// allowFor returns the allow rule for a path, or nil. With exact, the rule must name the path itself.
func (p *policy) allowFor(kind tools.Kind, name string, exact bool) *Rule {
	return first(p.allow, kind, func(rule *Rule) bool {
		return (!exact || rule.places[0].below == "") && rule.matchesPath(filepath.ToSlash(name))
	})
}

func (p *policy) hidden(name string) bool {
	folded := fold(name)
	return p.strictFor(tools.Read, folded) != nil || p.secret(tools.Read, folded) && p.allowFor(tools.Read, name, true) == nil
}

// show names a path for a person.
func (p *policy) show(name string) string {
	shown, inside := p.workspace.Rel(name)
	if !inside {
		return p.workspace.FromHome(name)
	}
	if strings.ContainsAny(shown[:1], `~!$"'`) {
		return "./" + shown
	}
	return shown
}

// names are the spellings by which a path is judged.
func names(path tools.Path) []string { return slices.Compact([]string{path.Given, path.Real}) }

// guardRules applies the deny and ask rules to a path.
func (r *ruling) guardRules(kind tools.Kind, path tools.Path) {
	for _, name := range names(path) {
		r.strictRule(r.strictFor(kind, fold(name)))
	}
}

// guardSensitive asks about a secret, or a write to what controls git or rein, unless an allow rule names it.
func (r *ruling) guardSensitive(kind tools.Kind, path tools.Path) {
	for _, name := range names(path) {
		reason := ""
		if folded := fold(name); r.secret(kind, folded) {
			reason = " may hold secrets"
		} else if kind == tools.Write && r.control(folded) {
			reason = " controls what git or rein runs"
		}
		if reason != "" && !r.allowRule(r.allowFor(kind, name, true)) {
			r.ask(sensitive, brief(r.show(name))+reason, exactRule(kind, r.show(name)), "")
		}
	}
}

func (r *ruling) guard(kind tools.Kind, path tools.Path) {
	r.guardRules(kind, path)
	r.guardSensitive(kind, path)
}

// permitRead is the last stage for a read.
func (r *ruling) permitRead(path tools.Path) {
	if !r.open(path.Real) {
		r.permit(tools.Read, path, ModeAll, "it reads outside the workspace: "+brief(r.show(path.Real)))
	}
}

// permit goes by where a path really leads, so a link cannot borrow another path's rule.
func (r *ruling) permit(kind tools.Kind, path tools.Path, mode Mode, reason string) {
	if !r.allowRule(r.allowFor(kind, path.Real, false)) {
		r.needs(mode, reason, exactRule(kind, r.show(path.Real)))
	}
}
