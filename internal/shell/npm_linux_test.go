//go:build npm

package shell

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"rein/internal/testkit"
)

// npmRegistry returns the variables with which npm reaches its registry.
func npmRegistry(t *testing.T) []string {
	t.Helper()
	registry, err := exec.Command("npm", "config", "get", "registry", "--logs-max=0").Output()
	testkit.Must(t, err)
	network := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !strings.HasSuffix(name, "_PROXY") && name != "NODE_EXTRA_CA_CERTS"
	})
	return append(network, "npm_config_registry="+strings.TrimSpace(string(registry)))
}

func TestNpmInstallsWithAFreshHome(t *testing.T) {
	sh, _ := sandboxed(t, "work", "echo {} > work/package.json", npmRegistry(t)...)
	succeeds(t, sh, InWorkspace, "npm install --no-audit ms@2.1.3 && ls node_modules/ms/index.js ~/.npm/_cacache")
}
