//go:build !linux

package watch

// Watcher is not available on this system.
type Watcher struct{}

// Add reports that dir is not watched.
func (*Watcher) Add(_, _ string) bool { return false }

// Drain reports that anything may have changed.
func (*Watcher) Drain() (events []Event, complete bool) { return nil, false }

// Close does nothing.
func (*Watcher) Close() {}

// Local reports that dir is not known to be on a local file system.
func Local(string) bool { return false }
