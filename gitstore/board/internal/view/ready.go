package view

import (
	"cmp"
	"fmt"
	"strings"

	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

// Ready reports whether e is offered to whoever asks for work. To a person it is ready whoever it is assigned to.
func (v *View) Ready(e Entry) bool { return v.ReadyOnItsBranch(e) && !v.KeptForItsBranch(e) }

// ReadyOnItsBranch is Ready for a caller that will go to the branch to which e may have been sent back.
func (v *View) ReadyOnItsBranch(e Entry) bool {
	if !v.Free(e) || v.Foreign(e) || e.InDoubt() || v.Deferred(e) || !v.Person && v.OthersAssignment(e) {
		return false
	}
	for range v.Obstacles(e) {
		return false
	}
	return true
}

// OthersAssignment reports whether e is assigned to someone other than the caller.
// People type that name, so its letter case does not count.
func (v *View) OthersAssignment(e Entry) bool {
	assignee := v.assigneeOf(e)
	own := strings.EqualFold(assignee, v.Agent) || v.Person && strings.EqualFold(assignee, live.Human)
	return assignee != "" && !own
}

// assigneeOf is e's assignee, or else that of its nearest ancestor that has one. Answers are remembered, so that
// a long line of ancestors is walked only once.
func (v *View) assigneeOf(e Entry) string {
	if e.Assignee != "" || e.Parent == "" {
		return e.Assignee
	}
	if v.assignees == nil {
		v.assignees = map[string]string{}
	}
	if _, known := v.assignees[e.Parent]; !known {
		v.assignees[e.Parent] = "" // which ends a ring of parents
		if parent, ok := v.Entry(e.Parent); ok {
			v.assignees[e.Parent] = v.assigneeOf(parent)
		}
	}
	return v.assignees[e.Parent]
}

// Deferred reports whether e's time has not come yet.
func (v *View) Deferred(e Entry) bool {
	return !e.DeferUntil.IsZero() && e.Status != schema.Done && v.Now.Before(e.DeferUntil.Start(v.zoneOf(e.DeferUntil)))
}

// Free reports whether e is open, or held by an agent that has gone silent.
func (v *View) Free(e Entry) bool {
	return !e.Deleted && (e.Status == schema.Open || v.Lapsed(e))
}

// Foreign reports whether e must not be offered in this checkout. On an ordinary branch that is a task which
// only an unmerged branch has and which was not filed in this clone: it may come from a stranger's pull
// request. A long-lived branch is offered only the tasks that it has gained, or whose state it has set, since
// it left the default branch.
func (v *View) Foreign(e Entry) bool {
	if v.Snap.OnLongLived() {
		in := v.input(e.ID, e.Local, true)
		return e.Local == nil || in.HereBase.Task != nil && in.HereBase.State.Equal(e.Local.Task.State)
	}
	if e.Local != nil || e.Heads.OnDefault {
		return false
	}
	_, filedHere := v.Branches().Filed[e.ID]
	return !filedHere || v.Snap.IsLongLived(e.Heads.Source.Name)
}

// WhyNotReady explains, for a task that is not ready, what stands in the way.
func (v *View) WhyNotReady(e Entry) string {
	switch e.Status {
	case schema.Done:
		return "it was already " + cmp.Or(e.Resolution, "done") + e.Where()
	case schema.Blocked:
		return strings.TrimSuffix(fmt.Sprintf("it was blocked%s: %s", e.Where(), phrase.Clip(phrase.OneLine(v.Item(e).Reason), 200)), ": ")
	}
	if e.InDoubt() {
		return "a line of its file is unclear; `baton check` shows it"
	}
	var reasons []string
	for id := range v.ownObstacles(e) {
		reasons = append(reasons, v.describeObstacle(id))
	}
	switch {
	case v.Deferred(e):
		return "it is deferred until " + e.DeferUntil.String()
	case reasons != nil:
		return "it waits for " + phrase.Some(reasons)
	case v.WhyHeldBack(e) != "":
		return "it is part of " + v.WhyHeldBack(e)
	case v.OthersAssignment(e) && e.Assignee == "":
		return "it is part of a task that is assigned to someone else"
	case v.OthersAssignment(e):
		return "it is assigned to " + e.Assignee
	case v.KeptForItsBranch(e):
		return "it was sent back to " + v.BranchOf(e) + ", which has its code"
	}
	return ""
}

// WhyHeldBack names the ancestor that keeps e from being ready, and says how; or it is "".
func (v *View) WhyHeldBack(e Entry) string {
	ancestor, causes := v.heldBack(e)
	switch {
	case causes == nil:
		return ""
	case v.Hides(ancestor.Project):
		return "a task outside this project"
	case v.stop(ancestor) != "":
		return ancestor.ID + ", which is " + v.stop(ancestor)
	}
	for i, id := range causes {
		causes[i] = v.describeObstacle(id)
	}
	return ancestor.ID + ", which waits for " + phrase.Some(causes)
}

func (v *View) describeObstacle(id string) string {
	e, ok := v.Entry(id)
	switch {
	case !ok:
		return id + " (missing)"
	case v.Hides(e.Project):
		return "a task outside this project"
	case e.fallsShort():
		return id + " (done, but a criterion is not met; tick that, or reopen it)"
	case v.InReview(e):
		return fmt.Sprintf("%s (in review%s)", id, e.Where())
	case e.Status == schema.Done:
		return fmt.Sprintf("%s (done%s%s)", id, e.Where(), v.Advice("; merge that first"))
	}
	return fmt.Sprintf("%s (%s)", id, e.Status)
}
