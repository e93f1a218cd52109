package view

import (
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/overlay"
	"baton/schema"
)

// A task that is finished on a side branch is in review until it lands, or is sent back.

// InReview reports whether e is done on a side branch, and waits to land. A finish on a long-lived branch has
// got where it was meant to go, and without a default branch there is nowhere to land.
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

// Outstanding reports whether e's parent must wait for it: it is unfinished, has gained an unmet criterion, or is
// in review on another branch.
func (rs *Resolver) Outstanding(e Entry) bool {
	return e.Unfinished() || e.fallsShort() || e.Unlanded() && rs.InReview(e)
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
