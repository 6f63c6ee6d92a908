package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rein/internal/llm"
	"rein/internal/textfile"
)

// Flags are the settings given on the command line. An empty one is not set.
type Flags struct{ Provider, Model, BaseURL, Protocol, ToolCalls, Approve string }

// Settings are the settings in force in one workspace.
type Settings struct {
	Approve  string
	Rules    Rules
	Tools    Tools
	Subagent Subagent
	MCP      map[string]MCPServer

	// LeftOut is what rein would use of the workspace's files but left out: a line each, keys masked.
	LeftOut []string
	// Notices are faults that do not stop rein, such as an MCP server that was left out.
	Notices []string

	Workspace string
	ConfigDir string
	// StateDir is this workspace's own folder. Its parent holds those of all workspaces.
	StateDir string

	keyVars []string // the environment variables that hold model keys
	keys    []string // the model keys in sight
	secrets []string // those and the tokens of MCP servers

	flags   Flags
	files   files
	trusted []string // the digests of the workspace files that the user has trusted
	layers  []layer  // what is in force, strongest first
}

// files holds the content of every settings file, trusted or not.
type files struct {
	dotenv, project, mcp, user, saved layer
	notices                           []string
}

// Load reads the settings of a workspace. Every error is the user's to fix, and says where.
func Load(workspace string, flags Flags) (*Settings, error) {
	s := &Settings{flags: flags}
	if err := s.locate(workspace); err != nil {
		return nil, err
	}
	if err := s.read(); err != nil {
		return nil, err
	}
	return s, s.resolve()
}

// Salvage is Load for looking back and undoing, which must work when the settings are what broke.
// It leaves out what cannot be read, so its rules must judge nothing.
func Salvage(workspace string) (*Settings, error) {
	s := &Settings{}
	if err := s.locate(workspace); err != nil {
		return nil, err
	}
	_, _ = s.read(), s.resolve() // the next Load reports them
	return s, nil
}

// UserFile is the path of the user's own settings.
func (s *Settings) UserFile() string { return filepath.Join(s.ConfigDir, "config.toml") }

// Files lists the settings files that hold something in force, strongest first.
func (s *Settings) Files() []string {
	var names []string
	for _, l := range s.layers {
		if l.file != "" && len(l.entries)+len(l.vars) > 0 {
			names = append(names, l.file)
		}
	}
	return names
}

func (s *Settings) locate(workspace string) (err error) {
	if s.Workspace, err = filepath.Abs(workspace); err == nil {
		s.Workspace, err = filepath.EvalSymlinks(s.Workspace)
	}
	if err != nil {
		return fmt.Errorf("cannot open the workspace: %w", err)
	}
	if s.ConfigDir, err = baseDir("XDG_CONFIG_HOME", ".config"); err != nil {
		return err
	}
	state, err := baseDir("XDG_STATE_HOME", ".local/state")
	s.StateDir = filepath.Join(state, stateName(s.Workspace))
	return err
}

// baseDir ignores a relative path, as the XDG specification says: it would point into the workspace.
func baseDir(variable, inHome string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "rein"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return "", fmt.Errorf("cannot find the home folder: set HOME or %s to an absolute path", variable)
	}
	return filepath.Join(home, inHome, "rein"), nil
}

// read goes on after a fault, for Salvage.
func (s *Settings) read() error {
	var userFault, projectFault, err error
	f := &s.files
	f.user, userFault = readLayer(s.UserFile(), s.UserFile(), parseSettings)
	if project := filepath.Join(s.Workspace, projectFile); !textfile.SameFile(project, s.UserFile()) {
		f.project, projectFault = readLayer(project, projectFile, parseSettings)
	}
	// Other programs share this file, and it holds no rule, so rein can do without it.
	if f.mcp, err = readLayer(filepath.Join(s.Workspace, mcpFile), mcpFile, parseMCP); err != nil {
		f.notices = append(f.notices, err.Error()+"; its servers were left out")
	}
	// A .env is mostly the project's own, so no fault in it stops rein. As a folder it is a Python environment.
	if f.dotenv, err = readLayer(filepath.Join(s.Workspace, dotenvFile), dotenvFile, parseDotenv); err != nil && !errors.Is(err, textfile.ErrFolder) {
		f.notices = append(f.notices, err.Error())
	}
	f.notices = append(f.notices, f.keepOwnVariables()...)
	return cmp.Or(userFault, projectFault, s.readState())
}

// resolve computes every exported field from what was read.
func (s *Settings) resolve() error {
	unset := Defaults()
	s.Approve, s.Rules, s.Tools, s.Subagent = unset.Approve, unset.Rules, unset.Tools, unset.Subagent
	s.Notices = slices.Clone(s.files.notices)
	f := s.files
	s.layers = []layer{
		flagLayer: s.flags.layer(), envLayer: environment(), dotenvLayer: s.believed(f.dotenv),
		projectLayer: s.believed(f.project), mcpLayer: s.believed(f.mcp), userLayer: f.user, savedLayer: f.saved,
	}
	s.findSecrets()
	if err := s.layers[flagLayer].check(); err != nil {
		return err
	}
	for _, l := range slices.Backward(s.layers) {
		for _, e := range l.under("approve", "rules", "tools", "subagent") {
			// A value that waits for trust must not stop rein before it can ask.
			if err := s.apply(e, target{settings: s}); err != nil && !errors.Is(err, errWaiting) {
				return err
			}
		}
	}
	if err := s.resolveServers(); err != nil {
		return err
	}
	s.LeftOut = s.waiting(s.needsDotenv())
	return nil
}

// resolveServers takes each server whole from its strongest file, so that one file's header never goes to another's URL.
func (s *Settings) resolveServers() error {
	s.MCP = map[string]MCPServer{}
	seen := map[string]bool{}
	for _, l := range s.layers {
		names, tables := l.tables("mcp")
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			var server MCPServer
			var err error
			for _, e := range tables[name] {
				err = cmp.Or(err, s.apply(e, target{server: &server}))
			}
			switch {
			case err != nil:
				s.Notices = append(s.Notices, fmt.Sprintf("MCP server %q was left out: %v", name, err))
			case (server.Command == "") == (server.URL == ""):
				err = fmt.Errorf("%s: MCP server %q needs either command or url", tables[name][0].where, name)
				if l.file != mcpFile { // there it may be meant for another program
					return err
				}
				s.Notices = append(s.Notices, err.Error())
			default:
				s.MCP[name] = server
			}
		}
	}
	return nil
}

// layer gives the flags the form of every other source.
func (f Flags) layer() layer {
	var l layer
	for _, flag := range [][3]string{
		{"--provider", "provider", f.Provider}, {"--model", "model", f.Model}, {"--base-url", "base_url", f.BaseURL},
		{"--protocol", "protocol", f.Protocol}, {"--tool-calls", "tool_calls", f.ToolCalls}, {"--approve", "approve", f.Approve},
	} {
		if e := newEntry(flag[0], flag[2], flag[1]); e.text() != "" {
			l.entries = append(l.entries, e)
		}
	}
	return l
}

// check refuses a flag's value before anything uses it.
func (l layer) check() error {
	for _, e := range l.entries {
		if err := e.set(e.values[0], target{settings: &Settings{}, options: &llm.Options{}}); err != nil {
			return err
		}
	}
	return nil
}
