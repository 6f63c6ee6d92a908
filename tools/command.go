package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"rein/internal/safetext"
	"rein/internal/shell"
)

// maxCommandTimeout is the most that the model can ask for.
const maxCommandTimeout = time.Hour

// reviewedOutput is how many bytes of a rehearsal's output its review shows.
const reviewedOutput = 4 << 10

type commandArgs struct {
	Command     string  `json:"command"`
	Cwd         string  `json:"cwd,omitempty"`
	Timeout     float64 `json:"timeout,omitempty" jsonschema:"seconds"`
	Background  bool    `json:"background,omitempty" jsonschema:"for servers and watchers; see job"`
	Unsandboxed bool    `json:"unsandboxed,omitempty" jsonschema:"only after the sandbox blocked it; asks the user"`
}

// Commands returns run_cmd and job. A command ends after timeout unless its call gives another.
func Commands(sh *shell.Shell, workspace Workspace, timeout time.Duration) []Tool {
	const description = "Run a bash command. Each call starts anew in cwd or the workspace, with no terminal or input: pass flags that skip prompts."
	run := Define(RunTool, description, func(args commandArgs) (*Action, error) {
		dir, err := workspace.startingFolder(args.Cwd)
		if err := errors.Join(shell.Validate(args.Command), sh.Check(), err); err != nil {
			return nil, err
		}
		limit := timeout
		if args.Timeout > 0 {
			limit = seconds(args.Timeout, max(timeout, maxCommandTimeout))
		}
		action := &Action{Kind: Run, Background: args.Background, Unsandboxed: args.Unsandboxed}
		if dir != workspace.Root {
			action.Dir = dir
			action.Folder, _ = workspace.Rel(dir)
		}
		action.SetCommand(args.Command)
		action.Run = func(ctx context.Context, grant Grant) (Result, error) {
			if now, err := workspace.startingFolder(args.Cwd); err != nil || now != dir {
				return Result{}, cmp.Or(err, errMoved)
			}
			command := shell.Command{Text: grant.Command, Dir: dir, Confine: grant.Confine}
			if args.Background {
				return startJob(ctx, sh, command)
			}
			return runCommand(ctx, sh, command, limit, grant.Progress)
		}
		return action, nil
	})
	return []Tool{run, jobTool(sh)}
}

// SetCommand gives an action its command, and a title that says where that runs.
func (a *Action) SetCommand(command string) {
	a.Command, a.Title = command, command
	if a.Folder != "" {
		a.Title = "(in " + a.Folder + ") " + command
	}
}

// startingFolder returns the real path of a command's cwd.
func (w Workspace) startingFolder(cwd string) (string, error) {
	if err := checkPath(cwd); err != nil || cwd == "" {
		return w.Root, err
	}
	dir := w.Resolve(cwd).Real
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("cwd %q is not a folder. Give one that exists, relative to the workspace, or leave cwd out", cwd)
	}
	return dir, nil
}

func seconds(count float64, most time.Duration) time.Duration {
	return time.Duration(min(count, most.Seconds()) * float64(time.Second))
}

func runCommand(ctx context.Context, sh *shell.Shell, command shell.Command, limit time.Duration, progress func(string)) (Result, error) {
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	job, err := sh.Run(timed, command, progress)
	if err != nil {
		return Result{}, err
	}
	report := job.Report()
	result := observeCommand(job, report)
	if command.Confine == shell.Sealed {
		result.Sealed = &Sealed{
			Copy: job.Copy(), End: safetext.Tail(commandOutput(report.Output), reviewedOutput), Status: report.Status, Stopped: report.Stopped,
			Withheld: job.Withheld(),
		}
	}
	switch {
	case !report.Stopped:
	case timed.Err() == nil && result.Sealed != nil: // it was stuck on a wall, or past a limit
		result.Failed = true
	case ctx.Err() == nil && timed.Err() != nil:
		result.Summary, result.Failed = "timed out", true
		result.Text += fmt.Sprintf("\n[Timed out after %s. Give a longer timeout, or set background for a server or watcher.]", limit)
	default:
		result.Summary, result.Failed = "interrupted", true
		result.Text += "\n[Interrupted before it finished.]"
	}
	return result, nil
}

