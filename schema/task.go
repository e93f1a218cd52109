package schema

import (
	"cmp"
	"slices"
	"time"
)

// State is the part of a task that changes, and merges, as one unit. Its JSON is how machines share it.
type State struct {
	Status Status        `json:"status"`
	Owner  string        `json:"owner,omitempty"`   // in progress or blocked
	Since  time.Time     `json:"since,omitzero"`    // when the state was last set; zero for a new task
	Lease  time.Duration `json:"lease,omitempty"`   // zero: the hold never lapses
	Reason string        `json:"reason,omitempty"`  // blocked, sent back, or with a resolution
	DoneBy string        `json:"done_by,omitempty"` // done, or sent back
	// Resolution is Cancelled or Duplicate for a task that is done without having been achieved.
	Resolution  string `json:"resolution,omitempty"`
	DuplicateOf string `json:"duplicate_of,omitempty"`
	// Proof goes with a finish. It tells no two states apart, since an older release does not pass it on.
	Proof *Proof `json:"proof,omitempty"`
}

// The resolutions.
const (
	Cancelled = "cancelled"
	Duplicate = "duplicate"
)

// Achieved reports whether s is a finish, and no cancellation.
func (s State) Achieved() bool { return s.Status == Done && s.Resolution == "" }

// SentBack reports whether s is open because a reviewer has turned a finish down. DoneBy is then who had
// finished, and Reason the reviewer's remark.
func (s State) SentBack() bool {
	return s.Status == Open && s.DoneBy != "" && s.Reason != "" && s.Resolution == ""
}

// Note is one entry in a task's notes.
type Note struct {
	At   time.Time `json:"at,omitzero"`
	By   string    `json:"by,omitempty"`
	Text string    `json:"text"`
	// Branch is set on a note that is shown from another branch. No file has it.
	Branch string `json:"branch,omitempty"`
}

// Receipt is "KEYHASH.REQUESTHASH": proof that a keyed request was carried out.
type Receipt string

// Clone returns a copy that shares nothing with t.
func (t *Task) Clone() *Task {
	if t == nil {
		return nil
	}
	c := *t
	for _, f := range Fields {
		if list, ok := f.Of(&c).(*[]string); ok {
			*list = slices.Clone(*list)
		}
	}
	c.Notes, c.Receipts = slices.Clone(t.Notes), slices.Clone(t.Receipts)
	return &c
}

// Equal reports whether every field of t and o is the same. Times compare as
// instants, and an empty list equals a nil one.
func (t *Task) Equal(o *Task) bool {
	if t == nil || o == nil {
		return t == o
	}
	return !slices.ContainsFunc(Fields, func(f *Field) bool { return !f.Same(t, o) })
}

// fields binds [Fields] to t.
func (t *Task) fields() []field {
	bound := make([]field, len(Fields))
	for i, f := range Fields {
		bound[i] = f.in(t)
	}
	return bound
}

// fillDefaults gives t the values that a file without those keys has.
func (t *Task) fillDefaults() {
	t.Status = cmp.Or(t.Status, Open)
	t.Version = max(t.Version, 1)
}

// Equal reports whether s and o are the same state.
func (s State) Equal(o State) bool { return s.Since.Equal(o.Since) && s.compare(o) == 0 }

// Supersedes reports whether s wins over o: it was set later or, at the same
// time, is further along. Of two different states exactly one supersedes the other.
func (s State) Supersedes(o State) bool { return s.compare(o) > 0 }

func (s State) compare(o State) int {
	progress := []Status{Open, InProgress, Blocked, Done}
	return cmp.Or(
		s.Since.Compare(o.Since),
		cmp.Compare(slices.Index(progress, s.Status), slices.Index(progress, o.Status)),
		cmp.Compare(s.Status, o.Status),
		cmp.Compare(s.Owner, o.Owner),
		cmp.Compare(s.Lease, o.Lease),
		cmp.Compare(s.Reason, o.Reason),
		cmp.Compare(s.DoneBy, o.DoneBy),
		cmp.Compare(o.Resolution, s.Resolution),
		cmp.Compare(s.DuplicateOf, o.DuplicateOf),
	)
}

// ByAge orders tasks oldest first.
func ByAge(a, b *Task) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
}

// Held reports whether s is a hold. A hand-written in_progress that names no owner is nobody's.
func (s State) Held() bool { return s.Status == InProgress && s.Owner != "" }

// SameMove reports whether s and o come from one change, though the texts of one may have been cut.
func (s State) SameMove(o State) bool { return s.Status == o.Status && s.Since.Equal(o.Since) }

// Replaces reports whether s supersedes o, and comes from another change.
func (s State) Replaces(o State) bool { return !s.SameMove(o) && s.Supersedes(o) }

// InDoubt reports whether a line of t's file may mean that it is not to be worked on.
func (t *Task) InDoubt() bool {
	return len(t.Unclear) > 0 && slices.ContainsFunc(t.Unclear, func(p Problem) bool { return !p.Warning && p.Kind != MisplacedKind })
}
