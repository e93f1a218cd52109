package board

import (
	"context"

	"baton/gitstore/board/internal/trace"
)

// Explained is the tasks behind some code, and Behind one of them.
type (
	Explained = trace.Explained
	Behind    = trace.Behind
)

// CutLines parts a place into its path and the rest, which is "" or begins with a colon.
func CutLines(place string) (path, lines string) { return trace.CutLines(place) }

// Why gives the tasks behind a place: a file, a folder, FILE:LINE or FILE:FIRST-LAST.
func (b *Board) Why(ctx context.Context, call Call, place string) (Explained, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Explained{}, err
	}
	return trace.Explain(ctx, v, place)
}
