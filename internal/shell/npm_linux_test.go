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

func TestNpmInstallsWithAFreshHome(t *testing.T) {
	registry, err := exec.Command("npm", "config", "get", "registry", "--logs-max=0").Output()
	testkit.Must(t, err)
	network := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !strings.HasSuffix(name, "_PROXY") && name != "NODE_EXTRA_CA_CERTS"
	})
	sh, _ := sandboxed(t, "work", "echo {} > work/package.json", append(network, "npm_config_registry="+strings.TrimSpace(string(registry)))...)
	succeeds(t, sh, InWorkspace, "npm install --no-audit ms@2.1.3 && ls node_modules/ms/index.js ~/.npm/_cacache")
}
