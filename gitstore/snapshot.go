package gitstore

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"baton/gitstore/internal/cache"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/neighbour"
	"baton/schema"
)

// Snapshot is one checkout's files at one moment. It never changes.
type Snapshot struct {
	// Branch is "" on a detached HEAD.
	Branch string
	// Config is the zero value if the file is missing or cannot be read.
	Config schema.Config
	// Zone is the config's time zone, or nil.
	Zone *time.Location
	// Remote is from the default branch's config, not this checkout's.
	Remote Remote
	// Generation differs between the Snapshots of one Store.
	Generation uint64

	*tables
	partial    bool // tables lack most files
	repo       *git.Repo
	head       git.Head
	neighbours *neighbour.Set
	configFile *cache.File
	problems   []*Problem
	unreadable map[string]*Problem // by id
}

// Problem is a file that needs mending, or a neighbour that cannot be read.
type Problem struct {
	Path  string // relative to the top of the worktree; "" for a neighbour
	Line  int    // 0 if the fault has none
	Cause string
	// Doubled is the id that Path shares with other files. Unlike the other
	// faults it keeps nothing from being read.
	Doubled string
}

func (p *Problem) Error() string {
	switch {
	case p.Path == "":
		return p.Cause
	case p.Line > 0:
		return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Cause)
	}
	return p.Path + ": " + p.Cause
}

func problemOf(f *cache.File) *Problem {
	p := &Problem{Path: repoPath(f.Path), Cause: f.Err.Error()}
	if parse, ok := errors.AsType[*schema.ParseError](f.Err); ok {
		p.Line, p.Cause = parse.Line, parse.Cause
	}
	return p
}

func newSnapshot(repo *git.Repo, head git.Head, t *tables, set *neighbour.Set) (*Snapshot, error) {
	s := &Snapshot{Branch: branchOf(head), tables: t, repo: repo, head: head, neighbours: set, unreadable: map[string]*Problem{}}
	for _, f := range t.others {
		if f.Kind == layout.Config && (s.configFile == nil || f.Path == layout.ConfigFile) {
			s.configFile = f
		}
		if _, newer := errors.AsType[*schema.FormatError](f.Err); newer {
			return nil, fmt.Errorf("%s: %w", repoPath(f.Path), f.Err)
		}
		if f.Err != nil {
			p := problemOf(f)
			if s.problems = append(s.problems, p); f.HasRecord() {
				s.unreadable[f.ID] = p
			}
		}
	}
	for r := range t.doubled {
		var paths []string
		for _, f := range r.files[1:] {
			paths = append(paths, repoPath(f.Path))
		}
		cause := "has the same id as " + strings.Join(paths, " and ") + "; they read as one, and the next change leaves one file"
		s.problems = append(s.problems, &Problem{Path: r.Path(), Cause: cause, Doubled: r.files[0].ID})
	}
	for _, fault := range set.Faults {
		s.problems = append(s.problems, &Problem{Cause: fault})
	}
	slices.SortFunc(s.problems, func(a, b *Problem) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Cause, b.Cause)) })

	if f := s.configFile; f != nil && f.Err == nil {
		if s.Config = *f.Config; s.Config.Timezone != "" {
			s.Zone, _ = schema.LoadZone(s.Config.Timezone) // parsing has checked it
		}
	}
	return s, nil
}

// Task returns the task with this id, which may be in the trash, or nil.
func (s *Snapshot) Task(id string) *Record { return s.tasks.get(id) }

// Tasks yields every task, those in the trash too, in no order.
func (s *Snapshot) Tasks() iter.Seq[*Record] { return s.tasks.all() }

// LinkedTo yields the tasks, those in the trash too, that depend on id or have it as their parent.
func (s *Snapshot) LinkedTo(id string) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		bit := linkBit(id)
		for r := range s.tasks.all() {
			if r.links&bit != 0 && (r.Task.Parent == id || slices.Contains(r.Task.DependsOn, id)) && !yield(r) {
				return
			}
		}
	}
}

// Memory returns the memory with this id, which may be in the trash, or nil.
func (s *Snapshot) Memory(id string) *Record { return s.memories.get(id) }

// Memories yields every memory, those in the trash too, in no order.
func (s *Snapshot) Memories() iter.Seq[*Record] { return s.memories.all() }

// Deletions yields the deletion log, in no order.
func (s *Snapshot) Deletions() iter.Seq[*schema.Deletion] {
	return func(yield func(*schema.Deletion) bool) {
		for _, f := range s.others {
			if f.Err == nil && f.Kind == layout.Deletion && !yield(f.Deletion) {
				return
			}
		}
	}
}

// Problems lists what needs mending, by path.
func (s *Snapshot) Problems() []*Problem { return s.problems }

// Unreadable returns the fault of a file with this id that cannot be read, or nil.
func (s *Snapshot) Unreadable(id string) *Problem { return s.unreadable[id] }
