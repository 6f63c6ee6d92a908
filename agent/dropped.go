package agent

import (
	"context"
	"errors"

	"rein/tools"
)

// attachDropped reads an image that the user dropped, wherever it lies. That consent is for an image alone:
// if the file has become something else while the message was queued, nothing of it is shown.
func (l *loop) attachDropped(ctx context.Context, path string) {
	s := l.newStep(l.conversation.nextStep(), tools.AttachCall(path, 0, 0))
	s.byUser, s.attached = true, true
	if s.prepare(); s.unprepared == nil {
		read := s.action.Run
		s.action.Run = func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			result, err := read(ctx, grant)
			if err == nil && (len(result.Images) == 0 || result.Images[0].IsPDF()) {
				return tools.Result{}, errors.New("the dropped file is no longer an image")
			}
			return result, err
		}
	}
	s.perform(ctx)
}
