package rescue

import (
	"context"
	"fmt"
	"slices"

	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/schema"
)

// lastChange finds the caller's last change. If that went to another branch, the live state has its commit.
// Otherwise it is in this branch's log.
func lastChange(ctx context.Context, v *view.View) (here run, err error) {
	here.rev, here.edits, err = undoTarget(ctx, v, "")
	last := v.Branches().Latest[v.Agent]
	if last.Branch == "" || last.Branch == v.Snap.Branch {
		return here, err
	}
	rev, edits, awayErr := undoTarget(ctx, v, last.Commit)
	if awayErr != nil || err == nil && isLaterByHand(here.rev, rev) {
		return here, err
	}
	return run{rev: rev, edits: edits, branch: last.Branch}, nil
}

// isLaterByHand reports whether own is a change that was committed by hand after rev.
func isLaterByHand(own, rev *history.Revision) bool {
	return own.Verb == "" && own.At.After(rev.At) && !isSquash(own)
}

// place says which branches have the commit that is to be undone.
type place struct {
	holders []string
	// own means that the caller's checkout has it.
	own bool
}

func placeOf(ctx context.Context, v *view.View, target run) (p place, err error) {
	if p.own, err = v.Snap.History().Has(ctx, target.rev.Commit); err == nil {
		p.holders, err = v.Snap.History().BranchesWith(ctx, target.rev.Commit)
	}
	return p, err
}

// branches says where each edit is to be undone:
//
//  1. in its task's home, unless the commit is one that only the caller's branch has;
//  2. else, for the caller's last change, on the branch that it went to, unless that has landed;
//  3. else where the caller stands. That is also where a task goes to the trash.
func (p place) branches(c *change.Change, target run) map[string]string {
	branches := map[string]string{}
	for _, ed := range target.edits {
		e, isTask := c.Entry(ed.ID)
		home := ""
		if isTask && ed.Old != nil && ed.New != nil && ed.Old.Trashed == ed.New.Trashed {
			home = c.BranchFor(e, schema.State{})
		}
		switch {
		case home != "" && (!p.own || slices.Contains(p.holders, home)):
			branches[ed.ID] = home
		case !p.own && c.Snap.Heads.HasBranch(target.branch) && !hasLanded(c.View, ed):
			branches[ed.ID] = target.branch
		default:
			branches[ed.ID] = ""
		}
	}
	return branches
}

// hasLanded reports whether the default branch has all that an edit did, as after a squash merge.
func hasLanded(v *view.View, ed history.Edit) bool {
	_, host := v.Snap.Heads.Defaults()
	landed, made := v.Snap.History().TaskIn(host.Tasks, ed.ID), ed.New.Subject()
	if landed == nil || made == nil || landed.Trashed != ed.New.Trashed {
		return false
	}
	return !landed.Task.Since.Before(made.Since) && unlandedOf(ed.Old.Subject(), made, []*schema.Task{landed.Task}).isEmpty()
}

// advice says where the commit can be undone. It is "" if the branch that is written to has it.
func (p place) advice(c *change.Change) string {
	switch {
	case p.own && !c.Away(), slices.Contains(p.holders, c.Snap.Branch):
		return ""
	case c.Confined():
		return "it is on another branch"
	case len(p.holders) == 0:
		return "no local branch has that commit"
	}
	for _, branch := range p.holders {
		if root, _ := c.Snap.RootOf(branch); root != "" { // without it, the branch is named
			return fmt.Sprintf("it is on %s, so run the undo in %s", branch, root)
		}
	}
	return fmt.Sprintf("it is on %s, so switch to that branch and run the undo there", p.holders[0])
}
