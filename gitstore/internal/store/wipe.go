package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"baton/gitstore/atomicfile"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/index"
	"baton/gitstore/internal/inuse"
)

func wipeStampPath(repo *git.Repo) string { return filepath.Join(repo.StateDir(), "wiped") }

func wipeStamp(repo *git.Repo) string {
	stamp, _ := inuse.ReadFile(wipeStampPath(repo))
	return string(stamp)
}

// Wipe removes every worktree's saved caches and the files that writes have set aside,
// and keeps the processes that are running from saving what they still hold.
func (s *Store) Wipe(ctx context.Context) error {
	lock, err := s.repo.Lock(ctx)
	if err != nil {
		return markBusy(err)
	}
	defer lock.Unlock()
	errs := []error{atomicfile.Write(wipeStampPath(s.repo), []byte(rand.Text()), 0o666), lock.Sweep()}
	for _, path := range append(s.savedCaches(), s.neighbours.SavedName()) {
		names, _ := fs.Glob(os.DirFS(filepath.Dir(path)), filepath.Base(path)+"*") // with those that a kill left half written
		for _, name := range names {
			errs = append(errs, os.RemoveAll(filepath.Join(filepath.Dir(path), name)))
		}
	}
	return errors.Join(errs...)
}

// savedCaches lists where each worktree's cache of files would be.
func (s *Store) savedCaches() []string {
	paths := []string{index.SavedName(s.repo.CommonDir)}
	linked, _ := os.ReadDir(filepath.Join(s.repo.CommonDir, "worktrees"))
	for _, w := range linked {
		paths = append(paths, index.SavedName(filepath.Join(s.repo.CommonDir, "worktrees", w.Name())))
	}
	return paths
}
