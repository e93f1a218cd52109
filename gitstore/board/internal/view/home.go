package view

import (
	"cmp"
	"context"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/overlay"
	"baton/schema/phrase"
)

// A task in flight has one home: the side branch that has its state, and on which this clone has worked.
// Package overlay chooses it.

// LandAction begins the entry in a branch's reflog when work is landed there, and is followed by the ids of its
// tasks. That counts as committing them.
const LandAction = "baton land"

// workOn tells, from the reflog, what this clone has done on a head. A long-lived branch is nobody's home.
func (rs *Resolver) workOn(head, id string) (work overlay.Work) {
	if !rs.hasDefault() || !rs.Snap.Heads.HasBranch(head) || rs.Snap.IsLongLived(head) {
		return overlay.NoWork
	}
	moves := rs.Snap.MovesOf(head)
	for _, m := range moves {
		isLanding, namesIt := strings.HasPrefix(m.Message, LandAction), strings.Contains(m.Message, " "+id)
		switch {
		case isLanding && namesIt:
			return overlay.Gathered
		case !isLanding && !strings.HasPrefix(m.Message, "commit"):
		case namesIt:
			return overlay.WorkOnTask
		default:
			work = overlay.OtherWork
		}
	}
	if work != overlay.NoWork && moves[0].Old != "" {
		return overlay.OlderWork
	} else if work != overlay.NoWork {
		return work
	}
	if last := rs.branches().Last[head]; last.Commit != "" && rs.Snap.StillHas(head, last.Commit) {
		return overlay.OtherWork // its reflog is switched off, or has expired
	}
	return overlay.NoWork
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

// BranchOf names the branch that has e's state, with its machine if that is another.
func (rs *Resolver) BranchOf(e Entry) string {
	heads := rs.AllHeads(e)
	return cmp.Or(overlay.Place(heads.Branch, heads.Machine), BranchName(rs.Snap.Branch))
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

// WaitsHere reports whether e, which is free, is work that was begun in this checkout and then sent back or
// left by its holder.
func (v *View) WaitsHere(e Entry) bool {
	return (e.SentBack() || e.Held()) && (v.Snap.Branch != "" && v.Home(e) == v.Snap.Branch || v.holderHasLeft(e))
}
