package git

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"baton/gitstore/internal/failpoint"
	"baton/gitstore/internal/inuse"
)

// Git's locks are taken as hard links to the clone's owner file, which holds a random mark.
// So a lock bears the mark from its first instant, and one that bears it while we hold the
// flock was left by a killed writer. Age and process ids are never used to judge a lock.

func lockedError(path string) error {
	return &BusyError{
		Cause: "another git process holds " + path,
		cure:  "try again when it has finished, or delete that file if no git is running",
	}
}

func (r *Repo) ownerPath() string { return r.statePath("owner") }

func (r *Repo) ownerMark() ([]byte, error) {
	if mark, _ := readFile(r.ownerPath()); len(mark) > 0 {
		return mark, nil
	}
	mark := []byte("Baton holds this lock. If it was killed, its next call cleans up. " + rand.Text() + "\n")
	return mark, os.WriteFile(r.ownerPath(), mark, 0o666)
}

// breakOwnLock removes a lock if it is one of ours. The caller holds the flock.
func (r *Repo) breakOwnLock(path string) bool {
	mark, _ := readFile(r.ownerPath())
	if info, err := os.Lstat(path); err != nil || len(mark) == 0 || info.Size() != int64(len(mark)) {
		return false
	}
	content, _ := readFile(path)
	return bytes.Equal(content, mark) && inuse.Remove(path) == nil
}

func (r *Repo) tryGitLock(path string) error {
	err := link(r.ownerPath(), path)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	mark, err := r.ownerMark()
	if err != nil {
		return err
	}
	if _, err := makeDirs(filepath.Dir(path), true); err != nil {
		return err
	}
	if err := link(r.ownerPath(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// This filesystem has no hard links.
	f, err := inuse.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(mark)
	if err = errors.Join(err, f.Close()); err != nil {
		_ = inuse.Remove(path)
	}
	return err
}

// takeGitLock waits a short while for a foreign lock, and never removes one.
func (r *Repo) takeGitLock(ctx context.Context, path string) error {
	if _, err := r.ownerMark(); err != nil {
		return err
	}
	deadline := time.Now().Add(r.timing.foreignLock)
	for pause := time.Millisecond; ; pause = min(2*pause, 16*time.Millisecond) {
		err := r.tryGitLock(path)
		late := time.Now().After(deadline)
		switch {
		case absent(err) && !late: // git pruned the empty folder
		case inuse.Is(err) && !late: // git is removing its lock
		case !errors.Is(err, fs.ErrExist):
			return err
		case r.breakOwnLock(path):
			continue
		case late:
			return lockedError(path)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// gitLocks returns the locks that a write to ref ("" when detached) holds, in order.
func (r *Repo) gitLocks(ref string) []string {
	locks := []string{r.indexPath() + ".lock"}
	if r.format.gitRefs { // git takes the others itself
		return locks
	}
	locks = append(locks, r.refPath(r.GitDir, "HEAD")+".lock")
	if ref != "" {
		locks = append(locks, r.refPath(r.GitDir, ref)+".lock")
	}
	return locks
}

// held is the git locks that a writer has, and the journal that
// tells whoever comes after a kill to clear them.
type held struct {
	locks   []string
	journal string
}

func (h *held) release() {
	for _, lock := range slices.Backward(h.locks) {
		_ = inuse.Remove(lock)
	}
	if h.journal != "" {
		_ = failpoint.Hit("unlocked")
		_ = inuse.Remove(h.journal)
	}
	*h = held{}
}

func (w *write) lockGit(ctx context.Context) error {
	return w.takeLocks(ctx, w.repo.gitLocks(w.parent.Ref))
}

func (w *write) takeLocks(ctx context.Context, locks []string) error {
	if !w.recovering {
		if err := w.writeJournal(); err != nil {
			return err
		}
	}
	if err := failpoint.Hit("journal"); err != nil {
		return err
	}
	for _, lock := range locks {
		if slices.Contains(w.held.locks, lock) {
			continue
		}
		if err := w.repo.takeGitLock(ctx, lock); err != nil {
			return err
		}
		w.held.locks = append(w.held.locks, lock)
	}
	return failpoint.Hit("locked")
}

// holdGitOff locks the index until the caller's next Commit or Unlock. Otherwise a git that
// commits faster than we do would win every race. Where it fails, the retry finds out why.
func (l *Lock) holdGitOff(ctx context.Context) {
	w, err := l.repo.newWrite()
	if err != nil {
		return
	}
	defer w.scratch.close()
	_ = w.takeLocks(ctx, []string{l.repo.indexPath() + ".lock"})
	l.held = w.held
}
