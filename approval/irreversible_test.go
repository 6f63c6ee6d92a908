//go:build unix

package approval_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/testkit"
)

// newDataProject has no rules, and things that undo does not cover: an ignored folder and a large file.
func newDataProject(t *testing.T) *project {
	p := newProject(t)
	p.options.Allow, p.options.Ask, p.options.Deny = nil, nil, nil
	testkit.Write(t, filepath.Join(p.Root, ".gitignore"), "data/\ndist/\nnode_modules/\n__pycache__/\n")
	for name := range strings.FieldsSeq("data/rows.csv dist/app.js node_modules/m/index.js src/__pycache__/a.pyc media/film.mp4") {
		testkit.Write(t, filepath.Join(p.Root, name), "x")
	}
	testkit.Must(t, os.Truncate(filepath.Join(p.Root, "media/film.mp4"), 33<<20), os.Symlink("data", filepath.Join(p.Root, "link-to-data")))
	return p
}

// expectWarning checks, in mode all, that each line asks with the words "cannot be undone", or else runs unasked.
func (p *project) expectWarning(warns bool, lines string) {
	p.t.Helper()
	gate := p.gate(approval.ModeAll)
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		command := strings.TrimSpace(line)
		verdict := gate.Judge(p.t.Context(), run(command), approval.Unrestricted)
		warned := verdict.Effect == approval.Ask && verdict.Mode == "" && strings.Contains(verdict.Reason, "cannot be undone")
		if warns && !warned || !warns && verdict.Effect != approval.Allow {
			p.t.Errorf("%s: got %s (%s)", command, verdict.Effect, verdict.Reason)
		}
	}
}

func TestForcedPushesAndPublishingCannotBeUndone(t *testing.T) {
	t.Parallel()
	p := newDataProject(t)
	p.expectWarning(true, `
		git push --force
		git push -f origin main
		git push origin main -uf
		git -C src push --force-with-lease=main:abc
		git push origin +main
		git push origin "+$BRANCH"
		git push --mirror
		git push origin --delete old
		git push -d origin old
		git push origin :old
		git push --prune origin
		git push -n --no-dry-run -f
		git -c remote.origin.mirror=true push
		sudo env A=1 timeout 9 git push -f
		bash -c 'git add . && git push -f'
		git submodule foreach git push -f
		flag=--force; git push $flag
		npm publish
		npm --workspace web publish --access public
		npm publish --dry-run=false
		npm unpublish thing
		pnpm -r publish
		yarn npm publish
		yarn workspace web publish
		npx lerna publish
		npx @vscode/vsce@latest publish
		cargo +nightly publish -p core
		twine upload dist/*
		python3 -m twine upload dist/*
		uv run twine upload dist/*
		poetry publish --build
		uv publish
		gem push thing.gem
		dotnet nuget push thing.nupkg
		./mvnw clean deploy
		docker push example/app
		docker buildx build -t example/app --push .
		gh release create v1 -n notes
		gh release delete v1`)
	p.expectWarning(false, `
		git push
		git push -u origin main --follow-tags
		git push origin HEAD:main
		git push origin "$BRANCH"
		git push --force --dry-run
		git push -nf
		git commit -m 'git push --force; npm publish'
		git fetch -f origin +main:main
		npm publish --dry-run
		npm publish --help
		npm install publish
		npm pack
		cargo publish --dry-run
		twine check dist/*
		docker build -t push .
		docker run app push
		gh release view v1
		goreleaser release --snapshot
		./gradlew publishToMavenLocal`)
}

func TestDeletingWhatUndoDoesNotCoverCannotBeUndone(t *testing.T) {
	t.Parallel()
	newDataProject(t).expectWarning(true, `
		rm -rf data
		rm -rf dist data/
		rm data/rows.csv
		rm data/*.csv
		rm -rf *
		rm -rf link-to-data/
		cd data && rm rows.csv
		cd "$(git rev-parse --show-toplevel)" && rm -rf data
		rm media/film.mp4
		rm -r media
		rm -rf .git
		rm ~/notes.txt
		sudo unlink data/rows.csv
		npx rimraf data
		shred -n 3 data/rows.csv
		truncate -s 0 data/rows.csv
		rsync -a --delete src/ data/
		mv data old && rm -r old
		for f in data/*; do rm "$f"; done
		rm "data/$NAME"
		cat list | xargs rm -f --
		find data -delete
		find . -type f -delete
		find . -iname '*.CSV' -delete
		find . \( -name '*.tmp' -o -name '*.mp4' \) -exec rm {} +
		find . -name '*.csv' | xargs -I{} rm {}
		git clean -fdx
		git clean -f -X -enotes
		git clean -fd
		git stash drop
		git stash clear
		git branch -D old
		git branch --delete --force old
		git reflog expire --expire=now --all
		git worktree remove --force ../side`)
}

