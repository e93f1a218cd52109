package trace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/recent"
	"baton/schema"
)

// Found is a code commit whose verdict names some task in any way. Sure means that it was made for that task.
type Found struct {
	*git.Commit
	Sure bool
}

// Memo keeps a task's commits for as long as the branches gain only task commits, so that asking
// again costs no more after many of those. It is safe for concurrent use.
type Memo struct {
	// lastCode has, for a tip that was asked about, an ancestor since which there have been only task commits.
	lastCode recent.Cache[git.OID, git.OID]
	found    recent.Cache[string, []Found]
	used     atomic.Bool
}

// NewMemo returns an empty Memo.
func NewMemo() *Memo {
	return &Memo{lastCode: recent.Cache[git.OID, git.OID]{Room: 64}, found: recent.Cache[string, []Found]{Room: 1024}}
}

// CommitsOf lists, newest first, e's commits on this branch, the default branch and those where e was worked on.
func (m *Memo) CommitsOf(ctx context.Context, v *view.View, e view.Entry) ([]Found, error) {
	w := OnHead(v)
	local, upstream := v.Snap.Heads.Defaults()
	w.tips = append(w.tips, local.Commit, upstream.Commit)
	for _, branch := range v.HistoryOn(ctx, e) {
		w.tips = append(w.tips, v.Snap.Heads.TipOf(branch))
	}
	key := fmt.Sprintln(e.ID, e.State, e.Version, v.Lapsed(e), v.HeldHere(e), v.Snap.Branch)
	for _, tip := range w.tips {
		key += m.lastCodeOf(w.past, tip).String() + "\n"
	}
	m.used.Store(true)
	if found, known := m.found.Get(key); known {
		return found, nil
	}
	slices.Sort(w.tips)
	w.tips = slices.DeleteFunc(slices.Compact(w.tips), func(tip git.OID) bool { return tip == "" })
	found, err := w.commitsOf(ctx, e)
	if err == nil {
		m.found.Put(key, found)
	}
	return found, err
}

// lastCodeOf goes back over task commits to a tip that it has seen. If it comes to none, the answer is tip itself.
func (m *Memo) lastCodeOf(past *history.History, tip git.OID) git.OID {
	const farthest = 2000
	last := tip
	for id, steps := tip, 0; id != "" && steps < farthest && m.used.Load(); steps++ {
		if known, ok := m.lastCode.Get(id); ok {
			last = known
			break
		}
		c, err := past.Classify(id)
		if err != nil || c.Code || len(c.Parents) != 1 {
			break
		}
		id = c.Parents[0]
	}
	m.lastCode.Put(tip, last)
	return last
}

// WasWorkedOn reports whether e has ever left the state that it was filed in.
func WasWorkedOn(e view.Entry) bool { return e.Status != schema.Open || !e.Since.IsZero() }

func (w *Walker) commitsOf(ctx context.Context, e view.Entry) ([]Found, error) {
	if len(w.tips) == 0 {
		return nil, nil
	}
	suspects, err := w.suspects(ctx, e)
	if err != nil {
		return nil, err
	}
	verdicts, err := w.Verdicts(ctx, suspects)
	names := func(ids []string) bool {
		return slices.Contains(ids, e.ID) || slices.Contains(ids, message.Value(e.ID))
	}
	var found []Found
	for _, c := range suspects {
		if verdict := verdicts[c.ID]; names(slices.Concat(verdict.Sure, verdict.Maybe, verdict.Lapsed)) {
			found = append(found, Found{c.Commit, names(verdict.Sure)})
		}
	}
	return found, err
}

// suspects lists, newest first, the commits to which one of the rules could give e: those that
// name it, those that change its file, and the code that was committed while it was held.
func (w *Walker) suspects(ctx context.Context, e view.Entry) ([]history.Commit, error) {
	ids, err := w.past.Naming(ctx, w.tips, message.Trailers(e.ID), e.CreatedAt)
	if err == nil && WasWorkedOn(e) {
		var more []git.OID
		more, err = w.around(ctx, layout.FromTrash(layout.Below(w.v.Item(e).File)), e.CreatedAt)
		ids = append(ids, more...)
	}
	commits := map[git.OID]history.Commit{}
	for i := 0; err == nil && i < len(ids); i++ {
		commits[ids[i]], err = w.past.Classify(ids[i])
	}
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(commits, func(_ git.OID, c history.Commit) bool { return !c.Code })
	return newestFirst(commits), nil
}

// around lists the commits that change a task's file, and the code on the way to the end of each hold or to a tip that still has it.
func (w *Walker) around(ctx context.Context, file string, filed time.Time) ([]git.OID, error) {
	ids, err := w.past.Changing(ctx, w.tips, file, filed)
	if err != nil {
		return nil, err
	}
	lasts := slices.Clone(w.tips)
	for _, id := range ids {
		c, err := w.past.Repo.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		parent := cmp.Or(c.Parents...)
		if before := w.holdAt(parent, file); before != nil && !w.lastsAt(id, candidate{Task: before, file: file}) {
			lasts = append(lasts, parent)
		}
	}
	for _, last := range lasts {
		hold := candidate{Task: w.holdAt(last, file), file: file}
		if hold.Task == nil {
			continue
		}
		code, err := w.past.CodeBefore(ctx, last, hold.Since)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(code) && w.lastsAt(code[i], hold); i++ {
			ids = append(ids, code[i])
		}
	}
	return ids, nil
}

// newestFirst puts a commit before its parent if they have the same time.
func newestFirst(commits map[git.OID]history.Commit) []history.Commit {
	const farthest = 100
	depth := func(c history.Commit) (n int) {
		for ; n < farthest && c.Commit != nil; n++ {
			c = commits[cmp.Or(c.Parents...)]
		}
		return n
	}
	return slices.SortedFunc(maps.Values(commits), func(a, b history.Commit) int {
		return cmp.Or(b.Authored.Compare(a.Authored), cmp.Compare(depth(b), depth(a)), cmp.Compare(a.ID, b.ID))
	})
}
