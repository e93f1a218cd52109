package rescue

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/overlay"
	"baton/schema"
	"baton/schema/phrase"
)

// What is said about a task goes to its home, so it is in danger when that branch is deleted unmerged, or was
// merged as it had last been pushed.

// Unlanded is what a branch has of one task, and some other heads lack.
type Unlanded struct {
	Task *schema.Task
	// Whole means that they lack the task itself.
	Whole  bool
	Notes  []schema.Note
	fields []string
	// Branch is set if it has been deleted.
	Branch live.Branch
}

// unlandedOf compares a branch's copy of a task with the known ones. base, which may be nil, is what it began with.
// Ticks are left out, since they go with the code.
func unlandedOf(base, final *schema.Task, known []*schema.Task) Unlanded {
	base = cmp.Or(base, new(schema.Task))
	u := Unlanded{Task: final, Whole: known == nil, Notes: lostNotes(schema.NewNotes(base.Notes, schema.Said(final.Notes)), known)}
	for _, c := range lostFields(base, final, known) {
		if c.Field != "met" {
			u.fields = append(u.fields, c.Field)
		}
	}
	return u
}

func (u Unlanded) isEmpty() bool { return !u.Whole && len(u.Notes)+len(u.fields) == 0 }

func (u Unlanded) String() string {
	if u.Whole {
		return view.Briefly(u.Task)
	}
	var parts []string
	if len(u.Notes) > 0 {
		parts = append(parts, phrase.Plural(len(u.Notes), "note"))
	}
	if u.fields != nil {
		parts = append(parts, "the edited "+strings.Join(u.fields, " and "))
	}
	return strings.Join(parts, " and ") + " of " + view.Briefly(u.Task)
}

// copiesOf lists the copies of a task that the default branch has, and those that any head or this checkout has.
func copiesOf(v *view.View, id string) (landed, all []*schema.Task) {
	in := v.Snap.Heads.Input(id, v.Snap.Task(id), true)
	tasksOf := func(heads []overlay.Head) (tasks []*schema.Task) {
		for _, h := range heads {
			if h.Task != nil {
				tasks = append(tasks, v.Snap.Secrets().FromTask(h.Task))
			}
		}
		return tasks
	}
	return tasksOf(in.Defaults), tasksOf(slices.Concat(in.Defaults, in.Others, []overlay.Head{{Copy: in.Here}}))
}

// tasksOn lists the tasks that a deleted branch had filed or changed, but for those that are settled.
func tasksOn(v *view.View, gone live.Branch) (ids []string) {
	if base, err := git.ParseOID(gone.Base); err == nil {
		ids = v.Snap.History().TasksBetween(base, gone.Commit)
	}
	for id, branch := range v.Branches().Filed {
		if branch == gone.Name {
			ids = append(ids, id)
		}
	}
	return slices.DeleteFunc(phrase.Names(slices.Sorted(slices.Values(ids))), func(id string) bool { return slices.Contains(gone.Settled, id) })
}

// lostWith returns what a task has lost with a deleted branch. settled means that it can never lose anything
// there, because the default branch has it all.
func lostWith(v *view.View, gone live.Branch, id string) (lost Unlanded, settled bool) {
	past := v.Snap.History()
	final := past.TaskAt(gone.Commit, id)
	if final == nil || final.Trashed {
		return lost, true
	} else if !v.Sees(final.Task.Project) || v.Snap.Unreadable(id) != nil {
		return lost, false
	}
	folder, _ := git.ParseOID(gone.Base) // there was none if the branch began without a board
	base := past.TaskIn(folder, id).Subject()
	landed, all := copiesOf(v, id)
	if _, onBoard := v.Entry(id); !onBoard && base != nil { // the default branch has removed it, which is no loss of this branch's
		return lost, true
	}
	lost = unlandedOf(base, final.Task, all)
	lost.Branch = gone
	return lost, unlandedOf(base, final.Task, landed).isEmpty()
}

// LostWithBranches lists what one task has lost with deleted branches.
func LostWithBranches(v *view.View, id string) (losses []Unlanded) {
	for _, gone := range v.Branches().Deleted(v.Snap.StillHas, v.Now) {
		if gone.Base == "" || slices.Contains(gone.Settled, id) {
			continue
		}
		if lost, _ := lostWith(v, gone, id); !lost.isEmpty() {
			losses = append(losses, lost)
		}
	}
	return losses
}

// goneWarnings names the tasks, notes and edits that went with a deleted branch.
func goneWarnings(s *session.Session, v *view.View) (warnings []string) {
	deleted := v.Branches().Deleted(v.Snap.StillHas, v.Now)
	if len(deleted) == 0 {
		return nil
	}
	settled := make([][]string, len(deleted))
	for i, gone := range deleted {
		var lost []Unlanded
		for _, id := range tasksOn(v, gone) {
			if u, isSettled := lostWith(v, gone, id); isSettled {
				settled[i] = append(settled[i], id)
			} else if !u.isEmpty() {
				lost = append(lost, u)
			}
		}
		if lost != nil {
			warnings = append(warnings, describeGone(HowGone(v, gone), lost))
		}
	}
	_ = s.Live.Branches.Update(func(b *live.Branches) error { // at worst they are looked at again, and named for longer
		for i, gone := range deleted {
			b.Settle(gone, settled[i]...)
		}
		b.Tidy(v.Snap.Heads.HasBranch, v.Now)
		return nil
	})
	return warnings
}

// HowGone names a branch that has lost its commits, to follow the words "went with".
func HowGone(v *view.View, gone live.Branch) string {
	if v.Snap.WasReset(gone.Name, gone.Commit) {
		return "the reset of " + gone.Name
	}
	return "the deleted branch " + gone.Name
}

func describeGone(branch string, lost []Unlanded) string {
	var named []string
	what := phrase.Plural(len(lost), "task")
	for _, u := range lost {
		named = append(named, u.String())
		if !u.Whole {
			what = "changes to " + phrase.Plural(len(lost), "task")
		}
	}
	return fmt.Sprintf("%s went with %s: %s; `baton recover` brings back what you still need, and --dismiss hides the rest", what, branch, phrase.Some(named))
}

// LeftBehindWarnings names the notes and edits that are still on a branch, although their task has landed.
func LeftBehindWarnings(v *view.View) (warnings []string) {
	left, inUse := map[string][]string{}, map[string]bool{}
	for _, id := range slices.Sorted(v.Snap.Heads.Disputes()) {
		e, ok := v.Entry(id)
		if !ok {
			continue
		}
		inUse[e.Heads.Home()] = true
		if e.Deleted || !v.Sees(e.Project) {
			continue
		}
		for _, h := range e.Heads.Overtaken() {
			landed, _ := copiesOf(v, id)
			if u := unlandedOf(h.Base.Task, v.Snap.Secrets().FromTask(h.Task), landed); !u.isEmpty() {
				left[h.Name] = append(left[h.Name], u.String())
			}
		}
	}
	for _, branch := range slices.Sorted(maps.Keys(left)) {
		cure := "land that branch again, or delete it and run `baton recover`"
		if inUse[branch] || branch == v.Snap.Branch {
			cure = "they land when that branch does again"
		}
		warnings = append(warnings, fmt.Sprintf("%s has changes that did not land with their task: %s; %s", branch, phrase.Some(left[branch]), cure))
	}
	return warnings
}
