package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/index"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/record"
	"baton/schema"
	"baton/schema/phrase"
)

// Snapshot is one checkout at one moment.
type Snapshot struct {
	Checkout
	*index.Files
	Heads *neighbour.Set
	// Branch is "" on a detached HEAD.
	Branch string
	// Config lacks the settings that cannot be read. A call that depends on one asks [Snapshot.Require] first.
	Config schema.Config
	// ConfigFile is nil if there is none.
	ConfigFile *record.Record
	// Zone is the config's time zone, or nil.
	Zone *time.Location
	// Remote is from the default branch's config, not this checkout's.
	Remote Remote
	// OnLongLived reports whether this checkout is on a branch into which the default branch is not merged.
	OnLongLived func() bool
	// Checks returns those that must pass before a finish, or says why they cannot be known.
	Checks func() ([]schema.Check, error)
	// Secrets lists the texts that have been redacted. The files may still have them.
	Secrets func() schema.Secrets

	landed []teamConfig // of the default branch and its upstream
	head   git.Head
	onDisk *index.Files // without what is laid over them
	laid   map[string]laidFile
	// noWorktree marks the committed files of a branch that no worktree has.
	noWorktree bool
	moves      *sync.Map  // the reflogs that have been read, by branch
	atTop      func() int // counts the task files outside any sub-folder
}

func newSnapshot(c Checkout, head git.Head, files *index.Files, set *neighbour.Set) (*Snapshot, error) {
	s := &Snapshot{Files: files, Branch: branchOf(head), Checkout: c, head: head, Heads: set, onDisk: files, moves: new(sync.Map)}
	if s.OnDefault() {
		s.Files, s.laid = layProposals(files, set)
	}
	s.atTop = sync.OnceValue(s.TasksAtTop)
	s.Secrets = sync.OnceValue(func() schema.Secrets { return c.secrets(set) })
	s.OnLongLived, s.Checks = sync.OnceValue(s.onLongLived), sync.OnceValues(s.checks)
	if s.ConfigFile = s.Files.Config(); s.ConfigFile == nil {
		return s, nil
	}
	if _, newer := errors.AsType[*schema.FormatError](s.ConfigFile.Err); newer {
		return nil, fmt.Errorf("%s: %w", s.ConfigFile.Path(), s.ConfigFile.Err)
	}
	if s.ConfigFile.Err == nil {
		if s.Config = *s.ConfigFile.Config; s.Config.Timezone != "" {
			s.Zone, _ = schema.LoadZone(s.Config.Timezone) // parsing has checked it
		}
	}
	return s, nil
}

// SnapshotOf returns a Snapshot of records from a commit. It has no other heads.
func (s *Snapshot) SnapshotOf(records []*record.Record) (*Snapshot, error) {
	then, err := newSnapshot(s.Checkout, git.Head{}, index.Of(records), new(neighbour.Set))
	if err == nil {
		then.Secrets, then.Checks = s.Secrets, s.Checks
	}
	return then, err
}

// Head is where the worktree stood.
func (s *Snapshot) Head() git.Head { return s.head }

// Record returns the task with this id, or else the memory, or nil.
func (s *Snapshot) Record(id string) *record.Record { return cmp.Or(s.Task(id), s.Memory(id)) }

// Problems lists the files that need mending and the heads that cannot be read, by path.
func (s *Snapshot) Problems() []schema.Problem {
	problems := s.Files.Problems()
	for _, file := range s.onDisk.Missing() {
		path := layout.Path(file)
		problems = append(problems, schema.Problem{Kind: "absent", File: path, Warning: true, Message: "git tracks this file, but it is missing from the checkout; " + s.cureForMissing(path)})
	}
	for _, branch := range s.Heads.Closed() {
		message := "the proposal " + branch + " is gone from the host, and not all of it has landed; drop the rest with `git branch -D " + phrase.ShellWord(branch) + "`, or push it again"
		problems = append(problems, schema.Problem{Kind: "neighbour", Warning: true, Message: message})
	}
	problems = append(problems, s.Heads.Problems()...)
	for i := range problems {
		problems[i].Message = s.Secrets().From(problems[i].Message)
	}
	schema.SortProblems(problems)
	return problems
}

// Revision is the same for two Snapshots of one process whose files and heads are the same.
func (s *Snapshot) Revision() string { return fmt.Sprint(s.Edits(), s.Heads.Revision()) }

// OnDefault reports whether this checkout is on the default branch.
func (s *Snapshot) OnDefault() bool {
	local, _ := s.Heads.Defaults()
	return s.Branch != "" && s.Branch == local.Name
}

// IDs lists the ids that begin with prefix, in any letter case, of files here and on other heads. It reads none.
func (s *Snapshot) IDs(prefix string) []string {
	ids := s.Files.IDs(prefix)
	for id := range s.Heads.Disputes() {
		if phrase.HasPrefixFold(id, prefix) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
