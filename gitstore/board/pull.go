package board

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/brief"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
	"baton/schema/phrase"
)

// PullRequest asks for the best ready task.
type PullRequest struct {
	// Labels must all be on the task.
	Labels []string
	// Paths, if there are any, are as in Filter.
	Paths []string
	// Wait is how long to wait for a task to become ready.
	Wait time.Duration
	// Resume gives a caller that holds a task that one again, and takes no other.
	Resume bool
	// Reserve claims the task's paths for as long as it is held, unless others are in the way.
	Reserve bool
}

// Pulled is the task that Pull took, or the reason why there was none.
type Pulled struct {
	Outcome
	Item *Item  // nil if none was ready
	Why  string // if none was
	Briefing
	// AlsoHolding lists the other tasks that the agent holds.
	AlsoHolding []string
}

// Briefing is what comes with a task for whoever takes it. It has an Overlap for each path
// in which another agent is working, a Handoff for what each dependency has left, and an
// EarlierWork for each branch on which the task was worked on before.
type (
	Briefing    = brief.Briefing
	Overlap     = brief.Overlap
	Handoff     = brief.Handoff
	EarlierWork = brief.EarlierWork
)

// HowToPass tells whoever holds a task what those checks ask of it. It is "" if there are none.
func HowToPass(checks []schema.Check) string { return brief.HowToPass(checks) }

// reserve claims the paths of a task that the caller holds. The hold stands without them.
func (b *Board) reserve(ctx context.Context, call Call, task *schema.Task) (warnings []string) {
	if len(task.Paths) > 0 {
		if _, err := b.Claim(ctx, call, ClaimRequest{Paths: task.Paths, Reason: change.Reservation(task.ID), TTL: maxTTL}); err != nil {
			return []string{"its paths are not reserved for you, so take care: " + err.Error()}
		}
	}
	return nil
}

// Pull takes the best ready task in one step. A cancelled call takes nothing. Tasks are offered in this order:
//
//  1. work that was sent back to this checkout, or left in it;
//  2. the rest in list order, where a task that an urgent one waits for is urgent too;
//  3. tasks in whose paths another agent is working;
//  4. tasks that this agent has handed back.
func (b *Board) Pull(ctx context.Context, call Call, req PullRequest) (Pulled, error) {
	s, err := b.clone.Begin(call, access.Read|access.Write)
	if err != nil {
		return Pulled{}, err
	}
	paths, err := view.ReadPaths(s.Root(), req.Paths)
	if err != nil {
		return Pulled{}, err
	}
	var res Pulled
	first, choice := true, choice{labels: phrase.Names(req.Labels), paths: paths, resume: req.Resume, refused: map[string]string{}}
	err = s.Await(ctx, req.Wait, func() (bool, error) {
		if !first { // while waiting, stay out of the writers' queue until there is something to take
			v, err := s.Look(ctx)
			if err != nil {
				return false, err
			}
			if _, ok := nextTask(v, choice); !ok {
				res.Why = whyNone(v, choice)
				return false, nil
			}
		}
		first = false
		var err error
		res, err = b.pullOnce(ctx, s, choice)
		return res.Item != nil, err
	})
	if res.Item != nil && req.Reserve {
		res.Warnings = append(res.Warnings, b.reserve(ctx, call, res.Item.Task)...)
	}
	return res, err
}

// choice is what a pull may take.
type choice struct {
	labels, paths []string
	// family, unless nil, reports whether a task is among those that were asked for.
	family func(view.Entry) bool
	resume bool
	// refused has the tasks whose files must not be committed as they are, and why.
	refused map[string]string
}

func (c choice) covers(e view.Entry) bool {
	return view.HasLabels(e, c.labels) && view.Touches(e, c.paths) && (c.family == nil || c.family(e))
}

