package app

import "runtime/debug"

// version is set by the release build.
var version string

// Version returns rein's version.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
