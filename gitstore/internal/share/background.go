package share

import (
	"context"
	"sync"
	"time"

	"baton/gitstore/internal/remote"
)

const (
	// refreshEvery is how often a server that is being used fetches.
	refreshEvery = 15 * time.Second
	// pause keeps a burst of calls from starting a sync each.
	pause = 250 * time.Millisecond
)

// background is a server's goroutine that talks to the remote, so that reads need not.
type background struct {
	mu      sync.Mutex
	wake    chan struct{} // nil until the goroutine runs
	cancel  context.CancelFunc
	done    sync.WaitGroup
	stopped bool
}

// Nudge makes a server sync in the background, since the board is being used. It reports whether that will
// happen, which it does not in a command or without a remote.
func (m *Machine) Nudge(setting remote.Setting) bool {
	b := &m.background
	b.mu.Lock()
	defer b.mu.Unlock()
	if setting.Name == "" || b.stopped {
		return false
	}
	if b.wake == nil {
		ctx, cancel := context.WithCancel(context.Background())
		b.wake, b.cancel = make(chan struct{}, 1), cancel
		b.done.Go(func() { m.keepInTouch(ctx) })
	}
	select {
	case b.wake <- struct{}{}:
	default:
	}
	return true
}

func (m *Machine) keepInTouch(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.wake:
		}
		setting, _ := m.store.Remote() // calls report a repository that cannot be read
		m.Refresh(ctx, setting, refreshEvery)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// Close stops the talking in the background.
func (m *Machine) Close() {
	b := &m.background
	b.mu.Lock()
	b.stopped = true
	if b.cancel != nil {
		b.cancel()
	}
	b.mu.Unlock()
	b.done.Wait()
}
