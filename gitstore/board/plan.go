package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/schema"
	"baton/schema/phrase"
)

// PlanRequest files several tasks in one commit, all or nothing.
type PlanRequest struct {
	Tasks []Planned
	// Key makes the call safe to retry.
	Key string
	// Once is as in CreateRequest. Once one of its tasks has ended, the plan is filed anew, whole.
	Once bool
}

// Planned is one task of a plan.
type Planned struct {
	Fields
	// Key is the name by which DependsOn and Parent of the plan's other tasks
	// refer to this one. It defaults to the position, counted from 1.
	Key string
}

// PlanResult is a filed plan.
type PlanResult struct {
	Outcome
	IDs   map[string]string // by key
	Items []Item            // in the plan's order
}

// plan is a PlanRequest that has been read. Its JSON is what the receipts hash.
type plan struct {
	Keys  []string          `json:"keys"`
	Tasks []*schema.Request `json:"tasks"`
}

// Plan files a plan.
func (b *Board) Plan(ctx context.Context, call Call, req PlanRequest) (PlanResult, error) {
	var p plan
	var ids []string
	v, out, err := b.write(ctx, call, func(c *change.Change) (err error) {
		if p, err = readPlan(c.View, req.Tasks); err == nil {
			ids, err = filePlan(c, p, req)
		}
		return err
	})
	if err != nil {
		return PlanResult{}, err
	}
	res := PlanResult{Outcome: out, IDs: map[string]string{}, Items: v.ItemsByID(ids...)}
	for i, id := range ids {
		if id != "" {
			res.IDs[p.Keys[i]] = id
		}
	}
	return res, nil
}

func readPlan(v *view.View, tasks []Planned) (plan, error) {
	var p plan
	switch {
	case len(tasks) == 0:
		return p, answer.Errorf(Invalid, "tasks", "a plan needs at least one task")
	case len(tasks) > schema.MaxList:
		return p, answer.PastLimit("tasks", schema.MaxList, "entries")
	}
	seen := map[string]bool{}
	for i, t := range tasks {
		key := cmp.Or(strings.TrimSpace(t.Key), strconv.Itoa(i+1))
		if seen[key] {
			return p, answer.Errorf(Invalid, "tasks", "two tasks of the plan have the key %q; give each its own", phrase.Clip(key, 80))
		}
		seen[key] = true
		val, err := readNewTask(v, t.Fields)
		if err != nil {
			return p, inPlan(key, err)
		}
		p.Keys, p.Tasks = append(p.Keys, key), append(p.Tasks, val)
	}
	return p, v.RequireChange(v.Project)
}

func inPlan(key string, err error) error {
	return answer.Within(fmt.Sprintf("task %q of the plan", phrase.Clip(key, 80)), err)
}

// receiptsOf gives a plan's first task the plan's receipt, and each other task one derived from that.
func receiptsOf(p plan, key string, receipt schema.Receipt) []schema.Receipt {
	receipts := []schema.Receipt{receipt}
	for i := 1; i < len(p.Tasks); i++ {
		receipts = append(receipts, schema.NewReceipt(fmt.Sprintf("%s\x00%d", key, i), []byte(receipt)))
	}
	return receipts
}

// filePlan returns the id of each task of the plan.
func filePlan(c *change.Change, p plan, req PlanRequest) ([]string, error) {
	receipt, err := change.ReceiptFor(req.Key, p)
	if err != nil {
		return nil, err
	}
	receipts := make([]schema.Receipt, len(p.Tasks))
	if receipt != "" {
		receipts = receiptsOf(p, req.Key, receipt)
		if first, ok := c.CreatedWith(receipt); ok {
			c.Replayed = true
			return c.FiledWith(receipts, func(view.Entry) bool { return true }), change.SameRequest(first.Receipt, receipt, first.ID)
		}
	} else if req.Once {
		receipt = change.OwnReceipt(c.Agent, p)
		receipts = receiptsOf(p, string(receipt), receipt)
		if ids := c.StillToDo(receipts...); !slices.Contains(ids, "") {
			c.Replayed = true
			return ids, nil
		}
	}
	ids := make([]string, len(p.Tasks))
	return ids, fileTasks(c, p, receipts, ids)
}

// fileTasks files a plan's tasks, and fills in their ids.
func fileTasks(c *change.Change, p plan, receipts []schema.Receipt, ids []string) error {
	tasks, byKey := make([]*schema.Task, len(p.Tasks)), map[string]string{}
	for i, val := range p.Tasks {
		// Lists run by age, so a millisecond between tasks keeps the plan's order.
		tasks[i] = newTask(c, val, c.Now.Add(time.Duration(i)*time.Millisecond))
		tasks[i].Receipt = receipts[i]
		ids[i], byKey[p.Keys[i]] = tasks[i].ID, tasks[i].ID
	}
	for i, task := range tasks {
		if err := c.Link(task, p.Tasks[i], byKey); err != nil {
			return inPlan(p.Keys[i], err)
		}
	}
	if err := c.CheckCycles(tasks...); err != nil {
		// The ids were never filed; the caller knows these tasks by their keys.
		e := answer.AsError(err)
		for key, id := range byKey {
			e.Message = strings.ReplaceAll(e.Message, id, key)
		}
		return e
	}
	for i, task := range tasks {
		if err := c.File(task, p.Tasks[i].Values.State, p.Tasks[i].Input.Note, change.Unforced); err != nil {
			return inPlan(p.Keys[i], err)
		}
	}
	c.Describe("add", "", tasks...)
	return nil
}
