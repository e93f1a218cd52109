package board

import (
	"context"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/trace"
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
	if err != nil {
		return Detail{}, answer.AsError(err)
	}
	for _, f := range found {
		if !f.Sure {
			continue
		}
		c := trace.Show(v, f.Commit)
		if req.Patch {
			if c.Patch, err = v.Snap.History().Patch(ctx, c.Commit); err != nil {
				return Detail{}, answer.AsError(err)
			}
		}
		d.Commits = append(d.Commits, c)
	}
	return d, nil
}
