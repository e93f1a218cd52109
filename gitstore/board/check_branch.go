package board

import (
	"context"
	"fmt"

	"baton/gitstore/board/internal/rewrite"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/message"
	"baton/schema"
	"baton/schema/phrase"
)

// branchProblems finds what a merge of this branch into base, or into the default branch, would bring there.
// finished has the ids of the tasks that the branch has finished.
func branchProblems(ctx context.Context, v *view.View, base string) (found []problem, finished map[string]bool, err error) {
	span, err := v.Snap.History().Compare(ctx, base, "")
	if err != nil {
		return nil, nil, err
	}
	finished = map[string]bool{}
	for _, id := range span.IDs {
		r := v.Snap.Task(id)
		if r == nil || r.Task.Status != schema.InProgress && !r.Task.Achieved() || !v.Sees(r.Task.Project) {
			continue
		}
		ed, err := span.Edit(id)
		if err != nil {
			return nil, nil, err
		}
		old := ed.Old.Subject()
		finished[id] = r.Task.Achieved() && (old == nil || !old.SameMove(r.Task.State))
		if r.Task.Held() && leavesHold(ed) {
			f := problemAt(v, "hold", r, "status", "", "%s is held by %s, and would stay so on %s; finish or reopen it before the merge", id, r.Task.Owner, span.Base)
			f.Warning = true
			found = append(found, f)
		}
	}
	if v.Confined() {
		return found, finished, nil
	}
	mixed, err := mixedProblems(ctx, v, span)
	return append(found, mixed...), finished, err
}

func mixedProblems(ctx context.Context, v *view.View, span *history.Span) (found []problem, err error) {
	past := v.Snap.History()
	from, _ := git.ParseOID(span.From) // Compare has read both
	to, _ := git.ParseOID(span.To)
	style, err := v.Snap.Style()
	if err != nil {
		return nil, err
	}
	commits, err := past.Commits(ctx, to, from)
	for _, c := range commits {
		if !rewrite.IsMixed(v, style, c) {
			continue
		}
		files, err := past.CodeFiles(ctx, c.ID)
		if err != nil {
			return nil, err
		}
		found = append(found, problem{Problem: schema.Problem{Kind: "mixed", Message: fmt.Sprintf(
			"commit %s has a task commit's subject, %q, and changes code: %s; `baton tidy` parts them, or if it is pushed, reword it",
			phrase.Commit(c.ID.String()), phrase.Clip(message.FirstLine(c.Message), 80), phrase.Some(files))}})
	}
	return found, err
}
