package knowledge

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"rein/internal/crash"
	"rein/internal/repo"
	"rein/internal/safetext"
	"rein/tools"
)

// HeadlineStart begins every [Situation.Headline].
const HeadlineStart = "Today is "

// StatusWait is the longest that a request should wait for git.
const StatusWait = 400 * time.Millisecond

const (
	statusFresh = time.Second // a status that was prepared longer ago is asked for again
	maxStatus   = 320         // bytes of file names
	maxBranch   = 100
)

// Situation tells what the system prompt leaves out to stay the same from day to day: the date and the state of git.
// It is safe for concurrent use.
type Situation struct {
	Workspace tools.Workspace
	Hidden    func(absPath string) bool // true for a file that must not be named
	Now       func() time.Time
	Wait      time.Duration // a slower git is stopped, and the model goes without its status

	prepared atomic.Pointer[statusRun]
}

// statusRun is one run of git status.
type statusRun struct {
	deadline time.Time
	changes  chan []repo.Change // only the first value is read; nil if git failed or took too long
}

// Headline gives the date and the branch in one line. It starts no process.
func (s *Situation) Headline() string {
	headline := HeadlineStart + s.Now().Format("Monday, 2006-01-02.")
	if branch := repo.Branch(s.Workspace.Root); branch != "" {
		headline += " Git is on " + safetext.Head(safetext.OneLine(branch), maxBranch) + "."
	}
	return headline
}

// Prepare starts git for the next [Situation.Describe], so that it works beside the rest of the start-up.
// Hidden may be set afterwards.
func (s *Situation) Prepare() { s.prepared.Store(s.startGit()) }

// Describe returns the headline, and below it a short git status if git gives one in time.
func (s *Situation) Describe(ctx context.Context) string {
	run := s.prepared.Swap(nil)
	if run == nil || time.Since(run.deadline) > statusFresh {
		run = s.startGit()
	}
	select {
	case changes := <-run.changes:
		return s.Headline() + s.list(changes)
	case <-ctx.Done():
		return s.Headline()
	}
}

func (s *Situation) startGit() *statusRun {
	run := &statusRun{deadline: time.Now().Add(s.Wait), changes: make(chan []repo.Change, 2)}
	root := repo.Root(s.Workspace.Root)
	if root == "" {
		run.changes <- nil
		return run
	}
	ctx, stop := context.WithDeadline(context.Background(), run.deadline)
	context.AfterFunc(ctx, func() { run.changes <- nil }) // without waiting for git to die, which a hung disk can prevent
	go func() {
		defer crash.Guard()
		defer stop()
		if changes, err := repo.Status(ctx, root, s.Workspace.Root); err == nil {
			run.changes <- changes
		}
	}()
	return run
}

// list writes the first changes as `git status --short` would in the workspace.
func (s *Situation) list(changes []repo.Change) string {
	if changes == nil {
		return ""
	} else if len(changes) == 0 {
		return "\nThe working tree is clean."
	}
	var lines strings.Builder
	shown := 0
	for _, change := range changes {
		name, _ := s.Workspace.Rel(change.Path)
		if change.Dir {
			name += "/"
		}
		if strings.ContainsFunc(name, func(c rune) bool { return !strconv.IsGraphic(c) }) { // a line break could pose as more of the note
			name = strconv.QuoteToGraphic(name)
		}
		line := "\n" + change.Code + " " + name
		if lines.Len()+len(line) > maxStatus {
			break
		}
		// A rule such as read(private/**) closes all that is in a folder, and so its name too.
		if !s.Hidden(change.Path) && (!change.Dir || !s.Hidden(filepath.Join(change.Path, "*"))) {
			lines.WriteString(line)
			shown++
		}
	}
	if rest := len(changes) - shown; rest > 0 {
		fmt.Fprintf(&lines, "\n(%d not listed)", rest)
	}
	return "\ngit status at this point:" + lines.String()
}
