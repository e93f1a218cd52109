package board

import (
	"context"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/rescue"
)

// What an undo is asked, and what it answers.
type (
	UndoRequest = rescue.UndoRequest
	Undone      = rescue.Undone
)

// Undo makes a new commit that takes back an earlier one and keeps later
// changes. It removes no note and no file. Where a later change collides it
// refuses, with the code Conflict.
func (b *Board) Undo(ctx context.Context, call Call, req UndoRequest) (Undone, error) {
	s, v, err := b.look(ctx, call, access.Read|access.Write)
	if err != nil {
		return Undone{}, err
	}
	return rescue.Undo(ctx, s, v, req)
}
