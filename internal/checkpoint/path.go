package checkpoint

import (
	"strings"
)

// Paths here are relative to the workspace, which is ".", clean, and use slashes. So these need not clean them, as package path would.

func split(path string) (folder, name string) {
	i := strings.LastIndexByte(path, '/')
	if i < 0 {
		return ".", path
	}
	return path[:i], path[i+1:]
}

func parent(path string) string {
	folder, _ := split(path)
	return folder
}

func join(folder, name string) string {
	if folder == "." {
		return name
	}
	return folder + "/" + name
}
