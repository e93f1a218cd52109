package change

import (
	"cmp"
	"slices"

	"baton/gitstore/board/internal/view"
	"baton/schema"
)

// Draft returns this checkout's copy of e to be changed and saved. If that has the state already, the write makes
// this branch the home, and so the draft has all that has been said in the old one.
func (c *Change) Draft(e view.Entry) *schema.Task {
	if e.Heads.Elsewhere {
		return ownCopy(e)
	}
	return c.DraftToMove(e)
}

// DraftToMove is Draft for a write that gives e a new state here. It has the fields that came with the old
// state, and the notes of the old home, so that they stay in force and land.
func (c *Change) DraftToMove(e view.Entry) *schema.Task {
	task := e.Heads.WithBearers(ownCopy(e)).Clone()
	if home := e.Heads.Bearer; e.Heads.AtHome && !home.Own {
		task = task.WithNotes(schema.NewNotes(cmp.Or(home.Base.Task, new(schema.Task)).Notes, home.Notes))
		task.Version = max(task.Version, home.Version)
	}
	return task
}

// DraftToTake is DraftToMove without the ticks of others, which are for code that this checkout may lack.
func (c *Change) DraftToTake(e view.Entry) *schema.Task {
	task := c.DraftToMove(e)
	if e.Heads.Elsewhere && !c.OwnHold(e) {
		own := ownCopy(e).Met
		task.Met = slices.DeleteFunc(task.Met, func(text string) bool { return !slices.Contains(own, text) })
	}
	return task
}

func ownCopy(e view.Entry) *schema.Task {
	if e.Local != nil {
		return e.Local.Task.Clone()
	}
	return e.Heads.Source.Clone()
}
