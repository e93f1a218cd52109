// Package view is the board as one caller sees it at one moment. A [View] answers
// questions and has no means to change anything, so it is all that a reading verb gets.
package view

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/permit"
	"baton/gitstore/internal/graph"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/store"
	"baton/schema"
	"baton/schema/phrase"
)

// defaultLease is how long an agent may be silent, unless the config says otherwise.
const defaultLease = time.Hour

// View is the board as one caller sees it at one moment.
type View struct {
	*permit.Permit
	*Resolver
	// Root is the top folder of the caller's worktree, also in a view of another branch.
	Root     string
	Now      time.Time
	Presence *live.Presence
	Branches func() *live.Branches
	// Workplace is the zero value unless Baton has made the caller's worktree for a task.
	Workplace live.Workplace
	// HasLeft reports whether an agent's clients have all gone away. It is nil in a view of the past.
	HasLeft func(live.Agent) bool
	// AsOf is the time at which other machines' holds are judged. For a read it is the last fetch, since later
	// renewals are unknown. A write can assume that there were none, because its push fails if there were.
	AsOf time.Time
	// Server means that many calls will follow, so that it pays to keep what a search derives.
	Server bool

	restraints map[string]string
	assignees  map[string]string // by parent
	knots      *graph.Knots      // of the graph waitsFor
	urgent     map[string]schema.Priority
	lastCode   tipCode
}

// Lease is how long an agent may be silent before its holds lapse.
func (v *View) Lease() time.Duration { return cmp.Or(v.Snap.Config.Lease, defaultLease) }

// Visible yields the tasks that the caller sees, deleted ones too, in no order.
func (v *View) Visible() iter.Seq[Entry] {
	return v.visibleAmong(v.Entries(), func(Entry) bool { return true })
}

// Pending is Visible for the tasks that are unfinished, or finished only on a branch that has not been merged.
func (v *View) Pending() iter.Seq[Entry] {
	return v.visibleAmong(v.mayBePending(), Entry.pending)
}

func (v *View) visibleAmong(entries iter.Seq[Entry], wanted func(Entry) bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for e := range entries {
			if wanted(e) && v.Sees(e.Project) && !yield(e) {
				return
			}
		}
	}
}

// Find resolves an id, which may be a deleted task's. field names the input it came from.
func (v *View) Find(field, id string) (Entry, error) {
	id = strings.TrimSpace(id)
	if id == "" {
		return Entry{}, answer.Errorf(answer.Invalid, field, "a task's id is required")
	}
	for _, spelling := range []string{id, strings.ToLower(id)} {
		if e, ok := v.Entry(spelling); ok && v.Sees(e.Project) {
			return e, nil
		}
		if p := v.Snap.Unreadable(spelling); p != nil && !v.Confined() && v.MayRead() {
			return Entry{}, answer.Errorf(answer.Storage, field, "%v; mend the file by hand, and it will be used again", p.Problem())
		}
	}
	switch fits := v.WithPrefix(id); {
	case !v.MayRead(): // a shortened id would let it list the board, a letter at a time
	case len(fits) == 1 && v.Prefixes && v.StandsFor(id, fits[0]):
		e, _ := v.Entry(fits[0])
		return e, nil
	case len(fits) == 1:
		return Entry{}, answer.Errorf(answer.NotFound, field, "there is no task %q; if you mean %s, give that whole id", id, fits[0])
	case len(fits) > 1 && v.Prefixes:
		err := answer.Errorf(answer.Invalid, field, "%q fits %d tasks: %s; give more of the id", id, len(fits), phrase.Some(fits))
		err.Candidates = fits[:min(len(fits), 50)]
		return Entry{}, err
	}
	return Entry{}, answer.Errorf(answer.NotFound, field, "there is no task %q; list the tasks to find its id", phrase.Clip(id, 80))
}

// StandsFor reports whether prefix, which no other id begins with, may be taken for the task id.
func (v *View) StandsFor(prefix, id string) bool {
	e, _ := v.Entry(id)
	return strings.EqualFold(prefix, id) || e.HasRandomID()
}

// WithPrefix lists the ids that begin with prefix: deleted tasks' only if no other fits.
func (v *View) WithPrefix(prefix string) []string {
	var living, deleted []string
	for _, id := range v.Snap.IDs(prefix) {
		switch e, ok := v.Entry(id); {
		case !ok || !v.Sees(e.Project):
		case e.Deleted:
			deleted = append(deleted, id)
		default:
			living = append(living, id)
		}
	}
	if len(living) == 0 {
		living = deleted
	}
	slices.Sort(living)
	return living
}

// callZone is the time zone in which the call's times are read, and in which a day ends.
func (v *View) callZone() *time.Location { return cmp.Or(v.Zone, v.Snap.Zone, time.Local) }

// zoneOf is the zone in which a date or time that a file gives without one is meant.
func (v *View) zoneOf(d schema.Due) *time.Location {
	if d.Kind == schema.DueLocal {
		return cmp.Or(v.Snap.Zone, time.UTC)
	}
	return v.callZone()
}

// deadline is the instant at which something with that due time is overdue.
func (v *View) deadline(d schema.Due) time.Time { return d.Deadline(v.zoneOf(d)) }

// NowOrAfter is the current time, or just after t if the clock has not passed it.
func (v *View) NowOrAfter(t time.Time) time.Time {
	return schema.Later(v.Now, t.Truncate(time.Millisecond).Add(time.Millisecond))
}

// CheckProject refuses a call about a project that is not declared.
func (v *View) CheckProject() error {
	declared := v.Snap.Config.Projects
	if v.Project == "" || slices.Contains(declared, v.Project) {
		return nil
	}
	if err := v.Snap.Require("projects"); err != nil {
		return answer.AsError(err)
	}
	e := answer.Errorf(answer.BadProject, "project", "there is no project %q; declare it with `baton project add`", phrase.Clip(v.Project, 80))
	if len(declared) > 0 && !v.Confined() {
		e.Message += ", or use one of: " + strings.Join(declared, ", ")
	}
	return e
}

// Overdue reports whether e is unfinished past its deadline.
func (v *View) Overdue(e Entry) bool {
	return e.Unfinished() && !e.Due.IsZero() && v.Now.After(v.deadline(e.Due))
}

// ProjectOf returns the project of the task or memory that this checkout has under id.
func (v *View) ProjectOf(id string) (project string, ok bool) {
	if r := v.Snap.Task(id); r != nil {
		return r.Task.Project, true
	}
	if r := v.Snap.Memory(id); r != nil {
		return r.Memory.Project, true
	}
	return "", false
}

// At returns the board that snap, which is a past commit's, shows by itself at that time.
func (v *View) At(snap *store.Snapshot, then time.Time) *View {
	return &View{Permit: v.Permit, Resolver: newResolver(snap, nil, new(live.Seen), v.Branches), Root: v.Root, Now: then, Presence: new(live.Presence), Branches: v.Branches}
}

// BranchName returns a branch's name for a message, in which "" is a detached HEAD.
func BranchName(branch string) string {
	if branch == "" {
		return "detached HEAD"
	}
	return branch
}
