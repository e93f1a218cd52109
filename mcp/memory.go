package mcp

import (
	"context"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

func rememberTool() tool {
	return tool{
		name:        "remember",
		description: "Keep a lasting fact or decision for agents who later work on its paths. No secrets. For progress use task_update.",
		family:      todoFamily, effects: idempotent, shows: "agent worktree project_id mount_capability",
		request: func() request { return &rememberRequest{} }, result: &rememberResult{},
	}
}

type rememberRequest struct{ board.RememberRequest }

type rememberResult struct {
	envelope
	Item    memory           `json:"item"`
	Similar []*schema.Memory `json:"similar,omitempty" schema:"-"`
}

type memory struct {
	*schema.Memory
	File string `json:"file,omitempty"`
}

func (r *rememberRequest) params() []param {
	return []param{
		{name: "content", into: &r.Content, required: true},
		{name: "kind", into: &r.Kind, enum: "fact decision"},
		{name: "paths", into: &r.Paths, doc: "Where it matters"},
		{name: "todo_id", into: &r.Task, field: "id", doc: "The task it came from"},
		{name: "replaces", into: &r.Replaces, doc: "An outdated memory's id"},
	}
}

func (r *rememberRequest) run(ctx context.Context, c *call) (result, error) {
	res, err := c.board.Remember(ctx, c.Call, r.RememberRequest)
	return &rememberResult{did("created", res.Outcome), memory{res.Memory, res.File}, res.Similar}, err
}

func recallTool() tool {
	return tool{
		name:        "recall_context",
		description: "Call this first, and after losing context: gives the tasks you hold with their notes, what is blocked or ready, and memories. For a full list use todo.",
		family:      todoFamily, effects: readOnly, shows: "agent worktree project_id mount_capability",
		request: func() request { return &recallRequest{} }, result: &recallResult{},
	}
}

type recallRequest struct{ board.RecallRequest }

type recallResult struct {
	envelope
	Text    string         `json:"context_text"`
	Items   []recollection `json:"items"`
	Omitted int            `json:"items_omitted,omitempty" schema:"-"`
}

// recollection repeats only the board's budgeted text, so that max_tokens bounds the whole result.
type recollection struct {
	ID      string `json:"id"`
	Kind    string `json:"kind"` // task, fact or decision
	Why     string `json:"why"`
	Status  string `json:"status,omitempty"`
	Owner   string `json:"owner,omitempty"`
	Version int    `json:"version,omitempty"`
	Content string `json:"content"`
}

func (r *recallRequest) params() []param {
	return []param{
		{name: "query", into: &r.Query, doc: "Words, or a path or path:line for the tasks behind that code"},
		{name: "max_items", into: &r.MaxItems, doc: "Default 8"},
		{name: "max_tokens", into: &r.MaxTokens, doc: "Default 1500"},
	}
}

func (r *recallRequest) run(ctx context.Context, c *call) (result, error) {
	got, err := c.board.Recall(ctx, c.Call, r.RecallRequest)
	res := &recallResult{envelope: envelope{Warnings: got.Warnings}, Text: got.Text, Items: []recollection{}, Omitted: got.Omitted}
	for _, it := range got.Items {
		row := recollection{Why: it.Why, Content: it.Text}
		if m := it.Memory; m != nil {
			row.ID, row.Kind = m.ID, string(m.Kind)
		} else {
			t := it.Item
			row.ID, row.Kind, row.Status, row.Owner, row.Version = t.ID, "task", wire.TodoStatus(t.Status), t.Owner, t.Version
		}
		res.Items = append(res.Items, row)
	}
	return res, err
}
