package change

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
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

// BranchFor names the branch on which a change to e is committed that asks for some state, which may be none.
// It is "" for wherever the caller stands. That is so for:
//
//   - a task without a home;
//   - the holder's own writes;
//   - a take, and the cancellation of a task that the default branch has, which do not build on the home's work;
//   - the finish of a free task on a side branch, whose code is then the caller's own.
func (c *Change) BranchFor(e view.Entry, asked schema.State) string {
	local, _ := c.Snap.Heads.Defaults()
	ownCode := asked.Achieved() && c.Free(e) && c.callers != local.Name
	if c.OwnHold(e) || asked.Status == schema.InProgress || asked.Resolution != "" && c.AllHeads(e).OnDefault || ownCode || !c.Away() && e.Heads.Bearer == nil {
		return ""
	}
	return c.Home(e)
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

// Draft returns this checkout's copy of e to be changed and saved. If that has the state already, the write makes
// this branch the home, and so the draft has all that has been said in the old one.
func (c *Change) Draft(e view.Entry) *schema.Task {
	if e.Heads.Elsewhere {
		return ownCopy(e)
	}
	return c.DraftToMove(e)
}

// DraftToMove is Draft for a write that gives e a new state here. It has the fields that came with the old
// state, and the notes of the old home, so that they stay in force and land.
func (c *Change) DraftToMove(e view.Entry) *schema.Task {
	task := e.Heads.WithBearers(ownCopy(e)).Clone()
	if home := e.Heads.Bearer; e.Heads.AtHome && !home.Own {
		task = task.WithNotes(schema.NewNotes(cmp.Or(home.Base.Task, new(schema.Task)).Notes, home.Notes))
		task.Version = max(task.Version, home.Version)
	}
	return task
}

// DraftToTake is DraftToMove without the ticks of others, which are for code that this checkout may lack.
func (c *Change) DraftToTake(e view.Entry) *schema.Task {
	task := c.DraftToMove(e)
	if e.Heads.Elsewhere && !c.OwnHold(e) {
		own := ownCopy(e).Met
		task.Met = slices.DeleteFunc(task.Met, func(text string) bool { return !slices.Contains(own, text) })
	}
	return task
}

func ownCopy(e view.Entry) *schema.Task {
	if e.Local != nil {
		return e.Local.Task.Clone()
	}
	return e.Heads.Source.Clone()
}

// inHome ends advice that is to be followed on the branch that is written to. It is "" for the caller's own.
func (c *Change) inHome() string {
	if !c.Away() {
		return ""
	}
	return " on " + c.Snap.Branch + ", which has its code"
}

// WarnToPush says so if the branch that is written to has been pushed.
func (c *Change) WarnToPush() {
	if ahead := c.Snap.FetchedAhead(c.ctx, c.Snap.Branch); ahead != "" {
		c.Warnf("pull on %s, and push it again: %s has other commits, and lacks this one", c.Snap.Branch, ahead)
	} else if remote := c.Snap.PushedTo(c.Snap.Branch); remote != "" {
		c.Warnf("push %s again: %s does not have this commit yet", c.Snap.Branch, remote)
	}
}

// warnIfOutOfReach says so if a write that has no home to go to will not reach whoever has the work.
func (c *Change) warnIfOutOfReach(e view.Entry, task *schema.Task) {
	switch b := e.Heads.Bearer; {
	case b != nil && b.Fetched && b.LocalName == c.Snap.Branch:
		c.Warnf("pull on %s before you push: %s has a later state of %s", c.Snap.Branch, b.Name, e.ID)
	case c.OwnHold(e) && e.Heads.AtHome && c.Snap.OnDefault():
		c.Warnf("you hold %s on %s, and this went to %s; make your changes on that branch, so that they land with your work", e.ID, b.Name, c.Snap.Branch)
	case c.OwnHold(e) || task.Held() && c.moved[e.ID] != nil:
	case b != nil && !b.Own && !e.Heads.AtHome && c.Snap.OnDefault() && c.Snap.Heads.TipOf(b.Name) != "":
		c.Warnf("%s is in flight on %s, which is not its home in this clone, so this change went to %s; to have it land with that work instead, drop this commit with `git reset --keep HEAD~`, switch to %s, pull, make it there and push",
			e.ID, b.Name, c.Snap.Branch, b.LocalName)
	case e.Held() && !c.Snap.OnDefault() && !c.Away() && !e.Heads.AtHome && !c.HeldHere(e) && !slices.Equal(task.Criteria, ownCopy(e).Criteria):
		c.Warnf("these criteria bind %s only once %s has landed", e.Owner, view.BranchName(c.Snap.Branch))
	}
}

// warnIfTooLate says so if task, the draft of e, gains an unmet criterion while it stays finished.
func (c *Change) warnIfTooLate(e view.Entry, task *schema.Task) {
	if c.moved[e.ID] == nil && e.Achieved() && len(e.Heads.LaidOver(task).Unmet()) > len(e.Unmet()) {
		c.Warnf("%s is finished, so nobody is held to a criterion that it has not met; reopen it with a note to send it back", e.ID)
	}
}

// announceReopening names the tasks and branches that built on the finish of e. If task is sent back, it also makes the remark
// news to whoever had finished.
func (c *Change) announceReopening(e view.Entry, task *schema.Task) {
	var built []string
	for _, other := range c.BuiltOn(e) {
		built = append(built, view.Briefly(other.Task))
	}
	if built != nil && c.MayRead() {
		c.Warnf("these finished tasks built on %s, and stay done: %s", e.ID, phrase.Some(built))
	}
	var carriers []string
	for _, h := range e.Heads.Bearers() {
		if h.LocalName != c.Snap.Branch && h.LocalName != e.Heads.Bearer.LocalName {
			carriers = append(carriers, h.LocalName)
		}
	}
	if carriers != nil {
		c.Warnf("these branches also have the finish of %s, and would land its code: %s", e.ID, phrase.Some(phrase.Names(carriers)))
	}
	if task.SentBack() && !c.Is(task.DoneBy) {
		marks := c.MarksBeforeSendingBack(e)
		c.see(task.DoneBy, e.ID, func(s *live.Sight) { s.Asking, s.Marks, s.Project = true, marks, e.Project })
	}
}