// observeCommand words a report for the model: the output, then how the command stands.
func observeCommand(job *shell.Job, report shell.Report) Result {
	output := commandOutput(report.Output)
	result := Result{Summary: fmt.Sprint("exit ", report.Status), Failed: report.Status != 0 && !report.Stopped}
	switch {
	case report.Running:
		result.Summary = "running for " + time.Since(job.Started).Round(time.Second).String()
	case report.Stopped:
		result.Summary = "stopped"
	}
	if job.ID != 0 {
		result.Summary = fmt.Sprintf("job %d: %s", job.ID, result.Summary)
	}
	result.Text = cmp.Or(output, NoOutput)
	if report.Overwritten > 0 {
		result.Text += fmt.Sprintf(overwrittenNote, report.Overwritten)
	}
	result.Text += summaryLine(result.Summary)
	if report.Leftovers {
		result.Text += leftoversNote
	}
	switch {
	case job.Confine == shell.InWorkspace && looksBlocked(output):
		result.Text += confinedNote
	// Reading a log may show those words too. But sort and tac need a temporary file, and a pipe hides that they failed.
	case job.Confine == shell.ReadOnly && looksBlocked(output) && (result.Failed || strings.Contains(output, " create temp")):
		result.Text += readOnlyNote
	}
	return result
}

// NoOutput stands in a result for output that was empty.
const NoOutput = "[no output]"

func summaryLine(summary string) string { return "\n[" + summary + "]" }

// CutAtSummary takes a command's result apart again: "ok\n[exit 0]\n[A note.]" is the output "ok" and the notes "\n[A note.]".
// Any other result is all output.
func CutAtSummary(result, summary string) (output, notes string) {
	line := summaryLine(summary)
	if at := strings.LastIndex(result, line); at >= 0 && summary != "" {
		return result[:at], result[at+len(line):]
	}
	return result, ""
}

const (
	overwrittenNote = "\n[%d bytes that carriage returns overwrote are left out, as for a progress bar. " +
		`To see them, pipe the output through tr '\r' '\n'.]`
	leftoversNote = "\n[Processes that it left running were ended. To keep one running, set background and leave out the &.]"
	confinedNote  = "\n[The sandbox may have blocked this: it lets a command write only to the workspace, temporary folders and " +
		"build caches. " + leaveSandbox
	readOnlyNote = "\n[The sandbox may have blocked this: it ran as a read-only command, which cannot write or connect. " + leaveSandbox
	leaveSandbox = "If more is needed, run it again with unsandboxed, which asks the user.]"
)

var refusals = []string{
	"permission denied", "operation not permitted", "eacces", "no new privileges", "cross-device link", "out of pty devices",
	"权限不够", "拒絕不符權限",
}

// looksBlocked finds the words of a refusal, which is the only trace that the sandbox leaves.
func looksBlocked(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc(refusals, func(sign string) bool { return strings.Contains(output, sign) })
}

// commandOutput turns raw output into text that leaves room in a result for the notes.
func commandOutput(raw shell.Output) string {
	const headRoom, tailRoom = 8 << 10, MaxResult - 9<<10
	clean := func(text string) string {
		return safetext.Clean(safetext.ReturnsAsNewlines(strings.ToValidUTF8(text, "\uFFFD")))
	}
	head, tail := clean(raw.Head), strings.TrimRight(clean(raw.Tail), "\n")
	omitted := raw.Omitted + int64(len(head)+len(tail))
	if raw.Omitted == 0 {
		if len(tail) <= headRoom+tailRoom {
			return tail
		}
		head = tail // bytes that are not text have made it grow
	}
	head, tail = head[:min(len(head), headRoom)], tail[max(0, len(tail)-tailRoom):]
	// Cut between lines or words.
	if end := strings.LastIndexAny(head, "\n "); end > len(head)/2 {
		head = head[:end]
	}
	if start := strings.IndexAny(tail, "\n "); start < len(tail)/2 {
		tail = tail[start+1:]
	}
	head, tail = strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
	omitted -= int64(len(head) + len(tail))
	const note = "[%d bytes left out. To see them, filter the output with grep, or send it to a file and read that.]"
	return head + "\n" + fmt.Sprintf(note, omitted) + "\n" + tail
}
