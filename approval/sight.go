package approval

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"rein/approval/bash"
	"rein/approval/spelling"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/tools"
)

// maxRuledEntries is the most files and folders that are held against the rules before a rehearsal.
const maxRuledEntries = 300_000

// Opened lists what read(…) allow rules let a sealed command see outside the repository.
func (g *Gate) Opened() (paths []string) {
	p := g.current()
	for _, rule := range p.allow {
		if rule.kind != tools.Read {
			continue
		}
		at := rule.places[0]
		names := []string{at.base}
		if at.below != "" && at.below != "**" {
			names, _ = doublestar.FilepathGlob(at.base+"/"+at.below, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // the pattern is valid
		}
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && (at.below == "**" || !info.IsDir()) && !p.inRepository(name) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// OpensByName reports whether a rule that names an absolute path would show it to sealed commands, as read(.env) does.
func (g *Gate) OpensByName(path string) bool {
	p := g.current()
	return p.protection(path) == bash.Secret
}

// Closed lists what a sealed command must not read: untracked secret files, and the paths under a deny or ask rule.
// It fails if it cannot be sure that the list is whole.
func (g *Gate) Closed(ctx context.Context) ([]string, error) {
	p := g.current()
	inSight := append(g.Opened(), p.repository)
	secrets, err := p.secretFiles(ctx, inSight)
	if err != nil {
		return nil, err
	}
	ruled, err := p.ruledPaths(ctx)
	return slices.Compact(slices.Sorted(slices.Values(append(p.untracked(ctx, secrets), ruled...)))), err
}

func (p *policy) secretFiles(ctx context.Context, roots []string) (paths []string, err error) {
	for _, root := range roots {
		files, err := p.secrets.Files(ctx, root, func(dir string) bool { return filepath.Base(dir) != ".git" })
		if err != nil {
			return nil, err
		}
		if root != p.repository {
			files = append(files, secret.File{Path: root})
		}
		for _, file := range files { // for a link named .env, that is what it leads to
			if p.protection(file.Path) == bash.Secret {
				paths = append(paths, p.workspace.Resolve(file.Path).Real)
			}
		}
	}
	return paths, nil
}

// untracked leaves out what git tracks, which whoever has the repository has too. If git fails, that is nothing.
func (p *policy) untracked(ctx context.Context, paths []string) []string {
	inside := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !p.inRepository(name) })
	if len(inside) == 0 {
		return paths
	}
	tracked, _ := repo.Query(ctx, p.repository, append([]string{"--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--"}, inside...)...)
	return slices.DeleteFunc(paths, func(name string) bool {
		rel, _ := spelling.Under(p.repository, name)
		return slices.Contains(tracked, rel)
	})
}

// ruledPaths looks below the folder at which each rule starts. A closed folder stands for all that it holds.
func (p *policy) ruledPaths(ctx context.Context) (paths []string, err error) {
	var roots []string
	for _, rule := range p.strict {
		if rule.kind == tools.Read {
			roots = append(roots, rule.root)
		}
	}
	slices.Sort(roots)
	seen := 0
	visit := func(name string, entry fs.DirEntry, err error) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if seen++; seen > maxRuledEntries {
			return errors.New("there are too many files to find those that a rule closes")
		}
		if err != nil || p.strictFor(tools.Read, spelling.Fold(name)) == nil {
			return nil
		}
		if paths = append(paths, p.workspace.Resolve(name).Real); entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	}
	for _, root := range slices.Compact(roots) {
		if err := filepath.WalkDir(root, visit); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
