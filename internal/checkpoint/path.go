package checkpoint

import "strings"

// This package's paths use slashes and are relative to the workspace, which is ".".
// They are always clean, so these helpers skip the cleaning that package path does.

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
