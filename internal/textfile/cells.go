package textfile

import (
	"path/filepath"
	"strings"

	"rein/internal/textfile/notebook"
)

// DecodeFile is [Codec.Decode] for a file whose name is known: the text of a notebook is its cells.
// A broken notebook, as after a merge, is plain text, so that it can be mended. A new or empty one has no cells yet.
func (c Codec) DecodeFile(name string, data []byte) (Document, error) {
	doc, err := c.Decode(data)
	if err != nil || doc.Foreign || !strings.EqualFold(filepath.Ext(name), ".ipynb") {
		return doc, err
	}
	if doc.Text == "" {
		doc, _ = c.Decode([]byte(notebook.Empty))
	}
	parsed, fault := notebook.Parse(doc.Text)
	if doc.BrokenNotebook = fault; fault == nil {
		doc = Document{Text: parsed.Text(), cells: &cells{parsed, doc}}
	}
	return doc, nil
}

// IsNotebook reports whether the text is a notebook's cells.
func (d Document) IsNotebook() bool { return d.cells != nil }

// cells is a notebook, and the JSON that it was read from.
type cells struct {
	notebook *notebook.Notebook
	json     Document
}

func (c *cells) encode(text string) ([]byte, error) {
	file, err := c.notebook.Encode(text)
	if err != nil {
		return nil, err
	}
	return c.json.Encode(file)
}
