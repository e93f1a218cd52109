package share

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"baton/gitstore/internal/remote"
	"baton/schema"
)

// Write is what one attempt at a write of the board means to the other machines.
// It is nil without a remote, and then means nothing.
type Write struct {
	known         *Known
	pushed        Pushed
	agent, branch string
	now           time.Time

	// first has the states that the remote must accept before they are committed:
	// new holds, and the ends of other machines' holds.
	first map[string]remote.Entry
	// later has the marks of the states that are published after the commit.
	later map[string]remote.Mark
	// needsFetch means that the outcome rests on a copy of the remote that may be out of date.
	needsFetch bool
}

// NewWrite starts an attempt by agent on branch. known may be nil.
func NewWrite(known *Known, pushed Pushed, agent, branch string, now time.Time) *Write {
	if known == nil {
		return nil
	}
	w := &Write{known: known, pushed: pushed, agent: agent, branch: branch, now: now, first: map[string]remote.Entry{}, later: map[string]remote.Mark{}}
	for _, e := range known.Tasks {
		w.needsFetch = w.needsFetch || e.Owner == agent && known.overdue(e, now)
	}
	return w
}

// NeedFetch says that the outcome might differ with a newer copy of the remote. Unless this
// call has fetched already, the attempt is then made again after a fetch.
func (w *Write) NeedFetch() {
	if w != nil {
		w.needsFetch = true
	}
}

// End frees a task that another machine holds, unless Move gives it another state.
func (w *Write) End(id string) {
	freed := released(w.known.Tasks[id], w.known.Ledger.Machine)
	freed.By, freed.Branch = w.agent, label(w.branch)
	w.first[id] = freed
}

// Shares reports whether other machines may hear of a task: the remote has it, or an entry for it.
func (w *Write) Shares(id string) bool {
	if w == nil {
		return false
	}
	e, there := w.known.Tasks[id]
	return there && !w.known.Ledger.Owns(e) || w.pushed.Has(id)
}

// Move is told of a task whose state has been changed, once its draft is complete. A new task
// is on no other machine yet, so only a hold on it is worth telling, once it has been pushed.
func (w *Write) Move(task *schema.Task, isNew bool) {
	_, endsHold := w.first[task.ID]
	switch {
	case isNew && !task.Held():
	case !isNew && (task.Held() || endsHold) && w.Shares(task.ID):
		note := cmp.Or(schema.LastSaid(task.Notes, 1)...)
		e := entryFor(w.known, task.ID, task.State, note, w.branch, w.now)
		e.By = w.agent
		w.first[task.ID] = e
	default:
		w.Announce(task)
	}
}

// Announce has a task's state published after the write.
func (w *Write) Announce(task *schema.Task) {
	if w != nil {
		w.later[task.ID] = remote.Mark{Since: task.Since, At: w.now}
	}
}

// Announces reports whether the write has something to publish afterwards.
func (w *Write) Announces() bool { return w != nil && len(w.later) > 0 }

// Ask returns what the remote must do before the write may be committed or, if it was
// refused, before that refusal stands. offer is nil unless the attempt ran within Agree.
func (w *Write) Ask(refused, fetched bool, offer *Offer) (Ask, error) {
	if refused || len(w.first) == 0 {
		return Ask{Fetch: w.needsFetch && !fetched}, nil
	}
	same := func(a, b remote.Entry) bool { return a.Equal(b.State) }
	if offer != nil && offer.Granted != nil && maps.EqualFunc(w.first, offer.Granted.Tasks, same) {
		return Ask{Used: true}, nil
	}
	for id, e := range w.first {
		e.Machine = "unnamed yet"
		if !e.Valid() {
			return Ask{}, fmt.Errorf("the state of %s cannot be shared with other machines; mend its owner and since by hand", id)
		}
	}
	return Ask{Tasks: w.first}, nil
}

// Outbid warns of each task that the write has changed, and that another machine holds by now.
func (w *Write) Outbid(now *Known) (warnings []string) {
	for _, id := range slices.Sorted(maps.Keys(w.later)) {
		if e := now.Tasks[id]; e.Held() && !now.Ledger.Owns(e) {
			warnings = append(warnings, id+" is held by "+e.Owner+" at "+e.Machine+", who took it meanwhile; this change is committed here, but that hold stands")
		}
	}
	return warnings
}
