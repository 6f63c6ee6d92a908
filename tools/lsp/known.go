package lsp

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rein/internal/config"
	"rein/internal/paths"
)

// program is how a server is started, and for which files.
type program struct {
	config.LanguageServer
	name      string
	project   []string        // further files whose changes it must hear of
	options   json.RawMessage // its initializationOptions
	loadsLate bool            // its first report on a new file may come before it has checked that
}

// known lists the servers that need no settings.
func known() []program {
	run := func(command, args, files string) config.LanguageServer {
		return config.LanguageServer{Command: command, Args: strings.Fields(args), Files: strings.Fields(files)}
	}
	return []program{
		{
			name: "gopls", LanguageServer: run("gopls", "", "*.go"), project: []string{"go.mod", "go.sum", "go.work"}, loadsLate: true,
			// Other packages are checked at once, and gopls says when it is done.
			options: json.RawMessage(`{"diagnosticsDelay": "0s", "verboseWorkDoneProgress": true}`),
		},
		{
			name: "typescript-language-server", project: []string{"?sconfig*.json", "package.json"},
			LanguageServer: run("typescript-language-server", "--stdio", "*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}"),
			options:        json.RawMessage(`{"disableAutomaticTypingAcquisition": true}`), // which would download packages
		},
		{name: "pyright", LanguageServer: run("pyright-langserver", "--stdio", "*.{py,pyi}"), project: []string{"pyproject.toml", "pyrightconfig.json"}},
		{name: "rust-analyzer", LanguageServer: run("rust-analyzer", "", "*.rs"), project: []string{"Cargo.toml", "Cargo.lock"}},
		{
			name: "clangd", project: []string{"compile_commands.json", "compile_flags.txt", ".clangd"},
			// Errors need no index, which clangd would write into the workspace.
			LanguageServer: run("clangd", "--background-index=false", "*.{c,h,cc,cpp,cxx,hh,hpp,hxx}"),
		},
	}
}

// configured fills in what the settings of a known program leave out.
func configured(name string, settings config.LanguageServer) program {
	p := program{name: name, LanguageServer: settings}
	base := filepath.Base(p.Command)
	for _, k := range known() {
		if k.Command != strings.TrimSuffix(base, filepath.Ext(base)) {
			continue
		}
		p.project, p.options, p.loadsLate = k.project, k.options, k.loadsLate
		if p.Args == nil {
			p.Args = k.Args
		}
		if p.Files == nil {
			p.Files = k.Files
		}
	}
	return p
}

// findOutside looks for a command on PATH, but for the workspace, where a stranger may have put it.
func findOutside(command, workspace string) (file string, found bool) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		file, err := exec.LookPath(filepath.Join(dir, command))
		if err == nil && filepath.IsAbs(dir) && outside(dir, workspace) && outside(file, workspace) {
			return file, true
		}
	}
	return "", false
}

func outside(name, workspace string) bool {
	target, err := filepath.EvalSymlinks(name)
	return err == nil && !paths.Contains(workspace, name) && !paths.Contains(workspace, target)
}

func matches(globs []string, rel string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if strings.Contains(glob, "/") {
			return doublestar.MatchUnvalidated(glob, rel)
		}
		return doublestar.MatchUnvalidated(glob, path.Base(rel))
	})
}

// languageOf returns the protocol's name for a file's language. Most are the extension itself.
func languageOf(rel string) string {
	extension := strings.TrimPrefix(path.Ext(rel), ".")
	return cmp.Or(map[string]string{
		"ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "typescriptreact",
		"js": "javascript", "mjs": "javascript", "cjs": "javascript", "jsx": "javascriptreact",
		"h": "c", "cc": "cpp", "cxx": "cpp", "hh": "cpp", "hpp": "cpp", "hxx": "cpp",
		"py": "python", "pyi": "python", "rs": "rust", "rb": "ruby", "cs": "csharp", "kt": "kotlin",
		"sh": "shellscript", "hs": "haskell", "ex": "elixir", "exs": "elixir", "ml": "ocaml",
	}[extension], extension)
}
