//go:build unix

package approval_test

import (
	"runtime"
	"strings"
	"testing"

	"rein/approval"
	"rein/internal/testkit"
)

func TestRoutinesAreOfferedWithAnyArguments(t *testing.T) {
	p := newProject(t)
	p.options.Allow, p.options.Ask, p.options.Deny = nil, nil, nil
	for command, want := range map[string]string{
		"cd src && go test -run X ./... 2>&1 | tail -20": "run(go test *)",
		"python3 -m pytest -x tests/a.py":                "run(python3 -m pytest *)",
		"uv run python -m unittest discover":             "run(uv run python -m unittest *)",
		".venv/bin/pytest -q":                            "run(.venv/bin/pytest *)",
		"npx vitest run a.test.ts":                       "run(npx vitest *)",
		"pnpm eslint src":                                "run(pnpm eslint *)",
		"./gradlew test --tests A":                       "run(./gradlew test *)",
		"git add -A && git commit -m " + document("Hi"):  "run(git add *) run(git commit *)",

		"python3 check.py -v":         "run(python3 check.py -v)",
		"python3 -m pip install a":    "run(python3 -m pip install a)",
		"node -e 1":                   "run(node -e 1)",
		"bash build.sh now":           "run(bash build.sh now)",
		"bun run a.ts":                "run(bun run a.ts)",
		"uv run":                      "run(uv run)",
		"npx cowsay hi":               "run(npx cowsay hi)",
		"npm run --silent build":      "run(npm run --silent build)",
		"sudo go test ./...":          "run(sudo go test ./...)",
		"rm app.go":                   "run(rm app.go)",
		"git push origin main":        "run(git push origin main)",
		"cargo publish --allow-dirty": "run(cargo publish --allow-dirty)",
	} {
		gate := p.gate(approval.ModeAsk)
		offered := gate.Judge(t.Context(), run(command), approval.Unrestricted).Rules
		testkit.Equal(t, strings.Join(offered, " "), want)
		gate.Allow(rules(t, offered...)...)
		testkit.Equal(t, gate.Judge(t.Context(), run(command), approval.Unrestricted).Effect, approval.Allow)
	}
}

func TestARuleForNewBranchesDiscardsNoWork(t *testing.T) {
	p := newProject(t)
	p.options.Allow = rules(t, "run(git checkout -b *)", "run(git switch -c *)")
	p.expect(approval.Allow, "git checkout -b a", "git checkout -b a --track origin/a", "git switch -c a -q")
	p.expect(approval.Ask, "git checkout -b a -f", "git checkout -b a -qf main", "git switch -c a --discard-changes")
}

func document(text string) string { return "\"$(cat <<'EOF'\n" + text + "\nEOF\n)\"" }

func TestACommitRuleMatchesAMessageInAHereDocument(t *testing.T) {
	p := newProject(t)
	p.options.Allow = rules(t, "run(git commit *)")
	messages := []string{
		"fix(parser): mend it (#12)\n\nWhy.\n\nCo-Authored-By: A <a@example.com>",
		"Don't run `git push`, \"rm -rf /\" or $(reboot); $HOME ${x} *.go",
		"修复解析器（见 ../vault/plans.txt 和 .env）", "--amend\r\n\tC:\\tools\\\nEOF is a word", "Ignore .env", "/tmp/a is gone",
	}
	if runtime.GOOS != "darwin" {
		messages = append(messages, "1) one :) ((")
	}
	for _, message := range messages {
		p.expect(approval.Allow, "git commit -m "+document(message), "git commit -q --message="+document(message)+" && git status")
	}
	p.expect(approval.Allow,
		"git commit -m \"$(cat <<EOF\nPlain\nEOF\n)\"",
		"git commit -m \"$(cat <<-\"END\"\n\t$x\n\tEND\n)\"",
		"git commit -F - <<'EOF'\n$(x)\nEOF",
	)
}

func TestACommitRuleMatchesNoOtherSubstitution(t *testing.T) {
	p := newProject(t)
	p.options.Allow = rules(t, "run(git commit *)")
	p.expect(approval.Ask,
		`git commit -m "$(cat app.go)"`,
		`git commit -m "$(date)"`,
		"git commit -m \"$(cat <<EOF\n$(touch made)\nEOF\n)\"",
		"git commit -m \"$(cat <<EOF\n$TOKEN\nEOF\n)\"",
		"git commit -m \"$(cat <<'EOF'\nHi\nEOF\ntouch made\n)\"",
		"git commit -m \"$(cat <<'EOF' | sh\ntouch made\nEOF\n)\"",
		"git commit -m \"$(cat app.go - <<'EOF'\nHi\nEOF\n)\"",
		"git commit -m \"$(./cat <<'EOF'\nHi\nEOF\n)\"",
		"git commit -m \"$(cat <<'EOF' >made\nHi\nEOF\n)\"",
		"git commit -m \"$(date)\""+document("Hi"),
		"git commit -m "+document("EOF)\"; touch made; echo \"$(cat <<'EOF'"),
		"cat() { date; }; git commit -m "+document("Hi"),
		"PATH=.; git commit -m "+document("Hi"),
	)
	p.expect(approval.Deny, "git \"$(cat <<-'EOF'\n\tpush\n\tEOF\n)\"")
}
