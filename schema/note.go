package schema

import (
	"slices"
	"time"
)

func (n *Note) fields() []field {
	return []field{{"at", &n.At}, {"by", &n.By}, {"text", &n.Text}}
}

func (n Note) equal(o Note) bool { return n.At.Equal(o.At) && n.By == o.By && n.Text == o.Text }

// noteID is what makes two notes the same one. Time counts to the millisecond,
// since a copy may have been written with no more than that.
type noteID struct {
	at       int64
	by, text string
}

func (n Note) id() noteID { return noteID{n.At.UnixMilli(), n.By, n.Text} }

// NewNotes returns the notes in new that old lacks, in new's order.
func NewNotes(old, new []Note) []Note {
	var added []Note
	for _, i := range newNoteIndexes(old, new) {
		added = append(added, new[i])
	}
	return added
}

// newNoteIndexes counts repeats: a note that new has twice and old once is new once.
func newNoteIndexes(old, new []Note) []int {
	shared := 0
	for shared < min(len(old), len(new)) && old[shared].equal(new[shared]) {
		shared++
	}
	known := make(map[noteID]int, len(old)-shared)
	for _, n := range old[shared:] {
		known[n.id()]++
	}
	var added []int
	for i := shared; i < len(new); i++ {
		if id := new[i].id(); known[id] > 0 {
			known[id]--
		} else {
			added = append(added, i)
		}
	}
	return added
}

// uniteNotes returns the notes of a and b in time order, each side keeping its
// own order. A note without a time stays behind the one it followed.
func uniteNotes(a, b []Note) []Note {
	added := newNoteIndexes(a, b)
	if len(added) == 0 {
		return slices.Clone(a)
	}
	if len(b)-len(added) == len(a) {
		return slices.Clone(b)
	}
	united := make([]Note, 0, len(a)+len(added))
	var at time.Time
	for i, n := range b {
		if n.At.After(at) {
			at = n.At
		}
		if len(added) == 0 || added[0] != i {
			continue
		}
		for len(a) > 0 && !a[0].At.After(at) {
			united, a = append(united, a[0]), a[1:]
		}
		united, added = append(united, n), added[1:]
	}
	return append(united, a...)
}

// WithNotes returns t, or a copy of it that has those of notes that t lacks.
func (t *Task) WithNotes(notes []Note) *Task {
	if notes = NewNotes(t.Notes, notes); len(notes) == 0 {
		return t
	}
	t = t.Clone()
	for _, n := range notes {
		i := slices.IndexFunc(t.Notes, func(have Note) bool { return !n.At.IsZero() && have.At.After(n.At) })
		if i < 0 {
			i = len(t.Notes)
		}
		t.Notes = slices.Insert(t.Notes, i, n)
	}
	return t
}

// Origin is " by NAME (on BRANCH)", with those of the two that n has.
func (n Note) Origin() (words string) {
	if n.By != "" {
		words = " by " + n.By
	}
	if n.Branch != "" {
		words += " (on " + n.Branch + ")"
	}
	return words
}

// Said lists the notes that people and agents have left, without those in which a merge keeps a value.
func Said(notes []Note) []Note {
	byMerge := func(n Note) bool { return n.By == ByMerge }
	if !slices.ContainsFunc(notes, byMerge) {
		return notes
	}
	return slices.DeleteFunc(slices.Clone(notes), byMerge)
}

// LastSaid lists the last count of those that [Said] gives.
func LastSaid(notes []Note, count int) []Note {
	notes = Said(notes)
	return notes[max(0, len(notes)-count):]
}
