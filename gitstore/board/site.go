package board

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/attempts"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// Workplace is what is known of a worktree that Baton has made, and Step what a run is doing there.
type (
	Workplace = live.Workplace
	Step      = live.Progress
)

// Worktree is one of the clone's worktrees.
type Worktree struct {
	store.Worktree
	// Workplace is nil unless Baton has made it.
	Workplace *Workplace
}

// Site is what a program must know of a clone to make worktrees in it and to land their branches.
type Site struct {
	// Default is the default branch, which may exist only on the remote. Upstream is that remote branch, or "".
	Default, Upstream string
	// Checks and Setup are the default branch's commands.
	Checks []schema.Check
	Setup  string
	// Lease is how long an agent may be silent. Shared means that machines share their holds through a remote.
	Lease  time.Duration
	Shared bool
	// Worktrees has the main one first.
	Worktrees []Worktree
	// Deserted has what is still known of the branches that a run has worked on, and whose worktrees are gone.
	Deserted []Workplace

	snap *store.Snapshot
}

// Tip returns the commit of a local branch, or of one that was fetched from the default branch's remote; or "".
func (s Site) Tip(branch string) string { return s.snap.Heads.TipOf(branch).String() }

// HasBranch reports whether a local branch exists.
func (s Site) HasBranch(name string) bool { return s.snap.Heads.HasBranch(name) }

// IsLongLived reports whether a branch is one into which the default branch is never merged.
func (s Site) IsLongLived(branch string) bool { return s.snap.IsLongLived(branch) }

// Site returns the clone's branches, worktrees and commands as they are now.
func (b *Board) Site(ctx context.Context, call Call) (Site, error) {
	if err := requireOwner(call, "make worktrees and land branches"); err != nil {
		return Site{}, err
	}
	s, err := b.clone.Begin(call, access.Read)
	if err != nil {
		return Site{}, err
	}
	v, err := s.Glance(ctx)
	if err != nil {
		return Site{}, err
	}
	local, host := v.Snap.Heads.Defaults()
	site := Site{Default: local.Name, Lease: v.Lease(), Shared: v.Snap.Remote.Name != "", snap: v.Snap}
	switch {
	case host.Name == "":
		return Site{}, answer.Errorf(Invalid, "", "%s", store.NoDefaultBranch)
	case local.Name == "":
		_, site.Default, _ = strings.Cut(host.Name, "/")
		fallthrough
	case local.Name != host.Name:
		site.Upstream = host.Name
	}
	if site.Checks, err = v.Snap.Checks(); err != nil {
		return Site{}, answer.AsError(err)
	}
	if site.Setup, err = v.Snap.Setup(); err != nil {
		return Site{}, answer.AsError(err)
	}
	site.Worktrees, err = b.Worktrees()
	site.Deserted = desertedIn(site, b.clone.Live.Assignments.Read())
	return site, err
}

func desertedIn(site Site, known *live.Assignments) (places []Workplace) {
	for _, branch := range slices.Sorted(maps.Keys(known.ByBranch)) {
		hasIt := func(w Worktree) bool { return w.Workplace != nil && w.Workplace.Branch == branch }
		if a := known.ByBranch[branch]; site.HasBranch(branch) && !slices.ContainsFunc(site.Worktrees, hasIt) {
			places = append(places, Workplace{Branch: branch, Task: a.Task, Agent: a.Agent, Run: a.Run})
		}
	}
	return places
}

// Worktrees lists the clone's worktrees whose folders exist, the main one first.
func (b *Board) Worktrees() (list []Worktree, err error) {
	trees, err := b.clone.Home().Worktrees()
	if err != nil {
		return nil, answer.AsError(err)
	}
	for _, w := range trees {
		tree := Worktree{Worktree: w}
		if place := live.WorkplaceOf(w.GitDir).Read(); place.Branch != "" {
			tree.Workplace = place
		}
		list = append(list, tree)
	}
	return list, nil
}

// LockWorktreeOf is for a program that adds or removes a branch's worktree. Until unlock is called, the changes
// that belong on that branch and are made from other worktrees wait.
func (b *Board) LockWorktreeOf(ctx context.Context, branch string) (unlock func(), err error) {
	return b.clone.Home().Repo().LockWorktreeOf(ctx, branch)
}

// SetWorkplace records what the board's own worktree is for. Its Progress counts until the board is closed.
func (b *Board) SetWorkplace(place Workplace) error {
	if place.Progress.Step != "" {
		place.Progress.Server = b.clone.Server().ID
	}
	if err := live.WorkplaceOf(b.GitDir()).Write(&place); err != nil || place.Task == "" {
		return err
	}
	return b.clone.Live.Assignments.Update(func(known *live.Assignments) error { known.Follow(place); return nil })
}

// Worker is a task on which a run is at work.
type Worker struct {
	Task  string `json:"task"`
	Agent string `json:"agent"`
	// Into is the branch on which the run gathers.
	Into string `json:"into"`
	live.Progress
}

// workers lists those of this clone's runs.
func (b *Board) workers() (workers []Worker) {
	trees, _ := b.Worktrees() // without them, none is shown
	for _, w := range trees {
		if place := w.Workplace; place != nil && place.Progress.Server != "" && len(b.clone.Live.Running([]string{place.Progress.Server})) > 0 {
			worker := Worker{place.Task, place.Agent, place.Run, place.Progress}
			worker.Server = ""
			workers = append(workers, worker)
		}
	}
	return workers
}

// GitDir is the git folder of the board's own worktree.
func (b *Board) GitDir() string { return b.clone.Home().GitDir() }

// StateDir is the folder for what the clone's worktrees share and never commit.
func (b *Board) StateDir() string { return b.clone.Home().StateDir() }

// Log is the output of one attempt at a task.
type Log = attempts.Log

// Logs are those of the attempts that runs have made in this clone.
func (b *Board) Logs() attempts.Logs { return attempts.In(b.StateDir()) }

// NewAside makes a folder in which files that were left in the board's own worktree are kept for 30 days.
func (b *Board) NewAside() (string, error) {
	return attempts.NewAside(b.StateDir(), filepath.Base(b.Root()), time.Now())
}
