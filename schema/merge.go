package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// ByMerge signs the notes that keep a value which lost a merge.
const ByMerge = "merge"

// MergeTasks merges two copies of a task that both come from base, which is nil
// if that is not known. Swapping ours and theirs changes nothing, and the
// result shares nothing with the arguments.
//
// Notes and lists merge as sets, text by line and the state as a unit. Where both changed a
// value, the later change wins and a note keeps the other value. What either side has redacted
// is taken out of both. A result that equals one side but for version and updated_at is
// that side; otherwise its version is above both.
func MergeTasks(base, ours, theirs *Task) *Task {
	secrets := redactedSince(base, ours, theirs)
	base, ours, theirs = base.without(secrets), ours.without(secrets), theirs.without(secrets)
	if rank(ours, theirs) < 0 {
		ours, theirs = theirs, ours
	}
	return mergeRanked(base, ours, theirs, nil).Clone()
}

// rank is positive if a wins conflicts with b, and zero only if they are the same.
func rank(a, b *Task) int {
	if c := cmp.Or(a.UpdatedAt.Compare(b.UpdatedAt), cmp.Compare(a.Version, b.Version)); c != 0 {
		return c
	}
	written := func(t *Task) []byte {
		var e emitter
		for _, f := range t.fields() {
			e.entry("", f)
		}
		return e.out
	}
	return bytes.Compare(written(a), written(b))
}

// overruled is a value that lost a conflict.
type overruled struct{ key, value string }

// mergeRanked returns winner or loser itself if that is the result. lost holds
// the conflicts that the caller has found among unknown keys.
func mergeRanked(base, winner, loser *Task, lost []overruled) *Task {
	sure := base != nil
	if !sure {
		base = guessBase(winner, loser)
	}
	merged, yielded := winner.Clone(), loser.State
	if base.Status != "" && winner.State.Equal(base.State) || !loser.State.Equal(base.State) && loser.Supersedes(winner.State) {
		merged.State, yielded = loser.State, winner.State
	}
	untouched := yielded.Equal(State{Status: Open}) || sure && yielded.Equal(base.State)
	if !untouched && !sameButForSince(yielded, merged.State) {
		lost = append(lost, overruled{"status", yielded.text()})
	}
	was, other := base.fields(), loser.fields()
	for i, f := range merged.fields() {
		if Fields[i].IsContent() && !mergeField(f, was[i], other[i]) {
			lost = append(lost, overruled{f.key, other[i].text()})
		} else if Fields[i].IsContent() && !sure && !f.covers(was[i]) { // the copy that stands in for the base may have been edited by hand
			lost = append(lost, overruled{f.key, was[i].text()})
		}
	}
	if yielded.Achieved() && !merged.Achieved() && !yielded.Equal(base.State) { // the ticks of a finish that has been reopened go with it
		merged.Met = slices.Clone(winner.Met)
		if merged.State.Equal(loser.State) {
			merged.Met = slices.Clone(loser.Met)
		}
	}
	if winner.Receipt == base.Receipt {
		merged.Receipt = loser.Receipt
	}
	if winner.SourceMarks == base.SourceMarks {
		merged.SourceMarks = loser.SourceMarks
	}
	kept, added := mergeSets(base.Receipts, winner.Receipts, loser.Receipts)
	merged.Receipts = append(kept, added...)
	merged.Notes = uniteNotes(winner.Notes, loser.Notes)
	if sure {
		merged.Notes = uniteNotes(NewNotes(removedBy(loser, base, winner), winner.Notes), NewNotes(removedBy(winner, base, loser), loser.Notes))
	}
	for _, o := range lost {
		merged.Notes = o.keepIn(merged.Notes, winner.UpdatedAt)
	}
	sides := []*Task{winner, loser}
	if winner.Equal(base) {
		slices.Reverse(sides)
	}
	for _, side := range sides {
		merged.Version, merged.UpdatedAt = side.Version, side.UpdatedAt
		if merged.Equal(side) {
			return side
		}
	}
	merged.Version, merged.UpdatedAt = max(winner.Version, loser.Version, 1)+1, winner.UpdatedAt
	if sure { // each side's changes count, as in a merge by line
		merged.Version = max(merged.Version, winner.Version+loser.Version-base.Version)
	}
	return merged
}

// removedBy lists the notes of base that side has removed, and other has not.
func removedBy(side, base, other *Task) []Note {
	return NewNotes(NewNotes(other.Notes, base.Notes), NewNotes(side.Notes, base.Notes))
}

// text is s as a merge note keeps it.
func (s State) text() string {
	text := cmp.Or(s.Resolution, string(s.Status))
	if s.DuplicateOf != "" {
		text += " of " + s.DuplicateOf
	}
	if who := cmp.Or(s.Owner, s.DoneBy); who != "" {
		text += " (" + who + ")"
	}
	if !s.Since.IsZero() {
		text += " since " + formatTime(s.Since)
	}
	return strings.TrimSuffix(text+": "+s.Reason, ": ")
}

