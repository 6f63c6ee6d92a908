// Package webpage turns what a web server sent into text for a model: HTML into Markdown, and other text as it is.
package webpage

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// Text returns the text of a response's body. Links are made absolute against address.
func Text(ctx context.Context, body []byte, contentType string, address *url.URL) (string, error) {
	sniffed := http.DetectContentType(body)
	media, _, _ := mime.ParseMediaType(cmp.Or(contentType, sniffed))
	binary := !strings.HasPrefix(sniffed, "text/") && !utf8.Valid(body) && !strings.HasPrefix(media, "text/")
	// Left to guess, the library takes UTF-8 that starts with 1 KB of ASCII for Windows-1252.
	if encoding, _, certain := charset.DetermineEncoding(body, contentType); certain || !utf8.Valid(body) {
		body, _ = encoding.NewDecoder().Bytes(body) // what it cannot decode becomes U+FFFD
	}
	if binary || media == "application/pdf" || bytes.IndexByte(body, 0) >= 0 {
		return "", fmt.Errorf("the content is not text (%s); to save it, use a command such as curl -O", media)
	}
	text := strings.TrimPrefix(strings.ToValidUTF8(string(body), "\uFFFD"), "\uFEFF")
	if media != "text/html" && media != "application/xhtml+xml" {
		return text, nil
	}
	return markdown(ctx, text, address)
}
