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

	"rein/internal/repo"
	"rein/internal/textfile"
	"rein/internal/words"
)

// Bounds on what is said of git, and on the wait for it.
const (
	maxRefsNamed, maxCommitsNamed, maxFilesNamed, maxMessageLines = 10, 10, 20, 20

	gitPatience = 5 * time.Second
)

// describeGit says what changed in each git folder, a line for each thing.
func describeGit(ctx context.Context, workspace string, changed []*pair) string {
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
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		first := byFolder[folder][0]
		g := gitFolder{ctx: ctx, rel: folder, real: filepath.Join(workspace, folder), changed: byFolder[folder], own: find(changed, folder)}
		g.upper = strings.TrimSuffix(first.upper, strings.TrimPrefix(first.Path, folder))
		for _, line := range g.describe(lines) {
			if !isOutside(folder) && folder != ".git" && !g.isWorktree() || strings.Contains(folder, "/modules/") {
				line = fmt.Sprintf("In %s: %s", folder, line)
			}
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 && len(byFolder) > 0 {
		return "Changes git's own files"
	}
	return strings.Join(lines, "\n")
}

// gitFolder is the folder of one repository, submodule or worktree.
type gitFolder struct {
	ctx              context.Context
	rel, real, upper string
	changed          []*pair // sorted by path
	own              *pair   // the folder itself, if it changes
}

func (g gitFolder) isWorktree() bool { return path.Base(path.Dir(g.rel)) == "worktrees" }

// describe takes the lines so far, since a worktree's commit is told with the repository's branches.
func (g gitFolder) describe(earlier []string) (lines []string) {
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
	var settings []string
	said := map[string]bool{}
	for _, p := range g.changed {
		name, line := strings.TrimPrefix(p.Path, g.rel+"/"), ""
		switch kind := p.gitKind(); {
		case p.IsFolder() || p.isGitLeftover():
		case kind == repo.Setting:
			settings = append(settings, name)
		case kind == repo.Index && !slices.ContainsFunc(slices.Concat(earlier, lines), isCommitLine):
			line = g.describeIndex(p)
		case kind == repo.Object:
			line = "Packs or deletes stored objects"
		case strings.HasPrefix(name, "reftable/"):
			line = "Changes branches, tags or the stash"
		case name == "logs/refs/stash" && p.After.Size < p.Before.Size:
			line = "Drops from the stash"
		case name == "logs/refs/stash":
			line = "Adds to the stash"
		case kind == repo.Scratch && strings.HasPrefix(name, "logs/") && len(lines) == 0:
			line = "Deletes from the reflog"
		case !p.Before.Exists() && underWay[name] != "":
			line = "Leaves " + underWay[name] + " under way"
		case !p.After.Exists() && underWay[name] != "":
			line = "Ends " + underWay[name]
		}
		if line != "" && !said[line] {
			lines, said[line] = append(lines, line), true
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

func isCommitLine(line string) bool { return strings.HasPrefix(line, "Commits ") }

// read returns one of the folder's files as it is, and as it will be.
func (g gitFolder) read(name string) (before, after string) {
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

func (g gitFolder) describeRefs() (lines []string) {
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

func (g gitFolder) describeRef(name, before, after string) (lines []string) {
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
		return []string{"Switches to " + strings.TrimPrefix(target, "refs/heads/")}
	case !isObjectName(after):
		return []string{"Changes " + called}
	}
	commits := g.describeCommits(after, short)
	switch {
	case before == "":
		lines = []string{"Creates " + called}
	case !isObjectName(before):
		lines = []string{fmt.Sprintf("Detaches %s at %.7s", called, after)}
	default:
		moves := fmt.Sprintf("Moves %s from %.7s to %.7s", called, before, after)
		if dropped, _ := strconv.Atoi(strings.TrimSpace(g.ask(nil, "rev-list", "--count", before, "^"+after))); dropped > 0 {
			lines = []string{moves + ", which takes " + words.Count(dropped, "commit") + " off it"}
		} else if len(commits) == 0 {
			lines = []string{moves}
		}
	}
	return append(lines, commits...)
}

// isObjectName also keeps what a command wrote in a ref from being taken for an option of git's.
func isObjectName(text string) bool {
	return len(text) >= 40 && strings.Trim(text, "0123456789abcdef") == ""
}

// describeCommits gives the new commits up to one, oldest first, each with its message and its files.
func (g gitFolder) describeCommits(last, branch string) (lines []string) {
	log := g.ask(nil, "log", "--no-show-signature", "--no-renames", "--root", "--name-only", "--format=%x00%B%x00",
		"--max-count="+strconv.Itoa(maxCommitsNamed+1), last, "--not", "--all")
	for commit := range slices.Chunk(strings.Split(log, "\x00")[1:], 2) {
		if len(lines) == maxCommitsNamed {
			lines = append(lines, "Commits more to "+branch+" before these:")
			break
		}
		message, files := nonEmptyLines(commit[0]), nonEmptyLines(commit[len(commit)-1])
		if len(message) > maxMessageLines {
			message = append(message[:maxMessageLines], "…")
		}
		if len(files) > 0 {
			message = append(message, "Files: "+words.Some(files, maxFilesNamed))
		}
		lines = append(lines, fmt.Sprintf("Commits %s to %s: %s", words.Count(len(files), "file"), branch, strings.Join(message, "\n  ")))
	}
	slices.Reverse(lines)
	return lines
}

func nonEmptyLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func (g gitFolder) describeIndex(p *pair) string {
	entries := map[string]int{} // "MODE OBJECT STAGE\tNAME"; 0 if both have it
	for count, index := range map[int]string{1: p.real, -1: p.upper} {
		for _, entry := range nonEmptyLines(g.ask([]string{"GIT_INDEX_FILE=" + index}, "ls-files", "--stage")) {
			entries[entry] += count
		}
	}
	names := map[string]bool{}
	for entry, count := range entries {
		if _, name, _ := strings.Cut(entry, "\t"); count != 0 {
			names[name] = true
		}
	}
	if len(names) == 0 {
		return "Changes what is staged"
	}
	return "Changes what is staged for " + words.Some(slices.Sorted(maps.Keys(names)), maxFilesNamed)
}

// ask runs git on the real folder, so with the user's settings and never the command's, and lends it the new objects.
// A git that fails says nothing.
func (g gitFolder) ask(env []string, args ...string) string {
	objects := filepath.Join(g.upper, "objects")
	if g.isWorktree() {
		objects = filepath.Join(g.upper, "..", "..", "objects")
	}
	git := repo.Command(g.ctx, g.real, append([]string{"--git-dir=.", "-c", "core.quotePath=false"}, args...)...)
	git.Env = append(append(git.Env, env...), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(objects))
	out, _ := git.Output()
	return string(out)
}
