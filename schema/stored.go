package schema

import (
	"cmp"
	"slices"
	"time"

	"gopkg.in/yaml.v3"
)

// stored is a task as its file holds it, with the notes and the bookkeeping divided among the zones.
// Its Task has only the notes of the holder's zone, and the version, time and receipts of the fields' zone.
type stored struct {
	Task
	comments            []Note
	commenting, working stamp
	// noComments means that the file uses the key comments for something else, as format 1 allowed.
	noComments bool
	// inZones is false for a file in another layout, in which zones would not keep writers apart. It
	// is written as in format 1, so that a key which two branches add meets itself in a merge by line.
	inZones bool
}

// stamp records the changes to one zone. A task's version is the sum of all zones', and its time the latest.
type stamp struct {
	changes  int
	at       time.Time
	receipts []Receipt
	task     string // the identity of the task that they were made to; the fields' zone needs none
}

// editing is the stamp of the fields' zone.
func (s *stored) editing() stamp {
	return stamp{changes: s.Version, at: s.UpdatedAt, receipts: s.Receipts}
}

// fields is in the order of format 1, with the later keys last.
func (s *stored) fields() []field {
	fields := s.Task.fields()
	if !s.noComments {
		fields = append(fields, field{"comments", &s.comments})
	}
	return append(fields,
		field{"comment_changes", &s.commenting.changes}, field{"commented_at", &s.commenting.at}, field{"comment_receipts", &s.commenting.receipts}, field{"comment_task", &s.commenting.task},
		field{"work_changes", &s.working.changes}, field{"worked_at", &s.working.at}, field{"work_receipts", &s.working.receipts}, field{"work_task", &s.working.task})
}

// hasOtherComments reports whether a file has the key comments with nothing that Baton would have written.
func hasOtherComments(root *yaml.Node) (found bool) {
	for i := 0; root != nil && i < len(root.Content); i += 2 {
		switch value := resolve(root.Content[i+1]); fold(root.Content[i].Value) {
		case "commentchanges":
			return false
		case "comments":
			notes, _ := readNotes(value)
			found = !slices.ContainsFunc(notes, func(n Note) bool { return !n.At.IsZero() })
		}
	}
	return found
}

// task returns what the zones say together.
func (s *stored) task() *Task {
	t := s.Task
	t.State = t.fromFile()
	if len(s.comments) > 0 {
		t.Notes = uniteNotes(t.Notes, s.comments)
	}
	for _, zone := range []stamp{s.commenting, s.working} {
		t.Version, t.UpdatedAt = t.Version+zone.changes, Later(t.UpdatedAt, zone.at)
		t.Receipts = append(slices.Clip(t.Receipts), zone.receipts...)
	}
	return &t
}

// with returns s changed into want. What s has stays in its zone, and the
// change is recorded in a zone that it touches anyway.
func (s *stored) with(want *Task) *stored {
	next, was := *s, s.task()
	next.Task = *want
	next.State = want.forFile()
	if want.State.Equal(s.State) && want.Proof.Equal(was.Proof) { // a proof that counts for nothing is the holder's to remove
		next.Proof = s.Proof
	}
	next.Notes, next.comments = s.divide(was, want)

	editing := s.editing()
	touched := &editing
	switch {
	case !s.inZones:
	case !want.State.Equal(s.State) || !slices.Equal(want.Met, s.Met) || !slices.EqualFunc(next.Notes, s.Notes, Note.equal):
		touched = &next.working
	case ZonesChanged(was, want)&FieldsZone == 0 && !slices.EqualFunc(next.comments, s.comments, Note.equal):
		touched = &next.commenting
	}
	if want.Version < was.Version || want.UpdatedAt.Before(was.UpdatedAt) { // no stamp can take anything away
		editing.changes, editing.at = want.Version, want.UpdatedAt
		next.commenting, next.working = stamp{receipts: s.commenting.receipts}, stamp{receipts: s.working.receipts}
	} else {
		touched.changes += want.Version - was.Version
		if want.UpdatedAt.After(was.UpdatedAt) {
			touched.at = want.UpdatedAt
		}
	}

	touched.task = want.identity()
	for _, zone := range []*stamp{&editing, &next.commenting, &next.working} {
		zone.receipts, _ = mergeSets(zone.receipts, zone.receipts, want.Receipts)
	}
	if _, added := mergeSets(nil, was.Receipts, want.Receipts); added != nil {
		all := append(touched.receipts, added...)
		touched.receipts = all[max(0, len(all)-MaxReceipts):]
	}
	next.Version, next.UpdatedAt, next.Receipts = editing.changes, editing.at, editing.receipts
	return &next
}

// divide gives each of want's notes its zone. Where the two lists would not read back in want's order, all go to the holder's.
func (s *stored) divide(was, want *Task) (notes, comments []Note) {
	if s.noComments {
		return want.Notes, nil
	}
	isComment := make([]bool, len(want.Notes))
	for i := range isComment {
		isComment[i] = true
	}
	for _, i := range newNoteIndexes(s.comments, want.Notes) {
		isComment[i] = false
	}
	for _, i := range newNoteIndexes(was.Notes, want.Notes) {
		isComment[i] = s.inZones && zoneOfNote(want.Notes[i], was, want) == CommentsZone
	}
	for i, n := range want.Notes {
		if isComment[i] {
			comments = append(comments, n)
		} else {
			notes = append(notes, n)
		}
	}
	if !slices.EqualFunc(uniteNotes(notes, comments), want.Notes, Note.equal) {
		return want.Notes, nil
	}
	return notes, comments
}

// beside returns s with other's notes and stamps in the zones that other has them in, as a
// merge by line would leave them. So the result conflicts with no more later changes than other would.
func (s *stored) beside(base, other *stored) *stored {
	both := *s
	have := s.task()
	both.Notes = uniteNotes(s.Notes, NewNotes(have.Notes, other.Notes))
	both.comments = uniteNotes(s.comments, NewNotes(have.Notes, other.comments))
	mergeStamps := func(base, a, b stamp) stamp {
		_, added := mergeSets(nil, have.Receipts, b.receipts)
		return stamp{max(a.changes, b.changes, a.changes+b.changes-base.changes), Later(a.at, b.at), slices.Concat(a.receipts, added), cmp.Or(a.task, b.task)}
	}
	if base == nil { // then what both have is counted once
		base = s
	}
	both.commenting, both.working = mergeStamps(base.commenting, s.commenting, other.commenting), mergeStamps(base.working, s.working, other.working)
	editing := mergeStamps(stamp{changes: base.Version}, s.editing(), other.editing())
	both.Version, both.UpdatedAt, both.Receipts = editing.changes, editing.at, editing.receipts
	return &both
}
