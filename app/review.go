package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent"
	"rein/internal/llm"
	"rein/internal/repo"
	"rein/tools"
)

const reviewTask = `Review %s. Nothing can be changed in this turn.

Git's output follows; read whatever it cuts or only names, and enough of the code around each change to be sure. Report what the author would want to fix: bugs, lost data, security holes, missing tests, and breaches of the project's own rules. Put the worst first, each with its file and line, what goes wrong and when. Leave out taste. If you find nothing, say so.`

// The untracked files that a review starts with. The model reads the others itself.
const maxUntracked, maxUntrackedBytes = 20, 60_000

// Review returns the prompt that reviews the uncommitted changes, or a branch. Its commands name only commits' hashes.
func (a *App) Review(ctx context.Context, branch string) (agent.Prompt, error) {
	git := gitIn{ctx, a.Workspace.Root}
	if git.line("rev-parse", "--is-inside-work-tree") != "true" {
		return agent.Prompt{}, errors.New("git finds no repository here; /diff shows what this conversation changed")
	}
	if branch == "" {
		calls, err := a.uncommitted(git)
		return reviewPrompt("the uncommitted changes, untracked files included", calls...), err
	}
	return git.reviewBranch(branch)
}

func reviewPrompt(subject string, calls ...llm.Call) agent.Prompt {
	return agent.Prompt{Text: fmt.Sprintf(reviewTask, subject), Calls: calls, ReadOnly: true}
}

func (a *App) uncommitted(git gitIn) ([]llm.Call, error) {
	changes, err := repo.Status(git.ctx, repo.Root(git.dir), git.dir)
	if err != nil {
		return nil, fmt.Errorf("git status: %w", err)
	}
	if len(changes) == 0 {
		return nil, errors.New("there are no uncommitted changes; /review NAME reviews a branch")
	}
	base := git.commit("HEAD")
	if base == "" { // before the first commit
		base = git.line("hash-object", "-t", "tree", "--stdin")
	}
	calls := []llm.Call{tools.CommandCall("git status --short --untracked-files=all -- ."), diffCall(base)}
	untracked, err := repo.Query(git.ctx, git.dir, "ls-files", "--others", "--exclude-standard", "-z")
	files, room := maxUntracked, int64(maxUntrackedBytes)
	for _, name := range untracked {
		file := filepath.Join(git.dir, name)
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && info.Size() <= room && !a.gate.Hidden(file) {
			calls, room = append(calls, tools.AttachCall(name, 0, 0)), room-info.Size()
			if files--; files == 0 {
				break
			}
		}
	}
	return calls, err
}

func diffCall(commits string) llm.Call {
	return tools.CommandCall("git diff --no-ext-diff " + commits + " -- .")
}

// gitIn asks git about a folder.
type gitIn struct {
	ctx context.Context
	dir string
}

// line returns git's answer, or "" if it has none.
func (g gitIn) line(args ...string) string {
	out, _ := repo.Command(g.ctx, g.dir, args...).Output()
	return strings.TrimSpace(string(out))
}

// commit returns the short hash of the first of the names that git knows, or "".
func (g gitIn) commit(names ...string) string {
	for _, name := range names {
		hash := g.line("rev-parse", "--verify", "--quiet", "--short=12", "--end-of-options", name+"^{commit}")
		if hash != "" && strings.Trim(hash, "0123456789abcdef") == "" {
			return hash
		}
	}
	return ""
}

var mainLines = []string{"origin/HEAD", "main", "master"}

// reviewBranch reviews what a branch adds. A name that the current branch builds on, as in "/review main",
// stands for the base: then it is the current branch that is reviewed.
func (g gitIn) reviewBranch(name string) (agent.Prompt, error) {
	head, named := g.commit("HEAD"), g.commit(name, "origin/"+name)
	if named == "" {
		return agent.Prompt{}, fmt.Errorf("git knows no branch or commit %q", name)
	}
	subject, base, tip := fmt.Sprintf("what %q adds to the current branch", name), head, named
	switch trunk := g.commit(mainLines...); {
	case named == head:
		subject, base = fmt.Sprintf("what %q adds to the main branch", name), trunk
	case named == trunk, slices.Contains(mainLines, path.Base(name)), g.fork(named, head) == named:
		subject, base, tip = fmt.Sprintf("what the current branch adds to %q", name), named, head
	default:
		subject += ". It is not checked out, so read its files with git show " + tip + ":PATH"
	}
	switch base = g.fork(base, tip); base {
	case "":
		return agent.Prompt{}, fmt.Errorf("%q has no base to compare with: name the branch or commit that your work builds on", name)
	case tip:
		return agent.Prompt{}, fmt.Errorf("there are no commits to review against %q; /review alone reviews the uncommitted changes", name)
	}
	return reviewPrompt(subject, tools.CommandCall("git log --stat "+base+".."+tip+" -- ."), diffCall(base+" "+tip)), nil
}

// fork returns the commit at which two part ways, or "".
func (g gitIn) fork(a, b string) string { return g.commit(g.line("merge-base", a, b)) }