func TestDeletingWhatComesBackNeedsNoWarning(t *testing.T) {
	t.Parallel()
	p := newDataProject(t)
	p.expectWarning(false, `
		rm -rf dist node_modules
		rm dist/*
		rm -rf src docs app.go
		rm -f data/missing.csv ""
		rm link-to-data link-to-home
		rm -rf "dist/$NAME"
		rm -f "$STEM.o"
		rm -rf `+t.TempDir()+`
		d=$(mktemp -d); rm -rf "$d"
		find . -name '*.pyc' -delete
		find . -name __pycache__ -o -name '*.pyo' | xargs rm -rf
		find . -type d -empty -delete
		mv data old
		git clean -ndx
		git clean -fd src
		git reset --hard
		git checkout -- .
		git restore src
		git stash pop
		git branch -d merged`)
}

func TestResettingWhatUndoDoesNotCoverCannotBeUndone(t *testing.T) {
	t.Parallel()
	p := newDataProject(t)
	testkit.Write(t, filepath.Join(p.Root, "table.bin"), "x")
	p.git("add", "table.bin")
	testkit.Must(t, os.Truncate(filepath.Join(p.Root, "table.bin"), 33<<20))
	p.expectWarning(true, "git reset --hard\ngit restore table.bin\ngit checkout .")
	p.expectWarning(false, "git restore app.go\ngit checkout main\ngit restore --staged .")

	src := filepath.Join(p.Root, "src")
	p.options.Workspace.Root, p.options.WouldLose = src, checkpoint.Open(t.TempDir(), src).WouldLose
	p.expectWarning(true, `
		git reset --hard
		git reset -q --hard HEAD~1
		git checkout .
		git checkout -f main
		git switch --discard-changes main
		git restore :/
		git restore ../table.bin
		git clean -fd
		rm ../app.go`)
	p.expectWarning(false, `
		git reset HEAD~1
		git restore lib.go
		git checkout -b topic
		git checkout main
		git checkout "$BRANCH"
		git clean -n`)
}

func TestOnlyARuleThatSpellsOutTheOperationLiftsTheWarning(t *testing.T) {
	t.Parallel()
	p := newDataProject(t)
	for _, c := range []struct {
		rule, command string
		lifts         bool
	}{
		{"run(*)", "git push --force", false},
		{"run(git push *)", "git push --force", false},
		{"run(git push -*)", "git push --force", false},
		{"run(git push --force *)", "git push --force origin main", true},
		{"run(git push * --force)", "git push origin --force", true},
		{"run(git push --force *)", "git push --force --mirror", false},
		{"run(git push --force-with-lease *)", "git push --force-with-lease origin +main", false},
		{"run(sudo *)", "sudo npm publish", false},
		{"run(sudo npm publish)", "sudo npm publish", true},
		{"run(npm *)", "npm publish", false},
		{"run(npm publish *)", "npm publish --tag next", true},
		{"run(npm publish *)", "cd ../other && npm publish", false},
		{"run(git clean *)", "git clean -fdx", false},
		{"run(rm *)", "rm -rf data", false},
		{"run(rm -rf *)", "rm -rf *", false},
		{"run(rm -rf data *)", "rm -rf data dist", true},
		{"run(rm -rf data *)", "rm -rf data media", false},
		{"run(rm data/*)", "rm data/*", true},
		{"run(rm ~/notes.txt)", "rm ~/notes.txt", true},
		{"run(find . *)", "find . -delete", false},
		{"run(xargs rm -f --)", "cat list | xargs rm -f --", false},
	} {
		p.options.Allow = rules(t, "run(git push *)", c.rule)
		if verdict := p.gate(approval.ModeAll).Judge(t.Context(), run(c.command), approval.Unrestricted); (verdict.Effect == approval.Allow) != c.lifts {
			t.Errorf("%s, %s: got %s (%s)", c.rule, c.command, verdict.Effect, verdict.Reason)
		}
	}
}

func TestAWarningOffersTheRuleThatLiftsIt(t *testing.T) {
	t.Parallel()
	p := newDataProject(t)
	for command, want := range map[string]string{
		"git push -f origin main": "run(git push -f origin main)", "CI=1 npm publish": "run(CI=1 npm publish)", "rm -rf data": "run(rm -rf data)",
		"rm data/*": "run(rm 'data/*')", "find data -delete": "run(find data -delete)", "timeout 9 git clean -fdx": "run(git clean -fdx)",
	} {
		for _, mode := range []approval.Mode{approval.ModeAsk, approval.ModeAll} {
			gate := p.gate(mode)
			offered := gate.Judge(t.Context(), run(command), approval.Unrestricted).Rules
			testkit.Equal(t, strings.Join(offered, " "), want)
			gate.Allow(rules(t, offered...)...)
			testkit.Equal(t, gate.Judge(t.Context(), run(command), approval.Unrestricted).Effect, approval.Allow)
		}
	}
}
