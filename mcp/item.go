package mcp

import (
	"cmp"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

// task is a task as the task_* tools show it. Its JSON also has the other fields of source.
type task struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	taskState
	State     taskState `json:"state"`
	Priority  int       `json:"priority"`
	DependsOn []string  `json:"depends_on"`
	Paths     []string  `json:"paths"`

	Description  *string       `json:"description,omitempty"` // in every full task, even if empty
	Notes        []schema.Note `json:"notes"`
	NotesOmitted int           `json:"notes_omitted,omitempty"`

	CreatedAt string `json:"created_at"`
	CreatedBy string `json:"created_by"`
	UpdatedAt string `json:"updated_at"`
	File      string `json:"file,omitempty"`
	wire.Standing

	source *schema.Task
}

func (t task) MarshalJSON() ([]byte, error) {
	type own task
	return wire.WithFields(own(t), t.source, "id", "title", "status", "owner", "reason", "done_by", "priority",
		"depends_on", "paths", "description", "notes", "created_at", "created_by", "updated_at")
}

type taskState struct {
	Status string  `json:"status"`
	Owner  string  `json:"owner,omitempty"`
	Reason *string `json:"reason,omitempty"` // whenever it is blocked
	By     string  `json:"by,omitempty"`
}

func newTask(it board.Item, full bool) task {
	state := taskState{Status: string(it.Status)}
	switch it.Status {
	case schema.Open:
		state.Status = "todo"
	case schema.InProgress:
		state.Owner = it.Owner
	case schema.Blocked:
		state.Owner, state.Reason = it.Owner, &it.Reason
	case schema.Done:
		state.By = it.DoneBy
	}
	t := task{
		ID: it.ID, Title: it.Title, taskState: state, State: state, Priority: int(it.Priority), DependsOn: listed(it.DependsOn), Paths: listed(it.Paths),
		CreatedAt: stamp(it.CreatedAt), CreatedBy: it.CreatedBy, UpdatedAt: cmp.Or(stamp(it.UpdatedAt), stamp(it.CreatedAt)),
		Standing: wire.StandingOf(it), source: it.Task,
	}
	t.Notes, t.NotesOmitted = wire.NotesOf(it, full)
	if full {
		t.Description, t.File = &it.Description, it.File
	}
	t.Notes = listed(t.Notes)
	return t
}

// rowsOf converts items to rows with wire.NewTodo or newTask.
func rowsOf[T any](items []board.Item, convert func(board.Item, bool) T) []T {
	rows := make([]T, len(items))
	for i, it := range items {
		rows[i] = convert(it, false)
	}
	return rows
}
