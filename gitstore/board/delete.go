package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/record"
	"baton/schema"
	"baton/schema/phrase"
)

// DeleteRequest moves tasks or memories to the trash, all or none.
type DeleteRequest struct {
	IDs    []string
	Reason string
	// ExpectedVersion, unless 0, must be each task's version.
	ExpectedVersion int
	// Base, if set, has the state that each task must be in.
	Base *schema.Task
	// Force is as in UpdateRequest.
	Force bool
}

// DeleteAllRequest moves every matching task to the trash. An empty Status means "all".
type DeleteAllRequest struct {
	Filter
	// Confirm must be set. Without it the error says what would go.
	Confirm bool
	Reason  string
}

// Moved is the result of moving things to or from the trash.
type Moved struct {
	Outcome
	// DeletionID names the deletion made or undone, by which Restore brings it back whole.
	DeletionID string
	// Items and Memories are those asked for, as they are now.
	Items    []Item
	Memories []*schema.Memory
	// Count is how many of them moved; the others were already there.
	Count int
	// Skipped lists the tasks that DeleteAll left because others hold them.
	Skipped []Item
}

// batch is the tasks and memories that one call is about.
type batch struct {
	tasks    []view.Entry
	memories []*record.Record
}

func findBatch(v *view.View, ids []string) (batch, error) {
	var b batch
	if ids = phrase.Names(ids); len(ids) == 0 {
		return b, answer.Errorf(Invalid, "id", "the id of a task or memory is required")
	}
	seen := map[string]bool{}
	for _, id := range ids {
		if r, err := v.FindMemory("id", id); err == nil {
			if err := v.RequireChange(r.Memory.Project); err != nil {
				return b, err
			} else if !slices.Contains(b.memories, r) {
				b.memories = append(b.memories, r)
			}
			continue
		} else if answer.AsError(err).Code != NotFound {
			return b, err
		}
		e, err := v.Find("id", id)
		if err == nil {
			err = v.RequireChange(e.Project)
		}
		if err != nil {
			return b, err
		}
		if !seen[e.ID] {
			seen[e.ID], b.tasks = true, append(b.tasks, e)
		}
	}
	return b, nil
}

// report fills in the batch as it is in v.
func (b batch) report(v *view.View, m *Moved) {
	for _, e := range b.tasks {
		m.Items = append(m.Items, v.ItemsByID(e.ID)...)
	}
	for _, r := range b.memories {
		m.Memories = append(m.Memories, v.Memory(r.Memory))
	}
}

// describeBatch is describe for tasks and memories together.
func describeBatch(c *change.Change, verb, body string, b batch) {
	var named []*schema.Task
	for _, e := range b.tasks {
		named = append(named, e.Task)
	}
	for _, r := range b.memories {
		named = append(named, &schema.Task{ID: r.Memory.ID, Title: change.MemoryTitle})
	}
	c.Describe(verb, body, named...)
}

// move runs a rule that moves a batch, and reports on it.
func (b *Board) move(ctx context.Context, call Call, rule func(*change.Change, *Moved) (batch, error)) (Moved, error) {
	var res Moved
	var asked batch
	v, out, err := b.write(ctx, call, func(c *change.Change) (err error) {
		res = Moved{}
		asked, err = rule(c, &res)
		return err
	})
	if err != nil {
		return Moved{}, err
	}
	res.Outcome = out
	asked.report(v, &res)
	return res, nil
}

// Delete moves tasks or memories to the trash. What is there already stays, and is no error.
func (b *Board) Delete(ctx context.Context, call Call, req DeleteRequest) (Moved, error) {
	return b.move(ctx, call, func(c *change.Change, res *Moved) (batch, error) {
		asked, err := findBatch(c.View, req.IDs)
		if err != nil {
			return asked, err
		}
		var going batch
		for _, e := range asked.tasks {
			if e.Deleted {
				continue
			}
			if err := cmp.Or(checkVersion(c.View, e, req.ExpectedVersion), checkState(c.View, e, req.Base)); err != nil {
				return asked, err
			}
			going.tasks = append(going.tasks, e)
		}
		for _, r := range asked.memories {
			if !r.Trashed {
				going.memories = append(going.memories, r)
			}
		}
		err = stageDeletion(c, going, req.Reason, req.Force, res)
		for i := 0; err == nil && i < len(going.tasks); i++ {
			err = c.StopIfLost(going.tasks[i])
		}
		return asked, err
	})
}

