package board

import (
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/schema"
	"baton/schema/phrase"
)

// finishProblems finds the finishes that a reviewer should not take on trust. onBranch has the ids of those that
// this branch has committed.
//
//  1. An imported finish is no problem.
//  2. One that is yet to land fails with an unmet criterion, and is warned of if it is not proven in another way.
//  3. One that has landed was accepted as it was. It is warned of if it has gained an unmet criterion since, and
//     fails only if it was made by hand and has one.
func finishProblems(v *view.View, onBranch map[string]bool) (found []problem) {
	for r := range v.Snap.Tasks() {
		if r.Trashed || !r.Task.Achieved() || !v.Sees(r.Task.Project) || view.IsImported(r.Task) { // 1
			continue
		}
		e, _ := v.Entry(r.ID)
		t := e.Heads.WithLanded(r.Task)
		isNew := (onBranch[r.ID] || v.Snap.IsEdited(r.ID) && !isCommitted(v, r.Task)) && !v.Landed(e)
		byHand := t.Proof == nil && t.DoneBy == ""
		if t.Unmet() != nil && (isNew || byHand || t.FallsShort()) { // 2, 3
			f := problemAt(v, "unmet", r, "status", "", "%s is done, but %s; tick what holds with `baton edit %[1]s --met N`, or reopen it", t.ID, v.DescribeUnmet(t))
			f.Warning = !isNew && !byHand
			found = append(found, f)
		} else if doubt := doubtAbout(v, t); isNew && doubt != "" { // 2
			f := problemAt(v, "unproven", r, "status", "", "%s is done, but %s", t.ID, doubt)
			f.Warning = true
			found = append(found, f)
		}
	}
	return found
}

// isCommitted reports whether the state of t, whose file has been edited, is one that a commit has.
func isCommitted(v *view.View, t *schema.Task) bool {
	committed, ok := v.Committed(t.ID)
	return ok && committed.SameMove(t.State)
}

// doubtAbout says why a finish whose criteria are all ticked is not proven, and how to mend that; or it is "".
func doubtAbout(v *view.View, t *schema.Task) string {
	finish, again := v.Judge(t), "`baton done "+phrase.ShellWord(t.ID)+"` again"
	checks, _ := v.Snap.Checks() // if they cannot be known, the finish is not checked
	if checks != nil {
		again = "`baton verify` and " + again
	}
	switch {
	case finish == nil:
		return ""
	case finish.Verdict == answer.Forced:
		return "it was forced; to prove it, run " + again
	case finish.Verdict == answer.CriteriaChanged && t.DroppedCriteria != nil:
		return "its criteria were changed: an agent dropped " + phrase.Clip(phrase.OneLine(phrase.Some(t.DroppedCriteria)), 200) +
			"; send it back, or to accept that, set the criteria yourself with `baton edit --criterion` and run " + again
	case finish.Verdict == answer.CriteriaChanged:
		return "its criteria had been changed; to prove it as it is now, run " + again
	case finish.Verdict == answer.NotChecked:
		return "it is not checked; run " + again
	}
	added := slices.DeleteFunc(schema.CheckNames(checks), func(name string) bool { return slices.Contains(finish.Checks, name) })
	if len(added) > 0 {
		return "it is not checked by " + phrase.Some(added) + ", which came later; run " + again
	}
	return ""
}
