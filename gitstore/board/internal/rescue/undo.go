// Package rescue takes changes back, and brings back what git has lost.
package rescue

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/permit"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/message"
	"baton/schema"
	"baton/schema/phrase"
)

// UndoRequest takes back what one commit, or several, did to tasks and memories.
type UndoRequest struct {
	// Commit is a revision; "" is the caller's own latest commit that changed a task or memory, on whichever branch.
	// Of a merge, what it brought to its first parent is undone. "A..B" is all that B has done since it left A.
	Commit string
	// By and Since, in the place of Commit, pick changes as in HistoryRequest.
	By, Since string
	// Partial leaves alone the tasks that collide or are held, and undoes the rest.
	Partial bool
	// Force is as in UpdateRequest.
	Force bool
	// DryRun reports what would change, and changes nothing.
	DryRun bool
}

// Undone is the result of an undo.
type Undone struct {
	answer.Outcome
	// Target is the commit that was undone, or the last of them, and Subject its first line or their number.
	Target, Subject string
	// Events are what the undo did.
	Events []view.Event
}

// Undo is the verb of that name, for a call that has begun.
func Undo(ctx context.Context, s *session.Session, v *view.View, req UndoRequest) (_ Undone, err error) {
	var target run
	switch name := strings.TrimSpace(req.Commit); {
	case req.By+req.Since != "" && name != "":
		err = answer.Errorf(answer.Invalid, "commit", "give either commits, or whose changes to undo and since when")
	case req.By+req.Since != "":
		target, err = runBy(ctx, v, req.By, req.Since)
	case strings.Contains(name, "..") && !strings.HasPrefix(name, ":/"):
		target, err = runBetween(ctx, v, name)
	case name == "":
		target, err = lastChange(ctx, v)
	default:
		target.rev, target.edits, err = undoTarget(ctx, v, name)
	}
	if err != nil {
		return Undone{}, answer.AsError(err)
	}
	rev := target.rev
	if rev.Verb == "redact" && target.name == "" {
		return Undone{}, answer.Errorf(answer.Invalid, "commit", "%s is a redaction, which undo does not take back; name an earlier commit from `baton log`, or if the text was no secret, run `git revert %[1]s`", phrase.Commit(rev.Commit))
	}
	place, err := placeOf(ctx, v, target)
	if err != nil {
		return Undone{}, answer.AsError(err)
	}
	res := Undone{Target: rev.Commit}
	if !s.Confined() {
		res.Subject = cmp.Or(target.name, rev.Subject)
	}
	_, res.Outcome, err = s.Write(ctx, func(c *change.Change) error {
		if err := c.CommitOn(place.branches(c, target)); err != nil {
			return err
		}
		u := &undo{Change: c, run: target, req: req, away: place.advice(c)}
		err := u.all(ctx)
		res.Events = u.events
		return err
	})
	if err != nil {
		return Undone{}, err
	}
	return res, nil
}

// undoTarget finds the commit to undo, and those of its edits that the caller sees.
func undoTarget(ctx context.Context, v *view.View, name string) (*history.Revision, []history.Edit, error) {
	past := v.Snap.History()
	if name != "" {
		rev, err := past.Revision(ctx, name)
		if err != nil {
			return nil, nil, story.BadRevision("commit", err)
		}
		edits, err := editsOf(v, rev)
		if err == nil && len(edits) == 0 && rev.Verb != "redact" {
			err = answer.Errorf(answer.Invalid, "commit", "%s changed no task or memory; `baton log` lists the commits that did", phrase.Commit(rev.Commit))
		}
		return rev, edits, err
	}
	tip, err := past.Tip()
	if err != nil {
		return nil, nil, answer.AsError(err)
	}
	squashes := map[string]string{} // by their author's address
	for rev, err := range past.Log(ctx, tip, "", 0) {
		if err != nil {
			return nil, nil, answer.AsError(err)
		}
		if slices.ContainsFunc(rev.Steps, func(s message.Step) bool { return s.By == message.Value(v.Agent) }) {
			return nil, nil, answer.Errorf(answer.Invalid, "commit", "`baton tidy` has folded your last change into %s with others; name that commit to undo them all, or change the task itself", phrase.Commit(rev.Commit))
		}
		if rev.Merge || !madeBy(v, rev) {
			if isSquash(rev) {
				squashes[rev.Email] = rev.Commit
			}
			continue
		}
		if squash := squashes[rev.Email]; squash != "" {
			return nil, nil, answer.Errorf(answer.Invalid, "commit", "your last change may have been squashed into %s with others; name that commit to undo them all, or %s for your last one before it", phrase.Commit(squash), phrase.Commit(rev.Commit))
		}
		if edits, err := editsOf(v, rev); err != nil || len(edits) > 0 || rev.Verb == "redact" {
			return rev, edits, err
		}
	}
	return nil, nil, answer.Errorf(answer.NotFound, "commit", "%s", strings.Join(append([]string{v.Agent + " has changed no task on this branch; to undo another's change, name its commit, which `baton log` shows"}, story.ShallowWarnings(v)...), "; "))
}

