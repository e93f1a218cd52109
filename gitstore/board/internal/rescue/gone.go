package rescue

import (
	"context"
	"fmt"
	"slices"

	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

// goneBranch looks for what tasks have lost with one deleted branch.
type goneBranch struct {
	live.Branch
	v *view.View
	// landed lists the versions of a task that the default branch has had since the branch left it.
	landed func(id string) []*schema.Task
}

func goneBranches(ctx context.Context, v *view.View) (branches []goneBranch) {
	local, host := v.Snap.Heads.Defaults()
	for _, gone := range v.Branches().Deleted(v.Snap.StillHas, v.Now) {
		tip, _ := git.ParseOID(gone.Commit) // without it, no task is found there
		branches = append(branches, goneBranch{gone, v, v.Snap.History().VersionsSince(ctx, []git.OID{local.Commit, host.Commit}, tip)})
	}
	return branches
}

// tasks lists those that the branch had filed or changed, but for those that are settled.
func (g goneBranch) tasks() (ids []string) {
	if base, err := git.ParseOID(g.Base); err == nil {
		ids = g.v.Snap.History().TasksBetween(base, g.Commit)
	}
	for id, branch := range g.v.Branches().Filed {
		if branch == g.Name {
			ids = append(ids, id)
		}
	}
	settled := map[string]bool{}
	for _, id := range g.Settled {
		settled[id] = true
	}
	return slices.DeleteFunc(phrase.Names(slices.Sorted(slices.Values(ids))), func(id string) bool { return settled[id] })
}

// lost returns what a task has lost with the branch. settled means that it can never lose anything there,
// because the default branch has had it all.
func (g goneBranch) lost(id string) (lost Unlanded, settled bool) {
	v, past := g.v, g.v.Snap.History()
	final := past.TaskAt(g.Commit, id)
	if final == nil || final.Trashed {
		return lost, true
	} else if !v.Sees(final.Task.Project) || v.Snap.Unreadable(id) != nil {
		return lost, false
	}
	folder, _ := git.ParseOID(g.Base) // there was none if the branch began without a board
	base := past.TaskIn(folder, id).Subject()
	if _, onBoard := v.Entry(id); !onBoard && base != nil { // the default branch has removed it, which is no loss of this branch's
		return lost, true
	}
	landed, all := copiesOf(v, id)
	if unlandedOf(base, final.Task, landed).isEmpty() {
		return lost, true
	}
	lost = unlandedOf(base, final.Task, all)
	lost.Branch = g.Branch
	if !lost.isEmpty() && unlandedOf(base, final.Task, append(landed, g.landed(id)...)).isEmpty() { // it has landed, and been changed back
		return Unlanded{}, true
	}
	return lost, false
}

// LostWithBranches lists what one task has lost with deleted branches.
func LostWithBranches(ctx context.Context, v *view.View, id string) (losses []Unlanded) {
	for _, gone := range goneBranches(ctx, v) {
		if gone.Base == "" || slices.Contains(gone.Settled, id) {
			continue
		}
		if lost, _ := gone.lost(id); !lost.isEmpty() {
			losses = append(losses, lost)
		}
	}
	return losses
}

// goneWarnings names the tasks, notes and edits that went with a deleted branch.
func goneWarnings(ctx context.Context, s *session.Session, v *view.View) (warnings []string) {
	deleted := goneBranches(ctx, v)
	if len(deleted) == 0 {
		return nil
	}
	settled := make([][]string, len(deleted))
	for i, gone := range deleted {
		var lost []Unlanded
		for _, id := range gone.tasks() {
			if u, isSettled := gone.lost(id); isSettled {
				settled[i] = append(settled[i], id)
			} else if !u.isEmpty() {
				lost = append(lost, u)
			}
		}
		if lost != nil {
			warnings = append(warnings, describeGone(HowGone(v, gone.Branch), lost))
		}
	}
	_ = s.Live.Branches.Update(func(b *live.Branches) error { // at worst they are looked at again, and named for longer
		for i, gone := range deleted {
			b.Settle(gone.Branch, settled[i]...)
		}
		b.Tidy(v.Snap.Heads.HasBranch, v.Now)
		return nil
	})
	return warnings
}

// HowGone names a branch that has lost its commits, to follow the words "went with".
func HowGone(v *view.View, gone live.Branch) string {
	if v.Snap.WasReset(gone.Name, gone.Commit) {
		return "the reset of " + gone.Name
	}
	return "the deleted branch " + gone.Name
}

func describeGone(branch string, lost []Unlanded) string {
	var named []string
	what := phrase.Plural(len(lost), "task")
	for _, u := range lost {
		named = append(named, u.String())
		if !u.Whole {
			what = "changes to " + phrase.Plural(len(lost), "task")
		}
	}
	return fmt.Sprintf("%s went with %s: %s; `baton recover` brings back what you still need, and --dismiss hides the rest", what, branch, phrase.Some(named))
}