// takeBest returns the task that it took, as that was before the take. The entry has no Task if none was ready.
// A task whose file git would refuse is passed over, so that it does not keep agents from all others.
func takeBest(ctx context.Context, s *session.Session, from choice) (v *view.View, out Outcome, taken view.Entry, err error) {
	const mostRefused = 50
	for {
		v, out, err = s.Write(ctx, func(c *change.Change) error {
			taken = view.Entry{}
			if err := c.RequireChange(c.Project); err != nil {
				return err
			}
			if err := c.Snap.RequireTeams("long_lived"); err != nil && !c.Snap.OnDefault() {
				return err
			}
			c.Snap.Sweep() // the choice is among all tasks, with their uncommitted edits
			var e view.Entry
			ok := from.resume
			if ok {
				e, ok = c.LastTaken()
			}
			if !ok {
				e, ok = nextTask(c.View, from)
			}
			if !ok {
				c.Shared.NeedFetch()
				return nil
			}
			taken = e
			_, err := applyUpdate(c, e, UpdateRequest{Fields: Fields{Status: string(schema.InProgress)}})
			return err
		})
		refusal, ok := errors.AsType[*git.Refusal](err)
		if !ok || taken.Task == nil || layout.Of(layout.Below(refusal.Path)).ID != taken.ID || len(from.refused) == mostRefused {
			return v, out, taken, err
		}
		from.refused[taken.ID] = refusal.Error()
	}
}

func (b *Board) pullOnce(ctx context.Context, s *session.Session, from choice) (Pulled, error) {
	if len(from.labels) > schema.MaxList {
		return Pulled{}, answer.PastLimit("labels", schema.MaxList, "entries")
	}
	v, out, taken, err := takeBest(ctx, s, from)
	if err != nil {
		return Pulled{}, err
	}
	res := Pulled{Outcome: out}
	for _, id := range slices.Sorted(maps.Keys(from.refused)) {
		res.Warnings = append(res.Warnings, id+" was passed over: "+from.refused[id])
	}
	e, ok := v.Entry(cmp.Or(taken.Task, new(schema.Task)).ID)
	if !ok {
		res.Why, res.Warnings = whyNone(v, from), append(res.Warnings, v.CycleWarnings(v.Cycles())...)
		return res, nil
	}
	res.Item, res.Briefing = new(v.Item(e)), brief.For(v, &b.told, e, brief.EarlierWorkOn(ctx, v, e, taken))
	for _, other := range v.Holds() {
		if v.Sees(other.Project) && v.OwnHold(other) && other.ID != e.ID {
			res.AlsoHolding = append(res.AlsoHolding, other.ID)
		}
	}
	slices.Sort(res.AlsoHolding)
	return res, nil
}

// offered reports whether e is one that this caller's pull is about.
func offered(v *view.View, e view.Entry, from choice) bool {
	return e.Unfinished() && v.MayChange(e.Project) && from.covers(e) && !v.OutsideRun(e.ID)
}

func nextTask(v *view.View, from choice) (view.Entry, bool) {
	occupied := brief.OccupiedPaths(v)
	var top view.Ranked
	var topDrawback int
	for e := range v.Pending() {
		if !offered(v, e, from) || !v.Free(e) || v.OwnHold(e) || v.OthersAssignment(e) || from.refused[e.ID] != "" {
			continue
		}
		r := v.Rank(e, view.ByOffer)
		ahead := top.Task == nil || r.Compare(top.Rank) < 0
		waitsHere := v.WaitsHere(e)
		if !ahead && topDrawback <= 0 && !waitsHere || !v.Ready(e) {
			continue
		}
		drawback := drawbackOf(v, occupied, e, waitsHere)
		if drawback != topDrawback {
			ahead = drawback < topDrawback
		}
		if top.Task == nil || ahead {
			top, topDrawback = view.Ranked{Entry: e, Rank: r}, drawback
		}
	}
	return top.Entry, top.Task != nil
}

// drawbackOf gives the steps of the order in which [Board.Pull] offers tasks, from -1 for work that has been begun.
func drawbackOf(v *view.View, occupied brief.Occupancy, e view.Entry, begun bool) int {
	switch {
	case begun:
		return -1
	case v.HandedBack(e):
		return 2
	}
	return min(1, len(occupied.Overlaps(e.Paths)))
}
