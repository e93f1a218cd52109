package neighbour

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/proposal"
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
	// others are the other worktrees, and the branches that have changed a task.
	others []*head
	own    *head // among those; nil before the first commit

	// contested has the tasks that may be shown otherwise than this checkout's committed file has them. Each
	// maps to the other heads that have changed it.
	contested map[string][]*head
	// lagging has those of them in which the default branch may differ from this checkout's base.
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
	list := make([]*head, len(s.tips))
	for i, t := range s.tips {
		list[i] = &head{tip: t, order: i}
		if t.name == name && s.at.Commit != "" && (s.at.Ref != "" || t.commit == s.at.Commit) {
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
		for id := range h.changes {
			if !speaksHere {
				s.contested[id] = append(s.contested[id], h)
			} else if h.passing || h.bases == nil {
				contest(id)
			}
		}
		for _, id := range h.backward {
			contest(id)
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
func (s *Set) Revision() string { return fmt.Sprintf("%x", fmt.Sprint(s.at, s.tips)) }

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

// Worktrees lists the other worktrees that are not on the default branch.
func (s *Set) Worktrees() (trees []Tree) {
	for _, h := range s.others {
		if h.role == worktree && !h.own {
			trees = append(trees, Tree{Name: h.name, Commit: h.commit, Tasks: h.tasks})
		}
	}
	return trees
}

// HasBranch reports whether a local branch exists.
func (s *Set) HasBranch(name string) bool {
	return slices.ContainsFunc(s.tips, func(t tip) bool { return t.name == name && t.role != upstream })
}
