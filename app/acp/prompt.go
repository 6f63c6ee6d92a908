package acp

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	sdk "github.com/coder/acp-go-sdk"

	"rein/agent"
	"rein/internal/llm"
	"rein/tools"
)

// promptOf joins the blocks of a message. Each attachment leaves its name in the text, where the user put it.
func (s *session) promptOf(blocks []sdk.ContentBlock) (prompt agent.Prompt, err error) {
	var text strings.Builder
	for i, block := range blocks {
		var part string
		switch {
		case block.Text != nil:
			part = block.Text.Text
		case block.ResourceLink != nil:
			part = s.link(&prompt, block.ResourceLink.Uri)
		case block.Image != nil:
			part, err = s.attachData(&prompt, fmt.Sprintf("image-%d", len(prompt.Attachments)+1), block.Image.Data)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			resource := block.Resource.Resource.TextResourceContents
			part = s.attach(&prompt, resource.Uri, agent.Attachment{Text: resource.Text})
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			resource := block.Resource.Resource.BlobResourceContents
			part, err = s.attachData(&prompt, resource.Uri, resource.Blob)
		default:
			err = errors.New("rein takes text, images and files, but no audio")
		}
		if err != nil {
			return prompt, err
		}
		if i > 0 && strings.TrimRightFunc(text.String(), unicode.IsSpace) == text.String() && strings.TrimLeftFunc(part, unicode.IsSpace) == part {
			text.WriteByte(' ')
		}
		text.WriteString(part)
	}
	prompt.Text = strings.TrimLeft(strings.TrimRightFunc(text.String(), unicode.IsSpace), "\r\n")
	prompt.Label = prompt.Text
	switch {
	case prompt.Text == "":
		err = errors.New("the message is empty")
	case len(prompt.Text) > agent.MaxPrompt:
		err = errors.New("the message is over 8 MiB; save it to a file and name that")
	}
	return prompt, err
}

// place is what a URI points at.
type place struct {
	name         string // as the user would write it
	path         string // empty unless it is a file on this machine
	first, count int    // lines; zero sets no bound
}

// placeOf reads file:///a/b.go, with lines as in #L3, #L3:9 or #L3-L9.
func (s *session) placeOf(uri string) place {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" || address.Host != "" && address.Host != "localhost" {
		return place{name: uri}
	}
	path := filepath.FromSlash(address.Path)
	if drive := strings.TrimPrefix(path, `\`); filepath.VolumeName(drive) != "" { // file:///C:/a
		path = drive
	}
	found := place{path: path}
	found.name, _ = s.app.Workspace.Rel(s.app.Workspace.Resolve(path).Real)
	if lines, ok := strings.CutPrefix(address.Fragment, "L"); ok {
		from, to, _ := strings.Cut(strings.Replace(lines, ":", "-", 1), "-")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(strings.TrimPrefix(to, "L"))
		if first > 0 {
			found.first, found.count = first, max(last-first, 0)+1
			found.name += fmt.Sprintf(":%d-%d", first, first+found.count-1)
		}
	}
	return found
}

// link has rein read a file or list a folder. Any other address is left for the model to fetch.
func (s *session) link(prompt *agent.Prompt, uri string) (mention string) {
	at := s.placeOf(uri)
	if at.path == "" {
		return uri
	}
	switch {
	case s.app.IsFolder(at.path):
		prompt.Calls = append(prompt.Calls, tools.ListCall(at.path))
	case s.app.IsImage(at.path):
		prompt.Images = append(prompt.Images, at.path)
	default:
		prompt.Calls = append(prompt.Calls, tools.AttachCall(at.path, at.first, at.count))
	}
	return "@" + at.name
}

func (s *session) attach(prompt *agent.Prompt, uri string, attachment agent.Attachment) (mention string) {
	at := s.placeOf(uri)
	if attachment.Name = at.name; at.path != "" {
		attachment.Paths = []tools.Path{s.app.Workspace.Resolve(at.path)}
		attachment.Text = s.app.Secrets().MaskFile(at.path, attachment.Text)
	}
	prompt.Attachments = append(prompt.Attachments, attachment)
	return "@" + at.name
}

// attachData attaches an image, a PDF or a text, whichever the content is.
func (s *session) attachData(prompt *agent.Prompt, uri, encoded string) (mention string, err error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "", fmt.Errorf("cannot attach %s: it is not base64", uri)
	}
	image, err := llm.NewImage(data)
	if strings.HasPrefix(string(data), "%PDF-") {
		image, err = llm.NewPDF(data)
	}
	if err == nil {
		return s.attach(prompt, uri, agent.Attachment{Text: "[" + image.MediaType + "]", Images: []llm.Image{image}}), nil
	}
	if text, ok := s.app.Settings.Tools.Codec.Text(data); ok && errors.Is(err, llm.ErrNoImage) {
		return s.attach(prompt, uri, agent.Attachment{Text: cmp.Or(text, "[empty]")}), nil
	}
	return "", fmt.Errorf("cannot attach %s: %w", uri, err)
}
