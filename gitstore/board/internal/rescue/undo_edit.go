package rescue

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/record"
	"baton/schema"
	"baton/schema/phrase"
)

func collision(id, format string, args ...any) error {
	return answer.Errorf(answer.Conflict, "commit", "%s %s", id, fmt.Sprintf(format, args...))
}

// one undoes the edit of one task or memory. It stages nothing if it refuses.
func (u *undo) one(ctx context.Context, ed history.Edit) error {
	now := u.Snap.Record(ed.ID)
	for _, p := range []*record.Record{ed.Old, ed.New, now} {
		if p == nil {
			continue
		}
		if p.Subject() == nil {
			return collision(ed.ID, "could not be read before or after that commit; use `git revert`")
		}
		if !u.SeesPast(p) {
			return collision(ed.ID, "has since left this project")
		}
		if err := u.RequireChange(p.Subject().Project); err != nil {
			return err
		}
	}
	switch {
	case u.Snap.Unreadable(ed.ID) != nil:
		return collision(ed.ID, "can't be read now; mend it first (`baton check` says how)")
	case now == nil && ed.Old == nil, now != nil && ed.New == nil:
		return nil
	case now == nil && (ed.New == nil || ed.New.Trashed && !ed.Old.Trashed):
		if err := u.Revive(ctx, ed.Old, change.LeaveFor(u.req.Force)); err != nil {
			return err
		}
		u.record(nil, ed.Old)
		return nil
	case now == nil:
		return collision(ed.ID, "has no file in this checkout; %s", cmp.Or(u.away, "`baton recover` looks for it"))
	case !ed.New.Trashed && (ed.Old == nil || ed.Old.Trashed):
		return u.trashAgain(ed, now)
	case ed.Old == nil:
		return nil
	}
	return u.revert(ed, now)
}

func (u *undo) record(from, to *record.Record) {
	if ev, ok := u.Event(history.Edit{ID: to.Subject().ID, Old: from, New: to}); ok {
		ev.By = u.Agent
		u.events = append(u.events, ev)
	}
}

// trashAgain undoes a creation or a restoration, unless somebody has worked on the task since.
func (u *undo) trashAgain(ed history.Edit, now *record.Record) error {
	if now.Trashed {
		return nil
	}
	current := now.Subject()
	e, isTask := u.Entry(ed.ID)
	if isTask {
		current = e.Task
	}
	var since []string
	for _, c := range schema.Changes(ed.New.Subject(), current) {
		since = append(since, c.Field)
	}
	if len(schema.NewNotes(ed.New.Subject().Notes, current.Notes)) > 0 {
		since = append(since, "notes")
	}
	if len(since) > 0 {
		return collision(ed.ID, "was changed later%s (%s); to delete it all the same, use `baton rm %s`", e.Where(), strings.Join(since, ", "), ed.ID)
	}
	if isTask {
		takeover, err := u.EndHold(e, change.LeaveFor(u.req.Force))
		if err != nil {
			return err
		}
		u.remarks = append(u.remarks, takeover)
	}
	after := now.Clone()
	after.Trashed = true
	u.record(now, after)
	u.going = append(u.going, ed.ID)
	return nil
}

// revert undoes changes to fields and a move to the trash.
func (u *undo) revert(ed history.Edit, now *record.Record) error {
	after := now.Clone()
	if ed.New.Trashed && !ed.Old.Trashed && now.Trashed {
		if d := u.Deletions()[ed.ID]; d != nil && !u.rev.Knows(d.ID) {
			u.Warnf("%s was deleted again later, and stays in the trash", ed.ID)
			return nil
		}
		after.Trashed = false
	}
	reverted, collisions := schema.Revert(ed.Old.Subject(), ed.New.Subject(), now.Subject())
	changed := len(schema.Changes(now.Subject(), reverted)) > 0
	switch {
	case len(collisions) > 0:
		return collision(ed.ID, "was changed later: %s", describeCollisions(u.View, ed.New.Subject(), now.Subject(), collisions))
	case changed && after.Trashed:
		return collision(ed.ID, "is in the trash now; restore it first")
	case changed && now.Memory != nil:
		after = after.With(reverted)
	case changed:
		e, _ := u.Entry(ed.ID)
		shown := u.Snap.Secrets().FromTask(e.Heads.LaidOver(reverted))
		u.ChangeCriteria(e, reverted, shown.Criteria)
		u.Unlink(e, shown)
		if err := u.restate(now.Task, reverted); err != nil {
			return err
		}
		after.Task = reverted
	}
	if len(schema.NewNotes(ed.Old.Subject().Notes, ed.New.Subject().Notes)) > 0 {
		u.Warnf("notes are never removed, so those of that commit stay")
	}
	if dropped := schema.NewNotes(ed.New.Subject().Notes, ed.Old.Subject().Notes); len(dropped) > 0 && !after.Trashed {
		after.Task = after.Task.WithNotes(dropped)
	}
	return u.stage(now, after)
}

func (u *undo) stage(now, after *record.Record) error {
	u.record(now, after)
	if after.Task != now.Task {
		u.edited = append(u.edited, after.Task)
	}
	return u.StageAs(now, after)
}

// restate makes reverted, a changed copy of local, fit to be saved: a state that comes back is a new state.
func (u *undo) restate(local, reverted *schema.Task) error {
	u.KeepHiddenLinks(local, reverted)
	if reverted.State.Equal(local.State) {
		return nil
	}
	e, _ := u.Entry(local.ID)
	if e.Elsewhere() != nil && !u.OthersHold(e) {
		return collision(e.ID, "was changed later%s: it is %s there", e.Where(), e.Status)
	}
	if h := e.Heads.FinishedBetween(reverted.Since, local.Since); h != nil && !reverted.Achieved() && !u.req.Force {
		return collision(e.ID, "was done on %s before that change, and an undo here would leave it %s; finish it again on that branch, "+
			"or drop the commit with git if it is not pushed", h.Name, reverted.Status)
	}
	return u.Transition(e, reverted, reverted.State, change.LeaveFor(u.req.Force))
}

// describeCollisions says what the colliding fields are now.
func describeCollisions(v *view.View, then, now *schema.Task, fields []string) string {
	var parts []string
	changes := schema.Changes(v.Masked(then), v.Masked(now))
	for _, field := range fields {
		i := slices.IndexFunc(changes, func(c schema.FieldChange) bool { return c.Field == field })
		switch {
		case field == "status" && cmp.Or(now.DoneBy, now.Owner) != "":
			parts = append(parts, fmt.Sprintf("status is now %s (%s)", now.Status, cmp.Or(now.DoneBy, now.Owner)))
		case field == "description" || i < 0:
			parts = append(parts, field+" was changed in the same place")
		default:
			parts = append(parts, fmt.Sprintf("%s is now %q", field, phrase.Clip(phrase.OneLine(changes[i].New), 60)))
		}
	}
	return strings.Join(parts, ", ")
}
