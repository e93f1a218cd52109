package rescue

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/view"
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
	Whole    bool
	Notes    []schema.Note
	fields   []string
	sentBack bool
	// Branch is set if it has been deleted.
	Branch live.Branch
}

// unlandedOf compares a branch's copy of a task with the known ones. base, which may be nil, is what it began with.
// Ticks are left out, since they go with the code.
func unlandedOf(base, final *schema.Task, known []*schema.Task) Unlanded {
	base = cmp.Or(base, new(schema.Task))
	u := Unlanded{Task: final, Whole: known == nil, Notes: lostNotes(schema.NewNotes(base.Notes, schema.Said(final.Notes)), known)}
	u.sentBack = final.SentBack() && !slices.ContainsFunc(known, func(k *schema.Task) bool { return !k.Since.Before(final.Since) })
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
	if u.sentBack {
		parts = append(parts, "the sending back")
	}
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
