package rescue

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/schema"
	"baton/schema/phrase"
)

// run is what is to be undone: one commit, or several as if they had been one.
type run struct {
	// rev is the last of them, and name says in words what several are.
	rev   *history.Revision
	name  string
	edits []history.Edit
	// branch is set if it is the caller's last change, and went to that other branch.
	branch string
	// tangled has the tasks in which others' changes cannot be told apart from the run's.
	tangled []*answer.Error
}

func runBetween(ctx context.Context, v *view.View, name string) (r run, err error) {
	from, to, _ := strings.Cut(name, "..")
	if from == "" { // it would come to mean the default branch
		return r, answer.Errorf(answer.Invalid, "commit", "name the last commit to keep before the two dots, as in HEAD~3..HEAD")
	}
	past := v.Snap.History()
	span, err := past.Compare(ctx, from, strings.TrimPrefix(to, "."))
	if errors.Is(err, history.ErrNoBase) {
		return r, answer.BadField("commit", err)
	} else if err != nil {
		return r, story.BadRevision("commit", err)
	}
	r.rev, r.name = &history.Revision{Commit: span.To, Delta: span.Delta}, "the commits "+phrase.Commit(span.From)+".."+phrase.Commit(span.To)
	if r.edits, err = editsOf(v, r.rev); err == nil && len(r.edits) == 0 {
		err = answer.Errorf(answer.Invalid, "commit", "%s changed no task or memory; `baton log` lists the commits that did", r.name)
	}
	return r, err
}

// runBy gathers the changes that `baton log` shows for a name and a time.
func runBy(ctx context.Context, v *view.View, by, since string) (r run, err error) {
	only, err := story.Select(v, by, since)
	tip, tipErr := v.Snap.History().Tip()
	if err = cmp.Or(err, tipErr); err != nil {
		return r, err
	}
	edits, tangled, commits := map[string][]history.Edit{}, map[string]*answer.Error{}, 0
	for rev, err := range v.Snap.History().Log(ctx, tip, "", 0) {
		if err != nil {
			return r, err
		} else if only.EndsAt(rev) {
			break
		}
		picked, passed, err := pickParts(v, rev, only)
		if err != nil {
			return r, err
		}
		for id, ed := range picked {
			edits[id] = append(edits[id], ed)
			if passed[id] {
				tangled[id] = answer.AsError(collision(id, "has changes that `baton tidy` has folded together with others, in %s", phrase.Commit(rev.Commit)))
			}
		}
		if len(picked) > 0 {
			r.rev, commits = cmp.Or(r.rev, rev), commits+1
		}
	}
	if r.rev == nil {
		return r, answer.Errorf(answer.NotFound, "by", "no change on this branch fits; `baton log` shows who did what, and when. Changes to a task in flight are on its branch, so undo those there, or by their commits from `baton log ID`")
	}
	r.name = strings.TrimSuffix(phrase.Plural(commits, "commit")+" by "+only.By, " by ")
	for _, id := range slices.Sorted(maps.Keys(edits)) {
		if ed, err := compose(edits[id]); tangled[id] != nil || err != nil {
			r.tangled = append(r.tangled, cmp.Or(tangled[id], err))
		} else {
			r.edits = append(r.edits, ed)
		}
	}
	return r, nil
}

// pickParts has, by task, the edits of a commit that are selected, and whether some step of the edit is not.
// A merge only brings together what its parents' commits did, and an adoption only copies.
func pickParts(v *view.View, rev *history.Revision, only story.Selection) (picked map[string]history.Edit, passed map[string]bool, err error) {
	picked, passed = map[string]history.Edit{}, map[string]bool{}
	if rev.Merge || rev.Verb == "adopt" {
		return picked, passed, nil
	}
	for _, p := range story.PartsOf(rev) {
		ev, ok, err := p.Event(v, rev)
		if err != nil {
			return nil, nil, err
		}
		if !ok || !only.Has(ev) {
			passed[p.ID] = true
		} else if ed, _ := rev.Edit(p.ID); ed.Old == nil || v.SeesPast(ed.Old) { // the event has read it
			picked[p.ID] = ed
		}
	}
	return picked, passed, nil
}

// compose makes one edit of several to one task, newest first. Its Old is the task as it would be without them.
func compose(edits []history.Edit) (history.Edit, *answer.Error) {
	whole := edits[0]
	for _, ed := range edits[1:] {
		between := whole.Old.Subject() // as it would be if the run had ended with ed
		switch {
		case between == nil || ed.New.Subject() == nil || ed.Old != nil && ed.Old.Subject() == nil:
			whole.Old = ed.Old
		case ed.Old == nil && len(schema.Changes(ed.New.Subject(), between))+len(schema.NewNotes(ed.New.Subject().Notes, between.Notes)) > 0:
			return whole, answer.AsError(collision(ed.ID, "was changed by others after it was filed; to delete it all the same, use `baton rm %s`", ed.ID))
		case ed.Old == nil:
			whole.Old = nil
		default:
			before, collisions := schema.Revert(ed.Old.Subject(), ed.New.Subject(), between)
			if collisions != nil {
				return whole, answer.AsError(collision(ed.ID, "was changed by others in between: %s", phrase.Some(collisions)))
			}
			before.Notes = schema.NewNotes(schema.NewNotes(ed.Old.Subject().Notes, ed.New.Subject().Notes), before.Notes)
			whole.Old = whole.Old.With(before)
			if ed.Old.Trashed != ed.New.Trashed {
				whole.Old.Trashed, whole.Old.File = ed.Old.Trashed, ed.Old.File
			}
		}
	}
	return whole, nil
}
