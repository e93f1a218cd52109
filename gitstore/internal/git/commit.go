package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"baton/gitstore/internal/failpoint"
	"baton/gitstore/internal/inuse"
)

// File is the new state of one path.
type File struct {
	Path   string // with slashes, from Root
	Data   []byte
	Remove bool
	// Forced commits it even if git ignores the path, as `git mv` and `git add --force` do.
	Forced bool
}

// Step is one commit. One that leaves the tree as it was makes none.
type Step struct {
	Message string
	Files   []File
}

// Plan is a chain of commits that land in one ref update. The work tree and the
// index end at the last version of each path, whether or not that took a commit.
type Plan struct {
	Parent Head // what the caller read
	Steps  []Step
	// Expect has, by path, the HashBlob of the work tree bytes that the caller
	// based its change on, or "" for no file.
	Expect map[string]OID
	// At dates the commits; zero means now.
	At time.Time
	// Progress, if set, is told how many of the files have been written.
	Progress func(done, total int)
	// Repair is the message for a commit of what a racing `git commit` has dropped.
	Repair func() string

	// onto is set for a [Lock.Move]: the steps then make no commits, and the ref goes there.
	onto OID
}

// target is a path that a write changes.
type target struct {
	path      string
	data      []byte
	id        OID    // "" to remove it
	mode      uint32 // 0 until the path has been looked up in the parent
	committed OID    // in the parent
	forced    bool
	was       workFile
	staged    string // the scratch file, if the work tree needs it
	leave     bool   // commit it, but keep the work tree's version
}

// write is one attempt to land a plan.
type write struct {
	repo       *Repo
	config     settings
	scratch    *scratch
	recovering bool // the journal is an earlier write's, and stays until that is settled
	retrying   bool
	toBranch   bool            // the parent is a branch that no worktree has
	leave      map[string]bool // paths edited since that write
	progress   func(done, total int)

	parent, head    Head
	parentTree      OID
	onto            OID // as in the Plan
	now, commitTime time.Time
	logged          string // what the reflog says
	files           []*target
	byPath          map[string]*target
	expect          map[string]OID

	built                 builder
	stored                []OID // as loose objects
	packed                bool
	moves                 []pendingMove
	stagedRef, stagedKeep string
	index                 indexChange
	locks                 []string // git's
	journaled             bool     // the journal is this write's to drop
}

// Commit lands a plan, durably, and returns the new head. On an error but [ErrUnsynced] nothing
// has changed: [ErrStale] asks the caller to read again and retry, and a [*BusyError] to come back
// later. The retry belongs under this same Lock, which has new git commands wait for it.
// Once the first file has moved, ctx no longer stops it.
//
// Files that a racing `git commit` dropped from HEAD are committed again first,
// also by a plan without steps.
func (l *Lock) Commit(ctx context.Context, p Plan) (Head, error) {
	r := l.repo
	if r == nil {
		return Head{}, errors.New("commit without the write lock")
	}
	w, err := r.newWrite()
	if err != nil {
		return Head{}, err
	}
	defer w.scratch.close()
	w.progress, w.retrying = p.Progress, l.retrying
	err = w.run(ctx, r.withRepair(p))
	if errors.Is(err, ErrStale) {
		// Otherwise a git that commits faster than we do would win every race.
		l.retrying = true
		_ = r.awaitTurn(ctx, func() error { return nil }) // if it does not come, the retry finds out why
	}
	if err != nil && !errors.Is(err, ErrUnsynced) {
		return Head{}, err
	}
	w.collectGarbage()
	return w.head, err
}

func (r *Repo) newWrite() (*write, error) {
	config, err := r.settings()
	if err != nil {
		return nil, err
	}
	w := &write{repo: r, config: config, now: time.Now(), byPath: map[string]*target{}}
	w.built = builder{repo: r, objects: map[OID]object{}}
	w.scratch, err = r.newScratch(config)
	return w, err
}

func (r *Repo) emptyTree() OID { return r.hash(object{kind: plumbing.TreeObject}) }

func (w *write) commits() bool { return w.head != w.parent }

