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

// Draft returns this checkout's copy of e to be changed and saved.
func (c *Change) Draft(e view.Entry) *schema.Task {
	if e.Local != nil {
		return e.Local.Task.Clone()
	}
	return e.Heads.Source.Clone()
}

// Save stages a changed draft of e as its next version.
func (c *Change) Save(e view.Entry, task *schema.Task) error {
	if !task.State.Equal(cmp.Or(c.moved[e.ID], c.Draft(e)).State) {
		return fmt.Errorf("the state of %s was set without a transition, which is a fault in Baton", e.ID)
	}
	task.Version++
	task.UpdatedAt = c.NowOrAfter(e.UpdatedAt)
	if err := c.Adopt(e); err != nil {
		return err
	}
	c.warnOfHostConflict(e, task)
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
		before, next := view.FileEntry(&record.Record{Task: task.Clone()}), c.stateFor(task.State, asked, note)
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
	if err := c.arrive(task, Unforced); err != nil {
		return err
	}
	return c.put(task)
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
	nextTime := ", and next time land the plan first"
	if e.Heads.OnDefault {
		nextTime = ""
	}
	c.Warnf("%s was adopted from %s%s", e.ID, source.Name, c.Advice(". A git host runs no merge driver and will see the two copies as a conflict: "+
		"merge "+source.Name+" into this branch locally before you open a pull request"+nextTime))
	return c.tx.Adopt(source.Copy)
}

// warnOfHostConflict warns if changing e here to task will conflict where no merge driver runs.
func (c *Change) warnOfHostConflict(e view.Entry, task *schema.Task) {
	if e.Local == nil {
		return
	}
	for _, branch := range e.Heads.Deleters() {
		c.Warnf("%s", view.DeletedOn(e.ID, branch))
	}
	if c.Snap.OnLongLived() {
		return
	}
	zones := schema.ZonesChanged(e.Local.Task, task)
	if e.Heads.Ahead(schema.AllZones)+e.Heads.Rival(schema.AllZones) != "" {
		if data, _ := c.Snap.Bytes(e.Local); !schema.InZones(data) { // if it cannot be read, the write finds out
			zones = schema.AllZones
		}
	}
	const alsoChanged = "%s was also changed on %s. A git host runs no merge driver and may see a conflict: "
	if ahead := e.Heads.Ahead(zones); ahead != "" {
		c.Warnf(alsoChanged+"merge %[2]s into this branch locally before you push", e.ID, ahead)
	} else if rival := e.Heads.Rival(zones); rival != "" && c.Snap.OnDefault() {
		c.Warnf(alsoChanged+"merge %s into %[2]s locally before its pull request", e.ID, rival, c.Snap.Branch)
	} else if rival != "" {
		c.Warnf(alsoChanged+"merge the default branch locally once it has that change", e.ID, rival)
	} else if host := c.Snap.Unlanded(e.Local); host != "" {
		c.Warnf("%s is from a plan that %s does not have yet, so branches that share the plan will conflict on a git host: "+
			"land the plan first (`baton propose` makes a branch for it), or merge the default branch locally before you open a pull request", e.ID, host)
	}
}
