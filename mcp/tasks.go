package mcp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

func taskPullTool() tool {
	return tool{
		name: "task_pull",
		description: "Take the best ready task and become its only holder. It comes with its dependencies' notes and the memories for its paths; status none says why there is none. " +
			"To take a certain task use task_update; only to look, task_list.",
		shows:   "agent* worktree",
		request: func() request { return &pullRequest{} }, result: &pullResult{},
	}
}

type pullRequest struct{ board.PullRequest }

type pullResult struct {
	envelope
	Task        *wire.Task          `json:"task,omitempty"`
	PartOf      *board.Aim          `json:"part_of,omitempty" schema:"-"`
	WaitingOn   []board.Overlap     `json:"waiting_on,omitempty"`
	Handoff     []board.Handoff     `json:"handoff,omitempty"`
	EarlierWork []board.EarlierWork `json:"earlier_work,omitempty" schema:"-"`
	Memory      []*schema.Memory    `json:"memory,omitempty"`
	AlsoHolding []string            `json:"also_holding,omitempty"`
	wire.Checks

	pulled board.Pulled
}

func (r *pullRequest) params() []param {
	return []param{waitParam(&r.Wait), {name: "labels", into: &r.Labels, doc: "Only tasks with all of these"}}
}

func (r *pullRequest) run(ctx context.Context, c *call) (result, error) {
	var p board.Pulled
	err := c.await(ctx, r.Wait, func(ctx context.Context, wait time.Duration) (done bool, err error) {
		p, err = c.board.Pull(ctx, c.Call, board.PullRequest{Labels: r.Labels, Wait: wait, Resume: c.server.opts.Lean, Reserve: c.server.opts.Lean})
		return err != nil || p.Item != nil, err
	})
	switch {
	case err != nil:
		return nil, err
	case p.Item == nil:
		return &pullResult{envelope: envelope{Status: "none", Message: p.Why, Warnings: p.AllWarnings()}}, nil
	}
	return &pullResult{wrote(p.Outcome), new(wholeTask(*p.Item)), p.PartOf, p.WaitingOn, p.Handoff, p.Earlier, p.Memories, p.AlsoHolding, wire.NewChecks(p.Checks), p}, nil
}

func taskUpdateTool() tool {
	return tool{
		name: "task_update",
		description: "Add a note to a task, edit it, or set its status: in_progress takes it, blocked stops and tells the lead, done finishes, todo hands it back. " +
			"It answers conflict if another holds it, or for done if a criterion or check is unmet. To empty a field use todo.",
		effects: idempotent, shows: "agent* worktree",
		request: func() request { return &updateRequest{} }, result: &updateResult{},
	}
}

type updateRequest struct{ board.UpdateRequest }

type updateResult struct {
	envelope
	Task        wire.Task           `json:"task"`
	PartOf      *board.Aim          `json:"part_of,omitempty" schema:"-"`
	EarlierWork []board.EarlierWork `json:"earlier_work,omitempty" schema:"-"`
	wire.Checks

	updated board.Result
}

func (r *updateRequest) params() []param {
	fields := newTaskParams(&r.Fields)
	for i := range fields {
		fields[i].doc, fields[i].hidden = "", !slices.Contains([]string{"title", "description", "priority", "labels", "criteria", "depends_on"}, fields[i].name)
	}
	return append([]param{
		{name: "task_id", into: &r.ID, required: true, field: "id", doc: "Its id, or a unique prefix"},
		{name: "status", into: &r.Status, enum: "todo in_progress blocked done cancelled"},
		{name: "note", into: &r.Note, doc: "What the next agent must know; if blocked or cancelled, why"},
		metParam(&r.Met),
		{name: "unmet", into: (*wire.Numbers)(&r.Unmet), hidden: true},
		{name: "add_criteria", into: &r.AddCriteria, hidden: true},
		{name: "duplicate_of", into: &r.DuplicateOf, doc: "With cancelled"},
		{name: "force", into: &r.Force, doc: "Override a hold (the lead's right)"},
	}, fields...)
}

func (r *updateRequest) run(ctx context.Context, c *call) (result, error) {
	if !slices.ContainsFunc(c.params, func(p param) bool { return p.given && !p.common && p.name != "task_id" && p.name != "force" }) {
		return nil, wire.Invalid("status", "task_update needs a status, a note, or a field to change")
	}
	r.Once, r.Reserve = true, c.server.opts.Lean
	res, err := c.board.Update(ctx, c.Call, r.UpdateRequest)
	if refusal, ok := errors.AsType[*board.Error](err); ok && refusal.Code == board.Held && !c.server.opts.Lean {
		refusal.Message += " (without a status, task_update adds a note to any task)"
	}
	if err != nil {
		return nil, err
	}
	return &updateResult{wrote(res.Outcome), wholeTask(res.Item), res.PartOf, res.Earlier, wire.NewChecks(res.Checks), res}, nil
}

func taskCreateTool() tool {
	return tool{
		name:        "task_create",
		description: "File work for agents to pull, in one commit: one task (title), or a whole plan (tasks), all or nothing. To search first use task_list.",
		shows:       "agent* worktree",
		request:     func() request { return &createRequest{} }, result: &createResult{},
	}
}

type createRequest struct {
	board.CreateRequest
	tasks plan
}