// tops returns the top-level names under which the write changes something.
func (w *write) tops() []string {
	tops := map[string]bool{}
	for _, f := range w.files {
		tops[topOf(f.path)] = true
	}
	return slices.Sorted(maps.Keys(tops))
}

func (w *write) run(ctx context.Context, p Plan) error {
	r := w.repo
	w.now = cmp.Or(p.At, w.now)
	w.parent, w.head, w.expect, w.onto = p.Parent, p.Parent, p.Expect, p.onto
	if err := r.checkHooks(); err != nil && !w.recovering {
		return err
	}
	if err := r.CheckFree(); err != nil {
		return err
	}
	if p.onto == "" && !slices.ContainsFunc(p.Steps, func(s Step) bool { return len(s.Files) > 0 }) {
		return w.checkUnchanged()
	}
	if !w.retrying && !w.recovering {
		if err := r.awaitQuiet(ctx); err != nil {
			return err
		}
	}
	err := w.prepare(ctx, p.Steps)
	if err == nil {
		err = w.land(context.WithoutCancel(ctx))
	}
	return w.end(err)
}

// end takes back what a write that failed with err has done, and releases git's locks.
func (w *write) end(err error) error {
	r := w.repo
	undoErr := w.scratch.rollback()
	w.unlockGit()
	r.pause.end()
	switch syncErr := w.scratch.syncFolders(); {
	case undoErr != nil: // the first error is given as text, so that it can't pass for ErrStale
		return fmt.Errorf("%s, and undoing the write failed too, so the next call will finish it: %s", err.Error(), undoErr.Error())
	case err == nil && syncErr != nil:
		return fmt.Errorf("%w: %w", ErrUnsynced, syncErr)
	case w.journaled:
		_ = failpoint.Hit("unlocked")
		_ = inuse.Remove(r.journalPath())
	}
	return err
}

// prepare does all that can be given up without a trace, and ends with git's locks held.
func (w *write) prepare(ctx context.Context, steps []Step) error {
	r := w.repo
	drafts, err := w.buildTrees(steps)
	if err != nil {
		return err
	}
	if err := w.checkUnchanged(); err != nil {
		return err
	}
	if err := w.checkWanted(ctx); err != nil {
		return err
	}
	if w.onto != "" {
		w.head.Commit, w.logged = w.onto, steps[0].Message
	} else if err := w.buildCommits(ctx, drafts); err != nil {
		return err
	}
	if err := w.stage(ctx); err != nil {
		return err
	}
	if err := r.awaitTurn(ctx, w.lockGit); err != nil {
		return err
	}
	if err := cmp.Or(failpoint.Hit("locked"), r.CheckIdle(), w.checkUnchanged()); err != nil {
		return err
	}
	if !w.index.current(r.indexPath()) {
		if w.index, err = w.readIndex(ctx); err != nil {
			return err
		}
	}
	return cmp.Or(w.checkStaged(), ctx.Err())
}

func (w *write) buildTrees(steps []Step) (drafts []draft, err error) {
	r := w.repo
	w.commitTime = w.now
	if w.parent.Commit != "" {
		parent, err := r.ReadCommit(w.parent.Commit)
		if err != nil {
			return nil, err
		}
		// Git's walks through history take a child that is older than its parent badly.
		w.parentTree = parent.Tree
		if parent.Time.After(w.now) {
			w.commitTime = parent.Time.In(w.now.Location())
		}
	}
	tree := w.parentTree
	for _, step := range steps {
		edits := make([]treeEdit, len(step.Files))
		for i, f := range step.Files {
			t, err := w.retarget(f)
			if err != nil {
				return nil, err
			}
			edits[i] = treeEdit{f.Path, t}
		}
		next, err := w.built.editTree(tree, edits)
		if err != nil {
			return nil, err
		}
		if next == "" && tree != "" {
			next = w.built.add(object{plumbing.TreeObject, []byte{}})
		}
		if next != tree {
			tree = next
			drafts = append(drafts, draft{tree, cleanMessage(step.Message)})
		}
	}
	return drafts, nil
}

