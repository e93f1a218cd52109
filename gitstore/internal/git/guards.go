package git

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// CheckIdle answers busy while git is in the middle of something that a commit would disturb.
func (r *Repo) CheckIdle() error {
	for _, op := range [...]struct {
		marker, name string
		isRef        bool
	}{
		{marker: "rebase-apply/applying", name: "am"},
		{marker: "rebase-apply", name: "rebase"},
		{marker: "rebase-merge", name: "rebase"},
		{marker: "MERGE_HEAD", name: "merge"},
		{marker: "CHERRY_PICK_HEAD", name: "cherry-pick", isRef: true},
		{marker: "REVERT_HEAD", name: "revert", isRef: true},
		{marker: "sequencer/todo", name: "cherry-pick"},
		{marker: "BISECT_LOG", name: "bisect"},
	} {
		marker := filepath.Join(r.GitDir, filepath.FromSlash(op.marker))
		running := exists(marker)
		if op.isRef && r.format.reftable {
			ref, err := r.Ref(op.marker)
			if err != nil {
				return err
			}
			running = ref.Commit != ""
		}
		if !running || op.marker == "MERGE_HEAD" && slices.Contains(r.hooksAbove(), "post-merge") { // git removes it after that hook
			continue
		}
		if op.marker == "sequencer/todo" && strings.HasPrefix(readLine(marker), "revert") {
			op.name = "revert"
		}
		// Whoever reads this may not be the one who began it, so it names no command that throws work away.
		return &BusyError{Cause: "a git " + op.name + " is in progress", cure: "wait until it is over, or finish it if it is your own, and then try again"}
	}
	return nil
}

func unmergedError(path string) error {
	return &BusyError{Cause: path + " has an unresolved merge conflict", cure: "wait until that is resolved, or resolve it and `git add` it if the merge is your own, and then try again"}
}

// checkPath refuses a path that leaves the work tree, or that git would not check out.
func checkPath(p string) error {
	ok := p != "." && path.Clean(p) == p && filepath.IsLocal(p) && !strings.ContainsAny(p, "\x00\\")
	for part := range strings.SplitSeq(p, "/") {
		part = strings.TrimRight(part, ". ")
		ok = ok && !strings.EqualFold(part, ".git") && !strings.EqualFold(part, "git~1")
	}
	if !ok {
		return fmt.Errorf("%q is not a path that can be committed", p)
	}
	return nil
}

func topOf(path string) string {
	top, _, _ := strings.Cut(path, "/")
	return top
}

// workReader reads work tree files, and refuses to reach one through a symlink.
type workReader struct {
	repo    *Repo
	folders map[string]bool // checked so far: whether each exists
}

func (r *Repo) newWorkReader() workReader { return workReader{r, map[string]bool{".": true}} }

// workFile is what lies at a path. Its zero value is no file.
type workFile struct {
	id   OID
	data []byte
	info fs.FileInfo
}

func (w workReader) read(p string) (workFile, error) {
	if there, err := w.folder(path.Dir(p)); !there {
		return workFile{}, err
	}
	info, err := os.Lstat(w.repo.workPath(p))
	if err == nil && !info.Mode().IsRegular() {
		return workFile{}, fmt.Errorf("%s is a symlink or folder where a plain file should be; move it away", p)
	}
	var data []byte
	if err == nil {
		data, err = readFile(w.repo.workPath(p))
	}
	if absent(err) {
		return workFile{}, nil
	}
	if err != nil {
		return workFile{}, err
	}
	return workFile{w.repo.HashBlob(data), data, info}, nil
}

func (w workReader) folder(dir string) (there bool, err error) {
	if there, known := w.folders[dir]; known {
		return there, nil
	}
	if there, err := w.folder(path.Dir(dir)); !there {
		return false, err
	}
	info, err := os.Lstat(w.repo.workPath(dir))
	switch {
	case absent(err):
	case err != nil:
		return false, err
	case info.Mode().Type() != fs.ModeDir:
		return false, fmt.Errorf("%s is a symlink or file where a folder should be; move it away", dir)
	}
	w.folders[dir] = err == nil
	return err == nil, nil
}

// CheckFree is [Repo.CheckIdle] for a writer. If a command is still at work, [Repo.Locked] waits for it.
func (r *Repo) CheckFree() error {
	if err := r.CheckIdle(); err != nil {
		config, _ := r.settings()                    // a config that cannot be read has failed the call
		return cmp.Or(r.checkNoCommand(config), err) // a command that is still running may soon be done
	}
	return nil
}
