package checkpoint

import (
	"fmt"
	"slices"
	"strings"

	"rein/internal/change"
	"rein/internal/words"
)

// What a restore says of the things that it leaves. Paths follow each that ends in a colon.
const (
	noteUnsaved     = "Not restored, because undo had no copy from before: "
	noteMoved       = "The disk is too full for a copy, so this was moved into rein's store, where `rein recover --forget PATH` frees its room: "
	noteKept        = "Not deleted, because undo has no copy: "
	noteMovedIn     = "Not deleted, because it was moved here from a place that undo does not cover: "
	noteOnlyCopy    = "Not deleted, because it may hold the only copy of %s, which undo cannot bring back: %s."
	noteHolds       = "Folder not deleted, because it holds files that undo did not record: "
	noteEmpty       = "Ignored folder restored without its content: "
	noteIgnored     = "Not restored, because undo does not cover ignored folders: "
	noteDuringJob   = "Changed while a background job ran, so this may take back an edit of yours: "
	noteGitMoved    = "Git has moved on since, so its commits, branches and index are left as they are: "
	noteRebuilt     = "Build output that has changed since is left as it is: "
	noteJobOutlived = "A background job was still running when the turn ended. Undo does not cover what it wrote after that."
	noteUnscanned   = "Undo does not cover commands in this workspace, so whatever they did is left as it is."
	noteUnseen      = "Whatever its commands did in places that undo does not cover, such as ignored folders, is left as it is."
)

// NamePaths lists paths in a message, and only counts those past the first twenty.
func NamePaths(paths []string) string { return words.Some(paths, 20) }

// String says what the restore did, once it is applied.
func (r *Restore) String() string {
	if r.kind == kindUndo && len(r.Changes)+len(r.Conflicts)+len(r.alreadyDone)+len(r.Retimed) == 0 {
		return r.describeStop()
	}
	sentences := []string{"No file needed to change."}
	if len(r.Changes) > 0 {
		paths := make([]string, len(r.Changes))
		for i, c := range r.Changes {
			paths[i] = c.Path
		}
		verb := map[string]string{kindUndo: "Undid", kindRedo: "Redid", kindRewind: "Rewound", kindTakeBack: "Took back"}[r.kind]
		sentences[0] = fmt.Sprintf("%s the changes to %s.", verb, NamePaths(paths))
	}
	if len(r.Changes) == 0 && len(r.Retimed) > 0 {
		sentences[0] = fmt.Sprintf("Put back the time of %s.", NamePaths(r.Retimed))
	}
	if slices.ContainsFunc(r.Changes, func(c change.Change) bool { return c.Git != "" }) {
		sentences = append(sentences, "That includes git's commits, branches and index.")
	}
	if changed := r.ChangedSince(); len(changed) > 0 {
		sentences = append(sentences, fmt.Sprintf("Left as you changed them: %s.", NamePaths(changed)))
	}
	sentences = append(sentences, r.Notes...)
	if slices.ContainsFunc(r.Changes, func(c change.Change) bool { return c.Before.Hash != "" }) {
		sentences = append(sentences, "`rein recover` brings back a file that this replaced.")
	}
	return strings.Join(sentences, " ")
}

// describeStop is for an undo that stops at a turn of which it can take back nothing.
func (r *Restore) describeStop() string {
	sentences := append([]string{"Nothing was undone: the last turn changed nothing that undo can take back."}, r.Notes...)
	if len(r.Notes) == 0 {
		sentences = append(sentences, noteUnseen)
	}
	if r.turnsRemain {
		sentences = append(sentences, "Undo again to go on to the turn before it.")
	}
	return strings.Join(sentences, " ")
}
