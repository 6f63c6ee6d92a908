package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"rein/internal/change"
	"rein/internal/repo"
	"rein/internal/textfile"
	"rein/internal/words"
)

// Bounds on what is said of git, and on the wait for all of its answers.
const (
	maxRefsNamed, maxCommitsNamed, maxFilesNamed, maxMessageLines = 10, 10, 20, 20

	gitPatience = 15 * time.Second
)

// describeGit says what changed in each git folder, a line for each thing, and returns the files that go into git.
func describeGit(ctx context.Context, workspace string, changed []*pair) (text string, files []change.File) {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	byFolder := map[string][]*pair{}
	for _, p := range changed {
		if p.Git != "" {
			folder := p.Git + repo.OwnFolder(strings.TrimPrefix(p.Path, p.Git))
			byFolder[folder] = append(byFolder[folder], p)
		}
	}
	var lines []string
	committed := map[string]bool{} // by folder
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		first := byFolder[folder][0]
		g := &gitFolder{ctx: ctx, rel: folder, real: filepath.Join(workspace, folder), changed: byFolder[folder], own: find(changed, folder)}
		g.upper = strings.TrimSuffix(first.upper, strings.TrimPrefix(first.Path, folder))
		g.files = &files
		if root := repo.Root(workspace); root != "" && repo.GitDir(root) == g.real {
			g.root = root
		}
		// A worktree's commit moves a branch of its repository, whose folder has come before.
		g.did.commit = g.isWorktree() && committed[path.Dir(path.Dir(folder))]
		for _, line := range g.describe() {
			if !isOutside(folder) && folder != ".git" && !g.isWorktree() || strings.Contains(folder, "/modules/") {
				line = fmt.Sprintf("In %s: %s", folder, line)
			}
			lines = append(lines, line)
		}
		lines, committed[folder] = append(lines, g.describeWork(changed)...), g.did.commit
	}
	if len(lines) == 0 && len(byFolder) > 0 {
		return "Changes git's own files", nil
	}
	return strings.Join(lines, "\n"), files
}

// gitFolder is the folder of one repository, submodule or worktree.
type gitFolder struct {
	ctx              context.Context
	rel, real, upper string
	changed          []*pair        // sorted by path
	own              *pair          // the folder itself, if it changes
	root             string         // of its working files, if the workspace is among them
	files            *[]change.File // collects those that listFiles has named
	did              gitActions     // what describe has found
}

// gitActions are the things that a command can do to uncommitted work.
type gitActions struct{ switchBranch, commit, stage bool }

func (g *gitFolder) isWorktree() bool { return path.Base(path.Dir(g.rel)) == "worktrees" }

// describe returns a line for each thing that changed.
func (g *gitFolder) describe() (lines []string) {
	switch made, deleted := g.own != nil && !g.own.Before.Exists(), g.own != nil && !g.own.After.Exists(); {
	case made && g.isWorktree():
		return []string{"Adds the worktree " + path.Base(g.rel)}
	case deleted && g.isWorktree():
		return []string{"Removes the worktree " + path.Base(g.rel)}
	case made:
		return []string{"Creates a git repository"}
	case deleted:
		return []string{"Deletes the git repository, with all its history"}
	}
	lines = g.describeRefs()
	refsMove := len(lines) > 0
	var settings []string
	for _, p := range g.changed {
		name, line := strings.TrimPrefix(p.Path, g.rel+"/"), ""
		switch {
		case p.IsFolder() || p.isGitLeftover():
		case p.IsGit(repo.Setting):
			settings = append(settings, name)
		case p.IsGit(repo.Index) && !g.did.commit:
			line = g.describeIndex(p, refsMove)
		case p.IsGit(repo.Object):
			line = "Packs or deletes stored objects"
		case strings.HasPrefix(name, "reftable/"):
			line = "Changes branches, tags or the stash"
		case name == "logs/refs/stash" && p.After.Size < p.Before.Size:
			line = "Drops from the stash"
		case name == "logs/refs/stash":
			line = "Adds to the stash"
		case p.IsGit(repo.Scratch) && strings.HasPrefix(name, "logs/") && len(lines) == 0:
			line = "Deletes from the reflog"
		case !p.Before.Exists() && underWay[name] != "":
			line = "Leaves " + underWay[name] + " under way"
		case !p.After.Exists() && underWay[name] != "":
			line = "Ends " + underWay[name]
		}
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(settings) > 0 {
		lines = append(lines, "Changes git's settings or hooks: "+words.Some(settings, maxFilesNamed))
	}
	return lines
}

// underWay names what git is in the middle of while a file exists.
var underWay = map[string]string{
	"MERGE_HEAD": "a merge", "CHERRY_PICK_HEAD": "a cherry-pick", "REVERT_HEAD": "a revert", "BISECT_START": "a bisection",
	"rebase-merge/head-name": "a rebase", "rebase-apply/next": "a rebase",
}

// read returns one of the folder's files as it is, and as it will be.
func (g *gitFolder) read(name string) (before, after string) {
	text := func(folder string) string {
		data, _ := textfile.ReadFile(filepath.Join(folder, name), maxIndexSize) // one that is missing says nothing
		return strings.TrimSpace(string(data))
	}
	if before = text(g.real); find(g.changed, g.rel+"/"+name) == nil {
		return before, before
	}
	return before, text(g.upper)
}

func packedRefs(text string) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(text) {
		if commit, name, found := strings.Cut(strings.TrimSpace(line), " "); found && commit != "#" {
			refs[name] = commit
		}
	}
	return refs
}

