package llm

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"rein/internal/safetext"
)

// A mend changes the dialect after a request has failed, and reports false if there was nothing to change.
type mend func(*dialect, Request, *Error) bool

// adapt applies the first of the [quirks] that may avoid a fault.
func (d *dialect) adapt(fault *Error, request Request) (notice string, ok bool) {
	if !fault.adaptable {
		return "", false
	}
	for _, q := range quirks {
		if q.matches(fault, d.protocol) && q.mend(d, request, fault) {
			return strings.Replace(q.notice, "WORDS", fault.Words, 1), true
		}
	}
	return "", false
}

func (q quirk) matches(fault *Error, protocol Protocol) bool {
	return (q.protocol == "" || q.protocol == protocol) &&
		(!q.invalid || fault.Status == http.StatusBadRequest || fault.Status == http.StatusUnprocessableEntity) &&
		(q.words == nil || fault.says(q.words...)) &&
		(q.when == nil || q.when(fault))
}

func saysMissing(e *Error) bool { return e.says("missing", "passed back", "required") }
func notStale(e *Error) bool    { return !e.says(staleWords...) }
func notBusy(e *Error) bool     { return e.Status != http.StatusTooManyRequests }

func adopt(h habit) mend {
	return func(d *dialect, _ Request, _ *Error) bool {
		changed := !d.has(h)
		d.habits |= h
		return changed
	}
}

func abandon(h habit) mend {
	return func(d *dialect, _ Request, _ *Error) bool {
		changed := d.has(h)
		d.habits &^= h
		return changed
	}
}

// dropOptional applies only until the model has answered once.
func dropOptional(d *dialect, request Request, fault *Error) bool {
	return !d.proven && abandon(optional)(d, request, fault)
}

const reminderText = "[rein] Your tool call did not arrive as a call, so nothing ran. " +
	"Make it again through tool calling, with valid JSON arguments, and not in the text of your reply. " +
	"If it was only an example, give your answer again with the example in a code fence."

// remind shows the model what it wrote, once. Neither message joins the history, where it would be an example to follow.
func remind(d *dialect, _ Request, fault *Error) bool {
	if d.reminder != nil || d.textCalls {
		return false
	}
	d.reminder = []Message{{Role: Assistant, Text: safetext.Ends(fault.miscall.said, 2000)}, {Role: User, Text: reminderText}}
	return true
}

func useResponses(d *dialect, _ Request, _ *Error) bool {
	d.protocol, d.proven = Responses, false
	return true
}

func useTextCalls(d *dialect, request Request, _ *Error) bool {
	if d.textCalls || len(request.Tools) == 0 {
		return false
	}
	d.textCalls, d.reminder = true, nil
	return true
}

func halveOutput(d *dialect, _ Request, _ *Error) bool {
	sent := d.protocol == Messages || d.protocol == Chat && d.has(statedOutput)
	if !sent || d.defaultOutput <= smallestOutput {
		return false
	}
	d.defaultOutput /= 2
	return true
}

func dropTemperature(d *dialect, _ Request, _ *Error) bool {
	changed := d.temperature != nil
	d.temperature = nil
	return changed
}

func addVersion(d *dialect, _ Request, _ *Error) bool {
	if d.protocol == Messages || hasVersion(d.base.Path) {
		return false
	}
	d.base.Path += "/v1"
	return true
}

func dropNatives(d *dialect, request Request, _ *Error) bool {
	var natives []*Native
	for _, message := range request.Messages {
		if message.Native != nil {
			natives = append(natives, message.Native)
		}
	}
	return extend(&d.staleNatives, natives)
}

// dropImages leaves out the PDFs first, since far fewer models take those, and the pictures only if that does not help.
func dropImages(d *dialect, request Request, fault *Error) bool {
	return dropPDFs(d, request, fault) || extend(&d.refusedImages, imagesIn(request))
}

func dropPDFs(d *dialect, request Request, _ *Error) bool {
	return extend(&d.refusedImages, slices.DeleteFunc(imagesIn(request), func(image *Image) bool { return !image.IsPDF() }))
}

func imagesIn(request Request) (images []*Image) {
	for _, message := range request.Messages {
		for i := range message.Images {
			images = append(images, &message.Images[i])
		}
	}
	return images
}

// extend replaces a set by a copy that has the members too, and reports whether it grew.
func extend[T comparable](set *map[T]bool, members []T) bool {
	before, grown := len(*set), map[T]bool{}
	maps.Copy(grown, *set)
	for _, member := range members {
		grown[member] = true
	}
	*set = grown
	return len(grown) > before
}
