package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/internal/inuse"
)

// journal describes a write that may have begun to move things.
type journal struct {
	root   string
	name   string // of the worktree, which stays when the clone is moved
	parent Head
	commit OID
	files  []FileDiff // from what lay in the work tree to what is to lie there
	// erased marks a write that had landed, and that git has taken away again.
	erased bool
	// move marks a [Lock.Move], whose commit does not descend from the parent.
	move bool
}

const journalMagic, moveMagic = "baton journal 1", "baton move 1"

func (r *Repo) journalPath() string { return r.statePath("journal") }

// NeedsRecovery reports whether a write is under way, was interrupted, or was erased by a racing reset.
// A reader that finds it so takes the [Lock] first, and so never sees half a write.
func (r *Repo) NeedsRecovery() bool { return exists(r.journalPath()) || r.erased() != nil }

// stageJournal returns "" for a write that is finishing an earlier one.
func (w *write) stageJournal() (string, error) {
	if w.recovering {
		return "", nil
	}
	fields := []string{journalMagic, w.repo.Root, w.repo.worktreeName(), w.parent.Ref, w.parent.Commit.String(), w.head.Commit.String()}
	if w.onto != "" {
		fields[0] = moveMagic
	}
	for _, f := range w.files {
		fields = append(fields, f.path, f.was.id.String(), f.id.String())
	}
	return w.scratch.createForGit([]byte(strings.Join(append(fields, "end"), "\x00")), 0o666)
}

func parseJournal(data []byte) (j journal, ok bool) {
	fields := strings.Split(string(data), "\x00")
	if len(fields) < 7 || len(fields)%3 != 1 || fields[0] != journalMagic && fields[0] != moveMagic || fields[len(fields)-1] != "end" {
		return j, false
	}
	ok = fields[3] == "" || validRefName(fields[3])
	id := func(hex string) OID {
		id, err := ParseOID(hex)
		ok = ok && (err == nil || hex == "")
		return id
	}
	j = journal{root: fields[1], name: fields[2], parent: Head{fields[3], id(fields[4])}, commit: id(fields[5]), move: fields[0] == moveMagic}
	for rest := fields[6:]; len(rest) >= 3; rest = rest[3:] {
		j.files = append(j.files, FileDiff{rest[0], id(rest[1]), id(rest[2])})
		ok = ok && checkPath(rest[0]) == nil
	}
	return j, ok
}

// recover settles the journal of a killed writer, and puts back what a reset has erased.
func (l *Lock) recover(ctx context.Context) error {
	r := l.repo
	data, err := readFile(r.journalPath())
	if err != nil && !absent(err) {
		return err
	}
	if j, ok := parseJournal(data); ok {
		if owner := r.journalOwner(j); owner != nil {
			if owner != r {
				defer discard(owner.Close)
			}
			if err := owner.settle(ctx, j); err != nil {
				return fmt.Errorf("finishing an interrupted write in %s: %w", owner.Root, err)
			}
		}
	}
	_ = os.RemoveAll(r.scratchDir())
	if err := inuse.Retry(func() error { return os.RemoveAll(r.journalPath()) }); err != nil {
		return err
	}
	return r.putBackErased(ctx)
}

// journalOwner returns the worktree that was being written to, or nil if it is gone.
func (r *Repo) journalOwner(j journal) *Repo {
	if j.name == r.worktreeName() {
		return r
	}
	other, err := Open(j.root)
	if err == nil && sameFile(other.CommonDir, r.CommonDir) && other.worktreeName() == j.name {
		other.timing, other.format = r.timing, r.format
		return other
	}
	// Its folder was moved or removed, and only the locks can be found again.
	lost := Repo{GitDir: r.CommonDir, CommonDir: r.CommonDir}
	if j.name != "" {
		lost.GitDir = filepath.Join(r.CommonDir, "worktrees", filepath.Base(j.name))
	}
	for _, lock := range lost.gitLocks(j.parent.Ref) {
		r.breakOwnLock(lock)
	}
	return nil
}

func (r *Repo) settle(ctx context.Context, j journal) (err error) {
	work := r.newWorkReader()
	for _, f := range j.files {
		if _, err := work.read(f.Path); err == nil {
			_ = os.Remove(besideName(r.workPath(f.Path)))
		}
	}
	// The stale locks stay until now, so that git meets no half-done write.
	defer func() {
		for _, lock := range r.gitLocks(j.parent.Ref) {
			r.breakOwnLock(lock)
		}
	}()
	for range 5 { // the killed writer's git may still be moving the ref
		if err = r.finish(ctx, j); !errors.Is(err, ErrStale) {
			break
		}
	}
	if errors.Is(err, ErrNoObject) { // a power cut took them; the files stay as uncommitted edits
		return nil
	}
	return err
}

