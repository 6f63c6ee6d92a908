package notebook_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"rein/internal/testkit"
	"rein/internal/textfile/notebook"
)

const twoCells = `{
 "cells": [
  {"cell_type": "markdown", "id": "a", "metadata": {}, "source": "# T\u00e9\n# %% [output]"},
  {"cell_type": "code", "execution_count": 1, "id": "b", "metadata": {}, "source": ["x = 1\n", "x"],
   "outputs": [{"output_type": "stream", "name": "stdout", "text": ["1\r2\n"]}]}
 ],
 "metadata": {}, "nbformat": 4, "nbformat_minor": 5
}`

// FuzzEdit checks that a notebook's own text leaves every byte alone, and that a new cell gets its source and changes no other.
func FuzzEdit(f *testing.F) {
	f.Add(twoCells, "print('<中>')\n\ny")
	f.Add(strings.ReplaceAll(twoCells, "\n", "\r\n"), "")
	f.Add(notebook.Empty, "a\r\n")
	f.Add(`{"cells":[{"cell_type":"raw","source":[]}]}`, "\\")
	f.Fuzz(func(t *testing.T, file, source string) {
		before, err := notebook.Parse(file)
		if err != nil || !utf8.ValidString(file) || !utf8.ValidString(source) || strings.Contains(source, "# %% [") {
			t.Skip()
		}
		same, err := before.Encode(before.Text())
		testkit.Must(t, err)
		testkit.Equal(t, same, file)

		edited, err := before.Encode(before.Text() + "# %% [code cell]\n" + source + "\n")
		testkit.Must(t, err)
		after, err := notebook.Parse(edited)
		testkit.Must(t, err)
		testkit.Equal(t, strings.HasPrefix(after.Text(), before.Text()), true)
		testkit.Equal(t, lastSource(t, edited), source)
	})
}

func lastSource(t *testing.T, file string) string {
	t.Helper()
	var top map[string]json.RawMessage
	var cells []json.RawMessage
	var last struct{ Source []string }
	testkit.Must(t, json.Unmarshal([]byte(file), &top))
	testkit.Must(t, json.Unmarshal(top["cells"], &cells))
	testkit.Must(t, json.Unmarshal(cells[len(cells)-1], &last))
	return strings.Join(last.Source, "")
}
