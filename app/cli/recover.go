package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"rein/app"
	"rein/internal/checkpoint"
	"rein/internal/paths"
	"rein/internal/safetext"
	"rein/internal/words"
)

// recovery is one run of `rein recover`.
type recovery struct {
	number       int
	list, forget bool

	store *checkpoint.Store
	path  string // relative to the workspace
}

func recoverCommand(f *flags) *cobra.Command {
	var r recovery
	command := &cobra.Command{
		Use:   "recover [PATH]",
		Short: "List the files that an undo, redo or rewind overwrote or removed, or put one back",
		Args:  cobra.MaximumNArgs(1),
	}
	command.RunE = f.with(app.OpenRecords, func(_ context.Context, p *app.Project, args []string) (err error) {
		picks := command.Flags().Changed("number")
		if len(args) == 0 {
			if picks || r.forget {
				return app.Usage(errors.New("name a path too: `rein recover` lists them"))
			}
			args, r.list = []string{"."}, true
		}
		if r.path, err = insideWorkspace(p, args[0]); err != nil {
			return app.Usage(err)
		}
		r.store = openCheckpoints(p)
		defer r.store.Close()
		return r.run(picks)
	})
	command.Flags().IntVar(&r.number, "number", 0, "put back the version with this `NUMBER` in the list, instead of the latest")
	command.Flags().BoolVar(&r.list, "list", false, "only list the versions of PATH")
	command.Flags().BoolVar(&r.forget, "forget", false, "stop keeping the versions of PATH, to free their room")
	command.MarkFlagsMutuallyExclusive("number", "list", "forget")
	return command
}

// insideWorkspace returns a path as undo names it. A link at its end is the link itself, and the path need not exist.
func insideWorkspace(p *app.Project, path string) (string, error) {
	root, name := p.Workspace.Root, filepath.Clean(path)
	if !filepath.IsAbs(name) {
		name = filepath.Join(root, name)
	}
	rel, inside := paths.Rel(root, name)
	for top := name; !inside && top != filepath.Dir(top); top = filepath.Dir(top) {
		if target, _ := filepath.EvalSymlinks(top); target == root { // the workspace under another name
			rel, inside = paths.Rel(top, name)
		}
	}
	if !inside || path == "" {
		return "", fmt.Errorf("%q is not in the workspace, %s", path, root)
	}
	return rel, nil
}

func (r *recovery) run(picks bool) error {
	kept, err := r.store.Kept(r.path)
	switch {
	case err != nil:
		return err
	case len(kept) == 0 && r.list:
		warn("there is nothing to recover: no undo, redo or rewind has overwritten or removed a file here in the last 30 days")
		return nil
	case len(kept) == 0:
		return fmt.Errorf("no version of %s is kept: `rein recover` lists those that are", r.path)
	case r.list:
		return listKept(kept)
	case r.forget:
		if err := r.store.Forget(r.path); err != nil {
			return err
		}
		fmt.Println(safetext.Clean(fmt.Sprintf("Forgot %s of %s.", words.Count(len(kept), "version"), r.path)))
		return nil
	case !picks:
		return r.putBack(checkpoint.Latest(kept))
	}
	at := slices.IndexFunc(kept, func(k checkpoint.Kept) bool { return k.Path == r.path && k.Number == r.number })
	if at < 0 {
		return fmt.Errorf("%s has no version %d: `rein recover` lists those that are kept", r.path, r.number)
	}
	return r.putBack(kept[at : at+1])
}

func (r *recovery) putBack(versions []checkpoint.Kept) error {
	changed, err := r.store.PutBack(versions...)
	if err != nil {
		return fmt.Errorf("nothing was recovered: %w", err)
	}
	report := fmt.Sprintf("Recovered %s. `rein undo` takes this back.", checkpoint.NamePaths(changed))
	if len(changed) == 0 {
		report = fmt.Sprintf("Nothing needed to change: %s already holds that version.", r.path)
	}
	fmt.Println(safetext.Clean(report))
	return nil
}

func listKept(kept []checkpoint.Kept) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TAKEN AWAY\tBY\tBYTES\tNUMBER\tPATH")
	for _, k := range kept {
		size := fmt.Sprint(k.Size)
		if k.Link != "" {
			size = "link"
		}
		name := k.Path
		if safetext.OneLine(name) != name {
			name = fmt.Sprintf("%q", name)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", k.Time.Local().Format(time.DateTime), k.By, size, k.Number, name)
	}
	return table.Flush()
}
