package overlay

import (
	"cmp"
	"slices"
	"time"

	"baton/schema"
)

// Work is what this clone has done on a head.
type Work uint8

// The kinds of Work. Only a local side branch can have any.
const (
	NoWork     Work = iota // as on a branch that was only fetched for review
	OtherWork              // some commit
	OlderWork              // more commits than were looked at, and none of the task among the latest
	WorkOnTask             // a commit of the task in question
	Gathered               // the landing of another branch that had such a commit
)

// findBearer chooses among the side heads that have a state which has not landed:
//
//  1. A branch that this clone has worked on comes first, and is the task's home.
//  2. Then the copy with the most changes, which is where the task was changed last.
//  3. Of equal copies, as on stacked branches, the one on which the task was committed.
func (t *Task) findBearer() {
	if t.Landed || t.Machine != "" {
		return
	}
	work := map[*Head]Work{}
	for _, h := range t.candidates {
		if h == t.main || !h.has(t.State) {
			continue
		}
		t.bearers = append(t.bearers, h)
		if !h.Fetched {
			work[h] = min(t.workOn(h.Name), WorkOnTask)
		}
	}
	if t.bearers == nil {
		return
	}
	t.Bearer = slices.MaxFunc(t.bearers, func(a, b *Head) int {
		return cmp.Or(cmp.Compare(min(work[a], OtherWork), min(work[b], OtherWork)), cmp.Compare(a.Version, b.Version), cmp.Compare(work[a], work[b]))
	})
	t.Branch, t.AtHome = t.Bearer.Name, work[t.Bearer] != NoWork
}

// Home names the task's home, or is "".
func (t *Task) Home() string {
	if !t.AtHome {
		return ""
	}
	return t.Bearer.Name
}

// Origin names the branch that will bring the task to the default one, and is "" if the task has no home. That is a
// branch that has gathered it. Without one, it is that with its earliest state, of those on which it was committed.
func (t *Task) Origin() string {
	if !t.AtHome {
		return ""
	}
	origin := t.Bearer
	for _, h := range t.candidates {
		if h == t.main || h.Fetched || h.Trashed {
			continue
		}
		if work := t.workOn(h.Name); work == Gathered {
			return h.Name
		} else if work >= OlderWork && h.Since.Before(origin.Since) {
			origin = h
		}
	}
	return origin.Name
}

// Bearers lists the side heads that have a state which has not landed.
func (t *Task) Bearers() []*Head { return t.bearers }

// OnlyFetched reports whether the state is one that only fetched branches have, so that it was set in another clone.
func (t *Task) OnlyFetched() bool {
	return t.Bearer != nil && !slices.ContainsFunc(t.bearers, func(h *Head) bool { return !h.Fetched })
}

// WithBearers returns own with the changes that come with the state from another head: all of a home's, and only
// the ticks of any other. It returns own itself if there are none.
func (t *Task) WithBearers(own *schema.Task) *schema.Task {
	own = t.withChangesOfBearer(own)
	// Ticks that were made under a state which has been overtaken give way to those of the present one.
	here := t.Here
	if here.Task == nil || here.has(t.State) || !here.Achieved() && here.sameState(t.HereBase) {
		return own
	}
	switch {
	case t.Bearer != nil:
		return withTicks(own, t.Bearer.Met)
	case t.Landed:
		return withTicks(own, t.landed.Met)
	case !t.Achieved(): // another machine has the state, and ticks are not shared
		return withTicks(own, nil)
	}
	return own
}

// withTicks returns task, or a copy of it that has those ticks.
func withTicks(task *schema.Task, met []string) *schema.Task {
	if !slices.Equal(task.Met, met) {
		task = new(*task)
		task.Met = met
	}
	return task
}

func (t *Task) withChangesOfBearer(own *schema.Task) *schema.Task {
	b := t.Bearer
	if b == nil || b.Own {
		return own
	}
	base := cmp.Or(b.Base.Task, t.HereBase.Task, new(schema.Task))
	comes := func(f *schema.Field) bool {
		return f.IsContent() && (t.AtHome || f.Key == "met") && !f.Same(b.Task, base)
	}
	var laid *schema.Task
	switch {
	case !t.Here.has(t.State):
		// A list that both have changed is merged. In any other field only a side branch's own change prevails.
		var collisions []string
		laid, collisions = schema.Revert(b.Task, base, own)
		if _, onDefault := t.own(); onDefault || t.Here.Task == nil {
			laid = laid.WithFieldsOf(b.Task, func(key string) bool { return slices.Contains(collisions, key) })
		}
	case own.Version < b.Version: // this checkout has an earlier copy of the same work
		laid = b.Task
	default:
		return own
	}
	with := own
	for _, f := range schema.Fields {
		if comes(f) && !f.Same(laid, own) {
			if with == own {
				with = new(*own)
			}
			f.Copy(with, laid)
		}
	}
	return with
}

// Worked lists the side heads that have work on the task which has not landed, the latest first. It leaves out
// those that only have a copy of another's work, as a stacked branch and a pushed one do.
//
// A head whose state the default branch has overtaken may have been squashed before that, or passed over. The
// files do not tell which, so unlanded is asked.
func (t *Task) Worked(unlanded func(head string) bool) (heads []*Head) {
	for _, h := range slices.Concat([]*Head{t.Bearer}, t.candidates, t.void) {
		if h == nil || h == t.main || h.Since.IsZero() || t.landed.has(h.State) {
			continue
		}
		if slices.Contains(t.void, h) && (t.landed.Task == nil || t.landed.Achieved() || !unlanded(h.Name)) {
			continue
		}
		isCopy := func(other *Head) bool { return other.has(h.State) || h.Fetched && other.Name == h.LocalName }
		if !slices.ContainsFunc(heads, isCopy) && (h == t.Bearer || h.Fetched || t.workOn(h.Name) != OtherWork) {
			heads = append(heads, h)
		}
	}
	slices.SortStableFunc(heads, func(a, b *Head) int { return b.Since.Compare(a.Since) })
	return heads
}

// FinishedBetween returns a side head that has finished the task between two times, or nil.
func (t *Task) FinishedBetween(from, to time.Time) *Head {
	for _, h := range slices.Concat(t.candidates, t.void) {
		if h != t.main && !h.Own && h.Achieved() && h.Since.After(from) && h.Since.Before(to) {
			return h
		}
	}
	return nil
}
