package approval

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"rein/approval/bash"
	"rein/approval/spelling"
	"rein/internal/folders"
	"rein/internal/parallel"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/tools"
)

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
	searches := []func(context.Context) ([]string, error){p.ruledPaths, func(ctx context.Context) ([]string, error) {
		secrets, err := p.secretFiles(ctx, append(g.Opened(), p.repository))
		return p.untracked(ctx, secrets), err
	}}
	found := make([][]string, len(searches))
	err := parallel.Each(ctx, len(searches), func(i int) (err error) {
		found[i], err = searches[i](ctx)
		return err
	})
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(found...)))), err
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

// setStrict sets the deny and ask rules, and forgets where the earlier ones matched.
func (p *policy) setStrict(rules ruleList) {
	p.strict, p.tracked = rules, &bash.Tracked{}
	byRules := policy{strict: rules}
	p.ruled = &folders.Cache{Pick: func(path string, _ fs.DirEntry) bool {
		return byRules.strictFor(tools.Read, spelling.Fold(path)) != nil
	}}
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
	for _, root := range slices.Compact(roots) {
		if _, err := os.Lstat(root); err != nil {
			continue
		}
		if p.strictFor(tools.Read, spelling.Fold(root)) != nil {
			paths = append(paths, root)
		} else if err := p.ruled.WalkAll(ctx, root, nil, func(f *folders.Folder) { paths = append(paths, f.Picked...) }); err != nil {
			return nil, err
		}
	}
	for i, path := range paths {
		paths[i] = p.workspace.Resolve(path).Real
	}
	return paths, nil
}
