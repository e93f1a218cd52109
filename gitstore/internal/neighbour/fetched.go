package neighbour

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// A clone may have thousands of fetched branches, of which few have anything to say: most change no task, or
// have been squashed. They are compared with the default branch's upstream alone, so that they need another look
// only after a fetch or a push.

// fetchedForks is what is known of the fetched branches.
type fetchedForks struct {
	// key stands for the branches and the upstream's commit, as they were at the last look.
	key string
	// telling has those that then had something to say, with only the changes that the upstream lacked.
	telling trunk
	// all has the fork of each one. It is read from the saved cache only when the key has changed.
	all func() trunk
	// saved is all as the saved cache has it, or "" if that is out of date.
	saved codec.Part
}

// compareFetched adds to s those of some fetched heads that have something to say.
func (t *Tracker) compareFetched(s *Set, heads []*head) error {
	t.load()
	upstream := s.defaults[len(s.defaults)-1]
	if key := keyOf(upstream, heads); key != t.fetched.key {
		if err := t.lookAtFetched(s, upstream, heads, key); err != nil {
			return err
		}
	}
	for _, h := range heads {
		if h.fork = t.fetched.telling.forks[h.name]; h.fork != nil {
			s.others = append(s.others, h)
		}
	}
	return nil
}

func keyOf(upstream *head, heads []*head) string {
	text := make([]byte, 0, 64*len(heads))
	text = append(text, upstream.commit...)
	for _, h := range heads {
		text = append(append(append(text, h.name...), 0), h.commit...)
	}
	sum := sha256.Sum256(text)
	return string(sum[:])
}

func (t *Tracker) lookAtFetched(s *Set, upstream *head, heads []*head, key string) error {
	m, err := t.startMove(t.fetched.all(), []git.OID{upstream.commit})
	if err != nil {
		return err
	}
	landed, err := t.archive.Tree(upstream.tasks)
	if err != nil {
		return err
	}
	telling := trunk{forks: map[string]*fork{}}
	for _, h := range heads {
		f, err := m.fork(h)
		if err == nil && f.bases != nil {
			f, err = t.withoutLanded(f, landed)
		}
		if err != nil {
			s.failed(h.name, err)
			key = "" // so that the next call tries again
		} else if f.bases != nil && len(f.changes) > 0 {
			telling.forks[h.name] = f
		}
	}
	all := m.to
	t.fetched = fetchedForks{key: key, telling: telling, all: func() trunk { return all }}
	return nil
}

// withoutLanded returns a copy of f without the changes that can add nothing to those of the upstream.
func (t *Tracker) withoutLanded(f *fork, landed archive.Tree) (*fork, error) {
	rest := *f
	rest.changes = maps.Clone(f.changes)
	for id, c := range f.changes {
		has, err := t.hasAllOf(landed.Find(id, layout.Task), c)
		if err != nil {
			return nil, err
		} else if has {
			delete(rest.changes, id)
		}
	}
	rest.backward = slices.DeleteFunc(slices.Clone(f.backward), func(id string) bool { _, stays := rest.changes[id]; return !stays })
	return &rest, nil
}

// hasAllOf reports whether some files have the notes of a change, and have had its state.
func (t *Tracker) hasAllOf(files []archive.File, c archive.Change) (bool, error) {
	if slices.Equal(files, c.New) || files == nil {
		return files != nil || c.New == nil, nil
	}
	landed, landedErr := t.copies.read(files, nil)
	base, baseErr := t.copies.read(c.Old, nil)
	theirs, err := t.copies.read(c.New, nil)
	if err = cmp.Or(err, landedErr, baseErr); err != nil || landed.Task == nil || theirs.Task == nil {
		return theirs.Task == nil, err
	}
	unchanged := base.Task != nil && base.State.Equal(theirs.State)
	goneOn := landed.Since.After(theirs.Since) && landed.Version > theirs.Version && !landed.SentBack()
	hadState := unchanged || goneOn || landed.State.Equal(theirs.State)
	return hadState && schema.NewNotes(landed.Notes, theirs.Notes) == nil, nil
}
