package change

import (
	"fmt"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// leave is the permission that a change has to end another's hold which has not lapsed.
type leave uint8

const (
	Unforced leave = iota
	forced
	// Granted is for a change that puts back or brings in a state which was accepted before, as recover and
	// import do. It may end a hold in this clone, and keeps the proof that it has.
	Granted
)

// LeaveFor is the leave of a call with or without force.
func LeaveFor(force bool) leave {
	if force {
		return forced
	}
	return Unforced
}

// Transition gives task, the draft of e, the state next. Every change of state passes
// here: it guards the hold, asks for proof, stamps since, and has the change recorded and published.
// A task that the board does not have, for which e has no Task, keeps a since that is late enough.
func (c *Change) Transition(e view.Entry, task *schema.Task, next schema.State, how leave) error {
	if (next.Held() || next.Achieved()) && how != Granted && c.OutsideRun(task.ID) {
		return answer.Errorf(answer.Conflict, "status", "%s was not changed: %s", task.ID, c.OnlyThisTask())
	}
	if c.StoppedInRun(e) {
		return answer.Errorf(answer.Conflict, "status", "%s was not changed, because someone else has blocked or cancelled it; stop working on it", task.ID)
	}
	if next.Held() && !c.Person {
		if err := c.Snap.Require("lease"); err != nil {
			return err
		}
	}
	if e.Task != nil {
		takeover, err := c.EndHold(e, how)
		if err != nil && next.Achieved() && how == Unforced {
			return c.withAllGuards(err, e, task)
		} else if err != nil {
			return err
		}
		c.AddNote(task, takeover)
		next.Since = c.NowOrAfter(schema.Later(e.Since, e.Heads.Floor))
	} else if next.Since.Before(e.Heads.Floor) {
		next.Since = c.NowOrAfter(e.Heads.Floor)
	}
	var err error
	switch {
	case how == Granted:
	case next.Achieved():
		next.Proof, err = c.prove(e, task, how)
	case next.Resolution != "" && e.Task != nil:
		err = c.cancel(e, next, how)
	}
	if err != nil {
		return err
	}
	task.State, c.moved[task.ID] = next, task
	if next.Held() && c.Is(next.Owner) && e.Task != nil {
		c.SeeHold(e, task)
	}
	return nil
}

// arrive calls Transition for a task that comes into this checkout with a state of its own, from an import or
// from history. If the board already has a later state, that one stays.
func (c *Change) arrive(task *schema.Task, how leave) error {
	e, known := c.Entry(task.ID)
	if !known {
		c.filed, how = append(c.filed, task.ID), Granted
	} else if !task.Replaces(e.State) {
		return nil
	}
	return c.Transition(e, task, task.State, how)
}

// EndHold ends any hold on e, or refuses if the caller may not. If the hold was another's, it returns the note
// that records the takeover. The old holder finds out at its next call.
func (c *Change) EndHold(e view.Entry, how leave) (note string, err error) {
	if err := c.Snap.RequireTeams(store.RemoteSettings...); err != nil {
		return "", err
	}
	if e = c.asOnRemote(e); e.Remote() && how == Granted {
		how = Unforced
	}
	if c.Seen.Agents[c.Agent][e.ID].Holding {
		c.see(c.Agent, e.ID, func(s *live.Sight) { s.Holding = false })
	}
	if e.Status == schema.Blocked {
		c.Afterwards(func() error { return c.live.Settle(e.ID, c.Agent) })
	}
	c.freeClaims(e, func(claim live.Claim) bool { return claim.Reason == Reservation(e.ID) })
	if !c.OthersHold(e) {
		return "", nil
	}
	if how != Granted {
		if err := c.GuardHold(e, how == forced); err != nil {
			return "", err
		}
	}
	switch {
	case e.Remote(): // its own machine tells the old holder
		c.Shared.End(e.ID)
	case e.FromAnotherClone(): // and its holder finds out once it has fetched the new state
	case c.HandedOver(e): // which is what its holder wants
	case c.PersonsHold(e):
		c.tell(live.Forced(c.Agent, e.ID, e.Owner, e.Project, c.Now))
	case !e.Heads.Forfeit:
		c.see(e.Owner, e.ID, func(s *live.Sight) { s.Holding, s.Since, s.EndedBy, s.Project = true, e.Since, c.Agent, e.Project })
	}
	if !e.Remote() {
		c.freeClaimsOfLoser(e)
	}
	switch {
	case how == Granted:
		return "", nil
	case c.HandedOver(e):
		return fmt.Sprintf("%s%sover from %s, who had made this worktree for it.", c.Agent, took, e.Owner), nil
	case c.Lapsed(e):
		return fmt.Sprintf("%s%sover from %s, whose hold had lapsed.", c.Agent, took, e.Owner), nil
	}
	return fmt.Sprintf("%s%sfrom %s by force.", c.Agent, took, e.Owner), nil
}

// took follows the taker's name in the note that records a takeover.
const took = " took this "

// IsTakeover reports whether a note is the one that Baton wrote when e's holder took it from another.
func IsTakeover(e view.Entry, n schema.Note) bool {
	return n.At.Equal(e.Since) && strings.HasPrefix(n.Text, e.Owner+took)
}

// asOnRemote returns e as held by another machine if the remote says so, even where a finish in this clone
// hides that hold.
func (c *Change) asOnRemote(e view.Entry) view.Entry {
	if !c.sureHold(e) {
		c.Shared.NeedFetch()
	}
	if r := e.Heads.Remote; r != nil && !r.Own && r.Held() {
		task, heads := *e.Task, *e.Heads
		task.State, heads.Machine, heads.Branch, heads.Elsewhere, heads.Forfeit = r.State, r.Machine, r.Branch, true, false
		e.Task, e.Heads = &task, &heads
	}
	return e
}

// sureHold reports whether the caller holds e and the remote agrees. The file alone does not prove it: one
// that came by a merge may name another machine's agent of the same name.
func (c *Change) sureHold(e view.Entry) bool {
	r := e.Heads.Remote
	return c.OwnHold(e) && r != nil && r.Own && r.SameMove(e.State)
}

// tell sends m once the write has succeeded.
func (c *Change) tell(m live.Message) { c.Afterwards(func() error { return c.live.Post(m) }) }
