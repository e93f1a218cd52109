package neighbour

import (
	"cmp"
	"slices"
)

// Since calls changed for each task whose Input may not be what it was in old. It reports false if any may have changed.
func (s *Set) Since(old *Set, changed func(id string)) bool {
	if s.Problems() != nil || old.Problems() != nil {
		return false
	}
	for _, set := range []*Set{old, s} {
		for id := range set.proposed {
			changed(id)
		}
	}
	pairs := map[string][2]*head{}
	for i, set := range []*Set{old, s} {
		for _, h := range slices.Concat(set.defaults, set.others) {
			pair := pairs[h.name]
			pair[i] = h
			pairs[h.name] = pair
		}
	}
	for _, pair := range pairs {
		was, is := pair[0], pair[1]
		alike := was != nil && is != nil && was.alike(is) && old.speaksHere(was) == s.speaksHere(is)
		if alike && s.speaksHere(is) {
			if cmp.Or(s.differing(was.tasks, is.tasks, changed), s.differing(was.baseTasks, is.baseTasks, changed)) != nil {
				return false
			}
		} else if !alike || was.tasks != is.tasks || was.baseTasks != is.baseTasks {
			if !old.allChanges(was, changed) || !s.allChanges(is, changed) {
				return false
			}
		}
	}
	return s.standIn == old.standIn
}

// allChanges calls changed for each task that h, which may be nil, has changed. It reports whether h bears on no other.
func (s *Set) allChanges(h *head, changed func(id string)) bool {
	if h == nil {
		return true
	}
	for id := range h.changes {
		changed(id)
	}
	return !s.speaksHere(h)
}

// alike reports whether two heads differ in nothing but their files.
func (h *head) alike(o *head) bool {
	return h.role == o.role && h.own == o.own && h.baseless() == o.baseless() && slices.Equal(h.rewinds, o.rewinds) && slices.Equal(h.behind, o.behind)
}
