package overlay

import (
	"cmp"
	"slices"
	"strings"

	"baton/schema"
)

// Work is what this clone has done on a head.
type Work uint8

// The kinds of Work. Only a local side branch can have any.
const (
	NoWork     Work = iota // as on a branch that was only fetched for review
	OtherWork              // some commit
	WorkOnTask             // a commit of the task in question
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
			work[h] = t.workOn(h.Name)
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

// Revised lists how the head with the state has changed what the task asks for since its base. Criteria are
// given as a checklist, with that head's ticks.
func (t *Task) Revised() (changes []schema.FieldChange) {
	b := t.Bearer
	if b == nil || b.Base.Task == nil {
		return nil
	}
	for _, c := range schema.Changes(b.Base.Task, b.Task) {
		if c.Field == "criteria" {
			c.Old, c.New = checklist(b.Base.Task), checklist(b.Task)
		}
		if slices.Contains([]string{"title", "description", "criteria"}, c.Field) {
			changes = append(changes, c)
		}
	}
	return changes
}

func checklist(t *schema.Task) string {
	var lines []string
	for i, c := range t.Checklist() {
		lines = append(lines, c.Line(i+1))
	}
	return strings.Join(lines, "\n")
}

// Worked lists the side heads that have work on the task which has not landed, the latest first. It leaves out
// those that only have a copy of another's work, as a stacked branch and a pushed one do.
func (t *Task) Worked() (heads []*Head) {
	for _, h := range slices.Concat([]*Head{t.Bearer}, t.candidates, t.void) {
		if h == nil || h == t.main || h.Since.IsZero() || t.hasLanded(h) {
			continue
		}
		isCopy := func(other *Head) bool { return other.has(h.State) || h.Fetched && other.Name == h.LocalName() }
		if !slices.ContainsFunc(heads, isCopy) && (h == t.Bearer || h.Fetched || t.workOn(h.Name) != OtherWork) {
			heads = append(heads, h)
		}
	}
	slices.SortStableFunc(heads, func(a, b *Head) int { return b.Since.Compare(a.Since) })
	return heads
}

// hasLanded reports whether the default branch has had a head's work. If its state has moved on since, only its
// count of changes tells. What it has sent back has never landed.
func (t *Task) hasLanded(h *Head) bool {
	if t.landed.Task == nil || t.landed.SentBack() {
		return t.landed.has(h.State)
	}
	return t.landed.has(h.State) || slices.Contains(t.void, h) && (t.landed.Status == schema.Done || t.landed.Version > h.Version)
}

// LocalName is the name that h has as a local branch.
func (h *Head) LocalName() string {
	if _, name, _ := strings.Cut(h.Name, "/"); h.Fetched {
		return name
	}
	return h.Name
}

// WithHistory names the other heads whose commits belong to the task's history: those that it was worked on, and
// the one that has its state.
func (t *Task) WithHistory() (names []string) {
	for _, h := range append(t.Worked(), t.Bearer) {
		if h != nil && !h.Own && !slices.Contains(names, h.Name) {
			names = append(names, h.Name)
		}
	}
	return names
}
