// Package browser opens a web page for the user.
package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Open starts the first command in $BROWSER that there is, or else the system's opener, with env as its environment.
// It waits for nothing and reports nothing, so the caller shows the address too.
func Open(address string, env []string) {
	for _, command := range append(filepath.SplitList(os.Getenv("BROWSER")), systemOpener()) {
		words := strings.Fields(command)
		if _, err := exec.LookPath(command); err == nil { // a path may have spaces
			words = []string{command}
		}
		if len(words) == 0 {
			continue
		}
		if at := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "%s") }); at > 0 {
			words[at] = strings.Replace(strings.Trim(words[at], `"'`), "%s", address, 1)
		} else {
			words = append(words, address)
		}
		cmd := exec.Command(words[0], words[1:]...)
		if cmd.Env = env; cmd.Start() == nil {
			go func() { _ = cmd.Wait() }()
			return
		}
	}
}

func systemOpener() string {
	switch runtime.GOOS {
	case "darwin":
		return "open"
	case "windows":
		return "rundll32 url.dll,FileProtocolHandler"
	}
	return "xdg-open"
}
