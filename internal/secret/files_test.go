package secret_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/internal/secret"
	"rein/internal/testkit"
)

func TestSecretFilesAreKnownByName(t *testing.T) {
	const secrets = `.env .ENV .env.local .env~ config/prod.env .envrc .dev.vars .dev.vars.staging prod.tfvars a.auto.tfvars.json
		terraform.tfstate terraform.tfstate.backup .streamlit/secrets.toml credentials.json config/secrets.yml client_secret_12.json
		serviceAccountKey.json app-firebase-adminsdk-x1.json local.settings.json config/master.key server.pem AuthKey_1.p8 id_rsa id_ed25519.bak
		.netrc _netrc .pgpass .my.cnf .pypirc .git-credentials .vault-token kubeconfig /home/a/.aws/credentials /home/a/.ssh/deploy
		/home/a/.config/gcloud/x.db .docker/config.json /home/a/.cargo/credentials.toml /proc/1/environ /etc/shadow`
	const open = `.env.example .env.sample .dev.vars.example terraform.tfvars.example example.tfvars credentials.sample.json env.d.ts
		.environment main.tf cert.pem id_rsa.pub package.json secrets.go credentials.ts docs/secrets.md .npmrc .git/config
		k8s/service-account.yaml templates/secret.yaml .ssh/config .ssh/known_hosts .streamlit/config.toml .docker/config.jsonnet`
	for want, names := range map[bool]string{true: secrets, false: open} {
		for name := range strings.FieldsSeq(names) {
			if secret.IsFileName(name) != want {
				t.Errorf("IsFileName(%s) is not %v", name, want)
			}
		}
	}
}

func TestSettingsAreSecretOnlyWithACredential(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{".npmrc", "save-exact=true\nregistry=https://registry.example.com/\nalways-auth=true\n", false},
		{".npmrc", "//registry.example.com/:_authToken=${NPM_TOKEN}\n", false},
		{".npmrc", "//registry.example.com:4873/:_authToken=made-up-9fK2mQ7x\n", true},
		{".npmrc", "registry=https://ci:Zx81kQp0aa@registry.example.com/\n", true},
		{".yarnrc.yml", "nodeLinker: node-modules\n", false},
		{".yarnrc.yml", "npmAuthToken: \"made-up-9fK2mQ7x\"\n", true},
		{"gradle.properties", "org.gradle.jvmargs=-Xmx2048m -Dfile.encoding=UTF-8\n", false},
		{"NuGet.Config", `<add key="ClearTextPassword" value="made-up-9fK2mQ7x" />`, true},
		{"db-secret.yaml", "stringData:\n  password: {{ .Values.password }}\n", false},
		{"db-secret.yaml", "data:\n  password: bWFkZS11cC05Zks=\n", true},
		{"locales/auth.json", `{"password": "Password", "forgotPassword": "Forgot your password?", "token": "登录令牌已经过期"}`, false},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		testkit.Write(t, path, c.text)
		if secret.IsFile(path) != c.want {
			t.Errorf("IsFile is not %v for %s with %q", c.want, c.name, c.text)
		}
	}
}

func TestFilesAreListedAsTheyAreNow(t *testing.T) {
	root, keeper := t.TempDir(), secret.NewKeeper(secret.Options{})
	expect := func(want ...string) {
		t.Helper()
		files, err := keeper.Files(t.Context(), root, func(dir string) bool { return filepath.Base(dir) != "skipped" })
		testkit.Must(t, err)
		var got []string
		for _, file := range files {
			got = append(got, filepath.ToSlash(file.Path[len(root)+1:]))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	for _, name := range []string{".npmrc", "node_modules/a/index.js", "skipped/.env"} {
		testkit.Write(t, filepath.Join(root, name), "a=b\n")
	}
	expect()
	testkit.Write(t, filepath.Join(root, "node_modules/a/.env"), "")
	expect("node_modules/a/.env")
	testkit.Write(t, filepath.Join(root, ".npmrc"), "_authToken=made-up-9fK2mQ7x\n")
	expect(".npmrc", "node_modules/a/.env")
	testkit.Must(t, os.RemoveAll(filepath.Join(root, "node_modules")))
	expect(".npmrc")
}
