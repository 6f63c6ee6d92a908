package agent

import (
	"context"
	"fmt"
	"path/filepath"

	"rein/internal/change"
	"rein/internal/llm"
	"rein/tools"
)

// Attachment is content that an editor sends with a message: a pasted image, a selection or a whole buffer.
type Attachment struct {
	Name   string
	Paths  []tools.Path // the file that it comes from, if any; a rule that denies reading it holds
	Text   string
	Images []llm.Image
}

// attach adds an attachment as a step of the user's, so that it is masked, bounded, saved and trimmed like any output.
func (l *loop) attach(ctx context.Context, attachment Attachment) {
	s := l.newStep(l.conversation.nextStep(), tools.NewCall("attach", map[string]string{"name": attachment.Name}))
	s.byUser, s.attached = true, true
	s.action = &tools.Action{Kind: tools.Internal, Title: attachment.Name, Paths: attachment.Paths}
	if len(attachment.Paths) > 0 {
		s.action.Kind = tools.Read
	}
	s.action.Run = func(context.Context, tools.Grant) (tools.Result, error) {
		return tools.Result{Text: attachment.Text, Images: attachment.Images}, nil
	}
	s.perform(ctx)
}

// FirstUnsaved returns the path of a file that has unsaved changes in the user's editor, or "" if none has.
func (a *Agent) FirstUnsaved(ctx context.Context, files []change.File) string {
	for _, file := range files {
		for _, path := range []string{file.From, file.Path} {
			if path != "" && ctx.Err() == nil && a.options.Unsaved.Has(filepath.Join(a.options.Folder, path)) {
				return path
			}
		}
	}
	return ""
}

// spareUnsaved fails if writing the files would go underneath unsaved changes. The user may type while a review is open,
// so this comes after the answer.
func (a *Agent) spareUnsaved(ctx context.Context, files []change.File) error {
	if path := a.FirstUnsaved(ctx, files); path != "" {
		return fmt.Errorf("cannot change %s: %w", path, tools.ErrUnsaved)
	}
	return ctx.Err()
}
