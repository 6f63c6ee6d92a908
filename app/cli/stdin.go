package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"rein/agent"
	"rein/app"
	"rein/internal/safetext"
	"rein/internal/textfile"
)

// pipedInput returns the text on stdin, unless that is a terminal.
func pipedInput(ctx context.Context, codec textfile.Codec) (string, error) {
	if isTerminal(os.Stdin) {
		return "", nil
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(os.Stdin, agent.MaxPrompt+1))
		done <- err
	}()
	defer time.AfterFunc(3*time.Second, func() {
		warn("waiting for the piped input to end; if there is none, add </dev/null")
	}).Stop()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("cannot read the piped input: %w", err)
		}
	}
	if len(data) > agent.MaxPrompt {
		return "", app.Usage(errors.New("the piped input is larger than 8 MiB: save it to a file, and name the file in the prompt"))
	}
	doc, err := codec.Decode(data)
	if err != nil {
		return "", app.Usage(errors.New("the piped input is not text"))
	}
	if doc.Foreign {
		warn("the piped input is " + textfile.ForeignAdvice)
	}
	return strings.ToValidUTF8(safetext.Newlines(doc.Text), "\ufffd"), nil
}
