package secret_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/folders"
	"rein/internal/secret"
	"rein/internal/testkit"
)

// world is a home folder with a workspace named shopfront in it.
type world struct {
	testing.TB
	secret.Options
}

func newWorld(t testing.TB, files map[string]string) *world {
	t.Helper()
	home := t.TempDir()
	w := &world{t, secret.Options{Home: home, Workspace: filepath.Join(home, "shopfront"), StateDir: filepath.Join(home, "state")}}
	testkit.Must(t, os.Mkdir(w.Workspace, 0o755))
	for name, text := range files {
		w.write(name, text)
	}
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.Workspace, name) }

func (w *world) write(name, text string) { testkit.Write(w, w.path(name), text) }

func (w *world) keeper() *secret.Keeper {
	k := secret.NewKeeper(w.Options)
	w.Cleanup(k.Close)
	k.Refresh()
	return k
}

// hides checks values on their own, where no shape gives them away.
func hides(t testing.TB, k *secret.Keeper, values ...string) {
	t.Helper()
	for _, value := range values {
		if got := k.Mask("got " + value + " here"); got != "got "+secret.Masked+" here" {
			t.Errorf("%s shows as %q", value, got)
		}
	}
}

func shows(t testing.TB, k *secret.Keeper, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := k.Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestValuesAreLearntInEveryFormat(t *testing.T) {
	// In each file, what stands between « and » is secret, and all else stays readable.
	for _, c := range [][2]string{
		{".env", "\uFEFFAPI_KEY=«made-up-value-1»\r\n\r\nexport DB_PASSWORD = \"«with space & #1»\" # note\r\nPORT=3000\r\n"},
		{".env", "# OLD_TOKEN=«commented-out-7»\n# Token: optional\nSHORT_PASS=«x7Kp2q»\nSECRET_KEY_BASE=«base-of-keys-42»\nAPI_KEY_2='«second-one-9921»'"},
		{".env", "DATABASE_URL=postgres://app:«p#ss/w0rd?x»@db.internal:5432/shop\nREDIS_URL=redis://:«lowercaseonly»@cache:6379/0"},
		{".env", "STRIPE=«9fK2mQ7xLp03aZb8Rt5Y»\nHOOK=https://hooks.example.com/services/T01/«a8Bq0Zr7Kd2mXv91Lc4T»\nURL=https://a.test/?token=«in-a-query-1»&x=1"},
		{".env", "SENTRY_DSN=https://«4f9a1c7e2b8d40f6a3c5»@o12.ingest.example.io/45\nDB=Server=db;User Id=sa;Password=«Conn-string-88»;"},
		{".env", "JWT_SECRET=«correct horse battery staple»\nAWS_SECRET_ACCESS_KEY=«/aB3dE5fG7hI9jK1lM2nO4pQ6rS8tU0vW+xYz12»\n密码=«中文的口令一二三»"},
		{".env", "DB_PASSWORD=«super-secret-db-password»\nADMIN_PASSWORD=«hunter2»\nPIN_PASSWORD=«83920174»\nSMTP_PASS=«abcdefghijklmnop»"},
		{".env", "APP_NAME=bookstore\nPOSTGRES_PASSWORD=postgres\nMYSQL_ROOT_PASSWORD=password123\nDB_PASSWORD=shopfront_dev\nREDIS_PASSWORD=bookstore"},
		{".env", "API_KEY=your-api-key-here\nTOKEN=${OTHER}\nSECRET=<fill in>\nMINIO_SECRET_KEY=minioadmin\nSSH_KEY=~/.ssh/deploy\nTLS_KEY=certs/a.pem"},
		{".env", "MODEL=Qwen2.5-Coder-32B-Instruct\nMAX_TOKENS=10000000\nTOKEN_URL=https://auth.example.com/oauth/token\nAUTH_PROVIDER=credentials"},
		{".env", "API=https://k3j4h5g6f7d8s9a0.example.co\nPROJECT_ID=7f3a9c1e-4b2d-4e8f-9a6b-1c5d7e9f0a2b\nCACHE_KEY=user_profile\nNODE_ENV=production"},
		{".env", "DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop\nOTHER=mysql://shopfront:shopfront@db/x\nPKG=https://r.test:8443/@scope/name"},
		{".npmrc", "save-exact=true\n//registry.example.com:4873/:_authToken=«made-up-npm-1»\n_auth=«Y2k6bWFkZS11cC05OQ==»\n"},
		{".envrc", "use flake github:a/b/4f9a1c7e2b8d40f6a3c54f9a1c7e2b8d40f6a3c5\nsource_url https://h.test/4f9a1c7e2b8d40f6a3c54f9a1c7e2b8d40f6a3c5/rc"},
		{".envrc", "source_url https://h.test/rc sha256-a8Bq0Zr7Kd2mXv91Lc4T\nexport TOKEN=«4f9a1c7e2b8d40f6a3c54f9a1c7e2b8d40f6a3c5»"},
		{"db-secret.yaml", "existingSecret: shop-credentials\nenv:\n  - name: DB_PASSWORD\n    value: «made-up-k8s-1»\n"},
		{".dev.vars", "SESSION_SECRET=\"«made-up-value-2»\"\n"},
		{"prod.tfvars", "region      = \"eu-west-1\"\ndb_password = \"«made-up-value-3»\"\napi_keys = [\"«first-key-31»\", \"«second-key-32»\"]\n"},
		{"prod.tfvars", "api_keys = [\n  \"«first-key-31»\",\n  \"«second-key-32»\",\n]\nzones = [\n  \"europe-west1-b\",\n]\n"},
		{"terraform.tfstate", `{"resources":[{"type":"aws_db_instance","attributes":{"id":"db-7F3A9C1E4B2D4E8F","password":"«made-up-value-4»","port":5432}}]}`},
		{"terraform.tfstate", "{\n \"outputs\": {\n  \"db_password\": {\n   \"value\": \"«made-up-value-4»\",\n   \"type\": \"string\"\n  }\n }\n}"},
		{".streamlit/secrets.toml", "title = \"Sales dashboard\"\n[passwords]\nalice = \"«made-up-value-5»\"\n[db]\nhost = \"db.internal\"\npassword = '«made-up-value-6»'\n"},
		{"credentials.json", "{\n  \"client_id\": \"12-a8Bq0Zr7Kd2mXv91.apps.example.com\",\n  \"client_secret\": \"«made-up-value-7»\"\n}\n"},
		{"config/secrets.yml", "production:\n  secret_key_base: «made-up-value-8»\n  token: >-\n    «folded-value-81»\n  adapter: postgresql\n"},
		{"config/master.key", "«0123abcd4567ef890123abcd4567ef89»\n"},
		{".vault_pass", "«just-one-phrase»\n"},
		{".git/config", "[remote \"origin\"]\n\turl = https://ci:«tokenwithoutdigits»@git.example.com/team/shop.git\n[http]\n\textraheader = Authorization: Bearer «made-up-value-9»\n"},
		{"../.netrc", "machine example.com login alice password «made-up-netrc»\nmachine b\n  password «second-netrc»\n"},
		{"../.pgpass", "db.internal:5432:*:alice:«made-up-pgpass»\n"},
		{"../.git-credentials", "https://alice:«made-up-git»@git.example.com\n"},
		{"../.aws/credentials", "[default]\naws_secret_access_key = «made-up-aws-key»\nregion = eu-west-1\n"},
		{"../.m2/settings.xml", "<server><id>releases</id>\n<password>«made-up-maven»</password></server>\n"},
		{"../.config/gh/hosts.yml", "github.com:\n    oauth_token: «made-up-gh-token»\n    user: alice\n"},
		{".env", "DB_PASSWORD_PROD=«Summer2024»\nDB_PASS_2=«Blue$ky77»\nPASSWORD_HASHER=argon2id\nDSN=root:«Wint3rIsHere»@tcp(db:3306)/shop"},
		{".env", "MNEMONIC=\"«ripple zebra cactus orbit»\"\nJWT_KEY=«monkeybusiness»\nLOCAL=root:root@tcp(db:3306)/shop"},
		{".env", "ORDER_KEY=created_at\nSTORAGE_KEY=settings\nSESSION_COOKIE=sessionid\nNEXT_AUTH=credentials\nCORS_CREDENTIALS=same-origin"},
		{"config/database.yml", "development:\n  password: postgres\nproduction:\n  password: «made-up-rails-1»\n  token: <%= ENV['TOKEN'] %>\n"},
		{"src/application-prod.properties", "server.port=8080\nspring.datasource.password=«made-up-java-1»\njwt.secret=${JWT_SECRET}\n"},
		{"appsettings.Production.json", `{"ConnectionStrings": {"Shop": "Server=db;Password=«made-up-net-1»"}}`},
		{".cursor/mcp.json", `{"mcpServers": {"a": {"command": "npx", "env": {"API_KEY": "«made-up-mcp-1»"}}}}`},
		{".vscode/sftp.json", `{"host": "example.com", "password": "«made-up-sftp-1»"}`},
		{".cargo/config.toml", "[registry]\ntoken = \"«made-up-cargo-1»\"\n"},
		{"secrets/db_root", "«made-up-docker-1»\n"},
		{"api_key.txt", "«made-up-text-1»\n"},
		{"internal/secrets/store.go", "password = request.password1\n"},
		{"wp-config.php", "define( 'DB_NAME', 'bookstore' );\ndefine( 'DB_PASSWORD', '«made-up-wp-1»' );\n"},
	} {
		var text, want strings.Builder
		var values []string
		for i, part := range strings.Split(strings.ReplaceAll(c[1], "»", "«"), "«") {
			if text.WriteString(part); i%2 == 1 {
				values, part = append(values, part), secret.Masked
			}
			want.WriteString(part)
		}
		k := newWorld(t, map[string]string{c[0]: text.String(), ".git/HEAD": ""}).keeper()
		if got := k.Mask(text.String()); got != want.String() {
			t.Errorf("%s:\n got %q\nwant %q", c[0], got, want.String())
		}
		hides(t, k, values...)
	}
}

func TestValuesAreLearntFromTheEnvironment(t *testing.T) {
	w := newWorld(t, nil)
	w.Environment = []string{
		"GH_TOKEN=made-up-token", "PGPASSWORD=made-up-password", "HTTPS_PROXY=http://me:proxys-own@proxy:8080", "PWD=/home/alice/code",
		"SSH_AUTH_SOCK=/tmp/ssh-a8Bq0Zr7Kd2m/agent.12", "TERM_SESSION=a8Bq0Zr7Kd2mXv91Lc4T", "DB_PASSWORD=postgres", "EMPTY_KEY=",
		"PWD=/home/li/c++/shop-v2", "OLDPWD=/tmp/tmp.a8Bq0Zr7Kd/2mXv91",
	}
	k := w.keeper()
	hides(t, k, "made-up-token", "made-up-password", "proxys-own")
	shows(t, k, w.Environment[3:]...)
}

func TestAValueIsHiddenAsJSONAndURLsWriteIt(t *testing.T) {
	k := newWorld(t, map[string]string{".env": `PASSWORD='a"b/c&d 9xyz'` + "\nURL=mysql://u:at%40sign-77@h/d"}).keeper()
	hides(t, k, `a"b/c&d 9xyz`, `a\"b/c&d 9xyz`, `a\"b\/c&d 9xyz`, "a%22b%2Fc%26d+9xyz", "at@sign-77")
}

func TestChangedFilesAreLearntAgainAndNothingIsForgotten(t *testing.T) {
	w := newWorld(t, map[string]string{".env": "TOKEN=first-value-1", "node_modules/a/.env": "TOKEN=a-packages-fixture"})
	k := w.keeper()
	w.write(".env", "TOKEN=later-value-2")
	w.write("a/b/c/.env.local", "TOKEN=deep-value-3")
	k.Refresh()
	hides(t, k, "first-value-1", "later-value-2", "deep-value-3")
	shows(t, k, "a-packages-fixture")
}

func TestAFileThatWasMissingIsLearntOnceItIsThere(t *testing.T) {
	w := newWorld(t, map[string]string{"../.config/other": "", "../vault/other": ""})
	testkit.Must(t, os.Symlink("vault/netrc", w.path("../.netrc")))
	for _, dir := range []string{"..", "../.config"} {
		testkit.Eventually(t, "the folder has settled", func() bool {
			stamp, err := folders.StampOf(w.path(dir))
			return err == nil && stamp.Settled()
		})
	}
	k := w.keeper()
	for _, c := range []struct{ name, text, value string }{
		{"../vault/netrc", "machine a login b password %s\n", "q7Lw2Zx9Tr4Kp1Vb"},
		{"../.config/gh/hosts.yml", "oauth_token: %s\n", "m3Hs8Yd5Nc6Fj0Ga"},
		{"../.aws/credentials", "aws_secret_access_key = %s\n", "u9Bt4Re7Xk2Wq5Lz"},
	} {
		w.write(c.name, fmt.Sprintf(c.text, c.value))
		k.Refresh()
		hides(t, k, c.value)
	}
}

func TestAStepLearnsFromTheFilesThatItNames(t *testing.T) {
	w := newWorld(t, map[string]string{
		"../a/.env": "TOKEN=by-its-path", "../b/.env": "TOKEN=after-a-cd", "../c/.env.local": "TOKEN=by-a-pattern", "../d/.env": "TOKEN=from-the-home",
	})
	k := w.keeper()
	step := secret.Step{Paths: []string{w.path("../a/.env")}, Command: "cat ../c/.env* ~/d/.env; cd ../b && cat <.env"}
	testkit.Must(t, k.Learn(t.Context(), step))
	hides(t, k, "by-its-path", "after-a-cd", "by-a-pattern", "from-the-home")
}

func TestAFileBeyondAStepsReachIsLearntInTheBackground(t *testing.T) {
	w := newWorld(t, map[string]string{"z/z/.env": "TOKEN=far-away-1"})
	for i := range 600 {
		testkit.Must(t, os.Mkdir(w.path(fmt.Sprint("a", i)), 0o755))
	}
	k := w.keeper()
	w.write("z/y/.env", "TOKEN=far-away-2")
	testkit.Eventually(t, "both values", func() bool {
		k.Refresh()
		return !strings.Contains(k.Mask("far-away-1 far-away-2"), "far")
	})
}

func TestAnOldVersionOfASecretFileIsMasked(t *testing.T) {
	k := newWorld(t, nil).keeper()
	testkit.Equal(t, k.MaskFile(".env", "PORT=3000\nTOKEN=long-gone-1\n"), "PORT=3000\nTOKEN=[hidden key]\n")
}

// BenchmarkRefresh is what a step pays in a workspace of 100,000 files.
func BenchmarkRefresh(b *testing.B) {
	w := newWorld(b, map[string]string{".env": "TOKEN=made-up-value"})
	for i := range 100_000 {
		w.write(fmt.Sprintf("p%d/d%d/f%d.go", i/1000, i/20, i), "")
	}
	b.Run("launch", func(b *testing.B) {
		for b.Loop() {
			secret.NewKeeper(w.Options).MaskTyped("hello")
		}
	})
	k := w.keeper()
	b.Run("step", func(b *testing.B) {
		for b.Loop() {
			k.Refresh()
		}
	})
}

func TestTheStartOfAKeyWaitsEvenAtAKeepersFirstUse(t *testing.T) {
	k := secret.NewKeeper(secret.Options{Keys: []string{"made-up-value-1"}})
	t.Cleanup(k.Close)
	testkit.Equal(t, k.Unfinished([]byte("it is: made-up-val")), len("made-up-val"))
}
