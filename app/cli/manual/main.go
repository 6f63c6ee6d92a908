// Manual writes rein's man pages and shell completions for a release. It is a program
// of its own so that the man page generator stays out of rein.
//
// Usage: go run ./app/cli/manual FOLDER VERSION
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"rein/app/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: manual FOLDER VERSION")
	}
	if err := write(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func write(folder, version string) error {
	man, completions := filepath.Join(folder, "man"), filepath.Join(folder, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	rein := cli.Command()
	rein.DisableAutoGenTag = true
	rein.InitDefaultVersionFlag()
	rein.InitDefaultCompletionCmd()
	return errors.Join(
		doc.GenManTree(rein, &doc.GenManHeader{Source: "rein " + version, Manual: "User Commands"}, man),
		rein.GenBashCompletionFileV2(filepath.Join(completions, "rein.bash"), true),
		rein.GenZshCompletionFile(filepath.Join(completions, "_rein")),
		rein.GenFishCompletionFile(filepath.Join(completions, "rein.fish"), true),
		rein.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "rein.ps1")),
	)
}
