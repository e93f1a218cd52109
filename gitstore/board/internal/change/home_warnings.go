package change

import (
	"slices"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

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
	case c.OwnHold(e):
	case c.moved[e.ID] != nil && (task.Held() || task.Resolution != ""): // a take and a cancellation belong here
	case b != nil && !b.Own && !e.Heads.AtHome && c.Snap.OnDefault() && c.Snap.Heads.TipOf(b.Name) != "":
		c.Warnf("%s is in flight on %s, which is not its home in this clone, so this change went to %s; to have it land with that work instead, drop this commit, switch to %s, pull, make it there and push",
			e.ID, b.Name, c.Snap.Branch, b.LocalName)
	case e.Held() && !c.Snap.OnDefault() && !c.Away() && !e.Heads.AtHome && !c.HeldHere(e) && !slices.Equal(task.Criteria, ownCopy(e).Criteria):
		c.Warnf("these criteria bind %s only once %s has landed", e.Owner, view.BranchName(c.Snap.Branch))
	}
}

// warnIfTooLate says so if task, the draft of e, gains an unmet criterion while it stays finished.
func (c *Change) warnIfTooLate(e view.Entry, task *schema.Task) {
	if c.moved[e.ID] == nil && e.Achieved() && len(e.Heads.LaidOver(task).Unmet()) > len(e.Unmet()) {
		c.Warnf("%s is finished, so nobody is working on the criterion that it has not met; reopen it with a note to send it back", e.ID)
	}
}

// announceReopening names the tasks and branches that built on the finish of e. If task is sent back, it also
// makes the remark news to whoever had finished.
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
