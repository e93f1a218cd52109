package work

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// ErrInUse is wrapped by the refusal of a branch on which another Baton, or a program that it started, is at work.
var ErrInUse = errors.New("in use")

// lock is an exclusive lock on a file. Child processes are given that file, so if Baton is killed, the lock lasts
// until they have ended too. The flock package keeps its file to itself, and so cannot serve here.
type lock struct{ *os.File }

// forever is the patience of a caller that queues.
const forever = 1000 * time.Hour

// lock takes the clone's lock with a name, or returns ErrInUse once patience has run out.
func (c *Clone) lock(ctx context.Context, name string, patience time.Duration) (lock, error) {
	path := filepath.Join(c.Board.StateDir(), "locks", fmt.Sprintf("%.10x", sha256.Sum256([]byte(name))))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return lock{}, err
	}
	for deadline := time.Now().Add(patience); ; {
		f, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o666)
		if err != nil {
			return lock{}, err
		}
		got, err := tryLock(f)
		if got && isAt(f, path) {
			return lock{f}, nil
		}
		_ = f.Close() // nothing was written
		switch {
		case err != nil:
			return lock{}, err
		case got: // its last holder has just removed it
			continue
		case !time.Now().Before(deadline):
			return lock{}, ErrInUse
		}
		select {
		case <-ctx.Done():
			return lock{}, ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func isAt(f *os.File, path string) bool {
	open, openErr := f.Stat()
	named, namedErr := os.Stat(path)
	return openErr == nil && namedErr == nil && os.SameFile(open, named)
}

// release removes the file, so that a child which has kept it open holds nothing that matters.
func (l lock) release() {
	_ = os.Remove(l.Name()) // where that fails, as on Windows, closing ends the lock
	_ = l.Close()
}
