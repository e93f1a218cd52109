package mcp

import (
	"context"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

type todoResult struct {
	envelope
	wire.Result
	ItemsOmitted int              `json:"items_omitted,omitempty" schema:"-"`
	Truncated    bool             `json:"truncated,omitempty" schema:"-"`
	Deleted      *int             `json:"deleted_count,omitempty"`
	Restored     *int             `json:"restored_count,omitempty" schema:"-"`
	Skipped      []skipped        `json:"skipped,omitzero"`
	Memories     []*schema.Memory `json:"memories,omitempty" schema:"-"`

	// cursorAfter is set if Items or Events is a page.
	cursorAfter func(row int) string
}

type skipped struct {
	ID    string `json:"id"`
	Owner string `json:"owner"`
}

func (r *todoResult) rows() int {
	if r.cursorAfter == nil {
		return 0
	}
	return len(r.Items) + len(r.Events)
}

func (r *todoResult) keep(n int) result {
	short := *r
	short.Items, short.Events, short.NextCursor = r.Items[:min(n, len(r.Items))], r.Events[:min(n, len(r.Events))], r.cursorAfter(n-1)
	return &short
}

func oneTodo(changed string, res board.Result, err error) (*todoResult, error) {
	if err != nil {
		return nil, err
	}
	return &todoResult{envelope: did(changed, res.Outcome), Result: wire.Written(res)}, nil
}

func (r *todoRequest) create(ctx context.Context, c *call) (*todoResult, error) {
	if r.fields.Title == "" {
		return nil, wire.Invalid("content", "the action create needs content (or title): what is to be done")
	}
	res, err := c.board.Create(ctx, c.Call, board.CreateRequest{Fields: r.fields, Key: r.key, Force: r.force})
	return oneTodo("created", res, err)
}

func (r *todoRequest) update(ctx context.Context, c *call) (*todoResult, error) {
	req := board.UpdateRequest{ID: r.id, Fields: r.fields, Clear: r.clear, Met: r.met, Unmet: r.unmet, AddCriteria: r.addCriteria, DuplicateOf: r.original, ExpectedVersion: r.version, Key: r.key, Force: r.force}
	for _, p := range c.params {
		if p.sent && !p.given {
			req.Blank = append(req.Blank, p.name)
		}
	}
	res, err := c.board.Update(ctx, c.Call, req)
	return oneTodo("updated", res, err)
}

func (r *todoRequest) complete(ctx context.Context, c *call) (*todoResult, error) {
	fields := board.Fields{Status: string(schema.Done), Note: r.fields.Note}
	res, err := c.board.Update(ctx, c.Call, board.UpdateRequest{ID: r.id, Fields: fields, Met: r.met, ExpectedVersion: r.version, Key: r.key, Force: r.force})
	return oneTodo("completed", res, err)
}

func (r *todoRequest) list(ctx context.Context, c *call) (*todoResult, error) {
	page, err := c.board.List(ctx, c.Call, board.ListRequest{Filter: r.filter, Limit: c.limit(r.limit), Cursor: r.cursor})
	if err != nil {
		return nil, err
	}
	return &todoResult{envelope: envelope{Warnings: page.Warnings}, Result: wire.Listed(page), cursorAfter: page.CursorAfter}, nil
}

func (r *todoRequest) get(ctx context.Context, c *call) (*todoResult, error) {
	d, err := c.board.Trace(ctx, c.Call, board.TraceRequest{ID: r.id, IfWorkedOn: true})
	if err != nil {
		return nil, err
	}
	return &todoResult{envelope: envelope{Warnings: d.Warnings}, Result: wire.Detailed(d)}, nil
}

func (r *todoRequest) history(ctx context.Context, c *call) (*todoResult, error) {
	page, err := c.board.History(ctx, c.Call, board.HistoryRequest{ID: r.id, Limit: c.limit(r.limit), Cursor: r.cursor})
	if err != nil {
		return nil, err
	}
	return &todoResult{envelope: envelope{Warnings: page.Warnings}, Result: wire.Result{Events: page.Events, NextCursor: page.Next}, cursorAfter: page.CursorAfter}, nil
}

// movedTodos lists as many of the moved tasks as a page would.
func movedTodos(changed string, m board.Moved) *todoResult {
	shown := m.Items[:min(len(m.Items), maxLimit)]
	return &todoResult{
		envelope: did(changed, m.Outcome), Result: wire.Result{Items: wire.Rows(shown, wire.Todo), DeletionID: m.DeletionID},
		Memories: m.Memories, ItemsOmitted: len(m.Items) - len(shown), Truncated: len(shown) < len(m.Items),
	}
}

func (r *todoRequest) deleteAll(ctx context.Context, c *call) (*todoResult, error) {
	m, err := c.board.DeleteAll(ctx, c.Call, board.DeleteAllRequest{Filter: r.filter, Confirm: r.confirm, Reason: r.fields.Note})
	if err != nil {
		return nil, err
	}
	res := movedTodos("deleted", m)
	res.Deleted = &m.Count
	res.Skipped = []skipped{}
	for _, it := range m.Skipped {
		res.Skipped = append(res.Skipped, skipped{it.ID, it.Owner})
	}
	return res, nil
}

func (r *todoRequest) restore(ctx context.Context, c *call) (*todoResult, error) {
	m, err := c.board.Restore(ctx, c.Call, board.RestoreRequest{IDs: []string{r.id}, DeletionID: r.deletionID})
	if err != nil {
		return nil, err
	}
	res := movedTodos("restored", m)
	res.Restored = &m.Count
	if r.id != "" && len(m.Items) == 1 {
		res.Item, res.Items = wire.WholeTodo(m.Items[0]), nil
	}
	return res, nil
}
