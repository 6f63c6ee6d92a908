package checkpoint

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rein/internal/repo"
	"rein/internal/textfile"
)

// maxGitList bounds what is read of git's index and its packed refs.
const maxGitList = 256 << 20

// gitState is what a commit, a stash, a switch or a `git add` changes in a repository. Undo leaves all of it, and says so.
// It is read from git's files, since starting git twice for each command would cost more than the rest of a checkpoint.
type gitState struct {
	Branch string `json:"branch,omitempty"` // empty if HEAD is detached
	Commit string `json:"commit,omitempty"`
	Stash  int64  `json:"stash,omitempty"`  // the size of the stash's log
	Staged uint32 `json:"staged,omitempty"` // see repo.StagedSum
	Tables string `json:"tables,omitempty"` // with a reftable, this stands for the branch, the commit and the stash
}

// gitChange is what a command did to one repository.
type gitChange struct {
	Folder string   `json:"folder"` // "." for the repository around the workspace
	Before gitState `json:"before"`
	After  gitState `json:"after"`
}

// repository remembers one repository's state.
type repository struct {
	state gitState
	index os.FileInfo // when state.Staged was worked out
}

// read brings the state up to date. What cannot be read counts as absent.
func (r *repository) read(root string) {
	own, common := repo.GitDir(root), repo.CommonDir(root)
	state := gitState{Commit: repo.Line(own, "HEAD"), Staged: r.state.Staged}
	if ref, attached := strings.CutPrefix(state.Commit, "ref: "); attached {
		state.Branch, state.Commit = strings.TrimPrefix(ref, "refs/heads/"), commitOf(common, ref)
	}
	if state.Branch == ".invalid" {
		state.Tables = repo.Line(common, "reftable/tables.list")
	}
	if log, err := os.Stat(filepath.Join(common, "logs/refs/stash")); err == nil {
		state.Stash = log.Size()
	}
	// Git renames a new index into place, so the same file with the same time has the same entries.
	index, err := os.Stat(filepath.Join(own, "index"))
	if err != nil || !os.SameFile(index, r.index) || !index.ModTime().Equal(r.index.ModTime()) || index.Size() != r.index.Size() {
		entries, _ := textfile.ReadFile(filepath.Join(own, "index"), maxGitList)
		state.Staged = repo.StagedSum(common, entries)
	}
	r.state, r.index = state, index
}

// commitOf is empty for a branch that has no commit yet.
func commitOf(common, ref string) string {
	if commit := repo.Line(common, ref); commit != "" {
		return commit
	}
	packed, _ := textfile.ReadFile(filepath.Join(common, "packed-refs"), maxGitList)
	before, _, found := bytes.Cut(packed, []byte(" "+ref+"\n"))
	if !found {
		return ""
	}
	return string(before[bytes.LastIndexByte(before, '\n')+1:])
}

// note says what undo leaves of the change. It is empty if there is nothing.
func (c gitChange) note() string {
	var left []string
	before, after := c.Before, c.After
	if before.Branch != after.Branch && before != (gitState{}) {
		left = append(left, "the switch to "+cmp.Or(after.Branch, "a detached HEAD"))
	}
	if before.Commit != after.Commit && after.Commit != "" {
		head := fmt.Sprintf("HEAD at commit %.7s", after.Commit)
		if before.Commit != "" {
			head += fmt.Sprintf(" (it was at %.7s)", before.Commit)
		}
		left = append(left, head)
	}
	if before.Stash != after.Stash {
		left = append(left, "the change to the stash")
	}
	if before.Tables != after.Tables {
		left = append(left, "any commit, stash or switch of branch")
	}
	if before.Staged != after.Staged {
		left = append(left, "what was staged in the index")
	}
	if len(left) == 0 {
		return ""
	}
	where := ""
	if c.Folder != "." {
		where = " in " + c.Folder
	}
	return fmt.Sprintf("Undo does not cover what these commands did to git%s, so this is left as it is: %s.", where, strings.Join(left, ", "))
}
