package acp

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"math"
	"slices"

	sdk "github.com/coder/acp-go-sdk"
)

const (
	maxMessage     = 10<<20 - 2 // the library hangs up on a longer line
	oversizeMethod = "_rein/oversize"
)

var errOversize = &sdk.RequestError{Code: codeInvalid, Message: "the message is over 10 MiB: attach a smaller image, or name the file's path"}

// copyMessages passes on the editor's lines. One that is too long fails alone, and the other conversations go on.
func copyMessages(to io.Writer, from io.Reader) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() {
		line := lines.Bytes()
		if len(line) > maxMessage {
			line = standIn(line)
		}
		if _, err := to.Write(append(slices.Clip(line), '\n')); err != nil {
			return err
		}
	}
	return lines.Err()
}

// standIn returns a short message with the same id: a request that will be refused, or a response that failed.
func standIn(line []byte) []byte {
	var message struct {
		ID     json.RawMessage   `json:"id,omitempty"`
		Method string            `json:"method,omitempty"`
		Error  *sdk.RequestError `json:"error,omitempty"`
	}
	if json.Unmarshal(line, &message) != nil {
		return nil
	}
	if message.Method != "" {
		message.Method = oversizeMethod
	} else {
		message.Error = errOversize
	}
	short, _ := json.Marshal(message) // it was just read from JSON
	return short
}

func (*server) HandleExtensionMethod(_ context.Context, method string, _ json.RawMessage) (any, error) {
	if method == oversizeMethod {
		return nil, errOversize
	}
	return nil, sdk.NewMethodNotFound(method)
}
