package live

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"baton/gitstore/atomicfile"
	"baton/gitstore/internal/layout"
)

// Run is how the checks ended on one version of the code.
type Run struct {
	// Key stands for that code together with the checks.
	Key    string    `json:"key"`
	Passed bool      `json:"passed,omitempty"`
	At     time.Time `json:"at"`
	// Root is the worktree that they ran in.
	Root string `json:"root"`
	// Unstaged has a hash for each file that was unstaged there, by path, so that a refusal can name what has
	// changed since. Only a worktree's latest run keeps it.
	Unstaged map[string]string `json:"unstaged,omitempty"`
}

// Runs has the latest run of the checks for each of the latest versions of the code, oldest first.
type Runs struct {
	List []Run `json:"runs,omitempty"`
}

func (r *Runs) add(runs []Run) {
	const most = 500
	for _, run := range runs {
		r.List = slices.DeleteFunc(r.List, func(old Run) bool { return old.Key == run.Key })
		for i := range r.List {
			if r.List[i].Root == run.Root {
				r.List[i].Unstaged = nil
			}
		}
		r.List = append(r.List[max(0, len(r.List)-most+1):], run)
	}
}

// runsIn is for the runs that could not be saved for the clone, as in a sandbox that makes the git folder read-only.
func runsIn(root string) *File[Runs] {
	return NewFile[Runs](filepath.Join(root, layout.Path(layout.LocalDir), "passes"))
}

// RecordRuns remembers runs that were made in the worktree at root.
func (s *State) RecordRuns(root string, runs ...Run) error {
	add := func(r *Runs) error {
		r.add(runs)
		return nil
	}
	cloneErr := s.runs.Update(add)
	if cloneErr == nil {
		return nil
	}
	own := runsIn(root)
	dir := filepath.Dir(own.path)
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		err = atomicfile.Write(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o666)
	}
	if err == nil {
		err = own.Update(add)
	}
	if err != nil {
		return errors.Join(cloneErr, err)
	}
	return nil
}

// RunsFor returns the runs that count in the worktree at root, the latest first.
func (s *State) RunsFor(root string) []Run {
	runs := slices.Concat(s.runs.Read().List, runsIn(root).Read().List)
	slices.Reverse(runs)
	slices.SortStableFunc(runs, func(a, b Run) int { return b.At.Compare(a.At) })
	return runs
}
