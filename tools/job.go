package tools

import (
	"context"
	"fmt"
	"time"

	"rein/internal/shell"
)

// A look at a job waits for its next burst of output, which saves the model a step.
const (
	jobPause = 200 * time.Millisecond
	jobWait  = 2 * time.Second
)

type jobArgs struct {
	ID   int      `json:"id"`
	Wait *float64 `json:"wait,omitempty" jsonschema:"seconds, for new output or the end"`
	Stop bool     `json:"stop,omitempty"`
}

func jobTool(sh *shell.Shell) Tool {
	return Define("job", "Read a background command's new output, or stop it.", func(args jobArgs) (*Action, error) {
		job := sh.Job(args.ID)
		if job == nil {
			return nil, fmt.Errorf("there is no job %d: %d started since rein was opened, numbered from 1", args.ID, len(sh.Jobs()))
		}
		wait := jobWait
		if args.Wait != nil {
			wait = seconds(max(0, *args.Wait), maxCommandTimeout)
		}
		title := fmt.Sprint(args.ID)
		if args.Stop {
			title = "stop " + title
		}
		return &Action{Kind: Internal, Title: title, Alters: args.Stop, Run: func(ctx context.Context, _ Grant) (Result, error) {
			if args.Stop {
				job.Stop()
			}
			return observeCommand(job, awaitJob(ctx, job, wait)), nil
		}}, nil
	})
}

func startJob(ctx context.Context, sh *shell.Shell, command shell.Command) (Result, error) {
	job, err := sh.Background(command)
	if err != nil {
		return Result{}, err
	}
	report := awaitJob(ctx, job, jobWait)
	result := observeCommand(job, report)
	if report.Running { // the summary stays on the screen, where a running time would go stale
		result.Summary, result.Job = fmt.Sprint("started job ", job.ID), job
	}
	return result, nil
}

func awaitJob(ctx context.Context, job *shell.Job, wait time.Duration) shell.Report {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	job.Await(ctx, jobPause, jobWait)
	return job.Report()
}
