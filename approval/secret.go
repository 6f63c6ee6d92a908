package approval

import (
	"path"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/spelling"
)

// credentialPaths hold secrets, in whichever folder they lie.
var credentialPaths = []string{
	"/.gnupg/", "/.aws/credentials/", "/.aws/sso/", "/.kube/config/", "/.docker/config.json/",
	"/.config/gh/hosts.yml/", "/.config/gcloud/", "/.cargo/credentials",
}

// secretName reports whether a folded path is, by its name, a file of keys or passwords.
func secretName(name string) bool {
	dir, base := path.Split(name)
	ext := path.Ext(base)
	switch {
	case base == ".envrc" || ext == ".env" || strings.HasPrefix(base, ".env") && strings.ContainsAny(base[4:5], "._-~"):
		return !argv.ContainsAny(base, "example", "sample", "template", ".dist", ".tmpl", ".d.ts")
	case ext == ".pub":
		return false
	case strings.HasPrefix(base, "id_") && argv.ContainsAny(base, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"):
		return true
	case ext == ".pem":
		return !isCertificate(strings.TrimSuffix(base, ext))
	case base == "environ":
		return strings.HasPrefix(dir, "/proc/")
	case strings.HasPrefix(base, "ssh_host_"), name == "/etc/shadow":
		return true
	}
	switch ext {
	case ".key", ".p12", ".pfx", ".ppk", ".jks", ".netrc", ".pgpass", ".pypirc", ".git-credentials", ".ssh", ".aws":
		return true
	}
	if !strings.Contains(name, "/.") { // a search asks about every file, and most end here
		return false
	}
	sshKey := strings.Contains(dir, "/.ssh/") && !argv.ContainsAny(base, "config", "known_hosts", "authorized_keys")
	return sshKey || argv.ContainsAny(name+"/", credentialPaths...)
}

// isCertificate reports whether a .pem file is named as something public.
func isCertificate(stem string) bool {
	private := strings.Contains(stem, "priv") || strings.Contains(stem, "key") && !strings.Contains(stem, "pub")
	return !private && argv.ContainsAny("-"+stem, "cert", "chain", "pub", "-ca", "_ca", "crt", "bundle", "root")
}

// namesSecret reports whether a word spells out a secret, or enough of one to be meant for it, existing or not.
func namesSecret(w argv.Word) bool {
	if len(w.Text) > argv.MaxPath {
		return false
	}
	name := spelling.FoldCase(strings.ReplaceAll(w.Text, argv.Unknown, "*"))
	if secretName("/" + name) {
		return true
	}
	if w.Pattern == "" && !w.HasUnknown() {
		return false
	}
	base := path.Base(name)
	spelt := base[:max(0, strings.IndexAny(base, "*?["))]
	matches := func(sample string) bool { return argv.Wildcard(base, sample) }
	return (len(spelt) >= 3 || strings.HasPrefix(spelt, ".")) &&
		slices.ContainsFunc([]string{".env", ".env.local", "id_rsa", "id_ed25519"}, matches)
}
