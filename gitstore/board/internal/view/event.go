package view

import (
	"cmp"
	"slices"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Event is what happened to one task or memory between two commits. It is read
// from the files, so hand edits, merges and squashes tell the same story.
type Event struct {
	Commit string        `json:"commit,omitempty"`
	At     time.Time     `json:"at,omitzero"`
	By     string        `json:"by,omitempty"`
	Action schema.Action `json:"action"`
	// TaskID and Title are a memory's id and content if Memory is set.
	TaskID  string               `json:"task_id"`
	Title   string               `json:"title"`
	Memory  bool                 `json:"memory,omitempty"`
	Changes []schema.FieldChange `json:"changes,omitempty"`
	// Criteria are those of a task that has been finished or filed as done, and Proof is what that finish is worth.
	Criteria []schema.Criterion `json:"criteria,omitempty"`
	Proof    *answer.Finish     `json:"proof,omitempty"`
	Forced   bool               `json:"forced,omitempty"`
	// Notes are the new ones.
	Notes []schema.Note `json:"notes,omitempty"`
	// NotesRemoved are those that a hand edit took out or reworded.
	NotesRemoved []schema.Note `json:"notes_removed,omitempty"`
	// DeletionID restores all that was deleted along with this.
	DeletionID string `json:"deletion_id,omitempty"`
	// Reason says why it was deleted, or why it can't be read.
	Reason string `json:"reason,omitempty"`
	// Via is "undo", "recover" or "fix" if that made the commit.
	Via string `json:"via,omitempty"`
}

// SeesPast reports whether the caller may know of p. An unreadable file is in no project.
func (v *View) SeesPast(p *record.Record) bool {
	if t := p.Subject(); t != nil {
		return v.Sees(t.Project)
	}
	return v.Sees("")
}

// asSeen is ed as the caller may know it: a task that came from another project has no past.
func (v *View) asSeen(ed history.Edit) (history.Edit, bool) {
	if ed.Old != nil && !v.SeesPast(ed.Old) {
		ed.Old = nil
	}
	last := cmp.Or(ed.New, ed.Old)
	return ed, last != nil && v.SeesPast(last)
}

// Event puts ed into words, with By as far as the files tell. ok is false if
// it is not the caller's to see, or says nothing new.
func (v *View) Event(ed history.Edit) (ev Event, ok bool) {
	if ed, ok = v.asSeen(ed); !ok {
		return ev, false
	}
	old, now := ed.Old.Subject(), ed.New.Subject()
	ev = Event{TaskID: ed.ID, Memory: cmp.Or(ed.New, ed.Old).Memory != nil}
	if t := cmp.Or(now, old); t != nil {
		ev.Title = t.Title
	}
	switch {
	case ed.New == nil:
		ev.Action = schema.ActionRemoved
		return ev, true
	case now == nil:
		ev.Action, ev.Reason = schema.ActionBroken, v.Snap.Secrets().From(ed.New.Problem().Error())
		return ev, true
	case ed.Old != nil && old == nil:
		ev.Action = schema.ActionMended
		return ev, true
	case old == nil:
		ev.Changes, ev.Notes = v.firstValues(now), now.Notes
	default:
		// The story of a redaction must not tell what it took out.
		plain := old
		old = plain.RedactedAs(now)
		ev.Changes = schema.Changes(v.Masked(old), v.Masked(now))
		if old != plain || ed.Old.Withheld > ed.New.Withheld && schema.IsRedacted(now) {
			ev.Changes = append(ev.Changes, schema.FieldChange{Field: "text", New: "redacted"})
		}
		ev.Notes, ev.NotesRemoved = schema.NewNotes(old.Notes, now.Notes), schema.NewNotes(now.Notes, old.Notes)
	}
	finished := now.Achieved() && (old == nil || !old.Achieved() || !old.Proof.Equal(now.Proof))
	if finished {
		ev.Criteria, ev.Proof, ev.Forced = now.Checklist(), v.Judge(now), now.Proof != nil && now.Proof.Forced
	}
	wasTrashed := ed.Old != nil && ed.Old.Trashed
	switch {
	case ed.New.Trashed && !wasTrashed:
		ev.Action = schema.ActionDeleted
		if d := ed.Deletion; d != nil {
			ev.DeletionID, ev.By, ev.Reason = d.ID, d.By, d.Reason
		}
	case wasTrashed && !ed.New.Trashed:
		ev.Action = schema.ActionRestored
	case old == nil && ev.Memory:
		ev.Action, ev.By = schema.ActionRemembered, now.CreatedBy
	case old == nil:
		ev.Action, ev.By = schema.ActionFiled, now.CreatedBy
	case finished || !SameState(old.State, now.State):
		ev.Action, ev.By = stateAction(old.State, now.State), cmp.Or(now.DoneBy, now.Owner)
		if now.SentBack() {
			ev.By = senderOf(now)
		}
	case len(ev.Changes)+len(ev.NotesRemoved) > 0:
		ev.Action = schema.ActionEdited
	case len(ev.Notes) > 0:
		ev.Action, ev.By = schema.ActionNoted, ev.Notes[len(ev.Notes)-1].By
	default:
		return ev, false
	}
	return ev, true
}

// firstValues lists what a new task has besides its title and the defaults.
func (v *View) firstValues(t *schema.Task) []schema.FieldChange {
	bare := &schema.Task{Title: t.Title, State: schema.State{Status: schema.Open}, CreatedAt: t.CreatedAt, CreatedBy: t.CreatedBy}
	changes := schema.Changes(bare, v.Masked(t))
	for i := range changes {
		changes[i].Old = ""
	}
	return changes
}

// IsAsImported reports whether t still has the state that another tracker gave it.
func IsAsImported(t *schema.Task) bool {
	return t.Source != "" && t.Version == 1 && t.Owner == "" && !t.Since.IsZero()
}

// senderOf is who has sent t back: the author of the note that has the reason.
func senderOf(t *schema.Task) string {
	for _, n := range slices.Backward(t.Notes) {
		if n.Text == t.Reason {
			return n.By
		}
	}
	return ""
}

func stateAction(old, now schema.State) schema.Action {
	switch {
	case now.Status == schema.InProgress:
		return schema.ActionTaken
	case now.Status == schema.Blocked:
		return schema.ActionBlocked
	case now.Resolution != "":
		return schema.ActionCancelled
	case now.Status == schema.Done:
		return schema.ActionFinished
	case now.SentBack():
		return schema.ActionSentBack
	case old.Status == schema.InProgress:
		return schema.ActionReleased
	}
	return schema.ActionReopened
}

// MergeEvent is what a merge did to a task beyond bringing its parents together,
// whose own commits tell the rest.
func (v *View) MergeEvent(ed history.Edit) (Event, bool) {
	ev, ok := v.Event(ed)
	for _, parent := range ed.Merged {
		other, differs := v.Event(history.Edit{ID: ed.ID, Old: parent, New: ed.New})
		if !ok || !differs {
			return ev, false
		}
		ev.Changes = slices.DeleteFunc(ev.Changes, func(c schema.FieldChange) bool { return !HasField(other.Changes, c.Field) })
		ev.Notes = schema.NewNotes(schema.NewNotes(other.Notes, ev.Notes), ev.Notes)
		ev.NotesRemoved = append(ev.NotesRemoved, schema.NewNotes(ev.NotesRemoved, other.NotesRemoved)...)
		if other.Action != ev.Action || !slices.Contains([]schema.Action{schema.ActionFiled, schema.ActionRemembered, schema.ActionDeleted, schema.ActionRestored, schema.ActionRemoved, schema.ActionBroken, schema.ActionMended}, ev.Action) {
			ev.Action, ev.By, ev.DeletionID, ev.Reason = schema.ActionMerged, "", "", ""
		}
	}
	return ev, ok && (ev.Action != schema.ActionMerged || len(ev.Changes)+len(ev.Notes)+len(ev.NotesRemoved) > 0)
}

func HasField(changes []schema.FieldChange, field string) bool {
	return slices.ContainsFunc(changes, func(c schema.FieldChange) bool { return c.Field == field })
}

// SameState reports whether setting next would change nothing that matters.
func SameState(now, next schema.State) bool {
	switch {
	case now.Status != next.Status:
		return false
	case now.Status == schema.InProgress:
		return now.Owner == next.Owner
	case now.Status == schema.Blocked, now.SentBack(), next.SentBack():
		return now.Reason == next.Reason
	}
	return now.Resolution == next.Resolution && now.DuplicateOf == next.DuplicateOf
}
