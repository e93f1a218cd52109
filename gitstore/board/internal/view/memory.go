package view

import (
	"cmp"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/repopath"
	"baton/schema"
	"baton/schema/phrase"
)

// FindMemory is Find for a memory. A shortened id that a task begins with too fits neither.
func (v *View) FindMemory(field, id string) (*record.Record, error) {
	id = strings.TrimSpace(id)
	if r := v.Snap.Memory(id); r != nil && v.Sees(r.Memory.Project) && v.Snap.Task(id) == nil {
		return r, nil
	}
	var living, deleted []string
	for r := range v.Snap.Memories() {
		switch {
		case id == "" || !v.Prefixes || !v.MayRead() || v.Snap.Task(id) != nil || !v.Sees(r.Memory.Project) || !phrase.HasPrefixFold(r.Memory.ID, id):
		case r.Trashed:
			deleted = append(deleted, r.Memory.ID)
		default:
			living = append(living, r.Memory.ID)
		}
	}
	if living == nil {
		living = deleted
	}
	if living == nil {
		return nil, answer.Errorf(answer.NotFound, field, "there is no memory %q", phrase.Clip(id, 80))
	}
	if fits := slices.Sorted(slices.Values(append(living, v.WithPrefix(id)...))); len(fits) > 1 {
		err := answer.Errorf(answer.Invalid, field, "%q fits %s; give more of the id", id, phrase.Some(fits))
		err.Candidates = fits[:min(len(fits), 50)]
		return nil, err
	}
	r := v.Snap.Memory(living[0])
	if !(&schema.Task{ID: r.Memory.ID, CreatedAt: r.Memory.CreatedAt}).HasRandomID() {
		return nil, answer.Errorf(answer.NotFound, field, "there is no memory %q; if you mean %s, give that whole id", id, r.Memory.ID)
	}
	return r, nil
}

// Memories lists those that the caller sees, newest first.
func (v *View) Memories() []*schema.Memory {
	var list []*schema.Memory
	for r := range v.Snap.Memories() {
		if !r.Trashed && v.Sees(r.Memory.Project) {
			list = append(list, v.Snap.Secrets().FromMemory(r.Memory))
		}
	}
	slices.SortFunc(list, func(a, b *schema.Memory) int {
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return list
}

// MemoriesFor lists the memories about any of paths or tasks, newest first.
func (v *View) MemoriesFor(paths, tasks []string) []*schema.Memory {
	return slices.DeleteFunc(v.Memories(), func(m *schema.Memory) bool { return !IsAbout(m, paths, tasks) })
}

// IsAbout reports whether a memory concerns one of some paths or tasks.
func IsAbout(m *schema.Memory, paths, tasks []string) bool {
	return slices.Contains(tasks, m.Task) || slices.ContainsFunc(m.Paths, func(p string) bool { return repopath.OverlapsAny(p, paths) })
}
