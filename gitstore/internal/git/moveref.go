package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// KeepPrefix starts the refs that keep commits made on a detached HEAD from being lost.
// Each is named after its commit, and gives way to that commit's child.
const KeepPrefix = "refs/baton/keep/"

func keepRef(commit OID) string { return KeepPrefix + commit.String() }

func (r *Repo) hexOrZero(id OID) string {
	return cmp.Or(id.String(), strings.Repeat("00", r.idSize()))
}

// stageRefs writes the new contents of the refs, so that they are synced with the objects.
func (w *write) stageRefs() (err error) {
	if w.repo.format.gitRefs || !w.commits() {
		return nil
	}
	line := []byte(w.head.Commit.String() + "\n")
	if w.stagedRef, err = w.scratch.createForGit(line, 0o666); err == nil && w.head.Ref == "" {
		w.stagedKeep, err = w.scratch.createForGit(line, 0o666)
	}
	return err
}

// moveRef is the step that makes the write count.
func (w *write) moveRef(ctx context.Context) error {
	r := w.repo
	if r.format.gitRefs {
		w.scratch.changed(filepath.Join(r.CommonDir, "reftable"), filepath.Join(r.GitDir, "reftable"), filepath.Dir(r.refPath(r.GitDir, cmp.Or(w.head.Ref, "HEAD"))))
		return w.updateRef(ctx)
	}
	if err := w.logMove(); err != nil {
		return err
	}
	if w.head.Ref == "" {
		if _, err := w.scratch.replace(w.stagedKeep, r.refPath(r.GitDir, keepRef(w.head.Commit)), workFile{}); err != nil {
			return err
		}
	}
	// The lock stays a lock, and a separate file becomes the ref.
	path := r.refPath(r.GitDir, cmp.Or(w.head.Ref, "HEAD"))
	w.scratch.retire(path)
	err := w.scratch.move(w.stagedRef, path)
	if err != nil && removeEmptyFolder(path) {
		err = w.scratch.move(w.stagedRef, path)
	}
	return err
}

// removeEmptyFolder clears what deleted branches with a slash in their names leave behind.
func removeEmptyFolder(dir string) bool {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if e.IsDir() {
			removeEmptyFolder(filepath.Join(dir, e.Name()))
		}
	}
	return err == nil && os.Remove(dir) == nil
}

func (w *write) updateRef(ctx context.Context) error {
	r := w.repo
	script := fmt.Sprintf("update %s %s %s\n", cmp.Or(w.head.Ref, "HEAD"), w.head.Commit, r.hexOrZero(w.parent.Commit))
	if w.head.Ref == "" {
		script += fmt.Sprintf("update %s %s\ndelete %s\n", keepRef(w.head.Commit), w.head.Commit, keepRef(w.parent.Commit))
	}
	wait := r.timing.patience.Milliseconds()
	_, err := r.Run(ctx, Command{
		Args: slices.Concat(syncArgs, []string{
			"-c", fmt.Sprint("core.filesRefLockTimeout=", wait), "-c", fmt.Sprint("reftable.lockTimeout=", wait),
			"update-ref", "--no-deref", "-m", w.logged, "--stdin",
		}),
		Env:   w.identityEnv(),
		Stdin: []byte(script),
	})
	if err == nil {
		return nil
	}
	switch now, headErr := w.current(); {
	case headErr != nil:
	case now == w.head:
		return nil
	case now != w.parent:
		return ErrStale
	case strings.Contains(err.Error(), "File exists"), strings.Contains(err.Error(), "cannot lock references"):
		return &BusyError{
			Cause: "another git process has locked " + cmp.Or(w.head.Ref, "HEAD"),
			cure:  "try again when it has finished, or delete its .lock file in " + r.CommonDir + " if no git is running",
		}
	}
	return err
}

// dropOldKeep removes the keep ref of a parent that its child now keeps.
func (w *write) dropOldKeep() {
	if r := w.repo; w.head.Ref == "" && !r.format.gitRefs {
		_ = os.Remove(r.refPath(r.GitDir, keepRef(w.parent.Commit)))
	}
}
