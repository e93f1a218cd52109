package live

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"baton/gitstore/internal/inherit"

	"github.com/gofrs/flock"
)

// Server stands for a process that serves one client, and ends when that client goes away. It holds a lock on a
// file, which the kernel releases however the process ends.
type Server struct {
	// ID is "" if the lock could not be taken.
	ID   string
	lock *flock.Flock
}

// StartServer marks this process as running, until Stop.
func (s *State) StartServer() Server {
	id := rand.Text()
	lock := inherit.Flock(filepath.Join(s.servers, id))
	if held, _ := lock.TryLock(); !held { // where nothing can be written, nothing can be held either
		return Server{}
	}
	return Server{id, lock}
}

// Stop marks the process as ended.
func (s Server) Stop() error {
	if s.lock == nil {
		return nil
	}
	err := s.lock.Unlock()
	_ = os.Remove(s.lock.Path()) // one that stays is not locked, which means the same
	return err
}

// HasLeft reports whether an agent has worked through servers, and all of them have ended.
func (s *State) HasLeft(a Agent) bool { return len(a.Servers) > 0 && len(s.Running(a.Servers)) == 0 }

// Running returns those of some servers that have not ended.
func (s *State) Running(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), s.hasEnded)
}

func (s *State) hasEnded(id string) bool {
	if id == "" { // it could take no lock
		return false
	}
	probe := flock.New(filepath.Join(s.servers, filepath.Base(id)), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if free {
		_ = Server{id, probe}.Stop() // the probe changed nothing
	}
	return free || errors.Is(err, fs.ErrNotExist)
}
