package history

import (
	"slices"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
)

// A merge that takes one side's file leaves the other side's versions in the branch's history, though nothing
// that the branch has now comes from them. So ends a conflict that is settled with `git rm` or `--ours`.

// findDropped adds a trail for each line of versions that a merge has so ended, and returns their blobs.
func (h *History) findDropped(found *Salvage, own []sighting, head git.Head) (map[git.OID]bool, error) {
	tree, err := h.treeAt(head.Commit)
	if err != nil {
		return nil, err
	}
	byID := map[string][]sighting{}
	for _, seen := range own {
		byID[seen.id] = append(byID[seen.id], seen)
	}
	dropped := map[git.OID]bool{}
	for id, versions := range byID {
		if len(versions) == 1 {
			continue
		}
		for _, line := range deadEnds(versions, tree.Find(id, layout.Task, layout.Memory)) {
			trail, err := h.trailAlong(id, line)
			if err != nil {
				return nil, err
			} else if trail == nil || trail.Versions == nil {
				continue
			}
			found.Trails[id] = append(found.Trails[id], *trail)
			for _, seen := range line {
				dropped[seen.file.ID] = true
			}
		}
	}
	return dropped, nil
}

// deadEnds finds the versions of a task's file that a merge has dropped. It follows each version to the one
// that replaced it, and returns the chains that end neither in one of files nor in a removal. versions is
// newest first. The chains, and the versions in each, are oldest first.
func deadEnds(versions []sighting, files []archive.File) (lines [][]sighting) {
	lives := map[git.OID]bool{}
	for _, file := range files {
		lives[file.ID] = true
	}
	continued := map[git.OID]int{} // by the blob that comes before, the position of a line
	for _, seen := range versions {
		if seen.isRemoval() && !seen.merge || lives[seen.file.ID] {
			for _, blob := range seen.before {
				lives[blob] = true
			}
		} else if !seen.isRemoval() {
			at, isPart := continued[seen.file.ID]
			if !isPart {
				at, lines = len(lines), append(lines, nil)
			}
			lines[at] = append(lines[at], seen)
			for _, blob := range seen.before {
				continued[blob] = at
			}
		}
	}
	for _, line := range lines {
		slices.Reverse(line)
	}
	slices.Reverse(lines)
	return lines
}

func (h *History) trailAlong(id string, line []sighting) (*Trail, error) {
	trails := map[string]*Trail{}
	for _, seen := range line {
		rev, err := h.revision(seen.commit, id)
		if err == nil {
			err = extend(trails, rev)
		}
		if err != nil {
			return nil, err
		}
		if trail := trails[id]; trail != nil {
			trail.Where, trail.Knows = "merge", rev.Knows
		}
	}
	return trails[id], nil
}
