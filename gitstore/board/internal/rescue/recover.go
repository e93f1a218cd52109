package rescue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/record"
	"baton/schema"
	"baton/schema/phrase"
)

// RecoverRequest looks for what git has lost. With neither IDs nor All it only lists.
type RecoverRequest struct {
	// IDs are the tasks and memories to bring back.
	IDs []string
	// All brings back everything that is listed.
	All bool
	// Deep also searches commits that nothing names any more, such as a dropped stash. It is slow.
	Deep bool
	// Dismiss, with IDs or All, takes losses that were meant off the list in this clone, and brings nothing back.
	Dismiss bool
	// Force is as in UpdateRequest. It also brings back ticks and finishes whose code this branch lacks, and the
	// holds of deleted branches.
	Force bool
	// DryRun reports what would come back, and changes nothing.
	DryRun bool
}

// Recovered is the result of a recovery.
type Recovered struct {
	answer.Outcome
	// Found is what was lost, newest first.
	Found []Lost
}

// Lost is what bringing back one task or memory does. Commit and At are where it was last seen.
type Lost struct {
	view.Event
	// Where is "history" for a file that was removed, "merge" for what one left out, "reflog", "detached HEAD",
	// "unreachable", "deleted branch NAME" or a stash's name.
	Where string `json:"where"`
	// Branch is the one that it was on, if that is known.
	Branch string `json:"branch,omitempty"`
}

// Recover is the verb of that name, for a call that has begun.
func Recover(ctx context.Context, s *session.Session, v *view.View, req RecoverRequest) (_ Recovered, err error) {
	listing := !req.All && len(req.IDs) == 0
	deleted := map[string]string{}
	for _, gone := range v.Branches().Deleted(v.Snap.StillHas, v.Now) {
		if !v.Snap.WasReset(gone.Name, gone.Commit) { // or else the reflog has it
			deleted[gone.Commit] = gone.Name
		}
	}
	salvage, err := v.Snap.History().Salvage(ctx, func(id string) bool { return v.Snap.Record(id) != nil }, deleted, req.Deep)
	if err != nil {
		return Recovered{}, answer.AsError(err)
	}
	var res Recovered
	var finds []find
	settleUnfound(ctx, s, v, salvage)
	if listing || req.Dismiss {
		res.Branch = v.Snap.Branch
		if finds, err = chooseFinds(v, salvage, req.IDs, req.Force); err == nil && req.Dismiss && !req.DryRun {
			err = dismiss(ctx, s, v, finds)
		}
	} else {
		_, res.Outcome, err = s.Write(ctx, func(c *change.Change) (err error) {
			ids := req.IDs
			if c.Away() { // another branch lacks other things, and gets only what the caller has asked for
				ids = idsOf(finds)
			}
			if finds, err = chooseFinds(c.View, salvage, ids, req.Force); err != nil {
				return err
			}
			if err := c.CommitOn(branchesFor(c, finds)); err != nil {
				return err
			}
			return bringBack(ctx, c, finds, req)
		})
	}
	if err != nil {
		return Recovered{}, err
	}
	for _, f := range finds {
		res.Found = append(res.Found, f.Lost)
	}
	res.Warnings = append(res.Warnings, story.ShallowWarnings(v)...)
	return res, nil
}

// settleUnfound ends the warnings about what only looks lost, as when a tag still has it. They go by the heads,
// and a recovery by all refs.
func settleUnfound(ctx context.Context, s *session.Session, v *view.View, salvage *history.Salvage) {
	finds := sync.OnceValue(func() []find { return findLost(v, salvage, false) })
	for _, gone := range goneBranches(ctx, v) {
		ids := slices.DeleteFunc(gone.tasks(), func(id string) bool {
			lost, _ := gone.lost(id)
			return lost.isEmpty() || slices.ContainsFunc(finds(), func(f find) bool { return f.TaskID == id })
		})
		if len(ids) > 0 {
			_ = s.Live.Branches.Update(func(b *live.Branches) error { // at worst they are named for longer
				b.Settle(gone.Branch, ids...)
				return nil
			})
		}
	}
}

func dismiss(ctx context.Context, s *session.Session, v *view.View, finds []find) error {
	noteDrops(ctx, s, v) // or a later call would find them anew
	err := s.Live.Branches.Update(func(b *live.Branches) error {
		for _, f := range finds {
			b.Dismiss(f.TaskID, f.Commit)
			for _, gone := range b.Deleted(v.Snap.StillHas, v.Now) {
				b.Settle(gone, f.TaskID)
			}
		}
		return nil
	})
	if err != nil {
		return answer.AsError(err)
	}
	return nil
}

// find is one lost thing, with this checkout's file as it is and as it would be.
type find struct {
	Lost
	now, after *record.Record
	// from is the state that the lost changes replaced.
	from schema.State
}

