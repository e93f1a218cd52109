package board

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/schema"
)

// DiffRequest names two revisions. An empty Base is the default branch, and an empty Head is HEAD.
type DiffRequest struct{ Base, Head string }

// Diff is what Head did to the board since it left Base.
type Diff struct {
	Base string `json:"base"`
	Head string `json:"head"`
	// From is the commit at which they parted, and To is Head's.
	From string `json:"from"`
	To   string `json:"to"`
	// Events has one entry a task or memory, without Commit and At, by action and then by age.
	Events []Event `json:"events"`
	// Settings are the changes to the config.
	Settings []schema.FieldChange `json:"settings,omitempty"`
	// Files are all other changes under the tasks folder.
	Files []FileChange `json:"files,omitempty"`
	// Holds are the tasks that Head took and left in progress.
	Holds    []string `json:"holds,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// FileChange is a change under the tasks folder that no event and no setting tells.
type FileChange = history.FileChange

// diffOrder puts first what a reviewer must not miss.
var diffOrder = []schema.Action{schema.ActionBroken, schema.ActionRemoved, schema.ActionDeleted, schema.ActionCancelled, schema.ActionFinished, schema.ActionSentBack, schema.ActionBlocked, schema.ActionTaken, schema.ActionReleased, schema.ActionReopened,
	schema.ActionFiled, schema.ActionRestored, schema.ActionMended, schema.ActionEdited, schema.ActionNoted, schema.ActionRemembered}

// Diff tells what a branch has committed to the board since it left its base.
func (b *Board) Diff(ctx context.Context, call Call, req DiffRequest) (Diff, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Diff{}, err
	}
	span, err := v.Snap.History().Compare(ctx, req.Base, req.Head)
	if errors.Is(err, history.ErrNoBase) {
		return Diff{}, answer.BadField("base", err)
	} else if err != nil {
		return Diff{}, story.BadRevision("revision", err)
	}
	d := Diff{Base: span.Base, Head: span.Head, From: span.From, To: span.To, Events: []Event{}}
	created, told := map[string]int64{}, map[string]bool{}
	for _, id := range span.IDs {
		ed, err := span.Edit(id)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Diff{}, answer.AsError(err)
		}
		ev, ok := v.Event(ed)
		if !ok {
			continue
		}
		if ev.Proof != nil || ev.Action == schema.ActionFinished {
			judgeForReview(ctx, v, span, &ev, ed.New.Task)
		}
		d.Events, told[id], told[ev.DeletionID] = append(d.Events, ev), true, true
		if t := cmp.Or(ed.New.Subject(), ed.Old.Subject()); t != nil {
			created[id] = t.CreatedAt.UnixMilli()
		}
		if e, ok := v.Entry(id); ok && ev.Action == schema.ActionFinished && e.SentBack() {
			d.Warnings = append(d.Warnings, id+" has since been sent back"+e.Where())
		}
		if leavesHold(ed) {
			d.Holds = append(d.Holds, id)
		}
	}
	slices.SortStableFunc(d.Events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(slices.Index(diffOrder, a.Action), slices.Index(diffOrder, b.Action)),
			cmp.Compare(a.DeletionID, b.DeletionID), cmp.Compare(created[a.TaskID], created[b.TaskID]))
	})
	if !v.Confined() {
		if d.Settings, err = span.Settings(); err != nil {
			d.Warnings = append(d.Warnings, "the settings could not be compared: "+err.Error())
		}
		if d.Files, err = span.Files(ctx, told); err != nil {
			return Diff{}, answer.AsError(err)
		}
		if req.Head == "" && v.Snap.History().Uncommitted(ctx) {
			d.Warnings = append(d.Warnings, "some task files have uncommitted changes, which are left out")
		}
	}
	return d, nil
}

// judgeForReview completes the event of a finish that has not landed. The criteria that the default branch has
// added meanwhile will count for it too, and the span may end on other code than was checked.
func judgeForReview(ctx context.Context, v *view.View, span *history.Span, ev *Event, finished *schema.Task) {
	e, known := v.Entry(ev.TaskID)
	isCurrent := known && e.SameMove(finished.State)
	if isCurrent && v.Landed(e) {
		return
	} else if isCurrent && v.InReview(e) {
		finished = v.Masked(withLandedCriteria(v, e, finished))
		ev.Criteria, ev.Proof = finished.Checklist(), v.Judge(finished)
	}
	tip, _ := git.ParseOID(span.To) // Compare has read it
	ev.Proof = v.WithCodeOf(ctx, ev.Proof, finished.Proof, span.Head, tip)
}

// withLandedCriteria returns a branch's copy of e with the criteria that it will have once it has landed.
func withLandedCriteria(v *view.View, e view.Entry, theirs *schema.Task) *schema.Task {
	heads := v.AllHeads(e)
	if heads.Bearer == nil {
		return theirs
	}
	return heads.WithLandedSince(heads.Bearer.Base.Task, theirs)
}

// leavesHold reports whether ed ends with a hold that it began.
func leavesHold(ed history.Edit) bool {
	old, now := ed.Old.Subject(), ed.New.Subject()
	return now != nil && !ed.New.Trashed && now.Held() && (old == nil || !view.SameState(old.State, now.State))
}
