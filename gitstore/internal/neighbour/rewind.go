package neighbour

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
)

// A branch that is squashed and then reverted leaves no trace in a diff: one side
// has a state, and the other looks as if it had never had it. Only the commits in
// between show that it did. So each is examined, once for the whole clone.

// rewind is what one commit did to one task.
type rewind struct {
	task string
	overlay.Rewind
	// from has the files with the state, if that has a reason. The saved cache names them instead
	// of keeping the text, which may have been redacted since.
	from []archive.File
}

// rewinds finds the commits that have any.
type rewinds struct {
	archive *archive.Archive
	found   map[git.OID][]rewind
	// saved and fresh have the keys of the commits that were examined. saved is sorted, and lies end to end.
	saved func() string
	fresh map[string]bool
}

const keySize = 8 // bytes of a commit's id

func (x *rewinds) examined(commit git.OID) bool {
	key := string(commit[:keySize])
	if x.fresh[key] {
		return true
	}
	saved := x.saved()
	_, ok := sort.Find(len(saved)/keySize, func(i int) int { return strings.Compare(key, saved[i*keySize:][:keySize]) })
	return ok
}

// among returns those of commits, which are loaded, that have rewinds.
func (x *rewinds) among(commits []*node) (ids []git.OID, err error) {
	for _, n := range commits {
		if len(n.parents) > 0 && !x.examined(n.id) { // a shallow clone's first commit may get parents later
			found, err := x.examine(n)
			if err != nil {
				return nil, err
			}
			x.fresh[string(n.id[:keySize])] = true
			if found != nil {
				x.found[n.id] = found
			}
		}
		if x.found[n.id] != nil {
			ids = append(ids, n.id)
		}
	}
	return ids, nil
}

// examine finds the rewinds of one commit. A merge answers only for the files that it did not take from a parent as they were.
func (x *rewinds) examine(n *node) (found []rewind, err error) {
	trees := make([]git.OID, 1+len(n.parents))
	for i, commit := range append([]git.OID{n.id}, idsOf(n.parents)...) {
		if trees[i], err = x.archive.TasksOf(commit); err != nil || i > 0 && trees[i] == trees[0] {
			return nil, err
		}
	}
	byParent := make([]map[string]archive.Change, len(n.parents))
	for i := range byParent {
		if byParent[i], err = changesBetween(x.archive, trees[i+1], trees[0], false); err != nil {
			return nil, err
		}
	}
	for id := range byParent[0] {
		if slices.ContainsFunc(byParent, func(changes map[string]archive.Change) bool { return changes[id].Old == nil }) {
			continue
		}
		for _, changes := range byParent {
			if found, err = x.appendRewinds(found, id, changes[id]); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

func (x *rewinds) appendRewinds(found []rewind, id string, c archive.Change) ([]rewind, error) {
	living := func(file archive.File) bool { return !layout.Of(file.Path).Trashed }
	if !slices.ContainsFunc(c.Old, living) && slices.ContainsFunc(c.New, living) {
		found = append(found, rewind{id, overlay.Rewind{Kind: overlay.Restored}, nil})
	}
	if slices.EqualFunc(c.Old, c.New, func(a, b archive.File) bool { return a.ID == b.ID }) {
		return found, nil // it only moved
	}
	old, oldErr := x.archive.Read(c.Old...)
	now, nowErr := x.archive.Read(c.New...)
	if r, ok := rewindOf(copyOf(old), copyOf(now)); ok && r.State.Reason != "" {
		found = append(found, rewind{id, r, c.Old})
	} else if ok {
		found = append(found, rewind{id, r, nil})
	}
	return found, cmp.Or(oldErr, nowErr)
}

// rewindOf reports whether the step from old to now loses a state without giving a later one.
func rewindOf(old, now overlay.Copy) (overlay.Rewind, bool) {
	switch {
	case old.Task == nil:
		return overlay.Rewind{}, false
	case now.Task == nil:
		return overlay.Rewind{Kind: overlay.Removed, State: old.State}, true
	}
	return overlay.Rewind{Kind: overlay.Replaced, State: old.State}, !now.Since.After(old.Since) && !now.State.Equal(old.State)
}