func (g *gitFolder) describeRefs() (lines []string) {
	textBefore, textAfter := g.read("packed-refs")
	packedBefore, packedAfter, names := packedRefs(textBefore), packedRefs(textAfter), map[string]bool{}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(packedBefore)), maps.Keys(packedAfter)) {
		if packedBefore[name] != packedAfter[name] {
			names[name] = true
		}
	}
	for _, p := range g.changed {
		if name := strings.TrimPrefix(p.Path, g.rel+"/"); !p.IsFolder() && (name == "HEAD" || strings.HasPrefix(name, "refs/")) {
			names[name] = true
		}
	}
	delete(names, "refs/stash")
	moved := 0
	for _, name := range slices.Sorted(maps.Keys(names)) {
		before, after := g.read(name)
		if before, after = cmp.Or(before, packedBefore[name]), cmp.Or(after, packedAfter[name]); before == after {
			continue
		}
		if moved++; moved <= maxRefsNamed {
			lines = append(lines, g.describeRef(name, before, after)...)
		}
	}
	if moved > maxRefsNamed {
		lines = append(lines, "Changes "+words.Count(moved-maxRefsNamed, "more branch or tag", "more branches or tags"))
	}
	return lines
}

func (g *gitFolder) describeRef(name, before, after string) (lines []string) {
	short, called := name, name
	if branch, is := strings.CutPrefix(name, "refs/heads/"); is {
		short, called = branch, "the branch "+branch
	} else if tag, is := strings.CutPrefix(name, "refs/tags/"); is {
		short, called = tag, "the tag "+tag
	}
	switch target, isSymbolic := strings.CutPrefix(after, "ref: "); {
	case after == "":
		return []string{"Deletes " + called}
	case isSymbolic && name == "HEAD":
		from, onBranch := strings.CutPrefix(before, "ref: refs/heads/")
		if !onBranch {
			from = fmt.Sprintf("%.7s", before)
		}
		g.did.switchBranch = true
		return []string{"Switches from " + from + " to " + strings.TrimPrefix(target, "refs/heads/")}
	case !isObjectName(after):
		return []string{"Changes " + called}
	}
	commits := g.describeCommits(after, short)
	switch {
	case before == "":
		lines = []string{"Creates " + called + g.describeStart(after)}
	case !isObjectName(before):
		lines = []string{fmt.Sprintf("Detaches %s at %.7s", called, after)}
	default:
		moves := fmt.Sprintf("Moves %s from %.7s to %.7s", called, before, after)
		if dropped, _ := strconv.Atoi(strings.TrimSpace(g.ask("rev-list", "--count", before, "^"+after))); dropped > 0 {
			lines = []string{moves + ", which takes " + words.Count(dropped, "commit") + " off it"}
		} else if len(commits) == 0 {
			lines = []string{moves}
		}
	}
	return append(lines, commits...)
}

