package index

import (
	"slices"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
)

// The methods here say how the files differ from the tree that HEAD has.

// IsEdited reports whether the task with this id has an uncommitted change, which may be its removal.
func (f *Files) IsEdited(id string) bool {
	return slices.ContainsFunc(f.of(id), func(e entry) bool { return e.isEdited() && layout.IsTask(e.file) })
}

// Committed returns the blob that HEAD has for a record's file, or "".
func (f *Files) Committed(r *record.Record) git.OID {
	if !wanted(r.File) {
		e, _ := f.disk.repo.Lookup(f.tree, r.File) // what cannot be read is not there
		return e.ID
	}
	return f.at(r.File).committed
}

// Edits lists the files that have uncommitted changes, in order of id.
func (f *Files) Edits() (edits []git.FileDiff) {
	for _, id := range f.mayHave(edited) {
		for _, e := range f.of(id) {
			if e.isEdited() {
				edits = append(edits, git.FileDiff{Path: e.file, Old: e.committed, New: e.blob})
			}
		}
	}
	return edits
}

// Missing lists the files that HEAD has and the worktree lacks, but for those that were only moved.
func (f *Files) Missing() (missing []string) {
	for _, edit := range f.Edits() {
		if layout.Of(edit.Path).Kind != layout.Other && !slices.ContainsFunc(f.of(idOf(edit.Path)), entry.present) {
			missing = append(missing, edit.Path)
		}
	}
	return missing
}

// AllMissing reports whether HEAD has files, and the worktree has none at all.
func (f *Files) AllMissing() bool {
	return f.Missing() != nil && !slices.ContainsFunc(f.IDs(""), func(id string) bool { return slices.ContainsFunc(f.of(id), entry.present) })
}