// retarget notes the latest version of a path.
func (w *write) retarget(f File) (*target, error) {
	t := w.byPath[f.Path]
	if t == nil {
		if err := checkPath(f.Path); err != nil {
			return nil, err
		}
		t = &target{path: f.Path, leave: w.leave[f.Path], forced: f.Forced}
		w.byPath[f.Path], w.files = t, append(w.files, t)
	}
	t.data, t.id = nil, ""
	if !f.Remove {
		t.data, t.id = f.Data, w.repo.HashBlob(f.Data)
	}
	return t, nil
}

func (w *write) buildCommits(ctx context.Context, drafts []draft) (err error) {
	if w.signs() && len(drafts) > 0 {
		if err := w.stageObjects(ctx); err != nil {
			return err
		}
		if err := w.publish(); err != nil {
			return err
		}
	}
	for _, d := range drafts {
		w.logged = reflogMessage(d.message)
		if !w.signs() {
			w.head.Commit = w.plainCommit(d, w.head.Commit)
		} else if w.head.Commit, err = w.signedCommit(ctx, d, w.head.Commit); err != nil {
			return err
		} else {
			w.storedByGit(w.head.Commit)
		}
	}
	return nil
}

// checkUnchanged answers ErrStale if HEAD or one of the files is not as the caller saw it. A file that the
// caller did not name is read by the first call, and must be the same at the second.
func (w *write) checkUnchanged() error {
	if head, err := w.repo.Head(); err != nil {
		return err
	} else if head != w.parent {
		return ErrStale
	}
	work := w.repo.newWorkReader()
	expect := make(map[string]OID, len(w.expect))
	maps.Copy(expect, w.expect)
	for _, f := range w.files {
		if f.leave {
			continue
		}
		var err error
		if f.was, err = work.read(f.path); err != nil {
			return err
		}
		if want, ok := expect[f.path]; ok && want != f.was.id {
			return ErrStale
		}
		expect[f.path] = f.was.id
	}
	for p, want := range w.expect {
		if w.byPath[p] != nil {
			continue
		}
		if err := checkPath(p); err != nil {
			return err
		}
		if found, err := work.read(p); err != nil {
			return err
		} else if found.id != want {
			return ErrStale
		}
	}
	w.expect = expect
	return nil
}

// stage writes every new file under a scratch name, and ends with the objects and the journal on disk.
func (w *write) stage(ctx context.Context) (err error) {
	if err := w.stageObjects(ctx); err != nil {
		return err
	}
	if err := w.stageRefs(); err != nil {
		return err
	}
	for i, f := range w.files {
		w.report(i)
		if f.id == "" || f.id == f.was.id || f.leave {
			continue
		}
		perm := fs.FileMode(0o666)
		if f.mode == modeExecutable {
			perm = 0o777
		}
		if f.staged, err = w.scratch.create(f.data, perm); err != nil {
			return err
		}
		if f.was.info != nil {
			_ = os.Chmod(f.staged, f.was.info.Mode().Perm()) // some filesystems have no permissions
		}
	}
	journal, err := w.stageJournal()
	if err = cmp.Or(err, w.stageOwner()); err != nil {
		return err
	}
	if w.index, err = w.readIndex(ctx); err != nil {
		return err
	}
	if err := failpoint.Hit("staged"); err != nil {
		return err
	}
	return w.publishWith(journal)
}

// publishWith gives the staged objects their names, and then the staged journal, unless that is "".
func (w *write) publishWith(journal string) (err error) {
	if err := cmp.Or(w.publish(), failpoint.Hit("objects")); err != nil {
		return err
	}
	if w.journaled = journal != ""; w.journaled {
		err = w.scratch.move(journal, w.repo.journalPath())
	}
	return cmp.Or(err, w.scratch.syncFolders(), failpoint.Hit("journal"))
}

// report counts each file as half written when it is staged, and as written when it is in place.
func (w *write) report(halves int) {
	if w.progress != nil {
		w.progress(halves/2, len(w.files))
	}
}
