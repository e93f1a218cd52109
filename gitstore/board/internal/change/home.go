package change

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/schema"
	"baton/schema/phrase"
)

// A change to a task that has a home is committed there, so that it lands with the work.

// Redirect is the error of a rule that must be run again on another branch. Nothing has been staged.
type Redirect struct {
	// Branch is "" for the caller's own checkout.
	Branch string
}

func (r *Redirect) Error() string { return "the change belongs on " + view.BranchName(r.Branch) }

// Away reports whether this attempt is on another branch than the caller's.
func (c *Change) Away() bool { return c.Snap.Branch != c.callers }

// BranchFor names the branch on which a change to e is committed. asked is the state that the change asks for,
// if any. The answer is e's home, or "" for wherever the caller stands. It is "" for:
//
//   - a task without a home;
//   - the holder's own writes;
//   - a take, which does not build on the home's work;
//   - the cancellation of a task that the default branch has, which must hold even if the home never lands;
//   - the finish of a free task on a side branch, whose code is then the caller's own.
//
// For the same reason, a task that the default branch lacks is cancelled on the branch that would bring it there.
func (c *Change) BranchFor(e view.Entry, asked schema.State) string {
	local, _ := c.Snap.Heads.Defaults()
	switch {
	case !c.Away() && e.Heads.Bearer == nil:
	case c.OwnHold(e):
	case asked.Status == schema.InProgress:
	case asked.Resolution != "" && c.AllHeads(e).OnDefault:
	case asked.Achieved() && c.Free(e) && c.callers != local.Name:
	case asked.Resolution != "":
		return c.AllHeads(e).Origin()
	default:
		return c.Home(e)
	}
	return ""
}

// CommitOn returns a [*Redirect] unless this attempt is on the right branch. branches has that for each task, as
// [Change.BranchFor] gives it. One call is one commit, so they must all be the same.
func (c *Change) CommitOn(branches map[string]string) error {
	ids := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(branches)) {
		branch := cmp.Or(branches[id], c.callers)
		ids[branch] = append(ids[branch], id)
	}
	if len(ids) > 1 {
		return differentHomes(ids)
	}
	if len(ids) == 0 && c.Away() {
		return &Redirect{}
	}
	for branch := range ids {
		if branch == c.callers && c.Away() {
			return &Redirect{}
		} else if branch != c.Snap.Branch {
			return &Redirect{branch}
		}
	}
	return nil
}

func differentHomes(ids map[string][]string) error {
	err := answer.Errorf(answer.Invalid, "id", "these tasks belong on different branches, and one call makes one commit, so nothing was changed; give them separately: ")
	var parts []string
	for _, branch := range slices.Sorted(maps.Keys(ids)) {
		parts = append(parts, fmt.Sprintf("%s (on %s)", phrase.Some(ids[branch]), view.BranchName(branch)))
		err.Batches = append(err.Batches, ids[branch])
	}
	err.Message += strings.Join(parts, "; ")
	return err
}
