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
		if !h.Own && h.Trashed && !h.Base.Trashed && !undone {
			names = append(names, h.Name)
		}
	}
	return names
}

// Ahead names the default branch or its upstream if that has changed one of the file's zones since this checkout's base.
func (t *Task) Ahead(zones schema.Zones) string {
	for i, h := range t.Defaults {
		other := t.Defaults[len(t.Defaults)-1-i]
		behindOther := h.Blob == h.Base.Blob && other.Blob != other.Base.Blob
		differs := !h.Own && h.Task != nil && h.Blob != t.HereBase.Blob && schema.ZonesChanged(t.HereBase.Task, h.Task)&zones != 0
		upstreamAddsNothing := i > 0 && h.Blob == h.Base.Blob
		if differs && !behindOther && !upstreamAddsNothing {
			return h.Name
		}
	}
	return ""
}

// Rival names another head with a change to one of the zones that neither this checkout nor the default branch has.
func (t *Task) Rival(zones schema.Zones) string {
	for _, h := range t.Others {
		adds := func(c Copy) bool {
			return c.Task == nil || !schema.MergeTasks(h.Base.Task, c.Task, h.Task).Equal(c.Task)
		}
		meets := h.Task != nil && !h.Trashed && schema.ZonesChanged(h.Base.Task, h.Task)&zones != 0
		if !h.Own && meets && adds(t.Here) && adds(t.landed) {
			return h.Name
		}
	}
	return ""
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
