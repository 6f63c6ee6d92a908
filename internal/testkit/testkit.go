// Package testkit holds the checks, file helpers and waiting that the tests of every package share.
package testkit

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"
)

// T is what the helpers need of a test. A property test's *rapid.T has it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Must ends the test if any of errs is an error.
func Must(t T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatalf("%v", err)
	}
}

// Fails ends the test unless err is an error that says every part.
func Fails(t T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	Contains(t, err.Error(), parts...)
}

// Equal ends the test unless got is deeply equal to want.
func Equal[V any](t T, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf(" got %#v\nwant %#v", got, want)
	}
}

// Contains ends the test unless text holds every part.
func Contains[S ~string | ~[]byte](t T, text S, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Fatalf("%q is missing from:\n%.9000s", part, text)
		}
	}
}

// Lacks ends the test if text holds any of the parts.
func Lacks[S ~string | ~[]byte](t T, text S, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(string(text), part) {
			t.Fatalf("%q should not be in:\n%.9000s", part, text)
		}
	}
}

// Write creates a file and the folders above it.
func Write(t T, path, text string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

// Read returns a file's content.
func Read(t T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return string(data)
}

// Eventually waits for a condition that nothing announces. Its patience is for a loaded machine.
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
