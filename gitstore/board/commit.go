package board

import (
	"context"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/internal/history"
)

// ChangedFile is what a commit did to one file of code.
type ChangedFile = history.ChangedFile

// CommitRequest asks for one commit of code.
type CommitRequest struct {
	Commit string
	// Paths asks for the diff of those files, in the place of the message and the list.
	Paths []string
}

// CommitDetail is a commit's whole message with all its files, or else the diff of some.
type CommitDetail struct {
	Message string        `json:"message,omitempty"`
	Files   []ChangedFile `json:"files,omitempty"`
	Patch   string        `json:"patch,omitempty"`
}

// ShowCommit shows a commit. That is the repository's code, so only its owner may ask.
func (b *Board) ShowCommit(ctx context.Context, call Call, req CommitRequest) (d CommitDetail, err error) {
	if err := requireOwner(call, "read code"); err != nil {
		return d, err
	}
	v, err := b.read(ctx, call)
	if err != nil {
		return d, err
	}
	past := v.Snap.History()
	commit, err := past.Resolve(ctx, req.Commit)
	if err != nil {
		return d, story.BadRevision("commit", err)
	}
	if req.Paths != nil {
		d.Patch, err = past.Patch(ctx, commit.ID.String(), req.Paths...)
	} else {
		d.Message = v.Snap.Secrets().From(commit.Message)
		d.Files, err = past.ChangedFiles(ctx, commit.ID.String())
	}
	if err != nil {
		return d, answer.AsError(err)
	}
	return d, nil
}
