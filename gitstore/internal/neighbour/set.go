package neighbour

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/proposal"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Set is a clone's heads at one moment, as one worktree finds them.
type Set struct {
	// Proposals are in the order of their names.
	Proposals []Proposal
	proposed  map[string]proposal.Edit
	closed    []string

	archive  *archive.Archive
	copies   *copies
	tips     []tip
	at       git.Head // this worktree's HEAD
	ownTasks git.OID

	// defaults are the default branch and its upstream, or with standIn the one head in their place.
	defaults []*head
	standIn  bool
	// others are the other worktrees, and the local and fetched branches that have changed a task.
	others []*head
	own    *head // among those; nil before the first commit

	// contested has the tasks that may be shown otherwise than this checkout's committed file has them. Each
	// maps to the other heads that have changed it.
	contested map[string][]*head
	// lagging has those of them whose fields may be shown as the default branch or their home has them.
	lagging map[string]bool
	rewinds map[git.OID]map[string][]overlay.Rewind // by commit and task
	trees   sync.Map                                // archive.Tree by id

	mu       sync.Mutex
	problems []schema.Problem
}

type head struct {
	tip
	*fork
	order int
	own   bool
	// passing marks a HEAD in the middle of a rebase or bisection. It has no say: the worktree stands for where that started.
	passing bool
}

// headsOf lists the heads, and sets s.own. detached is this worktree's name while it is on no branch.
func (s *Set) headsOf(detached string) []*head {
	name := cmp.Or(strings.TrimPrefix(s.at.Ref, heads), detached)
	list, all := make([]*head, len(s.tips)), make([]head, len(s.tips))
	for i, t := range s.tips {
		all[i] = head{tip: t, order: i}
		list[i] = &all[i]
		if t.name == name && t.role != fetched && s.at.Commit != "" && (s.at.Ref != "" || t.commit == s.at.Commit) {
			s.own = list[i]
			s.own.own, s.own.commit, s.own.role = true, s.at.Commit, min(t.role, worktree) // as read together with the files
		}
	}
	if s.own == nil && s.at.Commit != "" && len(list) > 0 {
		s.own = &head{tip: tip{name: "HEAD", commit: s.at.Commit, role: worktree}, order: len(list), own: true, passing: true}
		list = append(list, s.own)
	}
	return list
}

func (s *Set) findContested(found map[git.OID][]rewind) error {
	s.lagging = map[string]bool{}
	contest := func(id string) { s.contested[id], s.lagging[id] = slices.Clip(s.contested[id]), true }
	s.rewinds = map[git.OID]map[string][]overlay.Rewind{}
	for _, h := range slices.Concat(s.defaults, s.others) {
		speaksHere := s.speaksHere(h)
		for id, c := range h.changes {
			if h.role == fetched && c.Old == nil && !s.isKnown(id) {
				continue // a fetched branch brings no tasks of its own
			}
			if !speaksHere {
				s.contested[id] = append(s.contested[id], h)
			} else if h.passing || h.bases == nil {
				contest(id)
			}
		}
		for _, id := range h.backward {
			contest(id)
		}
		if !speaksHere && h.role != fetched {
			for _, id := range h.reshaped {
				contest(id)
			}
		}
		for _, commit := range slices.Concat(h.rewinds, h.behind) {
			if s.rewinds[commit] == nil {
				s.rewinds[commit] = byTask(found[commit])
			}
		}
		for i := 0; speaksHere && i < len(h.behind); i++ {
			for id := range s.rewinds[h.behind[i]] {
				contest(id)
			}
		}
	}
	for id, c := range s.proposed {
		if cmp.Or(c.New, c.Old).Kind == layout.Task {
			contest(id)
		}
	}
	// What this checkout lacks of the default branch, and what that lacks of its upstream.
	upstream := s.defaults[len(s.defaults)-1]
	for _, lag := range [][2]git.OID{{s.ownBase(), s.defaults[0].tasks}, {upstream.baseTasks, upstream.tasks}} {
		if err := s.differing(lag[0], lag[1], contest); err != nil {
			return err
		}
	}
	return nil
}

// isKnown reports whether this checkout, the default branch or one of the local heads has a task. Those must
// have been entered in s.contested.
func (s *Set) isKnown(id string) bool {
	has := func(h *head) bool { return s.find(h.name, h.tasks, id) != nil }
	return s.Disputed(id) || s.find("HEAD", s.ownTasks, id) != nil || slices.ContainsFunc(s.defaults, has)
}

// differing calls found for each task whose files differ between two tasks folders.
func (s *Set) differing(a, b git.OID, found func(id string)) error {
	changes, err := s.archive.Changes(a, b, layout.IsTask)
	for id := range changes {
		found(id)
	}
	return err
}

// speaksHere reports whether h enters the rule for every task, and not only for those that it has changed.
func (s *Set) speaksHere(h *head) bool { return h.own || slices.Contains(s.defaults, h) }

// baseless reports whether h has no base, so that all its tasks count as new.
func (h *head) baseless() bool { return h.bases == nil && h.baseTasks != h.tasks }

