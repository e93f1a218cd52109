// Package wire has the JSON forms that the MCP tools and the REST routes share:
// how a task is shown, and how an argument is read.
package wire

import (
	"bytes"
	"encoding/json"
	"time"

	"baton/gitstore/board"
	"baton/schema"
)

// Todo is a task as the todo tool and REST show it. Its JSON also has the task's
// other fields, under the keys of its file.
type Todo struct {
	ID       string `json:"id"`
	Content  string `json:"content"`  // the title
	Status   string `json:"status"`   // open, in_progress, blocked or completed
	Priority string `json:"priority"` // the nearest name

	Description  string        `json:"description,omitempty"`
	Notes        []schema.Note `json:"notes,omitempty"`
	NotesOmitted int           `json:"notes_omitted,omitempty"`
	File         string        `json:"file,omitempty"`
	Standing

	Task *schema.Task `json:"-"`
}

// NewTodo converts it. Unless full, it is a row of a list: without the
// description, the file and all notes but the last.
func NewTodo(it board.Item, full bool) Todo {
	t := Todo{ID: it.ID, Content: it.Title, Status: string(it.Status), Priority: it.Priority.Name(), Standing: StandingOf(it), Task: it.Task}
	if it.Status == schema.Done {
		t.Status = "completed"
	}
	t.Notes, t.NotesOmitted = NotesOf(it, full)
	if full {
		t.Description, t.File = it.Description, it.File
	}
	return t
}

// MarshalJSON adds the task's other fields.
func (t Todo) MarshalJSON() ([]byte, error) {
	type own Todo
	return WithFields(own(t), t.Task, "id", "title", "status", "priority", "description", "notes")
}

// WithFields returns the JSON object of own, together with the fields of task
// whose keys are not in except. Leases and receipts are never shown.
func WithFields(own any, task *schema.Task, except ...string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(own); err != nil {
		return nil, err
	}
	rest, err := task.JSONWithout(append(except, "lease", "receipt", "receipts")...)
	if err != nil {
		return nil, err
	}
	rest[0] = ','
	return append(bytes.TrimSuffix(out.Bytes(), []byte("}\n")), rest...), nil
}

// NotesOf returns all notes if full, and otherwise the last.
func NotesOf(it board.Item, full bool) (notes []schema.Note, omitted int) {
	if full {
		return it.Notes, 0
	}
	notes = schema.LastSaid(it.Notes, 1)
	return notes, len(it.Notes) - len(notes)
}

// Standing is what the board knows of a task beyond its file.
type Standing struct {
	Ready     bool             `json:"ready,omitempty"`
	Lapsed    bool             `json:"lapsed,omitempty"`
	Overdue   bool             `json:"overdue,omitempty"`
	Deferred  bool             `json:"deferred,omitempty"`
	Progress  board.Progress   `json:"progress,omitzero"`
	Landed    *bool            `json:"landed,omitempty"` // if it is finished
	WaitsFor  []string         `json:"waits_for,omitempty"`
	Elsewhere *board.Elsewhere `json:"elsewhere,omitempty"`

	Deleted       bool      `json:"deleted,omitempty"`
	DeletionID    string    `json:"deletion_id,omitempty"`
	DeletedAt     time.Time `json:"deleted_at,omitzero"`
	DeletedBy     string    `json:"deleted_by,omitempty"`
	DeletedReason string    `json:"deleted_reason,omitempty"`
}

// StandingOf returns the Standing of it.
func StandingOf(it board.Item) Standing {
	s := Standing{Ready: it.Ready(), Lapsed: it.Lapsed, Overdue: it.Overdue, WaitsFor: it.WaitsFor(), Elsewhere: it.Elsewhere}
	s.Deferred, s.Progress = it.Deferred, it.Progress()
	if it.Landed != nil {
		s.Landed = new(it.Landed())
	}
	if d := it.Deleted; d != nil {
		s.Deleted, s.DeletionID, s.DeletedAt, s.DeletedBy, s.DeletedReason = true, d.ID, d.At.UTC(), d.By, d.Reason
	}
	return s
}
