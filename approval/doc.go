// Package approval is the one gate: an action goes in, a verdict and its reason come out.
//
// A ruling gathers findings, each from a stage of the pipeline, and the strictest decides. The files
// named bash_* find them in a command, which they follow as bash would without running any of it:
// statement walks the syntax, fields expands the words, command sets the variables, and program applies
// the deny-list and the rules. Then unwrap finds the code that the program runs, or inspect the files
// that it touches, and authorize rules on whatever is not read-only.
//
// Text that is not known until the command runs holds the mark unknown. A finding is one of these:
//
//   - changes: it is not read-only, so plan mode denies it and its sandbox allows writing.
//   - needs: it asks below a given mode, and may offer the rule that would lift that.
//   - uncertain: it changes and needs mode all, and no rule can describe it.
//   - conceals: it runs code that cannot be seen, so it asks in every mode.
package approval
