// Package mcptest serves MCP servers for tests, and installs the reference ones from npm for those behind the npm build tag.
package mcptest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"rein/internal/config"
)

const version = "2026.8.31"

// Filesystem returns the settings that run @modelcontextprotocol/server-filesystem on the given folders.
func Filesystem(t testing.TB, folders ...string) config.MCPServer {
	t.Helper()
	return install(t, "server-filesystem", folders)
}

// Everything returns the settings that run @modelcontextprotocol/server-everything with the given arguments.
func Everything(t testing.TB, args ...string) config.MCPServer {
	t.Helper()
	return install(t, "server-everything", args)
}

func install(t testing.TB, name string, args []string) config.MCPServer {
	t.Helper()
	dir := Install(t, name+"-"+version, "@modelcontextprotocol/"+name+"@"+version)
	script := filepath.Join(dir, "node_modules", "@modelcontextprotocol", name, "dist", "index.js")
	return config.MCPServer{Command: "node", Args: append([]string{script}, args...)}
}

// Install fetches packages into a temporary folder of this name, where later runs find them, and returns it.
func Install(t testing.TB, name string, packages ...string) string {
	t.Helper()
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("rein-test-%d-%s", os.Getuid(), name))
	lock := flock.New(dir + ".lock") // packages are tested side by side
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	complete := filepath.Join(dir, "package-lock.json") // npm writes it last
	if _, err := os.Stat(complete); err != nil {
		npm := exec.Command("npm", "install", "--prefix", dir, "--cache", filepath.Join(dir, "cache"),
			"--ignore-scripts", "--no-audit", "--no-fund")
		npm.Args = append(npm.Args, packages...)
		if output, err := npm.CombinedOutput(); err != nil {
			t.Fatalf("cannot install %s: %v\n%s", name, err, output)
		}
	}
	return dir
}
