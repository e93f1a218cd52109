package history

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// RemoteBranches lists, by their short names, the remote-tracking branches with the latest commits. What cannot be read is left out.
func (h *History) RemoteBranches(limit int) []git.Ref {
	refs, _ := h.Repo.Refs("refs/remotes/")
	refs = slices.DeleteFunc(refs, func(ref git.Ref) bool { return ref.Target != "" })
	times := map[git.OID]time.Time{}
	for i, ref := range refs {
		refs[i].Name = strings.TrimPrefix(ref.Name, "refs/remotes/")
		if len(refs) > 2 {
			c, _ := h.Repo.ReadCommit(ref.Commit)
			times[ref.Commit] = cmp.Or(c, new(git.Commit)).Time
		}
	}
	slices.SortStableFunc(refs, func(a, b git.Ref) int { return times[b.Commit].Compare(times[a.Commit]) })
	return refs[:min(len(refs), limit)]
}

// TasksIn yields the tasks outside the trash whose files a commit has otherwise than base: those that are not known, and those that may be held.
func (h *History) TasksIn(commit, base git.OID, known func(id string) bool) iter.Seq[*schema.Task] {
	return func(yield func(*schema.Task) bool) {
		theirs, _ := h.TasksOf(commit)
		ours, _ := h.TasksOf(base)
		changes, _ := h.Repo.Diff(ours, theirs)
		for _, c := range changes {
			if place := layout.Of(c.Path); c.New == "" || place.Kind != layout.Task || place.Trashed || known(place.ID) && !h.mayBeHeld(c.New) {
				continue
			}
			if r, _ := h.Parse(archive.File{Path: c.Path, ID: c.New}); r != nil && r.Task != nil && !yield(r.Task) {
				return
			}
		}
	}
}

// mayBeHeld costs far less than parsing. Only Baton's own takes count, and it spells them so.
func (h *History) mayBeHeld(blob git.OID) bool {
	data, _ := h.Repo.ReadBlob(blob, schema.MaxFile)
	return bytes.Contains(data, []byte(schema.InProgress))
}
