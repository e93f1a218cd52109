package rescue

import (
	"cmp"
	"slices"
	"strings"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// afterTrail returns now, a file or nil, with what is lost of a trail added to
// it; now itself if nothing is. from is the state that the lost part began with.
//
// Commits don't tell what is lost, since rebases, amendments and squashes leave
// many behind. Contents do: kept is every version that a live branch has ever had.
func afterTrail(v *view.View, now *record.Record, trail history.Trail, kept []*record.Record, force bool) (after *record.Record, from schema.State) {
	last := withoutLostWork(v, trail, trail.Versions[len(trail.Versions)-1], force)
	final := last.Subject()
	if now == nil && (trail.Removed || len(kept) == 0) {
		return last, from
	}
	var known []*schema.Task
	for _, p := range append(slices.Clip(kept), now) {
		if t := p.Subject(); t != nil {
			known = append(known, t)
		}
	}
	first := cmp.Or(trail.Base.Subject(), &schema.Task{})
	base := lastKept(first, trail.Versions, known)
	notes := lostNotes(schema.NewNotes(first.Notes, final.Notes), known)
	fields := lostFields(base, final, known)
	state := stateIsLost(v, base, final, known)
	if now == nil {
		if len(notes)+len(fields) > 0 || state {
			return last, from
		}
		return nil, from
	}
	next := now.Clone()
	next.Trashed = now.Trashed && !restorationIsLost(v, trail, last)
	switch {
	case now.Task != nil && last.Task != nil:
		task := now.Task
		if len(fields) > 0 {
			task = reapply(base, final, task)
		}
		if state {
			task = task.Clone()
			task.State = final.State
		}
		if task = task.WithNotes(notes); !task.Equal(now.Task) {
			next.Task = task
		}
	case now.Memory != nil && len(fields) > 0:
		next.Memory = now.With(reapply(base, final, now.Subject())).Memory
	}
	if next.Trashed == now.Trashed && next.Task == now.Task && next.Memory == now.Memory {
		return now, from
	}
	return next, base.State
}

// withoutLostWork takes out of last, a trail's version of a task, what rests on work that is gone. Ticks and a
// finish whose code this branch lacks would call the task done without it. A hold whose branch has been deleted
// would keep the task from others for nothing. With force they stay, and such a finish counts as forced.
func withoutLostWork(v *view.View, trail history.Trail, last *record.Record, force bool) *record.Record {
	if last.Task == nil {
		return last
	}
	task, first := last.Task.Clone(), cmp.Or(trail.Base.Subject(), &schema.Task{State: schema.State{Status: schema.Open}})
	lacksCode := (task.Achieved() || task.Met != nil) && v.Snap.History().LacksCode(v.Snap.Head().Commit, trail.From, trail.To)
	if lacksCode && !force {
		task.Met = first.Met
	}
	switch {
	case lacksCode && task.Achieved() && force:
		task.Proof = &schema.Proof{Forced: true}
	case lacksCode && task.Achieved(), task.Held() && !force && strings.HasPrefix(trail.Where, history.DeletedBranch):
		task.State = first.State
	}
	if task.Equal(last.Task) && task.Proof == last.Task.Proof {
		return last
	}
	return last.With(task)
}

// lastKept is the last of versions that a live branch has too, or first. One
// with the same stamp counts: it is that change through Baton, amended by hand.
func lastKept(first *schema.Task, versions []*record.Record, known []*schema.Task) *schema.Task {
	sameStamp := func(a, b *schema.Task) bool { return a.Version == b.Version && a.UpdatedAt.Equal(b.UpdatedAt) }
	for i, p := range slices.Backward(versions) {
		t, before := p.Subject(), first
		if i > 0 {
			before = versions[i-1].Subject()
		}
		if slices.ContainsFunc(known, func(k *schema.Task) bool {
			return sameStamp(k, t) && (!sameStamp(t, before) || !k.Equal(first) && k.Equal(t))
		}) {
			return t
		}
	}
	return first
}

// lostNotes are those of notes that no known version has, in these or other words.
func lostNotes(notes []schema.Note, known []*schema.Task) []schema.Note {
	for _, k := range slices.Backward(known) {
		notes = slices.DeleteFunc(schema.NewNotes(k.Notes, notes), func(n schema.Note) bool {
			return !n.At.IsZero() && slices.ContainsFunc(k.Notes, func(have schema.Note) bool { return have.By == n.By && have.At.Equal(n.At) })
		})
	}
	return notes
}

// reapply makes on t, but for its state, the change from base to final. What collides stays as it is in t.
func reapply(base, final, t *schema.Task) *schema.Task {
	applied, _ := schema.Revert(final, base, t)
	applied.State = t.State
	return applied
}

// lostFields are the changes from base to final that no known version since has made or overtaken.
func lostFields(base, final *schema.Task, known []*schema.Task) []schema.FieldChange {
	lost := schema.Changes(base, reapply(base, final, base))
	for _, k := range known {
		if len(lost) > 0 && !k.UpdatedAt.Before(base.UpdatedAt) {
			missing := schema.Changes(k, reapply(base, final, k))
			lost = slices.DeleteFunc(lost, func(c schema.FieldChange) bool { return !view.HasField(missing, c.Field) })
		}
	}
	return lost
}

// stateIsLost reports whether final's state is new, the latest, and still worth having.
func stateIsLost(v *view.View, base, final *schema.Task, known []*schema.Task) bool {
	alone := overlay.Of(overlay.Input{Others: []overlay.Head{{Copy: overlay.Copy{Task: final}}}, Lost: v.Lost[final.ID]}, func(string) overlay.Work { return overlay.NoWork })
	if final.State.Equal(base.State) || v.Lapsed(view.Entry{Task: final, Heads: alone}) {
		return false
	}
	if e, ok := v.Entry(final.ID); ok && e.Remote() && e.Since.After(final.Since) && !e.Heads.Remote.Released {
		return false
	}
	return !slices.ContainsFunc(known, func(k *schema.Task) bool { return k.State.Equal(final.State) || k.Since.After(final.Since) })
}

// restorationIsLost reports whether the trail took last out of the trash, after
// the deletion that it is there for, and no other head has done the same.
func restorationIsLost(v *view.View, trail history.Trail, last *record.Record) bool {
	id := last.Subject().ID
	d := v.Deletions()[id]
	e, _ := v.Entry(id)
	restored := func(h overlay.Head) bool { return h.Task != nil && !h.Trashed && h.Base.Trashed }
	return !last.Trashed && d != nil && trail.Knows(d.ID) && !slices.ContainsFunc(slices.Concat(e.Heads.Defaults, e.Heads.Others), restored)
}
