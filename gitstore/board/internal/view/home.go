package view

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/overlay"
	"baton/schema"
	"baton/schema/phrase"
)

// A task in flight has one home: the side branch that has its state, and on which this clone has worked.
// Package overlay chooses it. Once it is finished there, the task is in review until it lands.

// workOn tells, from the reflog, what this clone has done on a head. A long-lived branch is nobody's home.
func (rs *Resolver) workOn(head, id string) (work overlay.Work) {
	if !rs.hasDefault() || !rs.Snap.Heads.HasBranch(head) || rs.Snap.IsLongLived(head) {
		return overlay.NoWork
	}
	moves := rs.Snap.MovesOf(head)
	for _, m := range moves {
		if strings.HasPrefix(m.Message, "commit") && strings.Contains(m.Message, " "+id) {
			return overlay.WorkOnTask
		} else if strings.HasPrefix(m.Message, "commit") {
			work = overlay.OtherWork
		}
	}
	if last := rs.branches().Last[head]; work == overlay.NoWork && last.Commit != "" && rs.Snap.StillHas(head, last.Commit) {
		return overlay.OtherWork // its reflog is switched off, or has expired
	}
	return work
}

func (rs *Resolver) hasDefault() bool {
	_, host := rs.Snap.Heads.Defaults()
	return host.Name != ""
}

// AllHeads is e.Heads, and also has this checkout's own part where no other head has changed the task.
func (rs *Resolver) AllHeads(e Entry) *overlay.Task {
	if e.Heads == uncontested && rs.Snap.Heads.ChangedHere(e.ID) {
		return rs.resolve(e.ID, e.Local).Heads
	}
	return e.Heads
}

// Home names e's home, or is "".
func (rs *Resolver) Home(e Entry) string { return rs.AllHeads(e).Home() }

// Landed reports whether the default branch has e's state.
func (rs *Resolver) Landed(e Entry) bool {
	switch {
	case rs.Snap.IsEdited(e.ID):
		committed := overlay.StateOf(rs.input(e.ID, e.Local, false))
		return committed.Landed && committed.SameMove(e.State)
	case rs.AllHeads(e) == uncontested:
		return rs.hasDefault()
	}
	return rs.AllHeads(e).Landed
}

// InReview reports whether e is done on a side branch, and waits to land. A finish on a long-lived branch has got where it was
// meant to go, and without a default branch there is nowhere to land.
func (rs *Resolver) InReview(e Entry) bool {
	if e.Deleted || !e.Achieved() || !rs.hasDefault() || rs.Landed(e) {
		return false
	}
	heads := rs.AllHeads(e)
	if e.Remote() {
		return !rs.Snap.IsLongLived(heads.Branch)
	}
	return heads.Bearer != nil && !slices.ContainsFunc(heads.Bearers(), func(h *overlay.Head) bool { return rs.Snap.IsLongLived(h.LocalName) })
}

// BranchOf names the branch that has e's state, with its machine if that is another.
func (rs *Resolver) BranchOf(e Entry) string {
	heads := rs.AllHeads(e)
	return cmp.Or(overlay.Place(heads.Branch, heads.Machine), BranchName(rs.Snap.Branch))
}

func (rs *Resolver) review(e Entry) *answer.Review {
	if !rs.InReview(e) {
		return nil
	}
	branch := rs.BranchOf(e)
	return &answer.Review{Branch: branch, UpstreamGone: rs.Snap.Heads.HasBranch(branch) && rs.Snap.UpstreamIsGone(branch)}
}

// revised lists how the head with e's state has changed what e asks for since its base. Criteria are given as a
// checklist, with that head's ticks.
func (rs *Resolver) revised(e Entry) (changes []schema.FieldChange) {
	if !e.Heads.Elsewhere && !rs.InReview(e) {
		return nil
	}
	b := rs.AllHeads(e).Bearer
	if b == nil || b.Base.Task == nil {
		return nil
	}
	old, now := rs.Snap.Secrets().FromTask(b.Base.Task), rs.Snap.Secrets().FromTask(b.Task)
	for _, c := range schema.Changes(old, now) {
		if c.Field == "criteria" {
			c.Old, c.New = checklist(old), checklist(now)
		}
		if slices.Contains([]string{"title", "description", "criteria"}, c.Field) {
			changes = append(changes, c)
		}
	}
	return changes
}