// describeStart says on which commit a new branch or tag builds, and which branches are there.
func (g *gitFolder) describeStart(tip string) string {
	start := tip
	if made := g.ask("rev-list", "--boundary", tip, "--not", "--all"); made != "" {
		_, start, _ = strings.Cut(made, "-") // the first commit that is not new
	}
	if start, _, _ = strings.Cut(start, "\n"); !isObjectName(start) {
		return ""
	}
	text := fmt.Sprintf(" at %.7s", start)
	if names := nonEmptyLines(g.ask("for-each-ref", "--format=%(refname:short)", "--points-at="+start, "refs/heads", "refs/remotes")); len(names) > 0 {
		text += ", the tip of " + words.Some(names, 3)
	}
	return text + "\n  " + strings.TrimSpace(g.ask("log", "--no-show-signature", "-1", "--format=%s (%an, %ar)", start))
}

// isObjectName also keeps what a command wrote in a ref from being taken for an option of git's.
func isObjectName(text string) bool {
	return len(text) >= 40 && strings.Trim(text, "0123456789abcdef") == ""
}

// describeCommits gives the new commits up to one, oldest first, each with its message and its files.
func (g *gitFolder) describeCommits(last, branch string) (lines []string) {
	log := g.ask("log", "--no-show-signature", "--no-renames", "--root", "--raw", "--no-abbrev", "--format=%x00%B%x00",
		"--max-count="+strconv.Itoa(maxCommitsNamed+1), last, "--not", "--all")
	for commit := range slices.Chunk(strings.Split(log, "\x00")[1:], 2) {
		if len(lines) == maxCommitsNamed {
			lines = append(lines, "Commits more to "+branch+" before these:")
			break
		}
		message, files := nonEmptyLines(commit[0]), rawChanges(commit[len(commit)-1])
		if len(message) > maxMessageLines {
			message = append(message[:maxMessageLines], "…")
		}
		if len(files) > 0 {
			message = append(message, g.listFiles(files)...)
		}
		g.did.commit = true
		lines = append(lines, fmt.Sprintf("Commits %s to %s: %s", words.Count(len(files), "file"), branch, strings.Join(message, "\n  ")))
	}
	slices.Reverse(lines)
	return lines
}

func nonEmptyLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// describeIndex lists the files only if no ref moves. Otherwise most of them just follow it, as after a switch of branch.
func (g *gitFolder) describeIndex(p *pair, refsMove bool) string {
	read := func(index string) map[string]change.Version {
		versions := map[string]change.Version{}
		for _, entry := range nonEmptyLines(g.askWith(gitInput{index: index}, "ls-files", "--stage")) {
			head, name, _ := strings.Cut(entry, "\t")
			if f := strings.Fields(head); len(f) == 3 && (f[2] != "3" || !versions[name].Exists()) { // of a conflict, our side
				versions[name] = storedVersion(f[0], f[1])
			}
		}
		return versions
	}
	before, after := read(p.real), read(p.upper)
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	var changes []change.Change
	for _, name := range slices.Compact(names) {
		if before[name] != after[name] {
			changes = append(changes, change.Change{Path: name, Before: before[name], After: after[name]})
		}
	}
	const line = "Changes what is staged"
	switch {
	case len(changes) == 0:
		return line
	case refsMove:
		return line + " for " + words.Some(change.FilePaths(changes), maxFilesNamed)
	}
	g.did.stage = true
	return line + " for " + words.Count(len(changes), "file") + "\n  " + strings.Join(g.listFiles(changes), "\n  ")
}

// gitInput is what git reads besides its arguments.
type gitInput struct {
	index   string   // a file in place of the folder's own index
	objects []string // names for its standard input
}

func (g *gitFolder) ask(args ...string) string { return g.askWith(gitInput{}, args...) }

// askWith runs git on the real folder, so with the user's settings and never the command's, and lends it the new objects.
// A git that fails says nothing.
func (g *gitFolder) askWith(input gitInput, args ...string) string {
	objects := filepath.Join(g.upper, "objects")
	if g.isWorktree() {
		objects = filepath.Join(g.upper, "..", "..", "objects")
	}
	git := repo.Command(g.ctx, g.real, append([]string{"--git-dir=.", "-c", "core.quotePath=false"}, args...)...)
	git.Env = append(git.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(objects))
	if input.index != "" {
		git.Env = append(git.Env, "GIT_INDEX_FILE="+input.index)
	}
	git.Stdin = strings.NewReader(strings.Join(input.objects, "\n"))
	out, _ := git.Output()
	return string(out)
}
