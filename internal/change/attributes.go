package change

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
)

// attributes are what a file has besides its content and mode. Their JSON form is stored.
type attributes struct {
	User     int               `json:"user"`
	Group    int               `json:"group"`
	Extended map[string][]byte `json:"extended,omitempty"` // ACLs are among them
}

// ReadAttributes returns the owner and extended attributes of a path, to be stored under [Version.Attrs].
// It returns nil if a new file of the user's would have the same.
func ReadAttributes(name string, info fs.FileInfo) []byte {
	a := attributesOfPath(name, info)
	if a == nil || len(a.Extended) == 0 && a.User == os.Geteuid() && a.Group == os.Getegid() {
		return nil
	}
	data, _ := json.Marshal(a) // numbers and bytes cannot fail
	return data
}

// recordedAttributes returns nil if a version has none, or if they are lost: its content matters more.
func (r *run) recordedAttributes(v Version) (a *attributes) {
	var data bytes.Buffer
	if v.Attrs == "" || CopyContent(&data, r.writer.Contents, v.Attrs) != nil || json.Unmarshal(data.Bytes(), &a) != nil {
		return nil
	}
	return a
}

// giveToPath gives the attributes to a folder or a symlink, as far as the user may.
func (a *attributes) giveToPath(folder *os.Root, name string) {
	if a == nil {
		return
	}
	if info, err := folder.Lstat(name); err != nil || !info.IsDir() {
		_ = folder.Lchown(name, a.User, a.Group)
	} else if file, err := folder.Open(name); err == nil {
		defer file.Close()
		_ = a.giveTo(file)
	}
}
