package secret

import (
	"path"
	"path/filepath"
	"strings"
)

// fileKind is what a file's name says about its content.
type fileKind int

const (
	ordinary fileKind = iota
	// settings stay open, and the credentials in them are masked.
	settings
	// mixed files are settings in most projects, and secret in those that put a credential in them.
	mixed
	// credentials are secret whatever they hold.
	credentials
)

// tableVersion is raised when [kindOf] takes in more files, so that git's history is searched for them again.
const tableVersion = 2

// IsFileName reports whether a path is, by its name alone, a file of keys or passwords.
func IsFileName(name string) bool { return kindOf(name) == credentials }

// IsFile reports whether a file is secret: by its name, or because it is one like .npmrc and holds a credential now.
func IsFile(name string) bool {
	kind := kindOf(name)
	return kind == credentials || kind == mixed && len(valuesOfFile(name, kind, "")) > 0
}

// IsMaskedFile reports whether a file is open, as .git/config is, but holds a credential that only a mask protects.
func IsMaskedFile(name string) bool {
	return kindOf(name) == settings && len(valuesOfFile(name, settings, "")) > 0
}

// kindOf is the one table of secret file names. A search asks it about every file, so it is made of switches.
func kindOf(name string) fileKind {
	name = strings.ToLower(filepath.ToSlash(name))
	dir, base := path.Split(name)
	kind := kindOfName(withoutBackupEnding(base))
	switch {
	case kind != ordinary && isExample(base), strings.HasSuffix(base, ".pub"):
		return ordinary
	case kind == credentials && strings.HasSuffix(dir, "templates/") && hasEnding(base, ".yaml", ".yml"): // such as a chart's secrets.yaml
		return mixed
	case kind == credentials, name == "/etc/shadow", base == "environ" && strings.HasPrefix(dir, "/proc/"):
		return credentials
	case kind == ordinary && strings.HasSuffix("/"+dir, "/secrets/") && (path.Ext(base) == "" || path.Ext(base) == ".txt") && !isExample(base):
		return mixed // Docker's secrets, one to a file
	case !strings.HasPrefix(name, ".") && !strings.Contains(name, "/."):
		return kind
	}
	return max(kind, kindInToolFolder("/"+dir, base))
}

func isExample(base string) bool {
	return containsAny(base, "example", "sample", "template", ".dist", ".tmpl", ".tpl", ".d.ts")
}

// withoutBackupEnding turns terraform.tfstate.backup into terraform.tfstate.
func withoutBackupEnding(base string) string {
	switch ext := path.Ext(base); ext {
	case ".bak", ".backup", ".old", ".orig", ".save":
		return strings.TrimSuffix(base, ext)
	}
	return strings.TrimSuffix(base, "~")
}

func kindOfName(base string) fileKind {
	switch base {
	case ".envrc", ".flaskenv", ".secrets", ".secret", "_netrc", ".authinfo", "pgpass.conf", ".pg_service.conf", ".my.cnf", ".mylogin.cnf",
		".htpasswd", ".s3cfg", ".boto", ".passwd-s3fs", "rclone.conf", ".dockercfg", ".dockerconfigjson", "kubeconfig",
		".vault-token", ".vault_pass", ".vault_pass.txt", ".vault-pass", ".vault_password", ".terraformrc", "credentials.tfrc.json",
		".databrickscfg", ".sentryclirc", "kaggle.json", "application_default_credentials.json", "local.settings.json",
		"key.properties", "keystore.properties", "cypress.env.json", ".ssh", ".aws":
		return credentials
	case ".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".bunfig.toml", "pip.conf", "pip.ini", ".condarc", ".gemrc", "auth.toml",
		"gradle.properties", "local.properties", "sentry.properties", "nuget.config", "auth.json", "token.json", "wp-config.php",
		"credentials", "http-client.private.env.json":
		return mixed
	case ".gitconfig", ".gitmodules", ".mcp.json", "mcp.json", "mcp_config.json", "claude_desktop_config.json", "settings.local.json",
		"sftp.json", "database.yml", "storage.yml", "settings.xml":
		return settings
	}
	ext := path.Ext(base)
	stem := strings.TrimSuffix(base, ext)
	switch {
	case isVariant(base, ".env"), isVariant(base, ".dev.vars"),
		strings.HasPrefix(base, "ssh_host_"),
		strings.HasPrefix(base, "id_") && containsAny(base, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"):
		return credentials
	}
	switch ext {
	case ".env", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".keytab", ".kdbx", ".ovpn", ".kubeconfig",
		".netrc", ".pgpass", ".pypirc", ".git-credentials", ".tfvars", ".tfstate", ".publishsettings":
		return credentials
	case ".pem":
		if !isCertificate(stem) {
			return credentials
		}
	case ".txt":
		if hasEnding(stem, "key", "token", "secret", "secrets", "password", "passwords", "credentials") {
			return mixed
		}
	case ".json", ".toml", ".yaml", ".yml", ".ini", ".properties", ".csv", ".hcl":
		return kindOfData(stem, ext)
	}
	return ordinary
}

// isVariant reports whether base is name, or a name like .env.local made from it.
func isVariant(base, name string) bool {
	rest, ok := strings.CutPrefix(base, name)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], "._-"))
}

