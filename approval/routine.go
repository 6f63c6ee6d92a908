package approval

import (
	"path"
	"slices"
	"strings"

	"rein/approval/argv"
)

// routines are the tasks that people repeat with changing arguments: testing, building, checking and committing.
// A choice is written a|b, and TASK is any word that is no option. Only these get a rule that ends in *, so none
// is offered for a program whose arguments are code, or that installs, deletes or reaches other machines.
const routines = `go test|build|vet|fmt|list|doc, gofmt|goimports|gofumpt|staticcheck, golangci-lint run|fmt,
	cargo test|build|check|clippy|fmt|doc|bench, cargo nextest run, rustfmt,
	npm|pnpm|yarn|bun|deno test, npm|pnpm|yarn run TASK, pnpm|yarn build|lint|typecheck, deno check|lint|fmt,
	tsc|vue-tsc|jest|vitest|mocha|eslint|prettier|oxlint, biome check|lint|format, playwright test, vite|next build,
	pytest|unittest|mypy|pyright|black|isort|flake8|pylint, ruff check|format,
	mvn|mvnw test|compile|verify|package, gradle|gradlew test|build|check|assemble, dotnet test|build|format,
	ctest|clang-format|clang-tidy|shellcheck, cmake --build, swift|zig test|build, mix test|compile|format,
	dart|flutter test|analyze, rspec|rubocop|phpunit|phpstan, rails test,
	git add|commit|mv, git switch -c, git checkout -b, mkdir`

// launchers start a program of the project. They are part of a routine that follows them, and never one themselves.
const launchers = "python -m, npx|bunx, npm|pnpm|yarn|bundle exec, pnpm|yarn, uv|poetry|pdm|pipenv|hatch run"

// routine returns the words that name a routine, such as uv run pytest, or all of them if the command is none.
func routine(args []argv.Word) (words []argv.Word, found bool) {
	for start := 0; ; {
		if length := startsWith(args[start:], routines); length > 0 {
			return args[:start+length], true
		}
		length := startsWith(args[start:], launchers)
		if length == 0 {
			return args, false
		}
		start += length
	}
}

// outgrownBy reports whether the rule is for new branches, and a command has an option that does more than make one:
// run(git checkout -b *) must not cover git checkout -b x -f, which throws uncommitted work away.
func (r *Rule) outgrownBy(words []argv.Word, home string) bool {
	return startsWith(r.words, "git switch -c, git checkout -b") > 0 && slices.ContainsFunc(words, func(w argv.Word) bool {
		return w.IsOption() && !r.holds(w, home) && !argv.In(w.Text, "-q --quiet -t --track --no-track")
	})
}

// startsWith returns the length of the first entry of a table with which a command starts, or 0.
// A program counts in any folder and version: .venv/bin/python3.13 is python.
func startsWith(args []argv.Word, table string) int {
	if len(args) == 0 {
		return 0
	}
	program := path.Base(args[0].Text)
	if strings.TrimRight(program, "0123456789.") == "python" {
		program = "python"
	}
	among := func(choices, text string) bool { return slices.Contains(strings.Split(choices, "|"), text) }
	fits := func(choices string, w argv.Word) bool {
		return choices == "TASK" && !w.IsOption() || among(choices, w.Text)
	}
	for entry := range strings.SplitSeq(table, ",") {
		words := strings.Fields(entry)
		if len(words) <= len(args) && among(words[0], program) && slices.EqualFunc(words[1:], args[1:len(words)], fits) {
			return len(words)
		}
	}
	return 0
}
