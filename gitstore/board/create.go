package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/index"
	"baton/gitstore/internal/search"
	"baton/schema"
	"baton/schema/phrase"
)

// CreateRequest files one task. Only Title is required.
type CreateRequest struct {
	Fields
	// Key makes the call safe to retry. It is unique within a project.
	Key string
	// Once does so without a Key: what the caller has filed within a day, and is still unfinished, is not filed again.
	Once bool
	// Force lets the task be filed as done without proof.
	Force bool
}

// Create files a task.
func (b *Board) Create(ctx context.Context, call Call, req CreateRequest) (Result, error) {
	v, res, err := b.writeOne(ctx, call, func(c *change.Change) (string, error) { return create(c, req) })
	if err == nil && v.MayRead() {
		res.Similar = v.Items(similarTo(v, res.Item.Task))
	}
	return res, err
}

func create(c *change.Change, req CreateRequest) (string, error) {
	if err := c.RequireChange(c.Project); err != nil {
		return "", err
	}
	val, err := readNewTask(c.View, req.Fields)
	if err != nil {
		return "", err
	}
	receipt, err := change.ReceiptFor(req.Key, val)
	if err != nil {
		return "", err
	}
	if receipt != "" {
		if e, ok := c.CreatedWith(receipt); ok {
			c.Replayed = true
			return e.ID, change.SameRequest(e.Receipt, receipt, e.ID)
		}
	} else if req.Once {
		receipt = change.OwnReceipt(c.Agent, val)
		if id := c.StillToDo(receipt)[0]; id != "" {
			c.Replayed = true
			return id, nil
		}
	}
	task := newTask(c, val, c.Now)
	task.Receipt = receipt
	if err := c.Link(task, val, nil); err != nil {
		return "", err
	}
	if err := c.CheckCycles(task); err != nil {
		return "", err
	}
	c.Describe("add", "", task)
	return task.ID, c.File(task, val.Values.State, val.Input.Note, change.LeaveFor(req.Force))
}

func readNewTask(v *view.View, f Fields) (*schema.Request, error) {
	if phrase.Blank(f.Title) {
		return nil, answer.Errorf(Invalid, "title", "a new task needs a title")
	}
	return v.ReadFields(f)
}

func newTask(c *change.Change, val *schema.Request, at time.Time) *schema.Task {
	task := &schema.Task{
		ID: c.Files.NewID(), State: schema.State{Status: schema.Open}, Project: c.Project,
		Version: 1, CreatedAt: at, CreatedBy: c.Agent, UpdatedAt: at,
	}
	view.Apply(val, task)
	return task
}

// similarTo finds up to three tasks, finished ones too, whose titles share most of their words with task's.
func similarTo(v *view.View, task *schema.Task) []view.Entry {
	type scored struct {
		view.Entry
		score float64
	}
	var found []scored
	like := search.Like(task.Title)
	var words []index.Term
	for _, word := range like.Words {
		words = append(words, index.Word(word))
	}
	for _, e := range v.Candidates(max(1, like.Needed), words...) {
		if e.Deleted || !v.Sees(e.Project) || e.ID == task.ID {
			continue
		}
		if score := like.Likeness(e.Title); score > 0 {
			found = append(found, scored{e, score})
		}
	}
	slices.SortFunc(found, func(a, b scored) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(view.TrueFirst(a.Unfinished()), view.TrueFirst(b.Unfinished())), cmp.Compare(a.ID, b.ID))
	})
	var best []view.Entry
	for _, f := range found[:min(len(found), 3)] {
		best = append(best, f.Entry)
	}
	return best
}
