package git

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Where a write cannot see git's commands or pause them, two of them can undo it. Each leaves a
// trace that nothing done on purpose does, and only that trace calls for a repair.
//
//   - Plain `git commit` reads the index before it locks it. If a write lands in that gap, git puts
//     its stale copy back, makes a commit on the old HEAD, and fails to move the branch there. The
//     user's retry takes the write out of HEAD. The trace is the commit of the first try.
//   - `git reset --hard` moves the branch back to what was HEAD when it began. The trace is a
//     line "reset: moving to HEAD" in the reflog whose two ids differ.

// streak is the latest run of commits that Baton has made in a worktree with no other commit in between.
type streak struct {
	ref       string
	base, tip OID      // base is the last commit before it
	tops      []string // the top-level names it changed
}

// repairDepth bounds each search through history.
const repairDepth = 2000

func (r *Repo) streakPath() string { return r.worktreeState("streak") }

func (r *Repo) readStreak() (s streak) {
	data, _ := readFile(r.streakPath())
	text, _, whole := strings.Cut(string(data), "\x00\n")
	if fields := strings.Split(text, "\x00"); whole && len(fields) > 3 {
		s.ref, s.tops = fields[0], fields[3:]
		s.base, _ = ParseOID(fields[1])
		s.tip, _ = ParseOID(fields[2])
	}
	return s
}

// acknowledge records the write as the end of the streak. If that record is lost, the only harm is that a race
// cannot be repaired.
func (w *write) acknowledge() {
	s := w.repo.readStreak()
	switch {
	case w.onto != "": // the run is no longer on the branch
		_ = os.Remove(w.repo.streakPath())
		return
	case s.tip == w.head.Commit:
		return
	case s.tip == "" || s.tip != w.parent.Commit:
		s = streak{base: w.parent.Commit}
	}
	tops := slices.Compact(slices.Sorted(slices.Values(append(s.tops, w.tops()...))))
	text := strings.Join(append([]string{w.head.Ref, s.base.String(), w.head.Commit.String()}, tops...), "\x00") + "\x00\n"
	w.repo.saveHint(w.repo.streakPath(), text)
}

// withRepair adds a first step to the plan, which commits the dropped files again. It leaves the plan as it is
// if nothing was dropped, if the plan has no Repair message, or if the search fails, which must not stop the
// write itself.
func (r *Repo) withRepair(p Plan) Plan {
	dropped, err := r.dropped(p.Parent)
	if err != nil || len(dropped) == 0 || p.Repair == nil {
		return p
	}
	step, err := r.stepTo(p.Repair(), dropped)
	if err != nil {
		return p
	}
	expect := map[string]OID{}
	for _, c := range dropped {
		expect[c.Path] = c.New
	}
	maps.Copy(expect, p.Expect)
	p.Steps, p.Expect = append([]Step{step}, p.Steps...), expect
	return p
}

// dropped finds the writes that a retried `git commit` has taken out of HEAD. It returns each file which the
// first commit after the streak set back to a version that one of our writes had replaced. The file must not
// have been committed since, and the work tree must still have our version.
func (r *Repo) dropped(head Head) ([]FileDiff, error) {
	s := r.readStreak()
	if s.tip == "" || s.tip == head.Commit || s.ref != head.Ref {
		return nil, nil
	}
	suspects, err := r.uncommittedSince(s, head)
	if err != nil || len(suspects) == 0 {
		return nil, err
	}
	later, descends, err := r.firstParents(head.Commit, s.tip, repairDepth)
	if err != nil || !descends {
		return nil, err
	}
	undone, err := r.changesOf(later[len(later)-1])
	if err != nil {
		return nil, err
	}
	ours, _, err := r.firstParents(s.tip, s.base, repairDepth)
	if err != nil {
		return nil, err
	}
	type version struct {
		path string
		id   OID
	}
	replaced := map[version]bool{}
	for _, c := range ours {
		changes, err := r.changesOf(c)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			replaced[version{change.Path, change.Old}] = true
		}
	}
	var dropped []FileDiff
	for _, u := range undone {
		if c, ok := suspects[u.Path]; ok && c.Old == u.New && replaced[version{u.Path, u.New}] {
			dropped = append(dropped, c)
		}
	}
	if len(dropped) == 0 || !r.triedBefore(later[len(later)-1], ours) {
		return nil, nil
	}
	return dropped, nil
}

