package mcp

import (
	"context"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

func forgetTool() tool {
	return tool{
		name:        "forget",
		description: "Move one wrong or unwanted task or memory to the trash; todo restore brings it back. For finished work use task_update.",
		family:      todoFamily, effects: destructive | idempotent, shows: "agent worktree project_id mount_capability",
		request: func() request { return &forgetRequest{} }, result: &forgetResult{},
	}
}

type forgetRequest struct{ target, reason string }

type forgetResult struct {
	envelope
	Item       any    `json:"item,omitempty"` // a task or a memory
	DeletionID string `json:"deletion_id,omitempty"`
}

func (r *forgetRequest) params() []param {
	return []param{
		{name: "target", into: &r.target, required: true, field: "id", doc: "Its exact id"},
		{name: "reason", into: &r.reason, field: "note"},
	}
}

func (r *forgetRequest) run(ctx context.Context, c *call) (result, error) {
	m, err := c.board.Delete(ctx, c.Call, board.DeleteRequest{IDs: []string{r.target}, Reason: r.reason})
	if err != nil {
		return nil, err
	}
	res := &forgetResult{envelope: did("deleted", m.Outcome), DeletionID: m.DeletionID}
	if len(m.Items) > 0 {
		res.Item = wire.WholeTodo(m.Items[0])
	} else if len(m.Memories) > 0 {
		res.Item = m.Memories[0]
	}
	return res, nil
}
