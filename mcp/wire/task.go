// Package wire has the JSON forms that the front ends share: how a task is shown, and how an argument is read.
package wire

import (
	"encoding/json"
	"slices"
	"time"

	"baton/gitstore/board"
	"baton/schema"
)

// Task is a task in JSON: the keys of its file, and its [Standing]. Every front end's form of a task is this
// one, with a few keys added, spelled differently or left out.
type Task struct {
	board.Item
	// SaysNotReady keeps the key ready where it is false.
	SaysNotReady bool
	IsRow        bool
	notesOmitted int
	own          Joined
	without      []string
}

// NewTask returns the whole of it.
func NewTask(it board.Item) Task { return Task{Item: it} }

// Row returns t as a row of a list: without the description, the file and all notes but the last.
func (t Task) Row() Task {
	short := *t.Task
	short.Description, short.Notes = "", schema.LastSaid(t.Notes, 1)
	t.Task, t.File, t.IsRow, t.notesOmitted = &short, "", true, len(t.Notes)-len(short.Notes)
	return t
}

// With returns t with the keys of the struct own in front, and without some keys of its file.
func (t Task) With(own any, without ...string) Task {
	t.own, t.without = append(slices.Clip(t.own), own), slices.Concat(t.without, without)
	return t
}

// MarshalJSON implements [json.Marshaler].
func (t Task) MarshalJSON() ([]byte, error) {
	fields, err := t.JSONWithout(append([]string{"proof"}, t.without...)...) // which the standing has in words
	if err != nil {
		return nil, err
	}
	return Joined{t.own, json.RawMessage(fields), t.standing()}.MarshalJSON()
}

// Standing is what the board knows of a task beyond its file.
type Standing struct {
	NotesOmitted int                  `json:"notes_omitted,omitempty"`
	Ready        *bool                `json:"ready,omitempty"`
	Lapsed       bool                 `json:"lapsed,omitempty"`
	Overdue      bool                 `json:"overdue,omitempty"`
	Deferred     bool                 `json:"deferred,omitempty"`
	Progress     board.Progress       `json:"progress,omitzero"`
	Landed       *bool                `json:"landed,omitempty"` // if it is finished
	Proof        *board.Finish        `json:"proof,omitempty"`
	Review       *board.Review        `json:"review,omitempty"`
	SentBack     bool                 `json:"sent_back,omitempty"`
	Revised      []schema.FieldChange `json:"revised,omitempty"` // not in a row
	WaitsFor     []string             `json:"waits_for,omitempty"`
	Elsewhere    *board.Elsewhere     `json:"elsewhere,omitempty"`

	Deleted       bool      `json:"deleted,omitempty"`
	DeletionID    string    `json:"deletion_id,omitempty"`
	DeletedAt     time.Time `json:"deleted_at,omitzero"`
	DeletedBy     string    `json:"deleted_by,omitempty"`
	DeletedReason string    `json:"deleted_reason,omitempty"`

	File string `json:"file,omitempty"`
}

func (t Task) standing() Standing {
	s := Standing{NotesOmitted: t.notesOmitted, File: t.File, Lapsed: t.Lapsed, Overdue: t.Overdue, Deferred: t.Deferred, Progress: t.Progress(), Elsewhere: t.Elsewhere, Proof: t.Finish}
	ready, waitsFor := t.Readiness()
	s.WaitsFor = waitsFor
	if ready || t.SaysNotReady {
		s.Ready = &ready
	}
	if t.Landed != nil {
		s.Landed = new(t.Landed())
	}
	s.Review, s.SentBack = t.Review(), t.SentBack()
	if !t.IsRow {
		s.Revised = t.Revised()
	}
	if d := t.Deleted; d != nil {
		s.Deleted, s.DeletionID, s.DeletedAt, s.DeletedBy, s.DeletedReason = true, d.ID, d.At.UTC(), d.By, d.Reason
	}
	return s
}

// Todo is a task as the todo tool and REST spell it.
func Todo(t Task) Task {
	return t.With(struct {
		ID       string `json:"id"`
		Content  string `json:"content"`
		Status   string `json:"status"`
		Priority string `json:"priority"`
	}{t.ID, t.Title, TodoStatus(t.Status), t.Priority.Name()}, "id", "title", "status", "priority", "lease", "receipt", "receipts", "source_marks")
}

// TodoStatus is a status as the todo tool and REST spell it.
func TodoStatus(status schema.Status) string {
	if status == schema.Done {
		return "completed"
	}
	return string(status)
}

// Rows converts items for a list, in the form that spell gives them.
func Rows(items []board.Item, spell func(Task) Task) []Task {
	rows := make([]Task, len(items))
	for i, it := range items {
		rows[i] = spell(NewTask(it).Row())
	}
	return rows
}

// Checks tells whoever takes a task what must pass before it is finished.
type Checks struct {
	List       []schema.Check `json:"checks,omitempty" schema:"-"`
	BeforeDone string         `json:"before_done,omitempty" schema:"-"`
}

// NewChecks returns a value without keys if there are none.
func NewChecks(list []schema.Check) Checks { return Checks{list, board.HowToPass(list)} }