// triedBefore reports whether git has made an earlier commit with the tree or message of retry, on the same
// parent as one of ours. That is the trace of a failed first try. No ref names such a commit, so it is looked
// for among the loose objects.
func (r *Repo) triedBefore(retry *Commit, ours []*Commit) bool {
	const largest = 64 << 10
	loose, _ := fs.Glob(os.DirFS(r.objectDir()), "??/*")
	return slices.ContainsFunc(loose, func(name string) bool {
		id, _ := ParseOID(name[:2] + name[3:])
		if o, err := r.find(id, largest); err != nil || o.kind != plumbing.CommitObject {
			return false
		}
		try, err := r.ReadCommit(id)
		if err != nil || try.Tree != retry.Tree && try.Message != retry.Message {
			return false
		}
		return slices.ContainsFunc(ours, func(c *Commit) bool { return c.firstParent() == try.firstParent() })
	})
}

// erased returns the reflog entry of a `git reset --hard` that raced with the last write and took its commit
// off the branch. It returns nil if there was none.
func (r *Repo) erased() *Move {
	s := r.readStreak()
	if s.tip == "" {
		return nil
	}
	head, err := r.Head()
	if err != nil || head.Commit == s.tip || head.Ref != s.ref || r.noResetBetween.Load() == [2]OID{s.tip, head.Commit} {
		return nil
	}
	for _, m := range slices.Backward(r.Reflog(context.Background(), "HEAD", 16<<10)) {
		if m.New == s.tip {
			break
		} else if m.Old == s.tip && m.Message == "reset: moving to HEAD" && r.CheckIdle() == nil {
			return &m
		}
	}
	r.noResetBetween.Store([2]OID{s.tip, head.Commit})
	return nil
}

// putBackErased makes the erased commits again, unless other versions of their files have been committed since.
func (r *Repo) putBackErased(ctx context.Context) error {
	reset := r.erased()
	if reset == nil {
		return nil
	}
	j := journal{parent: Head{r.readStreak().ref, reset.New}, commit: reset.Old, erased: true}
	before, beforeErr := r.treeOf(reset.New)
	after, afterErr := r.treeOf(reset.Old)
	_, descends, err := r.firstParents(reset.Old, reset.New, repairDepth)
	if cmp.Or(beforeErr, afterErr, err) == nil && descends {
		if j.files, err = r.Diff(before, after); err == nil {
			err = r.settle(ctx, j)
		}
		if err != nil {
			return fmt.Errorf("putting back what a concurrent git reset erased: %w", err)
		}
	}
	if r.erased() != nil { // it is left to a search of the reflog
		return os.Remove(r.streakPath())
	}
	return nil
}

// uncommittedSince returns the files whose version in the work tree is the one that the streak committed,
// although head has another.
func (r *Repo) uncommittedSince(s streak, head Head) (map[string]FileDiff, error) {
	var roots [2]OID
	for i, commit := range []OID{head.Commit, s.tip} {
		var err error
		if roots[i], err = r.treeOf(commit); err != nil {
			return nil, err
		}
	}
	found, work := map[string]FileDiff{}, r.newWorkReader()
	for _, top := range s.tops {
		var trees [2]OID
		for i, root := range roots {
			entry, err := r.Lookup(root, top)
			if err != nil {
				return nil, err
			}
			if entry.IsDir() {
				trees[i] = entry.ID
			}
		}
		changes, err := r.diff(nil, top+"/", trees[0], trees[1])
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if checkPath(c.Path) != nil {
				continue
			}
			if file, err := work.read(c.Path); err == nil && file.id == c.New {
				found[c.Path] = c
			}
		}
	}
	return found, nil
}
