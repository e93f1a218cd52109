package board

import (
	"context"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/brief"
)

// What a recall is asked, what it answers, and one item of that answer.
type (
	RecallRequest = brief.RecallRequest
	Recalled      = brief.Recalled
	Recollection  = brief.Recollection
)

// Recall gives every hold of the agent's own or in its worktree, then the
// memories, blocked, overdue and ready tasks that matter most.
func (b *Board) Recall(ctx context.Context, call Call, req RecallRequest) (Recalled, error) {
	s, v, err := b.look(ctx, call, access.Read)
	if err != nil {
		return Recalled{}, err
	}
	res, err := brief.Recall(ctx, s, v, b.traces, req)
	for _, it := range res.Items { // a recall tells memories again, since its caller may have lost them
		if it.Memory != nil {
			b.told.Tell(v.Agent, it.Memory)
		}
	}
	return res, err
}
