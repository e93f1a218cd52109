package neighbour

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/index"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/record"
)

// Contested lists the tasks that may be shown otherwise than this checkout's file has them. For every other
// task the file is the whole answer, so the cost follows the differences between heads and not the size of the
// board.
func (s *Set) Contested(files *index.Files) []string {
	return slices.AppendSeq(s.editedTasks(files), s.Disputes())
}

// Reshaped lists the contested tasks whose fields, such as title or parent, may differ from this checkout's
// file. For the other contested tasks only the state and the notes can differ.
func (s *Set) Reshaped(files *index.Files) []string {
	ids := s.editedTasks(files)
	for id := range s.contested {
		if s.lagging[id] || files.Task(id) == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// Contests reports whether Contested has id.
func (s *Set) Contests(files *index.Files, id string) bool {
	return s.Disputed(id) || !s.leads() && files.IsEdited(id)
}

// Disputed reports whether the heads' commits differ about id.
func (s *Set) Disputed(id string) bool {
	_, ok := s.contested[id]
	return ok
}

// Disputes yields the ids for which Disputed holds.
func (s *Set) Disputes() iter.Seq[string] { return maps.Keys(s.contested) }

// editedTasks lists the tasks with uncommitted changes, unless those are the default branch's own.
func (s *Set) editedTasks(files *index.Files) (ids []string) {
	if s.leads() {
		return nil
	}
	for _, edit := range files.Edits() {
		if place := layout.Of(edit.Path); place.Kind == layout.Task {
			ids = append(ids, place.ID)
		}
	}
	return ids
}

func (s *Set) tree(name string, tasks git.OID) archive.Tree {
	if tree, ok := s.trees.Load(tasks); ok {
		return tree.(archive.Tree)
	}
	tree, err := s.archive.Tree(tasks)
	if err != nil {
		s.failed(name, err)
	}
	s.trees.Store(tasks, tree)
	return tree
}

func (s *Set) find(name string, tasks git.OID, id string) []archive.File {
	return s.tree(name, tasks).Find(id, layout.Task)
}

// committed returns what the heads' commits say of one task. here, which may be nil,
// is this checkout's file, and only spares parsing it again.
func (s *Set) committed(id string, here *record.Record) (in overlay.Input) {
	read := func(name string, files []archive.File) overlay.Copy {
		c, err := s.copies.read(files, here)
		if err != nil {
			s.failed(name, err)
		}
		return c
	}
	headOf := func(h *head) overlay.Head {
		c, changed := h.changes[id]
		if !changed {
			c.New = s.find(h.name, h.tasks, id)
			c.Old = c.New
			if slices.Contains(s.defaults, h) && h.baseTasks != h.tasks {
				c.Old = s.find(h.name, h.baseTasks, id)
			}
		}
		if h.baseless() {
			c.Old = nil
		}
		return overlay.Head{
			Name: h.name, LocalName: h.localName(), Own: h.own, Fetched: h.role == fetched, Copy: read(h.name, c.New), Base: read(h.name, c.Old),
			Rewinds: s.rewindsIn(h.rewinds, id), Behind: s.rewindsIn(h.behind, id),
		}
	}
	for i, h := range s.defaults {
		in.Defaults = append(in.Defaults, headOf(h))
		if i == 0 {
			in.Defaults[0].Copy = s.withProposed(id, in.Defaults[0].Copy)
		}
		if h.own {
			in.Here, in.HereBase = in.Defaults[0].Copy, in.Defaults[0].Copy
		}
	}
	others := s.contested[id]
	if s.own != nil && s.own.fork != nil && !s.leads() {
		others = append(slices.Clip(others), s.own)
		slices.SortFunc(others, func(a, b *head) int { return cmp.Compare(a.order, b.order) })
	}
	for _, h := range others {
		theirs := headOf(h)
		if theirs.Own {
			in.Here, in.HereBase = theirs.Copy, theirs.Base
		}
		if theirs.Fetched {
			theirs.Behind = append(theirs.Behind, s.takenBackHere(h, id)...)
		}
		if !h.passing {
			in.Others = append(in.Others, theirs)
		}
	}
	return in
}

// takenBackHere lists the unpushed rewinds that void a fetched branch's state, as the upstream's do. Those are
// the local default branch's, and those of the local branch with its name.
func (s *Set) takenBackHere(pushed *head, id string) []overlay.Rewind {
	rewinds := s.rewindsIn(s.defaults[0].rewinds, id)
	for _, h := range s.others {
		if h.role == fetched { // these come after all local heads
			break
		}
		if h.name == pushed.localName() {
			rewinds = append(rewinds, s.rewindsIn(h.rewinds, id)...)
		}
	}
	return rewinds
}

func (s *Set) rewindsIn(commits []git.OID, id string) (rewinds []overlay.Rewind) {
	for _, commit := range commits {
		rewinds = append(rewinds, s.rewinds[commit][id]...)
	}
	return rewinds
}

// Input returns the rule's input for one task. With working, this checkout's file here,
// which is nil if there is none, counts as its head's next commit.
func (s *Set) Input(id string, here *record.Record, working bool) overlay.Input {
	in := s.committed(id, here)
	if working {
		s.commitFile(&in, copyOf(here))
	}
	if s.standIn && in.Defaults != nil { // it is a head like any other, and voids nothing
		first := in.Defaults[0]
		first.Base = overlay.Copy{}
		for i := range in.Others {
			first.Rewinds, in.Others[i].Behind = append(first.Rewinds, in.Others[i].Behind...), nil
		}
		in.Defaults, in.Others = nil, slices.Insert(in.Others, 0, first)
	}
	return in
}

// commitFile changes in as a commit of this checkout's file would.
func (s *Set) commitFile(in *overlay.Input, file overlay.Copy) {
	rewind, rewinds := rewindOf(in.Here, file)
	in.Here = file
	for _, heads := range [][]overlay.Head{in.Defaults, in.Others} {
		for i := range heads {
			h := &heads[i]
			if h.Own {
				h.Copy = file
			}
			if rewinds && h.Own {
				h.Rewinds = append(h.Rewinds, rewind)
			} else if rewinds && s.leads() {
				h.Behind = append(h.Behind, rewind)
			}
		}
	}
}
