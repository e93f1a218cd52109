package story

import (
	"cmp"
	"slices"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// fold is the steps of one task that a commit of `baton tidy` stands for. They name no value, since a
// message cannot be redacted. So the versions between them are rebuilt from the first and the last,
// and tidying folds only steps for which that gives the events that their own commits gave.
type fold struct {
	steps    []message.Step
	versions []*record.Record // one before each step, and one after the last
	deletion *schema.Deletion
}

func (f *fold) replay(v *view.View, whole history.Edit) {
	f.versions, f.deletion = make([]*record.Record, len(f.steps)+1), whole.Deletion
	last := whole.New.Subject()
	if last == nil || !v.SeesPast(whole.New) { // nothing is left to rebuild from
		f.versions[len(f.steps)-1], f.versions[len(f.steps)] = whole.Old, whole.New
		return
	}
	setters := map[string]int{} // by key, the last step that set it
	for i, s := range f.steps {
		for _, key := range s.Fields {
			setters[key] = i
		}
		if s.Action.SetsState() {
			setters["status"] = i
		}
	}
	task, trashed := whole.Old.Subject(), whole.Old != nil && whole.Old.Trashed
	if task == nil {
		task = firstVersion(last, setters)
	}
	notes := schema.NewNotes(task.Notes, last.Notes)
	for i, s := range f.steps {
		task = task.WithFieldsOf(last, func(key string) bool { return setters[key] == i && slices.Contains(s.Fields, key) })
		if s.Ticks > 0 && setters["met"] != i {
			task.Met = last.Met[:min(s.Ticks, len(last.Met))]
		}
		if s.Action.SetsState() && setters["status"] == i {
			task.State = last.State
		} else if s.Action.SetsState() {
			task.State = stateAfter(s)
		}
		written := min(max(s.Notes, 0), len(notes))
		task.Notes, notes = append(task.Notes, notes[:written]...), notes[written:]
		trashed = s.Action == schema.ActionDeleted || trashed && s.Action != schema.ActionRestored
		f.versions[i+1] = whole.New.With(task)
		f.versions[i+1].Trashed = trashed
	}
	f.versions[0], f.versions[len(f.steps)] = whole.Old, whole.New
}

// firstVersion is a task as it was filed: without its notes and what later steps set.
func firstVersion(last *schema.Task, setters map[string]int) *schema.Task {
	first := last.WithFieldsOf(&schema.Task{Title: last.Title}, func(key string) bool { _, set := setters[key]; return set })
	first.Notes = nil
	if first.Status == "" {
		first.State = schema.State{Status: schema.Open}
	}
	return first
}

// stateAfter is the state that a step gave, as far as its action tells.
func stateAfter(s message.Step) schema.State {
	return cmp.Or(map[schema.Action]schema.State{
		schema.ActionTaken:     {Status: schema.InProgress, Owner: s.By, Since: s.At},
		schema.ActionBlocked:   {Status: schema.Blocked, Owner: s.By, Since: s.At},
		schema.ActionFinished:  {Status: schema.Done, DoneBy: s.By, Since: s.At},
		schema.ActionCancelled: {Status: schema.Done, DoneBy: s.By, Resolution: schema.Cancelled, Since: s.At},
	}[s.Action], schema.State{Status: schema.Open, Since: s.At})
}
