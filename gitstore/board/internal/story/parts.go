// Package story turns commits into events, also where `baton tidy` has folded several into one.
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

// Part is what gives one event: a commit's change to a task, or one of the steps that tidying has folded into that.
type Part struct {
	ID   string
	fold *fold // nil if none of the task's steps was folded
	step int
}

// PartsOf lists a commit's parts, newest first.
func PartsOf(rev *history.Revision) (parts []Part) {
	folds := map[string]*fold{}
	for _, s := range rev.Steps {
		if _, changed := slices.BinarySearch(rev.IDs, s.Task); changed {
			f := cmp.Or(folds[s.Task], new(fold))
			parts = append(parts, Part{s.Task, f, len(f.steps)})
			folds[s.Task], f.steps = f, append(f.steps, s)
		}
	}
	slices.Reverse(parts)
	for _, id := range rev.IDs {
		if folds[id] == nil {
			parts = append(parts, Part{ID: id})
		}
	}
	return parts
}

// Edit is the task before and after p.
func (p Part) Edit(v *view.View, rev *history.Revision) (history.Edit, error) {
	if p.fold == nil {
		return rev.Edit(p.ID)
	}
	if p.fold.versions == nil {
		whole, err := rev.Edit(p.ID)
		if err != nil {
			return whole, err
		}
		p.fold.replay(v, whole)
	}
	return history.Edit{ID: p.ID, Old: p.fold.versions[p.step], New: p.fold.versions[p.step+1], Deletion: p.fold.deletion}, nil
}

// Event is p in words. Baton's own commits say who made them; for others the files know best.
func (p Part) Event(v *view.View, rev *history.Revision) (ev view.Event, ok bool, err error) {
	ed, err := p.Edit(v, rev)
	if err != nil {
		return ev, false, err
	}
	ev, ok = v.MergeEvent(ed)
	ev.Commit, ev.At, ev.By = rev.Commit, rev.At, cmp.Or(ev.By, rev.Author)
	if p.fold != nil {
		step := p.fold.steps[p.step]
		ev.At, ev.By, ev.Action, ev.Via = step.At, step.By, step.Action, step.Via
		return ev, ev.TaskID != "", nil // also if the files no longer tell what it changed
	}
	switch rev.Verb {
	case "tidy", "record", "adopt": // the agent only committed what somebody else had written
		return ev, ok, nil
	case "undo", "recover", "fix":
		ev.Via = rev.Verb
	}
	ev.By = cmp.Or(rev.Agent, ev.By)
	return ev, ok, nil
}

// StepOf is what a message keeps of an event, which left the task as now.
func StepOf(ev view.Event, now *record.Record) message.Step {
	step := message.Step{At: ev.At, Action: ev.Action, Task: ev.TaskID, By: ev.By, Notes: len(ev.Notes), Via: ev.Via}
	for _, change := range ev.Changes {
		if change.Field == "met" {
			step.Ticks = len(now.Subject().Met)
		}
		if !schema.IsOfState(change.Field) && ev.Action != schema.ActionFiled && ev.Action != schema.ActionRemembered {
			step.Fields = append(step.Fields, change.Field)
		}
	}
	return step
}
