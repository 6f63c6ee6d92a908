//go:build linux && !amd64 && !arm64

package seal

const auditArch = 0

func archCalls() []call { return nil }
