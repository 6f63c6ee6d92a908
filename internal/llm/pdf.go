package llm

import (
	"bytes"
	"cmp"
	"fmt"
)

const (
	// PDFSignature is how a PDF starts.
	PDFSignature = "%PDF-"
	// MaxPDF is the size of the largest PDF that is sent. It goes along with every later request.
	MaxPDF = 10_000_000

	pdfType      = "application/pdf"
	pdfName      = "document.pdf" // OpenAI wants a name; the text beside it has the real one
	maxPages     = 100            // the most that Anthropic takes
	usualPage    = 100_000        // bytes
	pageTokens   = 2000           // its text and its picture
	pdfLeftOut   = "\n[The PDF was left out: this model did not accept it. Get its text with a command.]"
	imageLeftOut = "\n[An image was left out: this model did not accept it.]"
)

// NewPDF returns a document that travels as images do.
func NewPDF(data []byte) (Image, error) {
	count := func(name string) int {
		return bytes.Count(data, []byte("/Type/"+name)) + bytes.Count(data, []byte("/Type /"+name))
	}
	// Where the pages are listed in compressed form, the size must do.
	pages := cmp.Or(count("Page")-count("Pages"), min(len(data)/usualPage+1, maxPages))
	if pages > maxPages {
		return Image{}, fmt.Errorf("it has more than %d pages", maxPages)
	}
	return Image{MediaType: pdfType, Data: data, Pages: pages}, nil
}

// IsPDF tells a document from a picture.
func (i Image) IsPDF() bool { return i.MediaType == pdfType }

func (i Image) tokens() int { return cmp.Or(i.Pages*pageTokens, imageTokens) }

// leftOut is what the model reads in the place of what its server refused.
func (i Image) leftOut() string {
	if i.IsPDF() {
		return pdfLeftOut
	}
	return imageLeftOut
}
