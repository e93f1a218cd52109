package share

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"baton/gitstore/internal/live"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/remote"
	"baton/schema"
)

const (
	// keepEntries bounds the document: a state that has not landed by then is dropped from it.
	keepEntries = 30 * 24 * time.Hour
	// pruneAt is how many entries must be droppable at once. Each drop costs every clone a fetch.
	pruneAt = 64
)

// Landed is a branch of the remote.
type Landed struct {
	// Name and Commit are "" if the clone has no such branch.
	Name, Commit string
	// Task returns the branch's file of a task, or nil.
	Task func(id string) *record.Record
}

// prune drops the entries that the remote's default branch has, and those that are very old.
func (s *step) prune() {
	var old, ended []string
	inUse := map[string]bool{}
	for id, e := range s.next.Tasks {
		inUse[e.Machine] = true
		switch {
		case e != s.known.Tasks[id] || e.Held() && !s.known.Lapsed(id, s.Now):
		case s.Now.Sub(schema.Later(e.Since, e.Renewed)) > keepEntries:
			old = append(old, id)
		case !e.Held():
			ended = append(ended, id)
		}
	}
	for _, c := range s.next.Claims {
		inUse[c.Machine] = true
	}
	maps.DeleteFunc(s.next.Machines, func(name string, last remote.Machine) bool {
		return !inUse[name] && s.Now.Sub(last.At) > live.KeepMessages
	})
	if len(old)+len(ended) < pruneAt || len(old) < pruneAt && s.Default.Commit == s.known.Ledger.Pruned {
		return
	}
	s.news.Pruned = s.Default.Commit
	for _, id := range ended {
		if r := s.Default.Task(id); r != nil && (r.Trashed || !s.next.Tasks[id].Replaces(r.Task.State)) {
			old = append(old, id)
		}
	}
	if len(old) < pruneAt {
		return
	}
	for _, id := range old {
		delete(s.next.Tasks, id)
	}
	// The stamp follows from the commit that this one replaces, and so differs for every drop.
	s.next.Landed = remote.Landed{Branch: cmp.Or(s.Default.Name, s.next.Landed.Branch), Stamp: s.known.Tip}
}

// dropOldNotes keeps only the newest notes within maxText. All of them are in the task files.
func (s *step) dropOldNotes() {
	var ids []string
	for id, e := range s.next.Tasks {
		if e.Note.Text != "" {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(s.next.Tasks[b].Note.At.Compare(s.next.Tasks[a].Note.At), cmp.Compare(a, b))
	})
	size := 0
	for _, id := range ids {
		e := s.next.Tasks[id]
		size += len(e.Note.Text)
		if size > maxText {
			e.Note = schema.Note{}
			s.next.Tasks[id] = e
		}
	}
}
