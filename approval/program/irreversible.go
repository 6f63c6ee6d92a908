package program

import (
	"slices"
	"strings"

	"rein/approval/argv"
)

// Halts is what [Destroys] says of reboot and its like.
const Halts = "shutting down or rebooting"

const (
	publishes = "it publishes a package"
	dropsWork = "it drops work that only git holds"
	cleans    = "it deletes ignored files"
)

// operation is a row of calls with the same effect. Its phrases, with commas between them, are matched as
// widely as a deny rule is: "push -f" also catches -C sub push origin -uf.
type operation struct{ programs, phrases, what string }

var irreversible = []operation{
	{"git", "push -f, push --force-with-lease, push * +*, push --mirror, -c *.mirror* push, -c *.push=+* push", "it forces a push"},
	{"git", "push -d, push --delete, push * :?*, push --prune", "it deletes from the remote"},
	{"git", "clean -x, clean -X", cleans},
	{"git", "stash drop, stash clear, branch -D, branch -df, branch -d --force, branch --delete -f, branch --delete --force, " +
		"update-ref -d, reflog expire, reflog delete, reflog drop, gc --prune=now, gc --prune=all, prune, filter-branch, filter-repo, " +
		"worktree remove -f, worktree remove --force, submodule deinit -f, submodule deinit --force", dropsWork},

	{"npm pnpm yarn bun", "pub, publish, unpublish, npm publish, workspace * publish, workspaces * publish, recursive publish", publishes},
	{"cargo poetry uv flit hatch pdm rye maturin deno jsr lerna changeset vsce ovsx wasm-pack", "publish", publishes},
	{"twine maturin", "upload", publishes},
	{"python py", "-m twine upload, setup.py * upload, -m poetry publish, -m flit publish, -m hatch publish", publishes},
	{"gem", "push, yank", publishes},
	{"nuget dotnet helm pod", "push, nuget push, trunk push", publishes},
	{"dart flutter mix", "pub publish, hex.publish", publishes},
	{"mvn mvnw gradle gradlew sbt", "* deploy, * release:perform, * publish", publishes},
	{"goreleaser", "release", publishes},
	{"semantic-release", "*", publishes},
	{"docker podman buildah nerdctl docker-compose", "push, image push, manifest push, compose push, build --push, buildx --push", "it publishes an image"},
	{"gh glab", "release create, release upload", "it publishes a release"},
	{"gh glab", "release delete, release delete-asset, repo delete", "it deletes from the remote"},
}

// Destroys says how a call would stop the machine or wipe a disk whatever files it is given, or returns "".
func Destroys(name string, args []argv.Word) string {
	switch {
	case argv.In(name, "shutdown reboot halt poweroff"),
		argv.In(name, "init telinit") && argv.AnyIn(args, "0 6"),
		argv.In(name, "systemctl loginctl launchctl") &&
			argv.AnyIn(args, "reboot poweroff halt kexec soft-reboot reboot.target poweroff.target halt.target"):
		return Halts
	case name == "kill" && len(args) > 1 && args[len(args)-1].Text == "-1":
		return "killing every process"
	case name == "diskutil" && argv.AnyIn(args, "eraseDisk eraseVolume zeroDisk secureErase"):
		return "wiping a disk"
	}
	return ""
}

// Operation is something that a call does for good.
type Operation struct {
	What  string
	Words []argv.Word // the arguments that make it so: push and -uf, in git push -uf origin
}

// Local reports whether it touches only the repository, so that a rehearsal can show it.
func (o Operation) Local() bool { return o.What == cleans || o.What == dropsWork }

// Irreversible returns what a call does that nothing takes back, whatever is on disk.
func Irreversible(name string, args []argv.Word) []Operation {
	operations := findOperations(irreversible, name, args)
	if operations == nil || isDryRun(plainName(name), args) {
		return nil
	}
	return operations
}

// plainName drops a version or an ending, as in vsce@latest, python3.12 and npm.cmd.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "@")
	return strings.TrimRight(strings.TrimSuffix(name, ".cmd"), "0123456789.")
}

func findOperations(table []operation, name string, args []argv.Word) (operations []Operation) {
	for _, row := range table {
		if argv.In(name, row.programs) || argv.In(plainName(name), row.programs) {
			if words, found := findPhrases(row.phrases, args); found {
				operations = append(operations, Operation{row.what, words})
			}
		}
	}
	return operations
}

// findPhrases returns the arguments that make up any of the phrases.
func findPhrases(phrases string, args []argv.Word) (words []argv.Word, found bool) {
	for phrase := range strings.SplitSeq(phrases, ",") {
		var pattern argv.Pattern
		for text := range strings.FieldsSeq(phrase + " *") {
			pattern = append(pattern, argv.Word{Text: text, Pattern: text})
		}
		if !pattern.Catches(args, "", false) {
			continue
		}
		found = true
		for i, arg := range args {
			if slices.ContainsFunc(pattern, func(w argv.Word) bool {
				return !w.IsStar() && w.Fits(arg.Text, "") || w.IsOption() && argv.HasOption(args[i:i+1], w.Text)
			}) {
				words = append(words, arg)
			}
		}
	}
	return words, found
}

func isDryRun(name string, args []argv.Word) bool {
	if argv.AnyIn(args, "--no-dry-run --dry-run=false false") {
		return false
	}
	parsed := argv.Parse(args, "C:c:e:m:o:p:t: exclude: push-option: notes: title:") // in "clean -enotes", n is no option
	return parsed.Has("dry-run help") || argv.In(name, "git cargo") && parsed.Has("n") || name == "goreleaser" && parsed.Has("snapshot")
}
