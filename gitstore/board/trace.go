package board

import (
	"context"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/trace"
	"baton/gitstore/board/internal/view"
)

// CodeCommit is a commit that changed code.
type CodeCommit = trace.CodeCommit

// TraceRequest asks for a task with its code commits.
type TraceRequest struct {
	ID string
	// Patch adds each commit's diff. That is the repository's code, so only its owner may ask.
	Patch bool
	// IfWorkedOn spares the search for a task that has never been taken, which only a trailer typed by hand could name.
	IfWorkedOn bool
	// Strays adds what else a reviewer of the task would land with it.
	Strays bool
}

// Trace is Get with the task's commits on this branch, the default branch and those where it was worked on.
func (b *Board) Trace(ctx context.Context, call Call, req TraceRequest) (Detail, error) {
	if err := requireOwner(call, "read code"); err != nil && req.Patch {
		return Detail{}, err
	}
	v, err := b.read(ctx, call)
	if err != nil {
		return Detail{}, err
	}
	e, err := v.Find("id", req.ID)
	if err != nil {
		return Detail{}, err
	}
	d := detailOf(ctx, v, e)
	if v.Confined() || req.IfWorkedOn && !trace.WasWorkedOn(e) {
		return d, nil
	}
	if ahead := v.Snap.FetchedAhead(ctx, v.Home(e)); ahead != "" {
		d.Warnings = append(d.Warnings, ahead+" has commits that "+v.Home(e)+" lacks; pull them there before you review it")
	}
	found, err := b.traces.CommitsOf(ctx, v, e)
	if err == nil {
		d.Commits, err = showCommits(ctx, v, slices.DeleteFunc(slices.Clone(found), func(f trace.Found) bool { return !f.Sure }), req.Patch)
	}
	if review := d.Item.Review(); err == nil && review != nil && req.Strays {
		if found, err = b.traces.Strays(ctx, v, review.Branch); err == nil {
			d.Strays, err = showCommits(ctx, v, found, req.Patch)
		}
	}
	if err != nil {
		return Detail{}, answer.AsError(err)
	}
	return d, nil
}

func showCommits(ctx context.Context, v *view.View, found []trace.Found, withPatch bool) (shown []CodeCommit, err error) {
	for _, f := range found {
		c := trace.Show(v, f.Commit)
		if withPatch {
			if c.Patch, err = v.Snap.History().Patch(ctx, c.Commit); err != nil {
				return nil, err
			}
		}
		shown = append(shown, c)
	}
	return shown, nil
}
