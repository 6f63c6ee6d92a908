package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rein/internal/statedir"
	"rein/internal/textfile"
)

// Settings are the settings in force in one workspace.
type Settings struct {
	Approve  string
	Rules    Rules
	Tools    Tools
	Subagent Subagent
	MCP      map[string]MCPServer
	Hooks    []Hook
	LSP      map[string]LanguageServer

	// LeftOut is what rein would use of the workspace's files but left out: a line each, keys masked.
	LeftOut []string
	// Notices are faults that do not stop rein, such as an MCP server that was left out.
	Notices []string

	Workspace string
	ConfigDir string
	// StateDir is this workspace's own folder. Its parent holds those of all workspaces.
	StateDir string
	// Moved tells the user that the workspace was moved here, or may have been, and where its state is.
	Moved string

	keyVars []string // the environment variables that hold model keys
	keys    []string // every model key that the settings or the environment hold
	secrets []string // those, and the tokens of MCP servers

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

// entries lists the settings of the three files that may name variables.
func (f files) entries() []entry {
	return slices.Concat(f.project.entries, f.mcp.entries, f.user.entries)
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
	if err != nil {
		return err
	}
	s.StateDir = statedir.For(state, s.Workspace)
	s.Moved = statedir.Follow(s.StateDir, s.Workspace)
	return nil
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

// read reads every file, and goes on after a fault so that Salvage gets the others.
func (s *Settings) read() error {
	var userFault, projectFault, err error
	f := &s.files
	f.user, userFault = readLayer(s.UserFile(), s.UserFile(), parseSettings)
	if project := filepath.Join(s.Workspace, projectFile); !textfile.SameFile(project, s.UserFile()) {
		f.project, projectFault = readLayer(project, projectFile, parseSettings)
		f.dropProjectBindings()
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
		flagLayer: s.flags.layer(), envLayer: environment(), dotenvLayer: s.inForce(f.dotenv),
		projectLayer: s.inForce(f.project), mcpLayer: s.inForce(f.mcp), userLayer: f.user, savedLayer: f.saved,
	}
	s.findSecrets()
	for _, flag := range s.layers[flagLayer].entries {
		if err := flag.check(); err != nil {
			return err
		}
	}
	for _, l := range slices.Backward(s.layers) {
		for _, e := range l.under("approve", "rules", "tools", "subagent") {
			// A value that waits for trust must not stop rein before it can ask.
			if err := s.apply(target{settings: s}, e); err != nil && !errors.Is(err, errUntrusted) {
				return err
			}
		}
	}
	if err := cmp.Or(s.resolveServers(), s.resolveHooks(), s.resolveLanguageServers()); err != nil {
		return err
	}
	s.LeftOut = s.describeUntrusted(s.needsDotenv())
	return nil
}
