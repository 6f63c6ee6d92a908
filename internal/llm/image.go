package llm

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// MaxImage is the size of the largest image that every service takes: 5 MB in base64.
const MaxImage = 3_750_000

// ErrNoImage reports data of a type that models do not take.
var ErrNoImage = errors.New("it is no PNG, JPEG, GIF or WebP image")

// NewImage names an image by its content, since services refuse one under the wrong type.
func NewImage(data []byte) (Image, error) {
	kind := http.DetectContentType(data)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return Image{}, ErrNoImage
	}
	if len(data) > MaxImage {
		return Image{}, fmt.Errorf("the image is larger than %.2f MB; make a smaller copy", MaxImage/1e6)
	}
	return Image{MediaType: kind, Data: data}, nil
}

func (i Image) dataURL() string {
	return "data:" + i.MediaType + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}
