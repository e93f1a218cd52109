package board

import (
	"context"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/rescue"
)

// What a recovery is asked, what it answers, and one thing that it finds.
type (
	RecoverRequest = rescue.RecoverRequest
	Recovered      = rescue.Recovered
	Lost           = rescue.Lost
)

// Recover finds tasks, memories and changes that were committed or stashed and
// that no branch has any more, and on request brings them back in one commit.
// It adds to what is there: it repeats no deletion, and overrules no later change.
func (b *Board) Recover(ctx context.Context, call Call, req RecoverRequest) (Recovered, error) {
	listing, need := !req.All && len(req.IDs) == 0, access.Read
	if !listing {
		need |= access.Write
	}
	if req.All && len(req.IDs) > 0 {
		return Recovered{}, answer.Errorf(Invalid, "id", "give either ids or all")
	}
	if req.Dismiss && listing {
		return Recovered{}, answer.Errorf(Invalid, "id", "say which losses to dismiss: give ids or all")
	}
	s, v, err := b.look(ctx, call, need)
	if err != nil {
		return Recovered{}, err
	}
	return rescue.Recover(ctx, s, v, req)
}