// isSquash reports whether a commit that is not Baton's own has changes that were made through Baton.
func isSquash(rev *history.Revision) bool {
	return !rev.Merge && rev.Verb == "" && slices.ContainsFunc(rev.IDs, func(id string) bool {
		ed, _ := rev.Edit(id) // what cannot be read was not made through Baton
		was, now := cmp.Or(ed.Old.Subject(), new(schema.Task)), cmp.Or(ed.New.Subject(), new(schema.Task))
		return ed.Deletion != nil || now.UpdatedAt.After(was.UpdatedAt) || now.CreatedAt.After(was.CreatedAt)
	})
}

// madeBy reports whether a commit is the caller's own. Git names the person as the author of their agents' commits too.
func madeBy(v *view.View, rev *history.Revision) bool {
	switch {
	case rev.Verb == "" || rev.Agent == live.Human: // made by hand, or by a person whom Baton had no name for
		return v.Person && (v.Agent == live.Human || permit.PersonName(rev.Author) == v.Agent)
	case rev.Verb == "record" || rev.Verb == "adopt" || rev.Steps != nil: // the agent only committed what somebody else had written
		return false
	}
	return rev.Agent == message.Value(v.Agent)
}

func editsOf(v *view.View, rev *history.Revision) ([]history.Edit, error) {
	var edits []history.Edit
	for _, id := range rev.IDs {
		ed, err := rev.Edit(id)
		if err != nil {
			return nil, answer.AsError(err)
		}
		if _, ok := v.Event(ed); ok && (ed.Old == nil || v.SeesPast(ed.Old)) {
			edits = append(edits, ed)
		}
	}
	return edits, nil
}

// undo is one attempt at undoing a commit.
type undo struct {
	*change.Change
	run
	req  UndoRequest
	away string // where to undo the commit, if this branch does not have it

	events  []view.Event
	edited  []*schema.Task
	going   []string // to the trash
	remarks []string // for the commit's message
}

func (u *undo) all(ctx context.Context) error {
	if u.req.DryRun {
		u.Files.DryRun()
	}
	refusals := slices.Clone(u.tangled)
	for _, ed := range u.edits {
		done := len(u.events)
		err := u.one(ctx, ed)
		if err == nil && len(u.events) == done && u.away != "" {
			err = collision(ed.ID, "does not have that change in this checkout; %s", u.away)
		}
		if err != nil {
			refusal := answer.AsError(err)
			if refusal.Code != answer.Conflict && refusal.Code != answer.Held {
				return refusal
			}
			refusals = append(refusals, refusal)
		}
	}
	if len(refusals) > 0 && !u.req.Partial {
		return u.refuse(refusals, len(u.edits)+len(u.tangled))
	}
	for _, r := range refusals {
		u.Warnf("left alone: %s", r.Message)
	}
	if err := u.CheckCycles(u.edited...); err != nil {
		return answer.Errorf(answer.Conflict, "commit", "cannot undo %s: %v", phrase.Commit(u.rev.Commit), err)
	}
	settings, _ := u.rev.Settings() // what cannot be read is left alone too
	if slices.ContainsFunc(settings, func(c schema.FieldChange) bool { return c.Field != "format" }) && !u.Confined() {
		u.Warnf("that commit also changed the config, which stays as it is")
	}
	return u.finish()
}

func (u *undo) refuse(refusals []*answer.Error, of int) *answer.Error {
	const most = 10
	err := *refusals[0]
	var reasons []string
	for _, r := range refusals[:min(len(refusals), most)] {
		reasons = append(reasons, r.Message)
	}
	if len(refusals) > most {
		reasons = append(reasons, fmt.Sprintf("and %d more", len(refusals)-most))
	}
	err.Message = fmt.Sprintf("cannot undo %s: %s", phrase.Commit(u.rev.Commit), reasons[0])
	if of > 1 {
		err.Message = fmt.Sprintf("cannot undo %s:\n  %s", phrase.Commit(u.rev.Commit), strings.Join(reasons, "\n  "))
	}
	if len(refusals) < of {
		err.Message += "\nNothing was changed; --partial undoes the rest"
	}
	return &err
}

func (u *undo) finish() error {
	if len(u.events) == 0 {
		return nil
	}
	if len(u.going) > 0 {
		d := &schema.Deletion{ID: u.Files.NewID(), At: u.Now, By: u.Agent, Reason: "Undo of " + phrase.Commit(u.rev.Commit), IDs: u.going}
		if err := u.LogDeletion(d); err != nil {
			return err
		}
		for i, ev := range u.events {
			if ev.Action == schema.ActionDeleted {
				u.events[i].DeletionID = d.ID
			}
		}
	}
	body := append([]string{"This undoes " + cmp.Or(u.name, "commit "+u.rev.Commit) + "."}, u.remarks...)
	describeEvents(u.Change, "undo", strings.Join(phrase.Names(body), "\n\n"), u.events)
	return nil
}

func describeEvents(c *change.Change, verb, body string, events []view.Event) {
	named := make([]*schema.Task, len(events))
	for i, ev := range events {
		named[i] = &schema.Task{ID: ev.TaskID, Title: ev.Title}
		if ev.Memory {
			named[i].Title = change.MemoryTitle
		}
	}
	c.Describe(verb, body, named...)
}
