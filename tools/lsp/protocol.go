package lsp

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"
)

// The few messages of the Language Server Protocol that errors need.

// capabilities are what rein tells a server that it understands.
const capabilities = `{
	"textDocument": {"synchronization": {"didSave": true}, "publishDiagnostics": {"versionSupport": true}, "diagnostic": {}},
	"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}},
	"window": {"workDoneProgress": true}
}`

type (
	initializeParams struct {
		ProcessID    int             `json:"processId"`
		RootURI      string          `json:"rootUri"`
		Folders      []folder        `json:"workspaceFolders"`
		Capabilities json.RawMessage `json:"capabilities"`
		Options      json.RawMessage `json:"initializationOptions,omitempty"`
	}
	folder struct {
		URI  string `json:"uri"`
		Name string `json:"name"`
	}
	initializeResult struct {
		Capabilities struct {
			DiagnosticProvider     *json.RawMessage
			ExecuteCommandProvider struct{ Commands []string }
		}
	}

	documentParams struct {
		Document documentItem `json:"textDocument"`
		Changes  []wholeText  `json:"contentChanges,omitempty"`
		// Without these, clangd skips a text that another soon follows, and one that it already has.
		Want    bool `json:"wantDiagnostics,omitempty"`
		Rebuild bool `json:"forceRebuild,omitempty"`
	}
	documentItem struct {
		URI      string  `json:"uri"`
		Language string  `json:"languageId,omitempty"`
		Version  int     `json:"version,omitempty"`
		Text     *string `json:"text,omitempty"`
	}
	wholeText struct {
		Text string `json:"text"`
	}

	watchedParams struct {
		Changes []fileEvent `json:"changes"`
	}
	fileEvent struct {
		URI  string    `json:"uri"`
		Type eventType `json:"type"`
	}

	publishParams struct {
		URI         string
		Version     int
		Diagnostics []diagnostic
	}
	diagnostic struct {
		Range    struct{ Start position }
		Severity int
		Message  string
	}
	// position counts from zero, and along a line in UTF-16 units.
	position struct{ Line, Character int }

	progressParams struct {
		Token json.RawMessage
		Value struct{ Kind string }
	}

	commandParams struct {
		Command   string            `json:"command"`
		Arguments []json.RawMessage `json:"arguments"`
	}
)

type eventType int

const (
	created eventType = iota + 1
	changed
	deleted
)

const severityError = 1

// The codes with which a server says to ask again: the request was overtaken by a change.
const serverCancelled, requestCancelled = -32802, -32800

func uriOf(absPath string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absPath), "/")}).String()
}

func pathOf(uri string) (absPath string, ok bool) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return "", false
	}
	if bare := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(bare) != "" { // /c:/project
		return filepath.Clean(bare), true
	}
	return filepath.Clean(parsed.Path), true
}
