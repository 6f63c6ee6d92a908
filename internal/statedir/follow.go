package statedir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Follow brings a workspace's state to dir if the workspace has certainly been moved. If it only may have been, the
// state stays where it is. Either way it returns a sentence for the user. For a known workspace it reads one file.
func Follow(dir, workspace string) (notice string) {
	now, own := labelOf(workspace), readLabel(dir)
	if own.identity == now.identity && own.Path != "" {
		return ""
	}
	var likely []string
	isNew := isGone(dir) // asked first, since another rein may be making the same move
	siblings, _ := os.ReadDir(filepath.Dir(dir))
	for _, sibling := range siblings {
		other := filepath.Join(filepath.Dir(dir), sibling.Name())
		was := readLabel(other)
		if other == dir || was.Path == "" {
			continue
		}
		switch same := was.identity == now.identity && now.isCertain(); {
		case same && (was.Path == workspace || hasLeft(was)):
			return move(other, dir, !isNew, was.Path, workspace)
		case isNew && mayHaveBecome(was, now) && isGone(was.Path) && hasRecords(other):
			likely = append(likely, was.Path)
			_ = os.Chtimes(undoLabel(other), time.Now(), time.Now()) // puts off the deletion of undo data that is long unused
		}
	}
	if len(likely) == 0 {
		return ""
	}
	return fmt.Sprintf("If this folder used to be %s, its conversations and undo data are still in %s: `rein adopt OLD_PATH` brings them here.",
		strings.Join(likely, " or "), filepath.Dir(dir))
}

// hasLeft reports whether the labelled folder is no longer at its path. With a second mount, it can be at two.
func hasLeft(was label) bool { return identityOf(was.Path) != was.identity }

// mayHaveBecome allows for a move to another disk, which keeps only the name, and for a rename where identity says little.
func mayHaveBecome(was, now label) bool {
	if filepath.Base(was.Path) == filepath.Base(now.Path) {
		return true
	}
	if was.Inode == 0 {
		return filepath.Dir(was.Path) == filepath.Dir(now.Path)
	}
	return was.Inode == now.Inode && (!was.isCertain() || !now.isCertain())
}

func hasRecords(dir string) bool {
	return !isGone(filepath.Join(dir, "conversations")) || !isGone(filepath.Join(dir, "undo", "journal.jsonl"))
}

// move takes all along, trust and saved rules too, since it is the very same folder.
func move(from, to string, occupied bool, oldPath, workspace string) (notice string) {
	var err error
	if occupied { // by the state of an earlier folder at this path, which can still find it by its label
		err = os.Rename(to, to+"-"+strings.ToLower(rand.Text()[:6]))
	}
	if err == nil {
		err = os.Rename(from, to)
	}
	if err != nil {
		return fmt.Sprintf("This folder was moved from %s, and its conversations and undo data could not follow it from %s: %v.", oldPath, from, err)
	}
	_ = Label(to, workspace) // the next start tries again
	if !hasRecords(to) || oldPath == workspace {
		return ""
	}
	return fmt.Sprintf("This folder was moved from %s. Its conversations, undo data and saved rules have followed it.", oldPath)
}

// Adopt moves to dir the conversations, prompts and undo data of the workspace that was at oldPath, and says what it did.
// Trust and saved rules stay behind, since nothing shows that the folder is the same.
func Adopt(dir, workspace, oldPath string) (report string, err error) {
	from := For(filepath.Dir(dir), oldPath)
	switch {
	case from == dir:
		return "", errors.New("that is this workspace: name the path that it had before")
	case !hasRecords(from):
		return "", fmt.Errorf("rein has no conversations or undo data for %s", oldPath)
	case !isGone(oldPath):
		return "", fmt.Errorf("%s still exists, so its conversations and undo data stay with it", oldPath)
	}
	if err := errors.Join(Label(dir, workspace), os.MkdirAll(filepath.Join(dir, "conversations"), 0o700)); err != nil {
		return "", err
	}
	report = fmt.Sprintf("The conversations and undo data of %s are now this workspace's.", oldPath)
	names := []string{"prompts.jsonl", "exports", "backups", "undo"}
	if isGone(filepath.Join(dir, "undo", "journal.jsonl")) {
		err = os.RemoveAll(filepath.Join(dir, "undo")) // it holds only a snapshot
	} else {
		report = fmt.Sprintf("The conversations of %s are now this workspace's. It has an undo history of its own, so the old one stays in %s.", oldPath, from)
	}
	conversations, _ := os.ReadDir(filepath.Join(from, "conversations"))
	for _, file := range conversations {
		names = append(names, filepath.Join("conversations", file.Name()))
	}
	for _, name := range names {
		if !isGone(filepath.Join(from, name)) && isGone(filepath.Join(dir, name)) {
			err = errors.Join(err, os.Rename(filepath.Join(from, name), filepath.Join(dir, name)))
		}
	}
	_ = os.Remove(filepath.Join(from, "conversations")) // only if it is empty
	return report, err
}

// Orphaned reports whether the workspace of a state folder is gone from its path, and is not found nearby either.
func Orphaned(dir string) bool {
	was := readLabel(dir)
	if was.Path == "" || !isGone(was.Path) {
		return false
	}
	home, _ := os.UserHomeDir()
	parent := filepath.Dir(was.Path)
	return !was.isCertain() || !isBelow(was.identity, parent, filepath.Dir(parent), home)
}

// isBelow looks for a folder breadth first, and gives up after a fraction of a second's work.
func isBelow(id identity, tops ...string) bool {
	const maxFolders = 5000
	queue := slices.Compact(tops)
	for i := 0; i < len(queue) && i < maxFolders; i++ {
		entries, _ := os.ReadDir(queue[i])
		for _, entry := range entries {
			if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
				continue
			}
			path := filepath.Join(queue[i], entry.Name())
			if identityOf(path) == id {
				return true
			}
			queue = append(queue, path)
		}
	}
	return false
}
