//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

const (
	paper = "%PDF-1.4\n1 0 obj <</Type /Pages>> endobj\n2 0 obj <</Type /Page>> endobj\n%%EOF\n"
	pixel = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00"
)

// attached returns the content of the images and PDFs in a request.
func attached(r llmtest.Request) (contents []string) {
	for _, message := range r.Messages {
		for _, image := range message.Images {
			contents = append(contents, string(image.Data))
		}
	}
	return contents
}

func TestPDFGoesToTheModelInEachProtocol(t *testing.T) {
	t.Parallel()
	for protocol, form := range map[llm.Protocol]string{llm.Chat: `"type":"file"`, llm.Responses: `"type":"input_file"`, llm.Messages: `"type":"document"`} {
		f := newFixture(t, llmtest.Calling("", llmtest.Read("paper.pdf")), llmtest.Say("Read."))
		f.configure(fmt.Sprintf("[providers.relay]\nbase_url = %q\nprotocol = %q\n", f.model.URL, protocol))
		f.write("paper.pdf", paper)
		f.run(0, "--provider", "relay", "-p", "read it")
		testkit.Equal(t, attached(f.model.Last()), []string{paper})
		testkit.Contains(t, f.model.Last().Body, form)
	}
}

func TestRefusedPDFLeavesAdviceAndThePictures(t *testing.T) {
	t.Parallel()
	for status, words := range map[int]string{400: "invalid message format", 500: "unsupported content[].type"} {
		f := bareFixture(t).talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
			switch {
			case r.N == 0:
				return llmtest.Calling("", llmtest.Read("paper.pdf"), llmtest.Read("a.png"), llmtest.Read("book.pdf"))
			case slices.Contains(attached(r), paper):
				return llmtest.Fail(status, words)
			}
			return llmtest.Say("Done.")
		}))
		f.write("paper.pdf", paper)
		f.write("book.pdf", paper+strings.Repeat("<</Type/Page>>\n", 100))
		f.write("a.png", pixel)
		testkit.Contains(t, f.run(0, "-p", "read them").stderr, words)
		last := f.model.Last()
		testkit.Equal(t, attached(last), []string{pixel})
		testkit.Contains(t, last.Results()[0], "pdftotext", "The PDF was left out")
		testkit.Contains(t, last.Results()[2], "pdftotext", "more than 100 pages")
	}
}

func TestNotebookIsReviewedAsCellsAndUndone(t *testing.T) {
	t.Parallel()
	const key = "ghp_Zx8Qw3Er7Ty1Ui5Op9As2Df6Gh0Jk4LzXcVb"
	keyLines := strings.Repeat(`MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n`, 26)
	before := `{"cells": [{"cell_type": "code", "execution_count": 1, "metadata": {}, "source": ["token = '` + key + `'\n", "rate = 1"], "outputs": [` +
		`{"output_type": "stream", "name": "stdout", "text": "-----BEGIN PRIVATE KEY-----\n` + keyLines + `-----END PRIVATE KEY-----\n"}` +
		`]}], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}`
	f := newFixture(t, llmtest.Calling("", llmtest.Read("a.ipynb")), llmtest.Calling("", llmtest.Edit("a.ipynb", "rate = 1", "rate = 2")), llmtest.Say("All done."))
	f.write("a.ipynb", before)
	d := f.reviewing(100, 30)
	d.WaitFor("[code cell 1]", "rate = 2")
	d.Press("y")
	d.waitIdle("All done.")
	d.expect("a.ipynb", strings.Replace(before, "rate = 1", "rate = 2", 1))
	testkit.Lacks(t, d.model.Last().Body, key, "MIIEvQ")
	testkit.Lacks(t, d.Screen(), "cell_type")
	d.say("/undo", "Undid")
	d.expect("a.ipynb", before)
}
