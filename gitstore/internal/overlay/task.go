package overlay

import (
	"cmp"
	"slices"

	"baton/schema"
)

// Task is a task as one checkout sees it.
type Task struct {
	// Shown has the verdict's state. It is nil if the task is not on this checkout's board.
	Shown *schema.Task
	Verdict
	Input
	// Elsewhere means that this checkout's file does not have the state.
	Elsewhere bool
	// Source is the head whose file stands in where this checkout has none.
	Source *Head
	// Bearer is the side head whose copy comes with a state that has not landed, or nil. AtHome means that it
	// is the task's home.
	Bearer *Head
	AtHome bool
	// OnDefault means that the default branch has the task.
	OnDefault bool
	// Deleted means that this checkout or the default branch has it in the trash.
	// DeletedOn names the default branch if it has put it there since this checkout's base.
	Deleted   bool
	DeletedOn string

	bearers []*Head
	workOn  func(head string) Work
	landed  Copy // what the default branch and its upstream say together
}

// Of returns a task as this checkout sees it:
//
//   - It exists if this checkout or a candidate's head has it, unless that head is a fetched branch.
//   - Its notes are this checkout's, and those that any head has added since its base.
//     What one of them has redacted from a note is not shown.
//   - Its other fields are this checkout's, with each one that only the default branch has changed laid over them.
//     Over those go the fields that its home has changed, or without a home the ticks of the head that has the state.
//   - It is deleted if this checkout or the default branch has it in the trash, unless this checkout has restored it since.
//
// workOn tells what this clone has done on a local head.
func Of(in Input, workOn func(head string) Work) *Task {
	t := &Task{Verdict: StateOf(in), Input: in, workOn: workOn}
	if t.OnDefault = t.main != nil && t.main.Task != nil; t.OnDefault {
		t.landed = landed(in.Defaults, t.main)
	}
	t.findBearer()
	own := in.Here.Task
	if own == nil {
		if t.Source = t.source(); t.Source == nil {
			return t
		}
		own = cmp.Or(t.landed.Task, t.Source.Task)
	}
	t.Shown = new(*t.LaidOver(own))
	if t.AtHome && !t.Bearer.Own { // a write will go there, and must be able to name the version that it expects
		t.Shown.Version = t.Bearer.Version
	}
	if t.Known {
		t.Elsewhere = t.Machine != "" || !in.Here.has(t.State)
		t.Shown.State, t.Shown.UpdatedAt = t.State, schema.Later(t.Shown.UpdatedAt, t.Touched)
	}
	if t.Machine != "" {
		t.Shown.UpdatedAt = schema.Later(t.Shown.UpdatedAt, t.Since)
	}
	t.addNotes()
	t.Shown = t.Shown.Redacted()

	if restored := in.HereBase.Trashed && in.Here.Task != nil; t.landed.Trashed && !restored {
		t.DeletedOn = in.Defaults[slices.IndexFunc(in.Defaults, func(h Head) bool { return h.Trashed })].Name
	}
	t.Deleted = in.Here.Trashed || t.DeletedOn != ""
	return t
}

// landed lays the upstream's changes over the default branch's copy. main is the one of them that has the state.
func landed(defaults []Head, main *Head) Copy {
	if len(defaults) < 2 || defaults[0].Task == nil || defaults[1].Task == nil {
		return main.Copy
	}
	local, upstream := defaults[0], defaults[1]
	both := Copy{Task: schema.LayOver(local.Base.Task, local.Task, upstream.Task), Trashed: local.Trashed}
	if local.Trashed == local.Base.Trashed {
		both.Trashed = upstream.Trashed
	}
	return both
}

// source returns the default branch if that has the task, or else the best candidate that has it outside the trash.
func (t *Task) source() *Head {
	if t.OnDefault {
		return t.main
	}
	if t.AtHome && !t.Bearer.Trashed {
		return t.Bearer
	}
	return latest(slices.DeleteFunc(slices.Clone(t.candidates), func(h *Head) bool { return h.Trashed || h.Fetched }))
}

// LaidOver returns the fields that would be shown if this checkout's file were own, and the state stayed as it is.
func (t *Task) LaidOver(own *schema.Task) *schema.Task { return t.WithBearers(t.WithLanded(own)) }

// WithLanded returns own with the changes of the default branch. That is all that is laid over a file which is
// given a new state.
func (t *Task) WithLanded(own *schema.Task) *schema.Task {
	if t.Here.Task == nil {
		return own
	}
	return t.WithLandedSince(t.HereBase.Task, own)
}

// WithLandedSince is WithLanded for the copy of any head, whose base is given.
func (t *Task) WithLandedSince(base, own *schema.Task) *schema.Task {
	if t.landed.Task == nil {
		return own
	}
	laid := schema.LayOver(base, own, t.landed.Task)
	if t.landed.Achieved() && !t.Landed { // that finish has been overtaken, and its ticks with it
		return withTicks(laid, own.Met)
	}
	return laid
}

func (t *Task) addNotes() {
	if t.Source != nil {
		notes := t.Shown.Notes
		t.Shown.Notes = nil
		t.addNotesOf(t.Source.Name, Copy{Task: &schema.Task{Notes: notes}}, Copy{})
	}
	for i, h := range t.Defaults {
		base := t.HereBase
		if i > 0 && h.Task != nil && h.Blob == h.Base.Blob {
			continue // the upstream has nothing that the default branch has not had
		} else if t.Source != nil {
			base = Copy{}
		}
		t.addNotesOf(h.Name, h.Copy, base)
	}
	if b := t.Bearer; b != nil { // first, since the branches that are stacked on it have its notes too
		t.addNotesOf(b.Name, b.Copy, b.Base)
	}
	for _, h := range t.Others {
		t.addNotesOf(h.Name, h.Copy, h.Base)
	}
	if r := t.Remote; r != nil && r.Note.Text != "" {
		t.addNotesOf(cmp.Or(r.Note.Branch, Place(r.Branch, r.Machine)), Copy{Task: &schema.Task{Notes: []schema.Note{r.Note}, UpdatedAt: r.Note.At}}, Copy{})
	}
}

// addNotesOf shows the notes that a branch has added since base, under that branch's name.
func (t *Task) addNotesOf(branch string, theirs, base Copy) {
	if theirs.Task == nil || theirs.Task == t.Here.Task {
		return
	}
	added := theirs.Notes
	if base.Task != nil {
		added = schema.NewNotes(base.Notes, added)
	}
	if added = schema.NewNotes(t.Shown.Notes, added); len(added) == 0 {
		return
	}
	for i := range added {
		added[i].Branch = branch
	}
	if len(t.Shown.Notes) > 0 {
		added = slices.Concat(t.Shown.Notes, added)
		slices.SortStableFunc(added, func(a, b schema.Note) int { return a.At.Compare(b.At) })
	}
	t.Shown.Notes, t.Shown.UpdatedAt = added, schema.Later(t.Shown.UpdatedAt, theirs.UpdatedAt)
}

// Place names a branch, and its machine if that is another.
func Place(branch, machine string) string {
	if machine == "" || branch == "" {
		return branch + machine
	}
	return branch + " at " + machine
}
