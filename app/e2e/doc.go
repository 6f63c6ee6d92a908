// Package e2e tests and times the built program from outside: in a real pseudo-terminal, with a
// real shell, against a scripted model.
package e2e