// covers reports whether f still says all that old did.
func (f field) covers(old field) bool {
	switch p := old.ptr.(type) {
	case *[]string:
		_, missing := mergeSets(nil, *f.ptr.(*[]string), *p)
		return len(missing) == 0
	case *string:
		if f.key == "description" {
			return strings.Contains(f.text(), *p)
		}
	}
	return old.empty() || f.equal(old)
}

// guessBase stands in for the base when both sides added the file, as after an
// adoption. If one side is an older copy of the other, that is the base.
// Otherwise an empty task is, so that whatever either side has is kept.
func guessBase(a, b *Task) *Task {
	switch {
	case isOlderCopy(b, a):
		return b
	case isOlderCopy(a, b):
		return a
	}
	return &Task{}
}

// isOlderCopy reports whether the last change to old is one that new has too:
// their creation, a note, or the setting of the state.
func isOlderCopy(old, new *Task) bool {
	if old.CreatedAt.IsZero() || !old.CreatedAt.Equal(new.CreatedAt) || old.Version >= new.Version {
		return false
	}
	if old.Version <= 1 || !old.Since.IsZero() && old.Since.Equal(old.UpdatedAt) && old.State.Equal(new.State) {
		return true
	}
	if len(old.Notes) == 0 {
		return false
	}
	last := old.Notes[len(old.Notes)-1]
	return !last.At.IsZero() && last.At.Equal(old.UpdatedAt) && slices.ContainsFunc(new.Notes, last.equal)
}

// mergeField brings into f what other changed since base. It returns false if
// some of that conflicts with f's own changes, which then stand.
func mergeField(f, base, other field) bool {
	switch {
	case other.equal(base), other.equal(f):
		return true
	case f.equal(base):
		f.set(other)
		return true
	}
	if list, ok := f.ptr.(*[]string); ok {
		kept, added := mergeSets(*base.ptr.(*[]string), *list, *other.ptr.(*[]string))
		*list = append(kept, added...)
		return true
	}
	if text, ok := f.ptr.(*string); ok && f.key == "description" {
		*text, ok = mergeLines(base.text(), *text, other.text())
		return ok
	}
	return false
}

// mergeSets returns the entries of a that b has not removed, and those that only b added.
func mergeSets[T comparable](base, a, b []T) (kept, added []T) {
	inBase, inA, inB := setOf(base), setOf(a), setOf(b)
	for _, v := range a {
		if inB[v] || !inBase[v] {
			kept = append(kept, v)
		}
	}
	for _, v := range b {
		if !inBase[v] && !inA[v] {
			added, inA[v] = append(added, v), true
		}
	}
	return kept, added
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, v := range list {
		set[v] = true
	}
	return set
}

// keepIn adds o to notes, unless an earlier merge has, in as many notes as MaxNote requires.
func (o overruled) keepIn(notes []Note, at time.Time) []Note {
	text := fmt.Sprintf("Both sides of a merge changed %s. The other side had:\n%s", o.key, o.value)
	if o.value == "" {
		text = fmt.Sprintf("Both sides of a merge changed %s. The other side had cleared it.", o.key)
	}
	var parts []Note
	for text != "" {
		n := min(len(text), MaxNote)
		for n < len(text) && n > MaxNote-utf8.UTFMax && !utf8.RuneStart(text[n]) {
			n--
		}
		parts, text = append(parts, Note{At: at, By: ByMerge, Text: text[:n]}), text[n:]
	}
	for _, part := range parts {
		if !slices.ContainsFunc(notes, func(n Note) bool { return n.By == part.By && n.Text == part.Text }) {
			return append(notes, parts...)
		}
	}
	return notes
}

// LayOver returns ours with each field that only theirs has changed since base, which
// is nil if that is not known. The state, the notes and the bookkeeping stay ours.
// Criteria that both have changed are merged, so that each side's bind. If there is no such field it returns ours itself.
func LayOver(base, ours, theirs *Task) *Task {
	if base == theirs || ours == theirs {
		return ours
	}
	if base == nil {
		base = guessBase(ours, theirs)
	}
	laid := ours
	for _, f := range Fields {
		if !f.IsContent() || f.Same(theirs, base) || !f.Same(ours, base) && (f.Key != "criteria" || f.Same(ours, theirs)) {
			continue
		}
		if laid == ours {
			laid = new(*ours)
			laid.UpdatedAt = Later(ours.UpdatedAt, theirs.UpdatedAt)
		}
		mergeField(f.in(laid), f.in(base), f.in(theirs))
	}
	return laid
}
