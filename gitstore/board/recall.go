package board

import (
	"context"
	"slices"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/brief"
	"baton/gitstore/board/internal/view"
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

// HeldHere lists the tasks that agents hold in the call's worktree, or if it names an agent, those that that one holds.
func (b *Board) HeldHere(ctx context.Context, call Call) ([]Item, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return nil, err
	}
	return v.Items(v.Shown(slices.DeleteFunc(slices.Clone(v.Holds()), func(e view.Entry) bool {
		if v.Person {
			return !e.Held() || v.PersonsHold(e) || v.Lapsed(e) || !v.HeldHere(e)
		}
		return !v.OwnHold(e)
	}))), nil
}
