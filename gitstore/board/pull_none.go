package board

import (
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board/internal/brief"
	"baton/gitstore/board/internal/view"
	"baton/schema"
	"baton/schema/phrase"
)

// hindrances is what keeps the tasks that a pull is about from being ready.
type hindrances struct {
	held, blocked, waiting, foreign, unclear, deferred, assigned, sentBack, inReview int
	// ancestors says how tasks are held back by those that they are part of.
	ancestors []string
	// The rest are branches: those that tasks were sent back to, those with work in review, those of which a
	// dependency is in review, and those with a dependency that has landed.
	sentBackTo, reviewed, awaited, toMerge []string
}

func (h *hindrances) add(v *view.View, e view.Entry, from choice) {
	switch {
	case v.InReview(e) && from.covers(e):
		h.inReview++
		h.reviewed = append(h.reviewed, v.BranchOf(e))
	case !offered(v, e, from), from.refused[e.ID] != "":
	case v.Foreign(e):
		h.foreign++
	case e.InDoubt():
		h.unclear++
	case e.Status == schema.Blocked:
		h.blocked++
	case !v.Free(e) || v.OwnHold(e):
		h.held++
	case v.Deferred(e):
		h.deferred++
	case v.OthersAssignment(e):
		h.assigned++
	case v.KeptForItsBranch(e):
		h.sentBack++
		h.sentBackTo = append(h.sentBackTo, v.BranchOf(e))
	default:
		h.addWaiting(v, e)
	}
}

func (h *hindrances) addWaiting(v *view.View, e view.Entry) {
	h.waiting++
	h.ancestors = append(h.ancestors, v.WhyHeldBack(e))
	for id := range v.Obstacles(e) {
		switch dep, ok := v.Entry(id); {
		case !ok || dep.Status != schema.Done || dep.Elsewhere() == nil || v.Hides(dep.Project):
		case v.InReview(dep):
			h.awaited = append(h.awaited, v.BranchOf(dep))
		default:
			h.toMerge = append(h.toMerge, dep.Elsewhere().String())
		}
	}
}

// counts words those that are not zero.
func (h *hindrances) counts(v *view.View, from choice) (parts []string) {
	others := "only on unmerged branches from elsewhere, to be taken by id"
	if v.Snap.OnLongLived() {
		others = "from other branches, which are not offered on a long-lived one like " + v.Snap.Branch
	}
	for _, count := range []struct {
		n    int
		what string
	}{
		{h.held, "held"}, {h.blocked, "blocked"}, {h.deferred, "deferred"}, {h.assigned, "assigned to others"},
		{h.sentBack, "sent back to " + someOf(h.sentBackTo) + ", and offered only there"}, {h.waiting, "waiting for other tasks"}, {h.foreign, others},
		{h.unclear, "with an unclear line that `baton check` shows"}, {len(from.refused), "in files that may not be committed"},
	} {
		if count.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.n, count.what))
		}
	}
	return parts
}

func inOrder(names []string) []string { return phrase.Names(slices.Sorted(slices.Values(names))) }

func someOf(names []string) string { return phrase.Some(inOrder(names)) }

// whyNone says why nothing can be pulled, and what would change that.
func whyNone(v *view.View, from choice) string {
	if v.InRun() {
		return v.OnlyThisTask()
	}
	var h hindrances
	for e := range v.Pending() {
		h.add(v, e, from)
	}
	why, parts, remarks := "nothing is left to do", h.counts(v, from), brief.WorkOnRemoteBranches(v)
	if len(parts)+len(remarks) > 0 {
		why = "no task is ready"
	}
	if len(from.labels) > 0 {
		why += " with the labels " + phrase.Some(from.labels)
	}
	if len(from.paths) > 0 {
		why += " in " + phrase.Some(from.paths)
	}
	if len(parts) > 0 {
		why += ": " + strings.Join(parts, ", ")
	}
	if h.inReview > 0 && h.awaited == nil {
		why += fmt.Sprintf(" (%d in review on %s)", h.inReview, someOf(h.reviewed))
	}
	if whys := inOrder(h.ancestors); whys != nil {
		why += ". Some are parts of " + strings.Join(whys[:min(len(whys), 3)], "; of ")
	}
	if h.awaited != nil {
		why += ". Dependencies are in review on " + someOf(h.awaited)
	}
	if h.toMerge != nil {
		why += ". Dependencies are done on other branches" + v.Advice("; merge first: "+someOf(h.toMerge))
	}
	return strings.Join(phrase.Names(slices.Concat([]string{why}, remarks, []string{v.NewBranchAdvice()})), "\n")
}
