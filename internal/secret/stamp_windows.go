package secret

import "os"

const folderFlags = os.O_RDONLY

func stampOf(name string) (stamp, error) {
	info, err := os.Stat(name)
	if err != nil {
		return stamp{}, err
	}
	return stamp{changed: info.ModTime(), size: info.Size()}, nil
}
