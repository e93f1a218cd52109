package mcp

import (
	"cmp"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

// taskKeys are the keys that the task_* tools spell in their own way, or show even if they are empty.
type taskKeys struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	taskState
	State     taskState `json:"state"`
	Priority  int       `json:"priority"`
	DependsOn []string  `json:"depends_on"`
	Paths     []string  `json:"paths"`

	Description *string       `json:"description,omitempty"` // in every whole task
	Notes       []schema.Note `json:"notes"`
	CreatedAt   string        `json:"created_at"`
	CreatedBy   string        `json:"created_by"`
	UpdatedAt   string        `json:"updated_at"`
}

type taskState struct {
	Status string  `json:"status"`
	Owner  string  `json:"owner,omitempty"`
	Reason *string `json:"reason,omitempty"` // whenever it is blocked or sent back
	By     string  `json:"by,omitempty"`
}

func stateOf(t *schema.Task) taskState {
	state := taskState{Status: string(t.Status)}
	switch t.Status {
	case schema.Open:
		state.Status = "todo"
		if t.SentBack() {
			state.Reason = &t.Reason
		}
	case schema.InProgress:
		state.Owner = t.Owner
	case schema.Blocked:
		state.Owner, state.Reason = t.Owner, &t.Reason
	case schema.Done:
		state.By = t.DoneBy
	}
	return state
}

// spellTask is a task as the task_* tools show it.
func spellTask(t wire.Task) wire.Task {
	own := taskKeys{
		ID: t.ID, Title: t.Title, taskState: stateOf(t.Task), State: stateOf(t.Task), Priority: int(t.Priority),
		DependsOn: wire.List(t.DependsOn), Paths: wire.List(t.Paths), Notes: wire.List(t.Notes),
		CreatedAt: stamp(t.CreatedAt), CreatedBy: t.CreatedBy, UpdatedAt: cmp.Or(stamp(t.UpdatedAt), stamp(t.CreatedAt)),
	}
	if !t.IsRow {
		own.Description = &t.Description
	}
	return t.With(own, "id", "title", "status", "owner", "reason", "done_by", "priority", "depends_on", "paths",
		"description", "notes", "created_at", "created_by", "updated_at", "lease", "receipt", "receipts", "source_marks")
}

func wholeTask(it board.Item) wire.Task { return spellTask(wire.NewTask(it)) }
