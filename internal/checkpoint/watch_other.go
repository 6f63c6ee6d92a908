//go:build !linux

package checkpoint

// watcher knows nothing on this system, so every scan walks the whole workspace.
type watcher struct{}

func (*watcher) watch(_, _ string) {}

func (*watcher) working() bool { return false }

func (*watcher) drain(dirty map[string]bool) { dirty["."] = true }

func (*watcher) close() {}
