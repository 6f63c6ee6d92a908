package tools

import (
	"fmt"
	"io"

	"rein/internal/llm"
	"rein/internal/textfile"
)

func isPDF(file io.ReaderAt) bool {
	head := make([]byte, len(llm.PDFSignature))
	_, err := file.ReadAt(head, 0)
	return err == nil && string(head) == llm.PDFSignature
}

// readPDF always says how to get the text, because some servers drop a PDF without a word.
func readPDF(file io.Reader, size int64) (Result, error) {
	const advice = "run `pdftotext -layout FILE -` (from poppler; -f and -l choose pages), or use Python's pypdf"
	if size > llm.MaxPDF {
		return Result{}, fmt.Errorf("the PDF is larger than %d MB. For its text, %s", llm.MaxPDF/1_000_000, advice)
	}
	data, err := textfile.ReadAll(file, size)
	if err != nil {
		return Result{}, err
	}
	pdf, err := llm.NewPDF(data)
	if err != nil {
		return Result{}, fmt.Errorf("%w. For its text, %s", err, advice)
	}
	result := shownWhole(pdf)
	result.Text += "\nIf you cannot see the PDF, " + advice + "."
	return result, nil
}
