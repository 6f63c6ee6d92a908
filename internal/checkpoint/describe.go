package checkpoint

import (
	"fmt"
	"strings"

	"rein/internal/words"
)

// NamePaths lists paths in a message, and only counts those past the first twenty.
func NamePaths(paths []string) string { return words.Some(paths, 20) }

// String says what the restore did, once it is applied.
func (r *Restore) String() string {
	sentences := []string{"No file needed to change."}
	if len(r.Changes) > 0 {
		paths := make([]string, len(r.Changes))
		for i, c := range r.Changes {
			paths[i] = c.Path
		}
		verb := map[string]string{kindUndo: "Undid", kindRedo: "Redid", kindRewind: "Rewound"}[r.kind]
		sentences[0] = fmt.Sprintf("%s the changes to %s.", verb, NamePaths(paths))
	}
	if len(r.Conflicts) > 0 {
		sentences = append(sentences, fmt.Sprintf("Left as you changed them: %s.", NamePaths(r.Conflicts)))
	}
	return strings.Join(append(sentences, r.Notes...), " ")
}
