package overlay

import (
	"slices"

	"baton/schema"
)

// The methods here say how the heads differ from this checkout. They decide nothing.

// own returns this checkout's head, or nil.
func (t *Task) own() (head *Head, isDefault bool) {
	isOwn := func(h Head) bool { return h.Own }
	if i := slices.IndexFunc(t.Defaults, isOwn); i >= 0 {
		return &t.Defaults[i], true
	}
	if i := slices.IndexFunc(t.Others, isOwn); i >= 0 {
		return &t.Others[i], false
	}
	return nil, false
}

// Contrary reports whether this checkout has set a state that loses to another head's now, but would win once
// this checkout is merged.
func (t *Task) Contrary() bool {
	h, _ := t.own()
	if h == nil || h.Task == nil || !t.Elsewhere || !h.changed() {
		return false
	}
	return h.Base.has(t.State) || !t.Since.After(h.Since)
}

// Outdated reports whether this checkout is on a side branch that has set a state with another status than the
// one which has won.
func (t *Task) Outdated() bool {
	h, isDefault := t.own()
	return h != nil && !isDefault && h.Task != nil && h.changed() && h.Status != t.Status
}

// Overruled reports whether this checkout's state was set by hand, without a new since, and loses.
func (t *Task) Overruled() bool {
	h, isDefault := t.own()
	if h == nil || h.Task == nil || !t.Elsewhere || t.Deleted {
		return false
	}
	editedFrom := func(was schema.State) bool { return was.Since.Equal(h.Since) && !h.has(was) }
	if isDefault && t.winner != nil && t.winner.Base.Task != nil && editedFrom(t.winner.Base.State) {
		return true
	}
	unstamped := h.Base.Task != nil && !h.Since.After(h.Base.Since)
	return h.changed() && (unstamped || slices.ContainsFunc(h.Rewinds, func(r Rewind) bool { return r.Kind == Replaced && editedFrom(r.State) }))
}

// Deleters names the other heads whose merge will put the task in the trash. It leaves
// out one whose deletion has landed and been undone.
func (t *Task) Deleters() (names []string) {
	for _, h := range t.Others {
		undone := slices.ContainsFunc(h.Behind, func(r Rewind) bool { return r.Kind == Restored })
		if !h.Own && !h.Fetched && h.Trashed && !h.Base.Trashed && !undone {
			names = append(names, h.Name)
		}
	}
	return names
}

// Ahead names whichever of the default branch and its upstream has the value of a field that is laid over this checkout's.
func (t *Task) Ahead(f *schema.Field) string {
	i := slices.IndexFunc(t.Defaults, func(h Head) bool { return h.Task != nil && f.Same(h.Task, t.landed.Task) })
	return t.Defaults[max(i, 0)].Name
}

// Overtaken lists the local side heads that have given the task a state, where the default branch has gained a
// finish since they left it. After a squash merge, the merged branch is one.
func (t *Task) Overtaken() (heads []Head) {
	if t.landed.Task == nil || t.landed.Status != schema.Done {
		return nil
	}
	for _, h := range t.Others {
		if !h.Fetched && h.Task != nil && h.changed() && !h.Base.has(t.landed.State) {
			heads = append(heads, h)
		}
	}
	return heads
}

// Receipts lists the receipts in every head's copy.
func (t *Task) Receipts() (receipts []schema.Receipt) {
	for _, h := range slices.Concat(t.Defaults, t.Others) {
		if h.Task != nil {
			receipts = append(receipts, h.Receipts...)
		}
	}
	return receipts
}

// UnseenStop returns the default branch's head if the task is cancelled or blocked there, and a side branch has set
// a later state that may not have been meant to undo that. It is nil otherwise. A block that the side branch was
// started with was seen, since it is usual to take up a blocked task.
func (t *Task) UnseenStop() *Head {
	if t.Bearer == nil || !t.OnDefault {
		return nil
	}
	if t.main.Resolution != "" || t.main.Status == schema.Blocked && !t.Bearer.Base.has(t.main.State) {
		return t.main
	}
	return nil
}
