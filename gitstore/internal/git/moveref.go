package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/internal/inuse"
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
		return w.updateRef(ctx)
	}
	if w.head.Ref == "" {
		if err := w.scratch.replace(w.stagedKeep, r.refPath(r.GitDir, keepRef(w.head.Commit)), workFile{}); err != nil {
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
	wait := r.timing.foreignLock.Milliseconds()
	_, err := r.Run(ctx, Command{
		Args: slices.Concat(syncArgs, []string{
			"-c", fmt.Sprint("core.filesRefLockTimeout=", wait), "-c", fmt.Sprint("reftable.lockTimeout=", wait),
			"update-ref", "--no-deref", "-m", reflogMessage(w.message), "--stdin",
		}),
		Env:   w.identityEnv(),
		Stdin: []byte(script),
	})
	if err == nil {
		return nil
	}
	switch now, headErr := r.Head(); {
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

func reflogMessage(message string) string {
	subject, _, _ := strings.Cut(message, "\n")
	return strings.Join(strings.Fields("commit: "+subject), " ")
}

// afterMove writes the reflogs and drops the parent's keep ref. The write has landed
// by then, so a failure is not the caller's. Doing it twice changes nothing.
func (w *write) afterMove() {
	r := w.repo
	if r.format.gitRefs {
		return
	}
	move := r.hexOrZero(w.parent.Commit) + " " + w.head.Commit.String() + " "
	line := move + identityFor(w.config, "committer").at(w.now) + "\t" + reflogMessage(w.message) + "\n"
	logs := []string{filepath.Join(r.GitDir, "logs", "HEAD")}
	if w.head.Ref == "" {
		_ = os.Remove(r.refPath(r.GitDir, keepRef(w.parent.Commit)))
	} else {
		logs = append(logs, filepath.Join(r.CommonDir, "logs", filepath.FromSlash(w.head.Ref)))
	}
	for _, path := range logs {
		if w.recovering {
			if log, _ := readFile(path); bytes.Contains(log, []byte(move)) {
				continue
			}
		}
		w.appendLog(path, line)
	}
}

func (w *write) appendLog(path, line string) {
	f, err := inuse.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if absent(err) && w.config.on("core.logallrefupdates") {
		_, _ = makeDirs(filepath.Dir(path), true)
		f, err = inuse.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		_ = w.scratch.share(path)
	}
	if err != nil {
		return
	}
	defer discard(f.Close)
	if n, err := f.WriteString(line); err != nil && n > 0 {
		if info, err := f.Stat(); err == nil {
			_ = f.Truncate(info.Size() - int64(n)) // half a line would spoil the next
		}
	}
}
