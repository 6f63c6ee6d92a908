package folders

import "os"

const folderFlags = os.O_RDONLY

// StampOf goes by the time of the last write.
func StampOf(name string) (Stamp, error) {
	info, err := os.Stat(name)
	if err != nil {
		return Stamp{}, err
	}
	return Stamp{Changed: info.ModTime(), Size: info.Size()}, nil
}