// chooseFinds lists the finds with those ids, or else all but the dismissed and the files that someone removed from the trash.
func chooseFinds(v *view.View, salvage *history.Salvage, ids []string, force bool) ([]find, error) {
	finds := findLost(v, salvage, force)
	if len(ids) == 0 {
		return slices.DeleteFunc(finds, func(f find) bool {
			return f.after.Trashed && f.now == nil || v.Branches().Dismissed[f.TaskID] == f.Commit
		}), nil
	}
	chosen := map[string]bool{}
	for _, id := range ids {
		if id = strings.TrimSpace(id); id == "" {
			return nil, answer.Errorf(answer.Invalid, "id", "an id is empty")
		}
		var fits []string
		for _, f := range finds {
			if f.TaskID == id {
				fits = []string{id}
				break
			} else if v.Prefixes && f.after.Subject().HasRandomID() && strings.HasPrefix(f.TaskID, strings.ToLower(id)) {
				fits = append(fits, f.TaskID)
			}
		}
		if len(fits) == 0 {
			return nil, answer.Errorf(answer.NotFound, "id", "nothing of %q is lost; `baton recover` lists what is, and `baton restore` is for the trash", phrase.Clip(id, 80))
		} else if len(fits) > 1 {
			return nil, answer.Errorf(answer.Invalid, "id", "%q fits %d lost tasks: %s; give more of the id", id, len(fits), phrase.Some(fits))
		}
		chosen[fits[0]] = true
	}
	return slices.DeleteFunc(finds, func(f find) bool { return !chosen[f.TaskID] }), nil
}

func findLost(v *view.View, salvage *history.Salvage, force bool) []find {
	type birth struct {
		title string
		at    time.Time
	}
	present := map[birth]bool{}
	for r := range v.Snap.Tasks() {
		present[birth{r.Task.Title, r.Task.CreatedAt.UTC()}] = true
	}
	var finds []find
	for id, trails := range salvage.Trails {
		f := find{now: v.Snap.Record(id)}
		f.after = f.now
		for _, trail := range trails {
			if next, from := afterTrail(v, f.after, trail, salvage.Kept[id], force); next != f.after {
				f.after, f.from = next, from
				f.Commit, f.At, f.By, f.Where, f.Branch = trail.Commit, trail.At, trail.By, trail.Where, trail.Branch
			}
		}
		if f.after == f.now || v.Snap.Unreadable(id) != nil || f.now != nil && !v.SeesPast(f.now) {
			continue
		}
		if t := f.after.Task; f.now == nil && t != nil && present[birth{t.Title, t.CreatedAt.UTC()}] {
			continue // its file was renamed
		}
		if ev, ok := v.Event(history.Edit{ID: id, Old: f.now, New: f.after}); ok {
			ev.Commit, ev.At, ev.By = f.Commit, f.At, cmp.Or(ev.By, f.By)
			f.Event = ev
			finds = append(finds, f)
		}
	}
	slices.SortFunc(finds, func(a, b find) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.TaskID, b.TaskID)) })
	return finds
}

func idsOf(finds []find) (ids []string) {
	for _, f := range finds {
		ids = append(ids, f.TaskID)
	}
	return ids
}

// branchesFor says where each find is to be committed: in its task's home, if that has one.
func branchesFor(c *change.Change, finds []find) map[string]string {
	branches := map[string]string{}
	for _, f := range finds {
		branches[f.TaskID] = ""
		if e, ok := c.Entry(f.TaskID); ok && f.now != nil && !e.Deleted {
			branches[f.TaskID] = c.BranchFor(e, schema.State{})
		}
	}
	return branches
}

func bringBack(ctx context.Context, c *change.Change, finds []find, req RecoverRequest) error {
	if req.DryRun {
		c.Files.DryRun()
	}
	var events []view.Event
	var sources []string
	for _, f := range finds {
		if err := c.RequireChange(f.after.Subject().Project); err != nil {
			return err
		}
		if err := stageFind(ctx, c, f, req.Force); err != nil {
			return err
		}
		events, sources = append(events, f.Event), append(sources, phrase.Commit(f.Commit))
	}
	describeEvents(c, "recover", "Found in "+phrase.Some(phrase.Names(sources))+".", events)
	return nil
}

func stageFind(ctx context.Context, c *change.Change, f find, force bool) error {
	e, known := c.Entry(f.TaskID)
	how := change.LeaveFor(force)
	if known && view.SameState(e.State, f.from) {
		how = change.Granted
	}
	if f.now == nil {
		return c.Revive(ctx, f.after, how)
	}
	if task := f.after.Task; task != nil && !task.State.Equal(f.now.Task.State) {
		if err := c.Transition(e, task, task.State, how); err != nil {
			return err
		}
	}
	return c.StageAs(f.now, f.after)
}