func byTask(rewinds []rewind) map[string][]overlay.Rewind {
	tasks := map[string][]overlay.Rewind{}
	for _, r := range rewinds {
		tasks[r.task] = append(tasks[r.task], r.Rewind)
	}
	return tasks
}

// leads reports whether this checkout is on the default branch, or on the head in its place.
func (s *Set) leads() bool { return len(s.defaults) == 0 || s.own == s.defaults[0] }

// ownBase is the tasks folder at this checkout's base.
func (s *Set) ownBase() git.OID {
	if s.own == nil || s.own.fork == nil || s.leads() {
		return s.ownTasks
	}
	return s.own.baseTasks
}

// room is how many parsed files it pays to keep: for each change, the head's, its base's and the default branch's.
func (s *Set) room() int {
	room := 64
	for _, heads := range s.contested {
		room += 3 * max(len(heads), 1)
	}
	return room
}

func (s *Set) failed(name string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := name + " could not be read"
	if !slices.ContainsFunc(s.problems, func(p schema.Problem) bool { return strings.HasPrefix(p.Message, start) }) {
		s.problems = append(s.problems, schema.Problem{Kind: "neighbour", Warning: true, Message: fmt.Sprintf("%s, so its tasks are not shown: %v", start, err)})
	}
}

// Problems names the heads that could not be read.
func (s *Set) Problems() []schema.Problem {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.problems)
}

// Revision differs for two Sets unless their heads are the same.
func (s *Set) Revision() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, s.at, s.tips)))
}

// Tree is a head's tasks folder.
type Tree struct {
	Name          string
	Commit, Tasks git.OID
	// Base is the folder as it was where the head left the default branch, or that its upstream.
	Base git.OID
	// Ahead, of the default branch, means that it has changes in the folder that its upstream lacks.
	Ahead bool
	// Rewound, of the default branch, means that a commit which its upstream lacks has taken a state back.
	// That counts even where the files end up as they were.
	Rewound bool
}

// Defaults returns the default branch and what a git host merges into: its upstream if
// it has one. Their names are "" if there is none, and their folders then those of the first head.
func (s *Set) Defaults() (local, host Tree) {
	for _, h := range s.defaults {
		host = Tree{Name: h.name, Commit: h.commit, Tasks: h.tasks, Base: h.baseTasks}
		if len(s.defaults) == 2 {
			host.Ahead, host.Rewound = h.tasks != h.baseTasks, len(h.rewinds) > 0
		}
		if s.standIn {
			host.Name = ""
		}
		if h.role != upstream {
			local = host
		}
	}
	return local, host
}

// Own returns this checkout's head.
func (s *Set) Own() Tree { return Tree{Commit: s.at.Commit, Tasks: s.ownTasks, Base: s.ownBase()} }

// Branch is a local or fetched branch that has changed some task since its base.
type Branch struct {
	Name string
	// LocalName is Name without the remote of a fetched branch.
	LocalName string
	Fetched   bool
	// Changed yields the ids of those tasks, in no order.
	Changed iter.Seq[string]
	// Read returns the branch's file of one of them, or nil if it has none that can be read.
	Read func(id string) *record.Record
}

// Branches yields the heads that have changed a task, but for the default branch and its upstream.
func (s *Set) Branches() iter.Seq[Branch] {
	return func(yield func(Branch) bool) {
		for _, h := range s.others {
			read := func(id string) *record.Record {
				r, _ := s.archive.Read(h.changes[id].New...)
				return r
			}
			if len(h.changes) > 0 && !h.passing && !yield(Branch{h.name, h.localName(), h.role == fetched, maps.Keys(h.changes), read}) {
				return
			}
		}
	}
}

// TipOf returns the commit of the head with a name, or "".
func (s *Set) TipOf(name string) git.OID {
	if i := slices.IndexFunc(s.tips, func(t tip) bool { return t.name == name }); i >= 0 {
		return s.tips[i].commit
	}
	return ""
}

// BaseOf returns the commit at which a side head left the default branch, or "".
func (s *Set) BaseOf(name string) git.OID {
	if i := slices.IndexFunc(s.others, func(h *head) bool { return h.name == name }); i >= 0 {
		return cmp.Or(s.others[i].bases...)
	}
	return ""
}

// BaseTasksOf returns the tasks folder that a side head's base has, or "".
func (s *Set) BaseTasksOf(name string) git.OID {
	if i := slices.IndexFunc(s.others, func(h *head) bool { return h.name == name }); i >= 0 {
		return s.others[i].baseTasks
	}
	return ""
}

// ChangedHere reports whether this checkout's commits have changed a task since its base.
func (s *Set) ChangedHere(id string) bool {
	if s.own == nil || s.own.fork == nil || s.leads() {
		return false
	}
	_, changed := s.own.changes[id]
	return changed
}

// HasBranch reports whether a local branch exists.
func (s *Set) HasBranch(name string) bool {
	return slices.ContainsFunc(s.tips, func(t tip) bool { return t.name == name && t.role.isLocal() })
}
