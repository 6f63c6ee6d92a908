//go:build !linux && !darwin && !windows

package statedir

func identityOf(string) identity { return identity{} }
