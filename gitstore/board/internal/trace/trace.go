// Package trace works out which task a code commit was made for. That is derived from history, and never stored.
//
// A commit is a task's if:
//
//  1. it has the task's Implements trailer; or
//  2. it brought the task's finish, as a squash does, or else the task's hold and no other; or
//  3. it says neither of any task, and the task is the only one that was being worked on when it was made.
//
// A task was being worked on if the commit has it in progress, and its holder went on along the same line of
// first parents: to a commit of its own that ended the hold and has the same author, or to the tip at which
// it still works. Where several tasks were, those whose paths the commit touches count, and parts count
// before their parents. If several are left, or the commit was written before the task was taken, the commit may be
// any of theirs, and is nobody's for sure.
package trace

import (
	"cmp"
	"context"
	"slices"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/repopath"
	"baton/schema"
)

// Verdict is what the rules say of one commit.
type Verdict struct {
	// Sure are the tasks that it was made for, and Maybe those that it may have been made for.
	Sure, Maybe []string
	// Lapsed are tasks whose holds had lapsed when it was made. It is not theirs, but whoever goes on with one should know of it.
	Lapsed []string
}

// Walker relates the commits that lead to some tips to their tasks.
type Walker struct {
	v    *view.View
	past *history.History
	tips []git.OID
}

// OnHead returns the walker of this checkout's own history.
func OnHead(v *view.View) *Walker {
	return &Walker{v, v.Snap.History(), []git.OID{v.Snap.Head().Commit}}
}

// Verdicts applies the rules to commits, which are best given newest first. A merge or a task commit has none.
func (w *Walker) Verdicts(ctx context.Context, commits []history.Commit) (map[git.OID]Verdict, error) {
	verdicts := map[git.OID]Verdict{}
	var silent []history.Commit
	for _, c := range commits {
		if !c.Code || len(c.Parents) > 1 {
			continue
		}
		told, err := w.toldBy(ctx, c)
		if err != nil {
			return nil, err
		}
		verdicts[c.ID] = told
		if told.Sure == nil && told.Maybe == nil {
			silent = append(silent, c)
		}
	}
	worked, err := w.workedOn(ctx, silent)
	for i := 0; err == nil && i < len(silent); i++ {
		verdicts[silent[i].ID], err = w.choose(ctx, silent[i], worked[silent[i].ID])
	}
	return verdicts, err
}

// toldBy applies rules 1 and 2.
func (w *Walker) toldBy(ctx context.Context, c history.Commit) (Verdict, error) {
	told := Verdict{Sure: message.Implements(c.Message)}
	if !c.Tasks {
		return told, nil
	}
	rev, err := w.past.Revision(ctx, c.ID.String())
	if err != nil {
		return told, err
	}
	var edits []history.Edit
	removed := map[git.OID]bool{}
	for _, id := range rev.IDs {
		ed, err := rev.Edit(id)
		if err != nil {
			return told, err
		} else if ed.New != nil {
			edits = append(edits, ed)
		} else if ed.Old != nil {
			removed[ed.Old.Blob] = true
		}
	}
	for _, ed := range edits {
		id, old, now := ed.ID, cmp.Or(ed.Old.Subject(), new(schema.Task)), cmp.Or(ed.New.Subject(), new(schema.Task))
		switch {
		case removed[ed.New.Blob]: // its file was only renamed
		case view.SameState(old.State, now.State), view.IsAsImported(now), slices.Contains(told.Sure, id):
		case now.Achieved():
			told.Sure = append(told.Sure, id)
		case now.Held():
			told.Maybe = append(told.Maybe, id)
		}
	}
	if told.Sure == nil && len(told.Maybe) == 1 {
		return Verdict{Sure: told.Maybe}, nil
	}
	return told, nil
}

// choose applies rule 3 to the tasks that were being worked on when c was made.
func (w *Walker) choose(ctx context.Context, c history.Commit, tasks []candidate) (Verdict, error) {
	tasks = prefer(tasks, func(t candidate) bool { return t.evidence != lapsed })
	if len(tasks) > 1 && slices.ContainsFunc(tasks, func(t candidate) bool { return t.Paths != nil }) {
		files, err := w.past.CodeFiles(ctx, c.ID)
		if err != nil {
			return Verdict{}, err
		}
		touched := func(t candidate) bool {
			return slices.ContainsFunc(t.Paths, func(path string) bool { return repopath.OverlapsAny(path, files) })
		}
		tasks = prefer(prefer(tasks, touched), func(t candidate) bool { return t.Paths == nil || touched(t) })
	}
	parents := map[string]bool{}
	for _, t := range tasks {
		parents[t.Parent] = true
	}
	tasks = prefer(tasks, func(t candidate) bool { return !parents[t.ID] })
	tasks = prefer(tasks, func(t candidate) bool { return t.evidence == shown })

	var ids []string
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	switch {
	case len(tasks) == 1 && tasks[0].evidence == shown:
		return Verdict{Sure: ids}, nil
	case len(tasks) > 0 && tasks[0].evidence == lapsed:
		return Verdict{Lapsed: ids}, nil
	}
	return Verdict{Maybe: ids}, nil
}

// prefer returns those of tasks that pass a test, or all of them if none does.
func prefer(tasks []candidate, test func(candidate) bool) []candidate {
	if !slices.ContainsFunc(tasks, test) {
		return tasks
	}
	return slices.DeleteFunc(slices.Clone(tasks), func(t candidate) bool { return !test(t) })
}
