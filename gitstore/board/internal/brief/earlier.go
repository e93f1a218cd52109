package brief

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board/internal/rescue"
	"baton/gitstore/board/internal/trace"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/schema"
	"baton/schema/phrase"
)

// EarlierWork is what one branch has of a task from before its present holder took it.
type EarlierWork struct {
	Branch string `json:"branch"`
	// Here means that the caller is on that branch, and Deleted that it has been deleted or reset.
	Here    bool `json:"here,omitempty"`
	Deleted bool `json:"deleted,omitempty"`
	// Worktree is the folder in which the branch is checked out, and Uncommitted the files that are so there.
	Worktree    string   `json:"worktree,omitempty"`
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Commits are the latest of its code commits that have not landed.
	Commits []trace.CodeCommit `json:"commits,omitempty"`
	// Notes are those that went with a deleted branch. Any other branch's are among the task's own.
	Notes []schema.Note `json:"notes,omitempty"`

	task, howGone string
}

const mostEarlier, mostCommits, mostFiles = 3, 10, 20

// EarlierWorkOn lists the earlier work on e, the latest first. before is e as it was before the caller took it.
// What git cannot tell is left out.
func EarlierWorkOn(ctx context.Context, v *view.View, e, before view.Entry) (works []EarlierWork) {
	if !v.MayRead() {
		return nil
	}
	for _, branch := range branchesWorkedOn(v, e, before) {
		work := EarlierWork{Branch: branch, Here: branch == v.Snap.Branch, task: e.ID}
		if !v.Confined() {
			work.Commits = unlandedCode(ctx, v, v.Snap.Heads.TipOf(branch))
			work.addUncommitted(ctx, v)
		}
		if !work.Here || work.Commits != nil || work.Uncommitted != nil {
			works = append(works, work)
		}
	}
	for _, lost := range rescue.LostWithBranches(ctx, v, e.ID) {
		work := EarlierWork{Branch: lost.Branch.Name, Deleted: true, Notes: lost.Notes, task: e.ID, howGone: rescue.HowGone(v, lost.Branch)}
		if tip, err := git.ParseOID(lost.Branch.Commit); err == nil && !v.Confined() {
			work.Commits = unlandedCode(ctx, v, tip)
		}
		works = append(works, work)
	}
	return works
}

// branchesWorkedOn has the caller's own branch only if the task had been worked on there before this take.
func branchesWorkedOn(v *view.View, e, before view.Entry) (branches []string) {
	own := cmp.Or(before.Local.Subject(), new(schema.Task))
	base := cmp.Or(v.AllHeads(e).HereBase.Task, new(schema.Task))
	workedHere := !own.Since.IsZero() && (own.Held() || !v.Snap.OnDefault() && !own.State.Equal(base.State))
	if workedHere && !v.OwnHold(before) && v.Snap.Branch != "" {
		branches = append(branches, v.Snap.Branch)
	}
	for _, h := range v.Worked(before) {
		isOwn := h.Own || h.LocalName == v.Snap.Branch && !h.Since.After(own.Since)
		if !isOwn && !h.State.Equal(e.State) {
			branches = append(branches, h.Name)
		}
	}
	return branches[:min(len(branches), mostEarlier)]
}

func unlandedCode(ctx context.Context, v *view.View, tip git.OID) (shown []trace.CodeCommit) {
	local, host := v.Snap.Heads.Defaults()
	commits, _ := v.Snap.History().Commits(ctx, tip, slices.DeleteFunc([]git.OID{local.Commit, host.Commit}, func(id git.OID) bool { return id == "" })...)
	for _, c := range commits {
		if c.Code && len(c.Parents) == 1 && len(shown) < mostCommits {
			shown = append(shown, trace.Show(v, c.Commit))
		}
	}
	return shown
}

func (w *EarlierWork) addUncommitted(ctx context.Context, v *view.View) {
	root, found, _ := v.Snap.UncommittedOn(ctx, w.Branch)
	files := found.All()
	w.Uncommitted = files[:min(len(files), mostFiles)]
	if v.Caller.Token == "" && !w.Here { // a caller on another machine learns no path of this one
		w.Worktree = root
	}
}

// String says it in several lines.
func (w EarlierWork) String() string {
	lines := []string{"Earlier work is on " + w.Branch}
	switch {
	case w.Deleted:
		lines[0] = fmt.Sprintf("Earlier work went with %s; `baton recover %s` brings back its notes and edits", w.howGone, phrase.ShellWord(w.task))
	case w.Here:
		lines[0] = "Earlier work is here, on " + w.Branch
	case w.Worktree != "":
		lines[0] += ", in " + w.Worktree
	}
	for _, c := range w.Commits {
		lines = append(lines, "commit "+phrase.Commit(c.Commit)+" "+phrase.Clip(phrase.OneLine(c.Subject), 72))
	}
	if w.Uncommitted != nil {
		lines = append(lines, "uncommitted: "+phrase.OneLine(strings.Join(w.Uncommitted, ", ")))
	}
	for _, n := range w.Notes {
		lines = append(lines, "note"+n.Origin()+": "+strings.ReplaceAll(n.Text, "\n", "\n  "))
	}
	return strings.Join(lines, "\n")
}
