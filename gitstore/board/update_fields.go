package board

import (
	"cmp"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/schema"
)

// editFields makes in task, the draft of e, the changes to all but the status and the note.
// It returns e as it will then be shown. moves means that the update also asks for a new state.
func editFields(v *view.View, e view.Entry, task *schema.Task, val *schema.Request, base *schema.Task, moves bool) (*schema.Task, error) {
	if err := view.CheckCriteria(e.Task, val); err != nil {
		return nil, err
	}
	wanted := cmp.Or(base, e.Task).Clone()
	wanted.ID = e.ID
	view.Apply(val, wanted)
	wanted.Labels = view.Relabel(wanted.Labels, val.AddLabels, val.RemoveLabels)
	if len(wanted.Labels) > max(len(e.Labels), schema.MaxList) {
		return nil, answer.PastLimit("labels", schema.MaxList, "entries")
	}
	for _, text := range val.AddCriteria {
		if !slices.Contains(wanted.Criteria, text) {
			wanted.Criteria = append(slices.Clip(wanted.Criteria), text)
		}
	}
	if len(wanted.Criteria) > max(len(e.Criteria), schema.MaxList) {
		return nil, answer.PastLimit("criteria", schema.MaxList, "entries")
	}
	if err := cmp.Or(v.Link(wanted, val, nil), view.Tick(wanted, val)); err != nil {
		return nil, err
	}
	if base != nil {
		var err error
		if wanted, err = rebase(v, e, base, wanted); err != nil {
			return nil, err
		}
	}
	v.KeepHiddenLinks(e.Task, wanted)
	changed := slices.DeleteFunc(slices.Clone(schema.Fields), func(f *schema.Field) bool { return !f.IsContent() || f.Same(wanted, e.Task) })
	if len(changed) > 0 { // a tick names a criterion as it is shown, which is without what has been redacted
		task.Criteria = v.Snap.Secrets().FromTask(task).Criteria
	}
	for _, f := range changed {
		f.Copy(task, wanted)
	}
	return wanted, cmp.Or(checkEffect(v, e, task, wanted, changed, moves), v.CheckCycles(wanted))
}

// checkEffect refuses to set a field back to what it was at this branch's base, if another head has changed it.
// That is no change here, so the other head's value would stand.
func checkEffect(v *view.View, e view.Entry, task, wanted *schema.Task, changed []*schema.Field, moves bool) error {
	for _, f := range changed {
		switch {
		case moves && f.Key == "met": // a new state must not fail on the ticks of the old one
		case !f.Same(e.Heads.WithLanded(task), wanted):
			ahead := e.Heads.Ahead(f)
			return answer.Errorf(Conflict, f.Key, "%s has changed the %s of %s, and setting it back on %s could never take effect%s",
				ahead, f.Key, e.ID, view.BranchName(v.Snap.Branch), v.Advice("; merge "+ahead+" into that branch first"))
		case !moves && !f.Same(e.Heads.LaidOver(task), wanted):
			return answer.Errorf(Conflict, f.Key, "%s has changed the %s of %s, and setting it back here could never take effect; do it on that branch", e.Heads.Branch, f.Key, e.ID)
		}
	}
	return nil
}
