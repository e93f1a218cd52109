package change

import (
	"cmp"
	"context"
	"fmt"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Save stages a changed draft of e as its next version.
func (c *Change) Save(e view.Entry, task *schema.Task) error {
	if !task.State.Equal(cmp.Or(c.moved[e.ID], ownCopy(e)).State) {
		return fmt.Errorf("the state of %s was set without a transition, which is a fault in Baton", e.ID)
	}
	task.Version++
	task.UpdatedAt = c.NowOrAfter(e.UpdatedAt)
	if err := c.Adopt(e); err != nil {
		return err
	}
	for _, branch := range e.Heads.Deleters() {
		c.Warnf("%s", view.DeletedOn(e.ID, branch))
	}
	c.warnIfOutOfReach(e, task)
	c.warnIfTooLate(e, task)
	c.seeOwnEdit(e, task)
	return c.put(task)
}

// AddNote appends the caller's note to a draft, unless text is "".
func (c *Change) AddNote(task *schema.Task, text string) {
	if text == "" {
		return
	}
	// Notes merge in time order, so the clock must not put a new one before the last on any branch.
	at, lists := c.Now, [][]schema.Note{task.Notes}
	if e, ok := c.Entry(task.ID); ok {
		lists = append(lists, e.Notes)
	}
	for _, notes := range lists {
		if n := len(notes); n > 0 {
			at = schema.Later(at, c.NowOrAfter(notes[n-1].At))
		}
	}
	task.Notes = append(task.Notes, schema.Note{At: at, By: c.Agent, Text: text})
}

// File gives a new, linked task its first status and note, and stages it.
func (c *Change) File(task *schema.Task, asked schema.State, note string, how leave) error {
	task.DiscoveredFrom = c.workingOn()
	if asked.Status != "" && asked.Status != schema.Open {
		before, next := view.FileEntry(&record.Record{Task: task.Clone()}), c.stateFor(view.Entry{Task: task}, asked, note)
		next.Since = c.Now
		if err := c.Transition(view.FileEntry(nil), task, next, how); err != nil {
			return err
		}
		c.announce(before, task)
	}
	c.AddNote(task, note)
	c.filed = append(c.filed, task.ID)
	return c.put(task)
}

// BringIn stages a task that comes from another tracker with a state of its own.
func (c *Change) BringIn(task *schema.Task) error {
	c.markImported(task)
	if err := c.arrive(task, Unforced); err != nil {
		return err
	}
	return c.put(task)
}

// Follow gives task, the draft of e, the state that it now has in the tracker that it came from.
func (c *Change) Follow(e view.Entry, task *schema.Task, next schema.State) error {
	if err := c.Transition(e, task, next, Granted); err != nil {
		return err
	}
	c.markImported(task)
	return nil
}

// markImported marks a finish that is not proven, so that nobody here is blamed for that.
func (c *Change) markImported(task *schema.Task) {
	if finish := c.Judge(task); finish != nil && finish.Verdict != answer.Checked {
		task.Proof = new(*cmp.Or(task.Proof, new(schema.Proof)))
		task.Proof.Imported = true
	}
}

// Revive stages the file of a task or memory that this checkout lacks, as history has it.
func (c *Change) Revive(ctx context.Context, r *record.Record, how leave) error {
	if r = r.Clone(); r.Task != nil {
		r.Task = r.Task.Clone()
		if err := c.arrive(r.Task, how); err != nil {
			return err
		}
	}
	if err := c.checkCredentials(r.Subject()); err != nil {
		return err
	}
	return c.tx.Revive(ctx, r)
}

// StageAs stages what turns now into after, whose task or memory is a copy if it differs.
func (c *Change) StageAs(now, after *record.Record) error {
	id := now.Subject().ID
	if now.Trashed && !after.Trashed {
		if after.Task == now.Task && after.Memory == now.Memory {
			return c.Restore(id)
		} else if err := c.tx.Restore(id); err != nil {
			return err
		}
	}
	if after.Memory != now.Memory {
		return c.PutMemory(after.Memory)
	}
	if after.Task != now.Task {
		e, _ := c.Entry(id)
		return c.Save(e, after.Task)
	}
	return nil
}

// Restore moves a task or memory out of the trash. Deleting a task ends its hold, so a hold that comes back
// passes Transition like any change of state. If its holder has already been told that it lost the task, the
// hold stays lapsed.
func (c *Change) Restore(id string) error {
	if err := c.tx.Restore(id); err != nil {
		return err
	}
	e, isTask := c.Entry(id)
	if !isTask || !e.Held() || e.Heads.Elsewhere {
		return nil
	}
	if told, lost := c.Lost[id][e.Owner]; lost && !told.Before(e.Since) {
		return nil
	}
	task := c.Draft(e)
	if err := c.Transition(e, task, task.State, Granted); err != nil {
		return err
	}
	return c.Save(e, task)
}

// LogDeletion moves what d names to the trash, and makes d the latest deletion of each.
func (c *Change) LogDeletion(d *schema.Deletion) error {
	for _, id := range d.IDs {
		if earlier := c.Deletions()[id]; earlier != nil {
			d.At = schema.Later(d.At, c.NowOrAfter(earlier.At))
		}
		if err := c.tx.Trash(id); err != nil {
			return err
		}
		if e, isTask := c.Entry(id); isTask {
			e.Deleted = true
			c.seeRelated(e)
		}
	}
	return c.PutDeletion(d)
}

// Adopt brings the file of a task that only another head has into this checkout.
func (c *Change) Adopt(e view.Entry) error {
	if e.Local != nil {
		return nil
	}
	source := e.Heads.Source
	if e.Status == schema.Done && !e.Remote() {
		return answer.Errorf(answer.Invalid, "id", "%s is done on %s and not in this checkout%s", e.ID, e.Heads.Branch, c.Advice("; merge "+e.Heads.Branch+" to change it"))
	}
	cure := c.Advice("; merge " + source.Name + " into " + view.BranchName(c.Snap.Branch) + " before you open a pull request")
	if !e.Heads.OnDefault { // that branch has not been reviewed
		cure = "; whichever of the two branches lands second must first merge the default branch locally"
	}
	for _, open := range c.Snap.Heads.Proposals {
		if edit, isProposed := open.Open[e.ID]; isProposed && edit.Old == nil {
			cure = ", where it is only proposed; have " + open.Branch + " merged before you open a pull request, or the two will conflict"
		}
	}
	c.Warnf("%s was adopted from %s%s", e.ID, source.Name, cure)
	return c.tx.Adopt(source.Copy)
}
