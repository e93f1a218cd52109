package board

import (
	"context"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/rewrite"
)

// What a proposal is asked, and what it answers.
type (
	ProposeRequest = rewrite.ProposeRequest
	Proposed       = rewrite.Proposed
)

// Propose is for a default branch that takes only pull requests. It moves that branch's unpushed task commits to
// another, drops those that have landed some other way, and leaves it equal to its upstream. The board stays as it is.
func (b *Board) Propose(ctx context.Context, call Call, req ProposeRequest) (Proposed, error) {
	if err := requireOwner(call, "move a branch"); err != nil {
		return Proposed{}, err
	}
	s, v, err := b.look(ctx, call, access.Read|access.Write)
	if err != nil {
		return Proposed{}, err
	}
	return rewrite.Propose(ctx, s, v, req)
}