// DeleteAll moves the matching tasks of this checkout to the trash, but for
// those that others hold and those in projects.
func (b *Board) DeleteAll(ctx context.Context, call Call, req DeleteAllRequest) (Moved, error) {
	return b.move(ctx, call, func(c *change.Change, res *Moved) (batch, error) {
		going, err := chooseAll(c, req.Filter, res)
		if err != nil {
			return going, err
		}
		if !req.Confirm {
			return going, unconfirmed(c.View, going.tasks)
		}
		return going, stageDeletion(c, going, req.Reason, false, res)
	})
}

func chooseAll(c *change.Change, f Filter, res *Moved) (going batch, err error) {
	switch {
	case c.Caller.Widget || c.Confined():
		return going, answer.Errorf(Unsafe, "", "a widget or the holder of a mount capability may not delete all; delete tasks one at a time")
	case c.Project != "":
		return going, answer.Errorf(Unsafe, "project", "deleting all leaves projects alone; delete a project's tasks one at a time")
	case phrase.Blank(f.Status):
		f.Status = "all"
	}
	m, err := c.ReadFilter(f)
	if err != nil {
		return going, err
	}
	if m.Status == "deleted" {
		return going, answer.Errorf(Invalid, "status", "deleted tasks are already in the trash, which Baton never empties")
	}
	inProjects, elsewhere := 0, 0
	for _, e := range c.InListOrder(slices.Collect(m.All())) {
		switch {
		case e.Project != "":
			inProjects++
		case c.OthersHold(e) && !c.Lapsed(e):
			res.Skipped = append(res.Skipped, c.Item(e))
		case e.Local == nil:
			elsewhere++
		default:
			going.tasks = append(going.tasks, e)
		}
	}
	if inProjects > 0 {
		c.Warnf("left alone: %s in projects", phrase.Plural(inProjects, "task"))
	}
	if elsewhere > 0 {
		c.Warnf("left alone: %s that only other branches have", phrase.Plural(elsewhere, "task"))
	}
	return going, nil
}

func unconfirmed(v *view.View, going []view.Entry) error {
	what := phrase.Plural(len(going), "task")
	if len(going) > 0 && v.MayRead() {
		var titles []string
		for _, e := range going[:min(len(going), 5)] {
			titles = append(titles, fmt.Sprintf("%q", phrase.Clip(phrase.OneLine(e.Title), 60)))
		}
		what += ", such as " + strings.Join(titles, ", ")
	}
	return answer.Errorf(Unsafe, "confirm", "this would delete %s. Only if the user asked for that, call again with confirm_delete_all true", what)
}

// stageDeletion stages one deletion: pure renames, which git follows through merges, and its log file.
func stageDeletion(c *change.Change, going batch, reason string, force bool, res *Moved) error {
	if _, err := c.ReadFields(Fields{Note: reason}); err != nil {
		return err
	}
	if res.Count = len(going.tasks) + len(going.memories); res.Count == 0 {
		return nil
	}
	d := &schema.Deletion{ID: c.Files.NewID(), At: c.Now, By: c.Agent, Reason: phrase.UnlessBlank(reason)}
	var body []string
	for _, e := range going.tasks {
		c.Together = append(c.Together, e.ID)
	}
	for _, e := range going.tasks {
		// The merge of its branch would put the task's file back beside the one in the trash.
		if e.Local == nil && !e.Heads.OnDefault {
			return answer.Errorf(Conflict, "id", "%s was filed on %s and has not landed, so deleting it here would not hold; cancel it instead, or delete it on that branch", e.ID, e.Heads.Source.Name)
		}
		takeover, err := c.EndHold(e, change.LeaveFor(force))
		if err == nil {
			err = c.GiveUp(e, "deleted", change.LeaveFor(force))
		}
		if err == nil {
			err = c.Adopt(e)
		}
		if err != nil {
			return err
		}
		d.IDs, body = append(d.IDs, e.ID), append(body, takeover)
	}
	for _, r := range going.memories {
		d.IDs = append(d.IDs, r.Memory.ID)
	}
	res.DeletionID = d.ID
	body = append(body, "To undo: baton restore --deletion "+d.ID)
	describeBatch(c, "delete", strings.Join(phrase.Names(body), "\n\n"), going)
	return c.LogDeletion(d)
}
