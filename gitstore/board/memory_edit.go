package board

import (
	"cmp"
	"context"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/repopath"
	"baton/gitstore/internal/search"
	"baton/schema"
	"baton/schema/phrase"
)

// MemoryFilter picks memories. What is empty does not narrow.
type MemoryFilter struct {
	// Search is words that must all occur.
	Search string
	Kind   string
	Paths  []string
}

// Memories lists the memories outside the trash, newest first.
func (b *Board) Memories(ctx context.Context, call Call, f MemoryFilter) ([]*schema.Memory, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return nil, err
	}
	kind, err := schema.ParseMemoryKind(f.Kind)
	if err != nil {
		return nil, answer.BadField("kind", err)
	}
	paths, err := view.ReadPaths(v.Snap.Root(), f.Paths)
	query := search.Exact(f.Search)
	return slices.DeleteFunc(v.Memories(), func(m *schema.Memory) bool {
		fits := func(p string) bool { return repopath.OverlapsAny(p, paths) }
		return f.Kind != "" && m.Kind != kind || len(paths) > 0 && !slices.ContainsFunc(m.Paths, fits) ||
			!query.Matches(query.Text(&schema.Task{Description: m.Content, Labels: m.Paths}), m.ID)
	}), err
}

// Memory returns one memory, which may be in the trash.
func (b *Board) Memory(ctx context.Context, call Call, id string) (Remembered, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Remembered{}, err
	}
	r, err := v.FindMemory("id", id)
	if err != nil {
		return Remembered{}, err
	}
	return Remembered{Memory: v.Memory(r.Memory), File: r.Path(), Deleted: r.Trashed}, nil
}

// MemoryEdit changes the parts of a memory that it gives.
type MemoryEdit struct {
	ID            string
	Content, Kind string
	// Paths, unless nil, replace the memory's.
	Paths []string
	// Base, if set, must still be its content.
	Base string
}

// EditMemory changes a memory in place.
func (b *Board) EditMemory(ctx context.Context, call Call, req MemoryEdit) (Remembered, error) {
	return b.writeMemory(ctx, call, func(c *change.Change) (*schema.Memory, error) {
		r, err := c.FindMemory("id", req.ID)
		if err != nil {
			return nil, err
		} else if r.Trashed {
			return nil, answer.Errorf(NotFound, "id", "%s is in the trash; restore it first", r.Memory.ID)
		}
		m := *r.Memory
		given, err := readMemory(c, RememberRequest{Content: cmp.Or(phrase.UnlessBlank(req.Content), m.Content), Kind: cmp.Or(req.Kind, string(m.Kind)), Paths: req.Paths})
		if err = cmp.Or(err, c.RequireChange(m.Project)); err != nil {
			return nil, err
		} else if req.Base != "" && req.Base != c.Snap.Secrets().From(m.Content) {
			return nil, answer.Errorf(Conflict, "content", "someone else changed %s meanwhile; `baton show %[1]s` has their text", m.ID)
		}
		m.Content, m.Kind = given.Content, given.Kind
		if req.Paths != nil {
			m.Paths = given.Paths
		}
		if m.Content == r.Memory.Content && m.Kind == r.Memory.Kind && slices.Equal(m.Paths, r.Memory.Paths) {
			return &m, nil
		}
		c.Describe("edit", "", &schema.Task{ID: m.ID, Title: change.MemoryTitle})
		return &m, c.PutMemory(&m)
	})
}
