package rescue

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/schema/phrase"
)

// LossWarnings names the tasks, notes and edits that git has taken off the board without anyone deleting them.
func LossWarnings(ctx context.Context, s *session.Session, v *view.View) []string {
	return append(droppedWarnings(ctx, s, v), goneWarnings(ctx, s, v)...)
}

// noteDrops brings up to date, and returns, the tasks that force-pushes have taken off the default branch's upstream.
func noteDrops(ctx context.Context, s *session.Session, v *view.View) map[string]live.Drop {
	local, upstream := v.Snap.Heads.Defaults()
	known, tip := v.Branches(), upstream.Commit.String()
	if upstream.Name == "" || upstream.Name == local.Name {
		return nil
	} else if known.Upstream == tip {
		return known.Dropped
	}
	drops, err := v.Snap.History().Drops(ctx, upstream.Name, known.Upstream, v.Now.Add(-live.KeepGone))
	add := func(b *live.Branches) error {
		for _, d := range drops {
			for _, id := range d.IDs {
				b.Drop(id, live.Drop{Commit: d.Commit, At: d.At})
			}
		}
		b.Upstream = tip
		return err
	}
	now := live.Branches{Dropped: maps.Clone(known.Dropped)}
	_, _ = add(&now), s.Live.Branches.Update(add) // at worst the next call looks again
	return now.Dropped
}

// droppedWarnings names the tasks that a force-push has dropped, until they are recovered, pushed again or dismissed.
func droppedWarnings(ctx context.Context, s *session.Session, v *view.View) (warnings []string) {
	_, upstream := v.Snap.Heads.Defaults()
	past := v.Snap.History()
	var lost, endangered []string
	stillHere := map[string]bool{} // by commit
	for id, d := range noteDrops(ctx, s, v) {
		r := past.TaskAt(d.Commit, id)
		if r == nil || r.Trashed || !v.Sees(r.Task.Project) || v.Now.Sub(d.At) > live.KeepGone || past.TaskAt(upstream.Commit.String(), id) != nil {
			continue
		}
		if _, asked := stillHere[d.Commit]; !asked {
			stillHere[d.Commit], _ = past.Has(ctx, d.Commit)
		}
		if e, _ := v.Entry(id); e.Local == nil && !e.Heads.OnDefault {
			lost = append(lost, view.Briefly(r.Task))
		} else if stillHere[d.Commit] {
			endangered = append(endangered, view.Briefly(r.Task))
		}
	}
	warn := func(tasks []string, cure string) {
		slices.Sort(tasks)
		if len(tasks) > 0 {
			warnings = append(warnings, fmt.Sprintf("a force-push dropped %s from %s: %s; %s", phrase.Plural(len(tasks), "task"), upstream.Name, phrase.Some(tasks), cure))
		}
	}
	warn(lost, "`baton recover` brings back what you still need, and --dismiss hides the rest")
	warn(endangered, "this branch still has what was dropped, so merge "+upstream.Name+" and push, since a rebase may drop it here too")
	return warnings
}
