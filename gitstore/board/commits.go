package board

import (
	"context"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/trace"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/message"
)

// CodeCommit is a commit that changed code.
type CodeCommit struct {
	Commit  string    `json:"commit"`
	At      time.Time `json:"at"`
	Author  string    `json:"author"`
	Subject string    `json:"subject"`
	// Patch is its diff, if that was asked for.
	Patch string `json:"patch,omitempty"`
}

func codeCommit(v *view.View, c *git.Commit) CodeCommit {
	return CodeCommit{Commit: c.ID.String(), At: c.Authored.UTC(), Author: c.Author, Subject: v.Snap.Secrets().From(message.FirstLine(c.Message))}
}

// TraceRequest asks for a task with its code commits.
type TraceRequest struct {
	ID string
	// Patch adds each commit's diff. That is the repository's code, so only its owner may ask.
	Patch bool
	// Only, if set, is the one of its commits that is wanted.
	Only string
	// IfWorkedOn spares the search for a task that has never been taken, which only a trailer typed by hand could name.
	IfWorkedOn bool
}

// Trace is Get with the task's commits on this branch, the default branch and the one that has its state.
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
	d := detailOf(v, e)
	if v.Confined() || req.IfWorkedOn && !trace.WasWorkedOn(e) {
		return d, nil
	}
	found, err := b.traces.CommitsOf(ctx, v, e)
	if err != nil {
		return Detail{}, answer.AsError(err)
	}
	for _, f := range found {
		c := codeCommit(v, f.Commit)
		if !f.Sure || req.Only != "" && c.Commit != req.Only {
			continue
		}
		if req.Patch {
			if c.Patch, err = v.Snap.History().Patch(ctx, c.Commit); err != nil {
				return Detail{}, answer.AsError(err)
			}
		}
		d.Commits = append(d.Commits, c)
	}
	return d, nil
}