func checklist(t *schema.Task) string {
	var lines []string
	for i, c := range t.Checklist() {
		lines = append(lines, c.Line(i+1))
	}
	return strings.Join(lines, "\n")
}

// Worked lists the side heads that have work on e which has not landed, the latest first.
func (rs *Resolver) Worked(e Entry) []*overlay.Head {
	heads := rs.Snap.Heads
	local, host := heads.Defaults()
	return e.Heads.Worked(func(head string) bool {
		lacks := func(commit git.OID) bool {
			return commit == "" || rs.Snap.History().LacksCode(commit, heads.BaseOf(head), heads.TipOf(head))
		}
		return lacks(local.Commit) && lacks(host.Commit)
	})
}

// HistoryOn names the other heads whose commits belong to e's history: those that it was worked on, the one that
// has its state, and the pushed copies of those to which someone else has added.
func (rs *Resolver) HistoryOn(ctx context.Context, e Entry) (names []string) {
	for _, h := range append(rs.Worked(e), e.Heads.Bearer) {
		if h != nil && !h.Own {
			names = append(names, h.Name, rs.Snap.FetchedAhead(ctx, h.Name))
		}
	}
	return phrase.Names(names)
}

// KeptForItsBranch reports whether e was sent back to another branch within the last lease. Only there is the
// code that is to be mended.
func (v *View) KeptForItsBranch(e Entry) bool {
	if !e.SentBack() || e.Heads.Bearer == nil || v.Now.Sub(e.Since) > v.Lease() {
		return false
	}
	if home := e.Heads.Home(); home != "" {
		return home != v.Snap.Branch
	}
	return e.Heads.Elsewhere
}

// WaitsHere reports whether e, which is free, is work that was begun in this checkout and then sent back or
// left by its holder.
func (v *View) WaitsHere(e Entry) bool {
	return (e.SentBack() || e.Held()) && (v.Snap.Branch != "" && v.Home(e) == v.Snap.Branch || v.holderHasLeft(e))
}

// BuiltOn lists the finished tasks that depend on e or have it as a part, directly or through each other.
func (v *View) BuiltOn(e Entry) (built []Entry) {
	seen := map[string]bool{e.ID: true}
	for queue := []Entry{e}; len(queue) > 0; queue = queue[1:] {
		others := v.Dependents(queue[0])
		if parent, ok := v.Entry(queue[0].Parent); ok {
			others = append(others, v.Shown([]Entry{parent})...)
		}
		for _, other := range others {
			if other.Achieved() && !seen[other.ID] {
				seen[other.ID], built, queue = true, append(built, other), append(queue, other)
			}
		}
	}
	return built
}

// NewBranchAdvice is for whoever is about to begin a task on a branch that has been pushed with another in
// review. It is "" on any other branch.
func (v *View) NewBranchAdvice() string {
	pushed := v.Snap.PushedTo(v.Snap.Branch)
	for branch := range v.Snap.Heads.Branches() {
		if branch.Name != pushed {
			continue
		}
		for _, id := range slices.Sorted(branch.Changed) {
			e, ok := v.Entry(id)
			isPushed := slices.ContainsFunc(e.Heads.Bearers(), func(h *overlay.Head) bool { return h.Name == pushed })
			if ok && isPushed && !e.Heads.Elsewhere && v.Sees(e.Project) && v.InReview(e) {
				return id + " is in review on " + v.Snap.Branch + ", which is pushed; start the next task on a new branch, with `git switch -c NAME`, or its commits will join that review"
			}
		}
	}
	return ""
}
