package agent

import (
	"errors"
	"slices"
	"strings"

	"rein/agent/history"
	"rein/internal/checkpoint"
)

const filesKeptNote = "The user took back some later messages, but kept the changes that you made to files for them. " +
	"Read a file again before you rely on it."

// Messages returns the user's messages, oldest first. Each is a Prompted event.
func (a *Agent) Messages() (messages []Event, err error) {
	err = a.whileIdle(func() error {
		_, path := a.Conversation()
		if path == "" {
			return nil
		}
		past, err := ReadConversation(path, a.options.Secrets)
		messages = messagesOf(past)
		return err
	})
	return messages, err
}

func messagesOf(events []Event) []Event {
	return slices.DeleteFunc(events, func(event Event) bool { return event.Kind != Prompted })
}

// RewindMessage plans to take files and conversation back to before one of [Agent.Messages], counted from 1.
func (a *Agent) RewindMessage(number int) (*Restore, error) {
	step := 1 // the first after the message, whether it was ever taken or not
	restore, err := a.preview(func() (*checkpoint.Restore, error) {
		c := a.current()
		contents, err := history.Read[Event](c.file.Path)
		if err != nil {
			return nil, err
		}
		messages := messagesOf(withoutRewound(slices.Clone(contents.Records)))
		if number < 1 || number > len(messages) {
			return nil, errors.New("the conversation has no such message")
		}
		// Steps that an earlier rewind took back count too, since their changes may have been kept.
		for _, event := range contents.Records {
			if event.Kind == Prompted && event.Time.Equal(messages[number-1].Time) {
				break
			}
			if event.begins() {
				step = max(step, event.Step+1)
			}
		}
		return c.filesBefore(step)
	})
	if err == nil {
		restore.Step, restore.Message = step, number
	}
	return restore, err
}

// KeepFiles leaves only the conversation for a rewind to take back.
func (r *Restore) KeepFiles() { r.files, r.filesKept = nil, true }

// eventsBeforeMessage also drops the notes that came with the message, since the next one brings its own.
func eventsBeforeMessage(events []Event, number int) []Event {
	for at, event := range events {
		if event.Kind != Prompted {
			continue
		}
		if number--; number == 0 {
			for at > 0 && events[at-1].opensMessage() {
				at--
			}
			return events[:at]
		}
	}
	return events
}

func (e Event) opensMessage() bool {
	return e.Kind == Noted && e.Text != filesKeptNote && !strings.HasPrefix(e.Text, instructionsNote)
}