// finish completes an interrupted write on the current HEAD. It does nothing if the write had moved no file
// yet, or if the user has since committed other versions of its files.
func (r *Repo) finish(ctx context.Context, j journal) error {
	head, err := r.Head()
	if err != nil {
		return err
	}
	w, err := r.newWrite()
	if err != nil {
		return err
	}
	defer w.scratch.close()
	w.recovering = true

	landed := head.Commit == j.commit && j.commit != j.parent.Commit // though a power cut may have lost the files or the index
	plan := Plan{Parent: head, Expect: map[string]OID{}}
	w.leave = map[string]bool{}
	work := r.newWorkReader()
	moving, moved := false, false
	for _, f := range j.files {
		found, err := work.read(f.Path)
		if err != nil || found.id != f.Old && found.id != f.New {
			w.leave[f.Path] = true
		} else {
			plan.Expect[f.Path] = found.id
		}
		moving = moving || f.Old != f.New
		moved = moved || f.Old != f.New && err == nil && found.id == f.New
	}
	if begun := moved || !moving || landed || j.erased; !begun || r.CheckIdle() != nil {
		return nil
	}
	if j.move {
		plan.onto = j.commit
	}
	if plan.Steps, err = r.replay(j, head); err != nil || plan.Steps == nil {
		return err
	}
	if err := w.run(ctx, plan); err != nil {
		return err
	}
	if landed {
		w.parent, w.head = j.parent, Head{j.parent.Ref, j.commit}
		w.dropOldKeep()
		w.acknowledge()
	}
	if j.parent.Ref == "" && w.head.Commit != j.commit && j.commit != j.parent.Commit && !r.format.gitRefs {
		_ = os.Remove(filepath.Join(r.CommonDir, keepRef(j.commit)))
	}
	return nil
}

// replay returns the steps that bring head to the journal's files, or none if
// git has since committed other versions of them.
func (r *Repo) replay(j journal, head Head) ([]Step, error) {
	if j.move {
		if head != j.parent && head != (Head{j.parent.Ref, j.commit}) {
			return nil, nil
		}
		step, err := r.stepTo("baton: finish an interrupted move", j.files)
		return []Step{step}, err
	}
	commits, _, err := r.firstParents(j.commit, j.parent.Commit, noLimit)
	if err != nil {
		return nil, err
	}
	var steps []Step
	if head.Commit == j.parent.Commit {
		for _, c := range slices.Backward(commits) {
			changes, err := r.changesOf(c)
			if err != nil {
				return nil, err
			}
			step, err := r.stepTo(c.Message, changes)
			if err != nil {
				return nil, err
			}
			steps = append(steps, step)
		}
	} else if overtaken, err := r.overtaken(j, head); overtaken || err != nil {
		return nil, err
	}
	message := "Finish an interrupted write"
	if len(commits) > 0 {
		message = commits[0].Message
	}
	last, err := r.stepTo(message, j.files)
	return append(steps, last), err
}

func (r *Repo) overtaken(j journal, head Head) (bool, error) {
	then, thenErr := r.treeOf(j.parent.Commit)
	now, nowErr := r.treeOf(head.Commit)
	if err := errors.Join(thenErr, nowErr); err != nil {
		return false, err
	}
	changes, err := r.Diff(then, now)
	committed := map[string]OID{}
	for _, c := range changes {
		committed[c.Path] = c.New
	}
	return slices.ContainsFunc(j.files, func(f FileDiff) bool {
		id, changed := committed[f.Path]
		return changed && id != f.New && id != f.Old
	}), err
}

// stepTo returns the step that gives each path its New blob.
func (r *Repo) stepTo(message string, changes []FileDiff) (step Step, err error) {
	step.Message = message
	for _, c := range changes {
		f := File{Path: c.Path, Remove: c.New == "", Forced: true}
		if !f.Remove {
			if f.Data, err = r.ReadBlob(c.New, noLimit); err != nil {
				return step, err
			}
		}
		step.Files = append(step.Files, f)
	}
	return step, nil
}
