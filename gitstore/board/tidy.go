package board

import (
	"context"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/rewrite"
)

// What tidying is asked, what it answers, and one commit of that answer.
type (
	TidyRequest = rewrite.TidyRequest
	Tidied      = rewrite.Tidied
	TidyCommit  = rewrite.TidyCommit
)

// Tidy rewrites the commits that only this branch has, since its last merge: first those of code, and then
// Baton's own, folded into as few as tell the same log. A commit in which a person changed the board
// keeps its place. The tip's tree, the index and the work tree stay as they are.
func (b *Board) Tidy(ctx context.Context, call Call, req TidyRequest) (Tidied, error) {
	if err := requireOwner(call, "rewrite a branch"); err != nil {
		return Tidied{}, err
	}
	call.Project = "" // a branch has the commits of all projects
	s, v, err := b.look(ctx, call, access.Read|access.Write)
	if err != nil {
		return Tidied{}, err
	}
	return rewrite.Tidy(ctx, s, v, req)
}
