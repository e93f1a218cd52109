package board

import (
	"cmp"
	"context"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/importer"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// ExportRequest says what to export besides the tasks outside the trash.
type ExportRequest struct{ Trash, Memories bool }

// Dump is a board, or one project of it, oldest first.
type Dump struct {
	Items    []Item
	Memories []importer.IncomingMemory
	// Texts has, by id, the whole file of each that has comments or keys which Baton does not know.
	Texts map[string]string
	// LeftOut lists the files of tasks and memories that cannot be read.
	LeftOut  []string
	Warnings []string
}

// Export returns every task that the caller sees, as a list shows it.
func (b *Board) Export(ctx context.Context, call Call, req ExportRequest) (Dump, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Dump{}, err
	}
	dump := Dump{Texts: map[string]string{}, Warnings: v.Problems()}
	for r := range v.Snap.All() {
		wanted := r.HasRecord() && (req.Memories || r.Kind == layout.Task) && (req.Trash || !r.Trashed)
		if r.Err != nil && wanted && !v.Confined() {
			dump.LeftOut = append(dump.LeftOut, r.Path())
		}
	}
	for e := range v.Visible() {
		if e.Deleted && !req.Trash {
			continue
		}
		dump.Items = append(dump.Items, v.Item(e))
		// The text would show a confined caller the links that are hidden from it.
		if e.Annotated && !v.Confined() {
			text, err := v.Text(e)
			if err != nil {
				return Dump{}, answer.AsError(err)
			}
			dump.Texts[e.ID] = string(schema.AsUTF8(text))
		}
	}
	slices.SortFunc(dump.Items, func(a, b Item) int { return schema.ByAge(a.Task, b.Task) })
	for r := range v.Snap.Memories() {
		m := importer.IncomingMemory{Memory: *v.Memory(r.Memory)}
		if r.Trashed {
			m.Deleted = v.Deletions()[m.ID].Deleted()
		}
		if req.Memories && v.Sees(m.Project) && (!r.Trashed || req.Trash) {
			dump.Memories = append(dump.Memories, m)
			if text, _ := v.FileText(r); schema.IsAnnotatedMemory(text) {
				dump.Texts[m.ID] = string(schema.AsUTF8(text))
			}
		}
	}
	slices.SortFunc(dump.Memories, func(a, b importer.IncomingMemory) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return dump, nil
}
