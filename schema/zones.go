package schema

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// A git host merges by line, and runs no driver. So each kind of writer has lines of its
// own in a task's file, a zone, and between two zones is a line that never changes, a fence.

// Zones is a set of zones.
type Zones uint8

// The zones and fences, in the order of a file.
const (
	FieldsZone Zones = 1 << iota // whoever plans
	firstFence
	CommentsZone // notes by anyone but the holder
	secondFence
	HoldersZone // the state, the ticks, and the holder's notes

	AllZones = FieldsZone | CommentsZone | HoldersZone
)

var zoneByKey = func() map[string]Zones {
	zones := map[string]Zones{
		"created_at": firstFence, "receipt": firstFence, "source_marks": firstFence, "created_by": secondFence,
		"comments": CommentsZone, "comment_changes": CommentsZone, "commented_at": CommentsZone, "comment_receipts": CommentsZone, "comment_task": CommentsZone,
		"met": HoldersZone, "work_changes": HoldersZone, "worked_at": HoldersZone, "work_receipts": HoldersZone, "work_task": HoldersZone,
	}
	for _, f := range Fields {
		if f.role == state || f.role == notes {
			zones[f.Key] = HoldersZone
		}
	}
	return zones
}()

var fences = []string{"created_at", "created_by"}

func zoneOfKey(key string) Zones { return cmp.Or(zoneByKey[key], FieldsZone) }

// zoneOfNote is where a note goes that is new in now. One that comes with a change of state or a tick is the holder's.
func zoneOfNote(n Note, old, now *Task) Zones {
	if n.At.IsZero() || n.By == cmp.Or(now.Owner, now.DoneBy) || !now.State.Equal(old.State) || !slices.Equal(now.Met, old.Met) {
		return HoldersZone
	}
	return CommentsZone
}

// ZonesChanged tells which zones the step from old to now touches: all, if either is nil.
func ZonesChanged(old, now *Task) (changed Zones) {
	if old == nil || now == nil {
		return AllZones
	}
	for _, f := range Fields {
		if f.role <= state && !f.Same(old, now) {
			changed |= zoneOfKey(f.Key)
		}
	}
	for _, n := range NewNotes(old.Notes, now.Notes) {
		changed |= zoneOfNote(n, old, now)
	}
	return changed
}

func byZone(fields []field) []field {
	fields = slices.Clone(fields)
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(zoneOfKey(a.key), zoneOfKey(b.key)) })
	return fields
}

// inZones reports whether d is a task's file that has both fences, and each key that Baton knows in its zone.
func (d *document) inZones() bool {
	last := FieldsZone
	for _, e := range d.entries {
		if zone := zoneOfKey(e.name); e.known && zone < last {
			return false
		} else if e.known {
			last = zone
		}
	}
	return !d.isFlow() && d.find("created_at") >= 0 && d.find("created_by") >= 0
}

// LayOut returns a task's file with its keys in their zones, each with the comments above it. It reads as before.
func LayOut(data []byte) ([]byte, error) {
	f, err := readTask("", data)
	if err != nil || f.stored.inZones || f.task.Unclear != nil && !bytes.Equal(f.data, data) { // what a merge has damaged is mended first
		return data, err
	}
	return f.doc.edit(f.data, f.stored.fields(), f.doc.unknown(), taskReader(""), (*layout).sortByZone)
}

func (l *layout) sortByZone() {
	type chunk struct {
		zone Zones
		text string
	}
	var chunks []chunk
	for _, key := range fences {
		if l.find(key) < 0 {
			chunks = append(chunks, chunk{zoneOfKey(key), l.indent + key + `: ""` + "\n"})
		}
	}
	from := l.spans[0].start
	for i, e := range l.entries {
		key := e.about
		if e.known {
			key = e.name
		}
		chunks = append(chunks, chunk{zoneOfKey(key), strings.ReplaceAll(strings.Join(l.lines[from:l.spans[i].end], ""), l.eol, "\n")})
		from = l.spans[i].end
	}
	slices.SortStableFunc(chunks, func(a, b chunk) int { return cmp.Compare(a.zone, b.zone) })
	var text strings.Builder
	for _, c := range chunks {
		text.WriteString(c.text)
	}
	l.replace(span{l.spans[0].start, from}, text.String())
}
