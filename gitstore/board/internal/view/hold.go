package view

import (
	"cmp"
	"fmt"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/repopath"
	"baton/schema"
)

// Lapsed reports whether the caller may take e from its holder: that one has been silent for its lease, has been
// told that it lost the task, has left this worktree, or has made this worktree for an agent to work in.
func (v *View) Lapsed(e Entry) bool {
	return v.LapsedAt(e, v.Now) || v.holderHasLeft(e) || v.HandedOver(e)
}

// HandedOver reports whether the caller is an agent in the worktree that a person has made for e, and still holds it in.
func (v *View) HandedOver(e Entry) bool {
	return v.Workplace.Task == e.ID && v.Workplace.Agent == "" && !v.Person && v.PersonsHold(e) && !e.Heads.Elsewhere
}

// InRun reports whether the caller is an agent in the worktree of a run.
func (v *View) InRun() bool { return v.Workplace.Run != "" && !v.Person }

// OutsideRun reports whether the caller is an agent that a run has started for another task than the one with an id.
func (v *View) OutsideRun(id string) bool { return v.InRun() && v.Workplace.Task != id }

// StoppedInRun reports whether a run has the caller at work on e, and someone else has blocked or cancelled
// that. Nobody watches such an agent, so its insisting must not undo that.
func (v *View) StoppedInRun(e Entry) bool {
	if !v.InRun() || v.Workplace.Progress.Step == "" || e.Task == nil || e.ID != v.Workplace.Task {
		return false
	}
	return e.Status == schema.Blocked && !v.Seen.Agents[v.Agent][e.ID].Asking || e.Resolution != "" && !v.Is(e.DoneBy)
}

// holderHasLeft reports whether e is held by an agent that worked in this worktree, and whose client has gone
// away. On the default branch that counts only for a name that Baton chose. Agents with names of their own
// share that checkout, and may start a server for each call.
func (v *View) holderHasLeft(e Entry) bool {
	if !e.Held() || e.Lease == 0 || e.FromAnotherClone() || v.HasLeft == nil {
		return false
	}
	holder := v.Presence.Agents[e.Owner]
	return v.Snap.IsAt(holder.Checkout) && (holder.Unnamed || !v.Snap.OnDefault()) && v.HasLeft(holder)
}

// LapsedAt reports whether e's hold had lapsed at a given time, which must not be before its holder was last
// heard from.
func (v *View) LapsedAt(e Entry, at time.Time) bool {
	switch {
	case e.Heads.Forfeit:
		return true
	case e.Status != schema.InProgress || e.Lease == 0:
		return false
	case e.Remote():
		return v.Remote.Lapsed(e.ID, v.AsOf)
	}
	heard := v.Presence.Agents[e.Owner].Heard
	if heard.IsZero() || e.FromAnotherClone() {
		heard = cmp.Or(e.Heads.Touched, e.UpdatedAt)
	}
	return at.Sub(schema.Later(heard, e.Since)) > e.Lease
}

// OthersHold reports whether e is held under another name or in another clone, lapsed or not. Agents in two
// clones may have one name by chance, but a person's name on a fetched branch is that person's.
func (v *View) OthersHold(e Entry) bool {
	return e.Held() && (!v.Is(e.Owner) || e.Remote() || e.FromAnotherClone() && !v.Person)
}

// PersonsHold reports whether e is held by a person: without a lease, under a name that no agent here has used.
func (v *View) PersonsHold(e Entry) bool {
	_, isAgent := v.Presence.Agents[e.Owner]
	return e.Held() && e.Lease == 0 && !isAgent
}

// OwnHold reports whether the caller holds e.
func (v *View) OwnHold(e Entry) bool {
	return e.Held() && !e.Deleted && !e.Heads.Forfeit && !v.OthersHold(e)
}

// HeldHere reports whether e is held, under any name, by an agent that works in
// this worktree. An agent that has lost its context may have lost its name too.
func (v *View) HeldHere(e Entry) bool {
	if e.Status != schema.InProgress || e.FromAnotherClone() {
		return false
	}
	// The hold may be on a branch that the worktree has since left.
	checkout := v.Presence.Agents[e.Owner].Checkout
	return checkout == "" && e.Elsewhere() == nil || v.Snap.IsAt(checkout)
}

// LastTaken is the task that the caller took last, of those that it holds.
func (v *View) LastTaken() (last Entry, ok bool) {
	for _, e := range v.Holds() {
		if v.OwnHold(e) && v.Sees(e.Project) && (!ok || e.Since.After(last.Since)) {
			last, ok = e, true
		}
	}
	return last, ok
}

// GuardHold returns an error unless the caller may get past e's hold.
func (v *View) GuardHold(e Entry, force bool) error {
	if !v.OthersHold(e) || v.Lapsed(e) {
		return nil
	}
	lead := v.Lead()
	if force && (v.Caller.Owner || lead == "" || v.Leads() && !v.Confined()) {
		return nil
	}
	item := v.Item(e)
	err := &answer.Error{Code: answer.Held, Item: &item, Owner: e.Owner, Since: e.Since}
	err.Message = fmt.Sprintf("%s is held by %s%s", e.ID, e.Owner, e.Where())
	if !e.Since.IsZero() {
		err.Message += " since " + e.Since.Format(time.RFC3339)
	}
	switch {
	case force:
		err.Lead = lead
		err.Message += fmt.Sprintf(", and only the lead, %s, may force a hold; send the lead a message", lead)
	case v.Person:
		err.Message += "; leave a note, or take it from them with force"
	case v.PersonsHold(e):
		err.Message += ", a person, whatever agent you pass; leave a note, or take another task"
	case e.FromAnotherClone(), v.Command:
		err.Message += "; leave a note, or take another task"
	default:
		err.Message += fmt.Sprintf("; only if you took it yourself under that name, pass agent %q; otherwise leave a note, or take another task", e.Owner)
	}
	return err
}

// Lead is the agent with a live claim on repopath.Lead, or "".
func (v *View) Lead() string { return v.LeadClaim().Owner }

// Leads reports whether the caller is the lead.
func (v *View) Leads() bool { return v.Made(v.LeadClaim()) }

// LeadClaim is the lead's claim, or the zero value.
func (v *View) LeadClaim() live.Claim {
	for _, c := range v.Presence.Claims {
		if c.Path == repopath.Lead && c.Expires.After(v.Now) {
			return c
		}
	}
	return live.Claim{}
}

// OnlyThisTask tells an agent in the worktree of a run why it gets no other task.
func (v *View) OnlyThisTask() string {
	return "this worktree is for " + v.Workplace.Task + " alone, and the run gives each other task to an agent of its own; stop once yours is finished or blocked"
}