type createResult struct {
	envelope
	Task     *wire.Task        `json:"task,omitempty"`
	IDs      map[string]string `json:"ids,omitempty"`
	Similar  []wire.Task       `json:"similar,omitempty"`
	Replayed bool              `json:"replayed,omitempty" schema:"-"`
}

func newTaskParams(f *board.Fields) []param {
	params := fieldParams(f, "status", "note")
	for i := range params {
		switch p := &params[i]; p.name {
		case "priority":
			p.into, p.doc = (*rank)(&f.Priority), "-1 low, 0 medium (default), 1 high, 2 urgent"
		case "description", "labels", "parent", "due_at", "assignee", "defer_until":
			p.doc = "" // todo explains them
		}
	}
	return params
}

func (r *createRequest) params() []param {
	return append(newTaskParams(&r.Fields),
		param{name: "tasks", into: &r.tasks, doc: "In place of title. depends_on and parent may name another's key"},
		param{name: "client_mutation_id", into: &r.Key, field: "key", doc: "A unique key that makes a retry safe"},
	)
}

func (r *createRequest) run(ctx context.Context, c *call) (result, error) {
	r.Once = c.server.opts.Lean
	if len(r.tasks) > 0 {
		return r.filePlan(ctx, c)
	}
	res, err := c.board.Create(ctx, c.Call, r.CreateRequest)
	if err != nil {
		return nil, err
	}
	return &createResult{envelope: wrote(res.Outcome), Task: new(wholeTask(res.Item)), Similar: wire.Rows(res.Similar, spellTask), Replayed: res.Effect == board.Replayed}, nil
}

func (r *createRequest) filePlan(ctx context.Context, c *call) (result, error) {
	for _, p := range newTaskParams(&r.Fields) {
		// A priority of 0 is the default, which some clients fill in.
		if c.arg(p.name).given && (p.name != "priority" || r.Priority != "0") {
			return nil, wire.Invalid(p.name, "%s does not go with tasks; put it in each task of the plan that needs it", p.name)
		}
	}
	res, err := c.board.Plan(ctx, c.Call, board.PlanRequest{Tasks: r.tasks, Key: r.Key, Once: r.Once})
	if err != nil {
		return nil, err
	}
	return &createResult{envelope: wrote(res.Outcome), IDs: res.IDs, Replayed: res.Effect == board.Replayed}, nil
}

func taskListTool() tool {
	return tool{
		name:        "task_list",
		description: "List or search tasks, most recently updated first, or read one in full. To take one use task_pull.",
		effects:     readOnly, shows: "agent* worktree",
		request: func() request { return &listRequest{} }, result: &listResult{},
	}
}

type listRequest struct {
	board.ListRequest
	id string
}

type listResult struct {
	envelope
	Tasks      []wire.Task `json:"tasks"`
	Count      int         `json:"count"`
	Total      int         `json:"total"`
	Truncated  bool        `json:"truncated"`
	NextBefore string      `json:"next_before,omitempty"`

	page   board.Page
	detail *board.Detail // for a task_id
}

func (r *listRequest) params() []param {
	return []param{
		{name: "status", into: &r.Status, enum: "todo in_progress blocked review done cancelled ready all"},
		{name: "query", into: &r.Search, field: "search"},
		{name: "task_id", into: &r.id, field: "id"},
		{name: "owner", into: &r.Owner},
		{name: "assignee", into: &r.Assignee},
		{name: "parent", into: &r.Parent},
		{name: "since", into: &r.Since, hidden: true},
		{name: "sort", into: &r.Sort, hidden: true},
		limitParam(&r.Limit),
		{name: "before", into: &r.Cursor, field: "cursor", doc: "next_before of the last page"},
	}
}

func (r *listRequest) run(ctx context.Context, c *call) (result, error) {
	if c.arg("task_id").given {
		return r.readOne(ctx, c)
	}
	r.Limit = c.limit(r.Limit)
	if !c.server.opts.Lean {
		r.Order = board.ByRecency
	}
	if !c.server.opts.Lean || r.Search != "" {
		r.Status = cmp.Or(r.Status, "all")
	}
	page, err := c.board.List(ctx, c.Call, r.ListRequest)
	if err != nil {
		return nil, err
	}
	return &listResult{envelope{Warnings: page.Warnings}, wire.Rows(page.Items, spellTask), len(page.Items), page.Total, page.Next != "", page.Next, page, nil}, nil
}

func (r *listRequest) readOne(ctx context.Context, c *call) (result, error) {
	for _, p := range c.params {
		if p.given && !p.common && p.name != "task_id" && p.name != "limit" && (p.name != "status" || r.Status != "all") {
			return nil, wire.Invalid(p.name, "%s does not go with task_id, which reads one task; leave one of them out", p.name)
		}
	}
	d, err := c.board.Get(ctx, c.Call, r.id)
	if err != nil {
		return nil, err
	}
	return &listResult{envelope: envelope{Warnings: d.Warnings}, Tasks: []wire.Task{wholeTask(d.Item)}, Count: 1, Total: 1, detail: &d}, nil
}

func (r *listResult) rows() int { return r.Count }

func (r *listResult) keep(n int) result {
	short := *r
	short.Tasks, short.Count, short.Truncated, short.NextBefore = r.Tasks[:n], n, true, r.page.CursorAfter(n-1)
	return &short
}
