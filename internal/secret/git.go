package secret

import (
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"rein/internal/repo"
)

// git asks about one repository, through the commands whose output no setting changes.
type git struct {
	ctx  context.Context
	root string
}

// tips returns, sorted, the commits that refs and their logs name. The stashes are among them.
func (g git) tips() ([]string, error) {
	out, err := repo.Command(g.ctx, g.root, "rev-list", "--no-walk=unsorted", "--all", "--reflog").Output()
	return slices.Compact(slices.Sorted(strings.FieldsSeq(string(out)))), err
}

// committed adds to blobs the secret files that commits bring in, from the tips back to those that are known.
func (g git) committed(tips, known []string, blobs map[string]fileKind) error {
	list := repo.Command(g.ctx, g.root, "rev-list", "--ignore-missing", "--stdin")
	list.Stdin = strings.NewReader(strings.Join(tips, "\n") + strings.Join(append([]string{""}, known...), "\n^") + "\n")
	commits, err := list.Output()
	if err != nil || len(commits) == 0 {
		return err
	}
	args := []string{"diff-tree", "--stdin", "--no-commit-id", "-r", "-c", "--raw", "--root", "--no-renames", "-z"}
	return g.stream(args, string(commits), func(out *bufio.Reader) error {
		change, err := out.ReadString(0) // ":mode mode old new status", with more modes and olds for a merge
		if err != nil {
			return err
		}
		name, err := out.ReadString(0)
		if fields := strings.Fields(change); len(fields) > 2 {
			addIfSecret(blobs, fields[len(fields)-2], name)
		}
		return err
	})
}

// staged adds to blobs the secret files in the index.
func (g git) staged(blobs map[string]fileKind) error {
	return g.stream([]string{"ls-files", "--stage", "-z"}, "", func(out *bufio.Reader) error {
		entry, err := out.ReadString(0) // "mode blob stage\tname"
		if about, name, ok := strings.Cut(entry, "\t"); ok && len(about) > len("100644  0") {
			addIfSecret(blobs, about[len("100644 "):len(about)-len(" 0")], name)
		}
		return err
	})
}

// addIfSecret adds a blob whose name is a secret file's, unless it lies in a folder such as node_modules.
func addIfSecret(blobs map[string]fileKind, blob, name string) {
	name = "/" + strings.TrimSuffix(name, "\x00")
	kind := kindOf(name)
	if kind == ordinary || strings.Trim(blob, "0") == "" { // zeros stand for a deletion
		return
	}
	for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
		if !isOwnFolder(dir) {
			return
		}
	}
	blobs[strings.Clone(blob)] = max(blobs[blob], kind)
}

// read visits the content of each blob that git has, unless it is too large.
func (g git) read(blobs []string, visit func(blob string, data []byte)) error {
	if len(blobs) == 0 {
		return nil
	}
	return g.stream([]string{"cat-file", "--batch"}, strings.Join(blobs, "\n")+"\n", func(out *bufio.Reader) error {
		line, err := out.ReadString('\n')
		fields := strings.Fields(line) // "blob type size", or "blob missing"
		if err != nil || len(fields) != 3 {
			return err
		}
		size, err := strconv.Atoi(fields[2])
		if err != nil {
			return err
		}
		if size > maxFileSize {
			_, err = out.Discard(size + 1)
			return err
		}
		data := make([]byte, size+1) // a newline follows
		if _, err = io.ReadFull(out, data); err == nil {
			visit(fields[0], data[:size])
		}
		return err
	})
}

// stream runs git, and calls next until that fails or the output ends.
func (g git) stream(args []string, input string, next func(*bufio.Reader) error) error {
	command := repo.Command(g.ctx, g.root, args...)
	command.Stdin = strings.NewReader(input)
	command.Env = append(command.Env, "GIT_FLUSH=0")
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	for out := bufio.NewReaderSize(pipe, 64<<10); err == nil; {
		err = next(out)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, pipe.Close(), command.Wait())
}
