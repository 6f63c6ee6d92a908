package tools

import (
	"strings"
	"testing"

	"rein/internal/change"
	"rein/internal/secret"
	"rein/internal/testkit"
)

func TestAReviewIsMaskedAndTheUsersOwnChangesKeepTheValues(t *testing.T) {
	const first, second = "A=pg://u:Zx81kQp0@a\n", "B=pg://u:Yw72jPo9@b\n"
	d := newDesk(t, map[string]string{"a.ini": first + "PORT=1\n" + second})
	result, err := d.call("edit_file", `{"path": "a.ini", "old_text": "A=pg://u:[hidden key]@a\nPORT=1", "new_text": "PORT=2"}`, func(file *change.File) {
		testkit.Lacks(t, file.Old+file.New, "Zx81kQp0", "Yw72jPo9")
		file.New += "A=pg://u:" + secret.Masked + "@a\n" // the user brings the deleted line back
	})
	testkit.Must(t, err)
	testkit.Lacks(t, result.Text, "Zx81kQp0", "Yw72jPo9")
	d.holds("a.ini", "PORT=2\n"+second+first)
}

func TestAKeyThatTheModelWritesIsShownAndCanBeEditedLater(t *testing.T) {
	const before, after = "url=pg://u:Zx81kQp0@a\n", "url=pg://u:Made4Up77@a\n"
	d := newDesk(t, map[string]string{"a.ini": before})
	_, err := d.call("edit_file", `{"path": "a.ini", "old_text": "[hidden key]", "new_text": "Made4Up77"}`, func(file *change.File) {
		testkit.Equal(t, file.New, after) // two masks would hide the change
	})
	testkit.Must(t, err)
	_, err = d.call("edit_file", `{"path": "a.ini", "old_text": "pg://u:Made4Up77@a", "new_text": "pg://u:Made4Up77@b"}`)
	testkit.Must(t, err)
	d.holds("a.ini", strings.Replace(after, "@a", "@b", 1))
}
