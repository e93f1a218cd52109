package schema

// FieldChange is one field that differs between two copies of a task. Field is
// the file's key; the values are text for people to read.
type FieldChange struct {
	Field string `json:"field"`
	Old   string `json:"old"`
	New   string `json:"new"`
}

// Changes lists the fields that differ, in the file's order. It leaves out the
// notes, which are for [NewNotes], and what changes along with something else:
// id, version, updated_at, since, lease, proof and receipts. Nil is an empty task.
func Changes(old, new *Task) []FieldChange {
	var changes []FieldChange
	was := orEmpty(old).fields()
	for i, f := range orEmpty(new).fields() {
		if shown := Fields[i].role <= state && f.key != "since" && f.key != "lease" && f.key != "proof"; shown && !f.equal(was[i]) {
			changes = append(changes, FieldChange{f.key, was[i].text(), f.text()})
		}
	}
	return changes
}

func orEmpty(t *Task) *Task {
	if t == nil {
		return &Task{}
	}
	return t
}

// Revert undoes on now the change that led from before to after, and keeps
// later changes. Lists are undone as sets, text by line and the state as a
// unit. Notes, receipts, version and updated_at stay as in now.
//
// It also returns the keys of the fields that a later change collides with
// ("status" for the state); those stay as in now.
func Revert(before, after, now *Task) (*Task, []string) {
	before, after = orEmpty(before), orEmpty(after)
	reverted := now.Clone()
	var collisions []string
	switch {
	case sameButForSince(before.State, after.State), sameButForSince(now.State, before.State):
	case sameButForSince(now.State, after.State):
		reverted.State = before.State
	default:
		collisions = append(collisions, "status")
	}
	base, target := after.fields(), before.fields()
	for i, f := range reverted.fields() {
		if Fields[i].IsContent() && !mergeField(f, base[i], target[i]) {
			f.set(now.fields()[i])
			collisions = append(collisions, f.key)
		}
	}
	return reverted.Clone(), collisions
}

// sameButForSince lets changes be undone one after another, though each undo stamps the state anew.
func sameButForSince(a, b State) bool {
	a.Since = b.Since
	return a.Equal(b)
}

// WithFieldsOf returns a copy of t that has o's values for the keys that pick holds for.
func (t *Task) WithFieldsOf(o *Task, pick func(key string) bool) *Task {
	t = t.Clone()
	theirs := o.fields()
	for i, f := range t.fields() {
		if pick(f.key) {
			f.set(theirs[i])
		}
	}
	return t
}
