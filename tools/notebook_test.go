package tools

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/change"
	"rein/internal/testkit"
	"rein/internal/textfile"
)

const analysis = `{
 "cells": [
  {
   "cell_type": "markdown",
   "id": "title",
   "metadata": {"tags": ["keep"]},
   "source": "# 分析\ncaf\u00e9"
  },
  {
   "cell_type": "code",
   "execution_count": 3,
   "id": "sum",
   "metadata": {},
   "outputs": [
    {"name": "stdout", "output_type": "stream", "text": ["10%\r\u001b[32m42\u001b[0m\n"]},
    {"data": {"image/png": "iVBORw0KGgo="}, "metadata": {}, "output_type": "display_data"},
    {"ename": "KeyError", "evalue": "'a'", "output_type": "error", "traceback": []}
   ],
   "source": [
    "name = \"caf\u00e9\"\n",
    "print(42)"
   ]
  }
 ],
 "metadata": {"scale": 1.50},
 "nbformat": 4,
 "nbformat_minor": 5
}
`

func editArgs(from, to string) string {
	return NewCall("", editFileArgs{Path: "a.ipynb", OldText: from, NewText: to}).Args
}

func writeArgs(path, text string) string { return NewCall("", writeFileArgs{path, text}).Args }

func TestNotebookIsReadAsCells(t *testing.T) {
	long := strings.Replace(analysis, `"10%`, `"`+strings.Repeat(`row\n`, 5000)+`10%`, 1)
	d := newDesk(t, map[string]string{"a.ipynb": analysis, "long.ipynb": long, "broken.ipynb": "<<<<<<< HEAD\n" + analysis})
	d.says("read_file", `{"path":"a.ipynb"}`, "1\t# %% [markdown cell title]\n2\t# 分析\n3\tcafé\n4\t# %% [code cell sum]\n5\tname = \"café\"\n6\tprint(42)\n"+
		"7\t# %% [output]\n8\t#> KeyError: 'a'\n9\t#> 42\n10\t#> [image/png]\n")
	d.says("read_file", `{"path":"long.ipynb"}`, "#> row\n20\t#> [and 4991 more lines]")
	d.says("edit_file", `{"path":"broken.ipynb","old_text":"<<<<<<< HEAD\n","new_text":""}`, "Changed")
	d.holds("broken.ipynb", analysis)
}

func TestNotebookEditLeavesEveryOtherByte(t *testing.T) {
	saved := map[string]func(string) string{
		"as Jupyter does": func(file string) string { return file },
		"on Windows":      func(file string) string { return textfile.BOM + strings.ReplaceAll(file, "\n", "\r\n") },
		"on one line":     func(file string) string { return strings.ReplaceAll(file, "\n", "") },
	}
	for name, save := range saved {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, map[string]string{"a.ipynb": save(analysis)})
			d.says("edit_file", editArgs("42", "\"<a>\")\nprint(7"), "+2 −1", func(file *change.File) {
				testkit.Contains(t, file.New, "print(\"<a>\")\nprint(7)\n# %% [output]")
			})
			want := strings.Replace(analysis, `"print(42)"`, `"print(\"<a>\")\n",`+"\n"+`    "print(7)"`, 1)
			d.holds("a.ipynb", save(want))
			d.says("apply_patch", patchArgs("*** Update File: a.ipynb\n@@\n-# 分析\n+# 结果\n"), "Changed")
			d.holds("a.ipynb", save(strings.Replace(want, `分析\ncaf\u00e9`, `结果\ncafé`, 1)))
		})
	}
}

func TestNotebookGainsAndLosesCells(t *testing.T) {
	d := newDesk(t, map[string]string{"a.ipynb": analysis})
	d.says("edit_file", editArgs("# %% [code cell sum]\n", "# %% [code cell]\nimport os\n# %% [code cell sum]\n"), "+2 −0")
	testkit.Contains(t, testkit.Read(t, d.path("a.ipynb")), "   \"outputs\": [],\n   \"source\": [\n    \"import os\"\n   ]\n  },\n  {\n")
	heading := strings.Split(d.says("read_file", `{"path":"a.ipynb","offset":4,"limit":1}`, "[code cell "), "\n")[0][2:]
	d.says("edit_file", editArgs(heading+"\nimport os\n", ""), "+0 −2")
	d.holds("a.ipynb", analysis)

	d.says("edit_file", editArgs("# %% [output]\n#> KeyError: 'a'\n#> 42\n#> [image/png]\n", ""), "Changed")
	testkit.Contains(t, testkit.Read(t, d.path("a.ipynb")), `"execution_count": null`, `"outputs": [],`)
}

func TestNotebookStaysValid(t *testing.T) {
	d := newDesk(t, map[string]string{"a.ipynb": analysis})
	d.says("read_file", `{"path":"a.ipynb"}`, "notebook")
	d.refuses("edit_file", editArgs("#> [image/png]", "#> [image/png]\nx = 1"), "only be kept or deleted")
	d.refuses("edit_file", editArgs("# %% [markdown cell title]\n", ""), "before the first cell")
	d.refuses("edit_file", editArgs("cell title", "cell sum"), "two cells")
	for _, path := range []string{"a.ipynb", "new.ipynb"} {
		d.refuses("write_file", writeArgs(path, analysis[:90]), "not be a valid notebook")
		d.refuses("write_file", writeArgs(path, `{"a": 1}`), `no list "cells"`)
		d.refuses("write_file", writeArgs(path, strings.Replace(analysis, `"execution_count": 3,`, "", 1)), `in cell 2, "execution_count"`)
		d.refuses("write_file", writeArgs(path, "print(1)\n"), "before the first cell")
	}
	d.holds("a.ipynb", analysis)
	d.says("write_file", writeArgs("new.ipynb", analysis), "Created")
	d.holds("new.ipynb", analysis)
}

func TestNotebookHoldsAnySource(t *testing.T) {
	parts := []string{"\n", "\r\n", `"`, `\`, "中", "x", " ", "# %% [output]", "# %% [code cell]", "#> 1"}
	source := rapid.Map(rapid.SliceOf(rapid.SampledFrom(parts)), func(parts []string) string { return strings.Join(parts, "") })
	type file struct{ Cells []struct{ Source []string } }
	rapid.Check(t, func(t *rapid.T) {
		sources := rapid.SliceOfN(source, 1, 3).Draw(t, "sources")
		var cells []string
		for _, source := range sources {
			quoted, _ := json.Marshal(source)
			cells = append(cells, fmt.Sprintf(`{"cell_type": "raw", "metadata": {}, "source": %s}`, quoted))
		}
		original := `{"cells": [` + strings.Join(cells, " , ") + `]}`
		doc, err := textfile.Codec{}.DecodeFile("a.ipynb", []byte(original))
		testkit.Must(t, err)
		same, err := doc.Encode(doc.Text)
		testkit.Must(t, err)
		testkit.Equal(t, string(same), original)

		blank, _ := textfile.Codec{}.DecodeFile("new.ipynb", nil)
		data, err := blank.Encode(doc.Text)
		var made file
		testkit.Must(t, err, json.Unmarshal(data, &made))
		testkit.Equal(t, len(made.Cells), len(sources))
		for i, cell := range made.Cells {
			testkit.Equal(t, strings.Join(cell.Source, ""), sources[i])
		}
	})
}
