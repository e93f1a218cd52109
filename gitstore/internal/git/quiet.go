package git

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"baton/gitstore/internal/gitindex"
)

// A `git commit` that follows a `git add` reads the index before it locks it. In case that git is one which a
// write cannot see, the write waits a moment after anything has been staged. `git status` also rewrites the
// index, and an editor may run it all the time. So a worktree remembers a digest of the entries that it has
// waited for, and the same entries cause no second wait.

func (r *Repo) quietPath() string { return r.worktreeState("quiet") }

// quietEntries is that digest, or 0.
func (r *Repo) quietEntries() uint64 {
	digest, _ := strconv.ParseUint(readLine(r.quietPath()), 10, 64)
	return digest
}

func (r *Repo) setQuietEntries(digest uint64) {
	r.saveHint(r.quietPath(), fmt.Sprintf("%020d", digest))
}

// SkipQuiet is for a program that has itself staged whatever is staged, and so knows that no commit is under way.
// It must be called before the first write.
func (r *Repo) SkipQuiet() { r.alone = true }

// awaitQuiet waits until nothing has been staged for a moment.
func (r *Repo) awaitQuiet(ctx context.Context) error {
	known := r.quietEntries()
	for deadline := time.Now().Add(r.timing.quietLimit); ; {
		info, err := os.Stat(r.indexPath())
		if err != nil {
			return nil
		}
		age := time.Since(info.ModTime())
		wait := min(r.timing.quiet-age, time.Until(deadline))
		if wait <= 0 || age < -r.timing.quiet { // a time from the future says nothing
			return nil
		}
		index, _ := readFile(r.indexPath()) // one that cannot be read has no digest
		digest := gitindex.Digest(index)
		if digest != 0 && digest == known {
			return nil
		}
		if r.alone {
			r.setQuietEntries(digest)
			return nil
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
		known = digest
		r.setQuietEntries(digest)
	}
}

// keepQuiet adds the write's own entries to the digest.
func (w *write) keepQuiet() {
	digest := w.repo.quietEntries()
	if digest == 0 {
		return
	}
	for _, f := range w.files {
		digest += gitindex.EntryDigest([]byte(f.path), []byte(f.id)) - gitindex.EntryDigest([]byte(f.path), []byte(w.index.staged[f.path]))
	}
	w.repo.setQuietEntries(digest)
}
