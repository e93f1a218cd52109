package change

import (
	"cmp"
	"fmt"
	"strings"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

// stateFor fills in the status and resolution that the caller asked for, to give the next state of the task now.
// Transition sets its Since.
func (c *Change) stateFor(now view.Entry, asked schema.State, note string) schema.State {
	state := schema.State{Status: asked.Status, Resolution: asked.Resolution, DuplicateOf: asked.DuplicateOf}
	switch state.Status {
	case schema.InProgress:
		state.Owner = c.Agent
		if !c.Person {
			state.Lease = c.Lease()
		}
	case schema.Blocked:
		state.Owner, state.Reason = cmp.Or(now.Owner, c.Agent), cmp.Or(note, now.Reason)
	case schema.Done:
		state.DoneBy = c.Agent
		if state.Resolution != "" {
			state.Reason = note
		}
	case schema.Open:
		if now.SentBack() {
			state.DoneBy, state.Reason = now.DoneBy, now.Reason
		} else if note != "" && now.DoneBy != "" && c.InReview(now) {
			state.DoneBy, state.Reason = now.DoneBy, note
		}
	}
	return state
}

// SetStatus gives task the status that a call names, through Transition, and reports whether that changed
// anything. Nothing changes if e already has that state, this checkout has set no other, and neither a merge
// of this checkout nor the remote would take it away.
func (c *Change) SetStatus(e view.Entry, task *schema.Task, asked schema.State, note string, force bool) (bool, error) {
	next := c.stateFor(e, asked, note)
	firm := !c.OthersHold(e) && !e.Heads.Forfeit && !e.Heads.Contrary() && (next.Held() || !e.Heads.Outdated())
	if next.Achieved() && e.Achieved() && c.canProveAnew(e, task) {
		next.DoneBy = cmp.Or(e.DoneBy, next.DoneBy)
	} else if view.SameState(e.State, next) && firm && c.keepState(e, note) {
		return false, nil
	}
	if err := c.Transition(e, task, next, LeaveFor(force)); err != nil {
		return false, err
	}
	c.announce(e, task)
	return true, nil
}

// keepState handles a call that asks for the state which e already has. It reports whether that state can stay
// as it is, which it cannot if the remote disagrees about the hold.
func (c *Change) keepState(e view.Entry, note string) bool {
	if note == "" || !c.sureHold(e) {
		c.Shared.NeedFetch()
	}
	if e.Heads.Remote == nil && e.Held() {
		c.Shared.Announce(e.Task)
	}
	return e.Heads.Remote == nil || !e.Held() || c.sureHold(e)
}

// announce gives the warnings and messages that go with a new state. e is the task before the change, and task
// after it.
func (c *Change) announce(e view.Entry, task *schema.Task) {
	switch task.Status {
	case schema.InProgress:
		c.SeeHold(e, task) // with the edits that came with the take
		if why := c.WhyNotReady(e); why != "" {
			c.Warnf("%s was not ready: %s", task.ID, why)
		}
		for _, named := range task.DependsOn {
			if id, dep := c.Dependency(named); dep.Task != nil && dep.Resolution != "" && !c.Hides(dep.Project) && c.MayRead() {
				c.Warnf("%s", strings.TrimSuffix(fmt.Sprintf("%s waited for %s (%s), which was cancelled and not done: %s",
					task.ID, id, phrase.Clip(phrase.OneLine(dep.Title), 80), phrase.Clip(phrase.OneLine(dep.Reason), 200)), ": "))
			}
		}
		if advice := c.NewBranchAdvice(); advice != "" && c.Home(e) != c.Snap.Branch {
			c.Warnf("%s", advice)
		}
		c.warnOfSharedCheckout()
	case schema.Blocked:
		if task.Reason == "" {
			c.Warnf("%s is blocked with no reason; add a note that says why", task.ID)
		}
		c.tellLead(task)
		c.seeBlock(e)
	case schema.Done:
		// A person on the default branch has no pull request that could be merged without this.
		if !c.Person || !c.Snap.OnDefault() {
			c.WarnToPush()
		}
	case schema.Open:
		if c.OwnHold(e) {
			c.handBack(e, task)
		} else if e.Achieved() {
			c.announceReopening(e, task)
		}
	}
	if c.OwnHold(e) && (task.Status == schema.Open || task.Status == schema.Blocked) {
		c.WarnIfUncommitted("the task", task.Paths...)
	}
}

// warnOfSharedCheckout catches agents that work in different worktrees but
// whose calls all go to the checkout of the server they share.
func (c *Change) warnOfSharedCheckout() {
	if c.Placed || c.Command || c.Person {
		return
	}
	for _, e := range c.Holds() {
		heldHere := e.Elsewhere() == nil && !c.Lapsed(e) && c.Snap.IsAt(c.Presence.Agents[e.Owner].Checkout)
		if heldHere && c.Sees(e.Project) && c.OthersHold(e) {
			if trees, _ := c.Snap.Worktrees(); len(trees) > 1 {
				c.Warnf("%s holds a task in this same checkout (%s); if you work in another worktree, pass worktree so that your commits go there",
					e.Owner, view.BranchName(c.Snap.Branch))
			}
			return
		}
	}
}

// tellLead tells the lead, or without one the person in charge, that task is blocked.
func (c *Change) tellLead(task *schema.Task) {
	to, shared := cmp.Or(c.Lead(), live.Human), c.Shared.Shares(task.ID)
	if c.LeadClaim().Machine != "" && !shared {
		to = live.Human
	}
	if c.Leads() || to == live.Human && c.Person {
		return
	}
	text := fmt.Sprintf("%s is blocked (%s): %s", task.ID, phrase.Clip(phrase.OneLine(task.Title), 80), cmp.Or(task.Reason, "no reason given"))
	c.tell(live.Message{From: c.Agent, To: to, Text: phrase.Clip(text, schema.MaxMessage), Project: task.Project, ByPerson: c.Person, Asks: task.ID, Outgoing: shared})
}
