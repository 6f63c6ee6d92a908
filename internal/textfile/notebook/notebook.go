// Package notebook shows a Jupyter notebook as text, and writes a change of that text back into its JSON.
//
//	# %% [markdown cell 7f3a]
//	A title
//	# %% [code cell 91bc]
//	print(6 * 7)
//	# %% [output]
//	#> 42
//
// A cell's label is its id or, in notebooks from before ids, its number. A heading with no label starts a new cell.
package notebook

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Empty is a notebook with no cells, laid out as Jupyter does.
const Empty = "{\n \"cells\": [],\n \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 5\n}\n"

// Help tells a model how to edit the text.
const Help = `This is a notebook, shown as cells. Edit it as this text. A line "# %% [code cell]" or "# %% [markdown cell]" ` +
	"starts a new cell. Outputs are shortened, and can only be deleted."

// Notebook is a file in nbformat 4.
type Notebook struct {
	file  string
	top   container
	list  container // the cells
	cells []cell
}

type cell struct {
	section
	fields container
}

// Parse reads whatever has cells with a type and a source, even if Jupyter would miss something else.
func Parse(file string) (*Notebook, error) {
	n := &Notebook{file: file}
	if err := checkSyntax(file); err != nil {
		return nil, fmt.Errorf("it is no JSON object: %w", err)
	}
	n.top = open(value{text: file})
	cells := n.top.get("cells")
	if !strings.HasPrefix(cells.text, "[") {
		return nil, errors.New(`it has no list "cells"`)
	}
	n.list = open(cells)
	labels := map[string]bool{}
	for i, item := range n.list.items {
		c := cell{fields: open(item)}
		source, ok := c.fields.get("source").joined()
		if c.kind, _ = c.fields.get("cell_type").joined(); !ok || !slices.Contains([]string{"code", "markdown", "raw"}, c.kind) {
			return nil, fmt.Errorf("cell %d needs a source, and a cell_type of code, markdown or raw", i+1)
		}
		if c.label, _ = c.fields.get("id").joined(); c.label == "" || strings.ContainsAny(c.label, "] \r\n") {
			c.label = strconv.Itoa(i + 1)
		}
		for labels[c.label] { // a merge can leave an id twice
			c.label += "-" + strconv.Itoa(i+1)
		}
		labels[c.label] = true
		c.source, c.output = source, showOutputs(c.fields.get("outputs"))
		n.cells = append(n.cells, c)
	}
	return n, nil
}

// checkSyntax allows NaN and Infinity, which JSON lacks, since Python writes them into outputs.
func checkSyntax(file string) error {
	err := json.Unmarshal([]byte(file), &struct{}{})
	if err != nil {
		err = json.Unmarshal([]byte(strings.NewReplacer("NaN", "0", "Infinity", "0").Replace(file)), &struct{}{})
	}
	return err
}

// Text returns the cells, with short outputs.
func (n *Notebook) Text() string {
	var text strings.Builder
	for _, c := range n.cells {
		c.writeTo(&text)
	}
	return text.String()
}

// check fails unless a file has all that nbformat 4 requires of a notebook and its cells.
func check(file string) error {
	n, err := Parse(file)
	if err != nil {
		return err
	}
	if n.top.get("nbformat").text != "4" {
		return errors.New(`"nbformat" must be 4`)
	}
	if err := n.top.needs("nbformat_minor", "metadata"); err != nil {
		return err
	}
	for i, c := range n.cells {
		keys := []string{"metadata"}
		if c.kind == "code" {
			keys = append(keys, "outputs", "execution_count")
		}
		if err := c.fields.needs(keys...); err != nil {
			return fmt.Errorf("in cell %d, %w", i+1, err)
		}
	}
	return nil
}

// needs fails unless each key is there, with a value of the type that nbformat gives it.
func (c container) needs(keys ...string) error {
	starts := map[string]string{"metadata": "{", "outputs": "[", "nbformat_minor": "0123456789", "execution_count": "0123456789n"}
	for _, key := range keys {
		if text := c.get(key).text; text == "" || !strings.Contains(starts[key], text[:1]) {
			return fmt.Errorf("%q is missing or of the wrong type", key)
		}
	}
	return nil
}