// kindOfData judges a file of data. One that is only named after secrets, such as a chart's
// db-secret.yaml or the service-account.yaml of Kubernetes, often has none.
func kindOfData(stem, ext string) fileKind {
	switch {
	case stem == "secrets", stem == ".secrets", stem == "credentials", stem == ".credentials",
		strings.HasSuffix(stem, ".tfvars"), strings.HasSuffix(stem, ".pkrvars"), strings.HasSuffix(stem, "accesskeys"),
		ext == ".json" && containsAny(stem, "client_secret", "-adminsdk-", "serviceaccount", "service-account", "service_account"):
		return credentials
	case containsAny(stem, "secret", "credential", "kubeconfig"), ext == ".json" && strings.HasSuffix(stem, "key"), stem == "keyfile":
		return mixed
	case isVariant(stem, "appsettings"), isVariant(stem, "application") && ext != ".json": // those of .NET and of Spring
		return settings
	}
	return ordinary
}

// isCertificate reports whether a .pem file is named as something public.
func isCertificate(stem string) bool {
	private := strings.Contains(stem, "priv") || strings.Contains(stem, "key") && !strings.Contains(stem, "pub")
	return !private && containsAny("-"+stem, "cert", "chain", "pub", "-ca", "_ca", "crt", "bundle", "root")
}

// toolFiles are where tools keep credentials under a plain name: in the home folder, and so in any folder.
var toolFiles = []string{
	".aws/credentials", ".aws/sso", ".aws/cli/cache", ".azure/accesstokens.json", ".azure/msal_token_cache.json", ".config/gcloud",
	".kube/config", ".docker/config.json", ".config/containers/auth.json", ".gnupg", ".config/sops/age/keys.txt",
	".config/gh/hosts.yml", ".config/glab-cli/config.yml", ".config/hub", ".config/git/credentials",
	".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".pulumi/credentials.json", ".config/doctl/config.yaml",
	".fly/config.yml", ".config/netlify/config.json", ".config/stripe/config.toml", ".cache/huggingface/token", ".huggingface/token",
	".aliyun/config.json", ".ossutilconfig", ".tccli/default.credential", ".dbt/profiles.yml", ".snowflake/connections.toml",
}

// kindInToolFolder judges a path that has a hidden folder in it.
func kindInToolFolder(dir, base string) fileKind {
	name := dir + base + "/"
	for _, file := range toolFiles {
		if at := strings.Index(name, file); at > 0 && name[at-1] == '/' && name[at+len(file)] == '/' {
			return credentials
		}
	}
	switch {
	case strings.Contains(dir, "/.ssh/") && !containsAny(base, "config", "known_hosts", "authorized_keys"),
		strings.Contains(dir, "/.secrets/") && !isExample(base):
		return credentials
	case hasEnding(name, "/.m2/settings.xml/", "/.bundle/config/", "/.aws/config/", "/.cargo/config.toml/"):
		return mixed
	case base == "config" && strings.Contains(dir, "/.git/"), strings.HasSuffix(name, "/.config/git/config/"):
		return settings
	}
	return ordinary
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
