// Package work gives a task a branch and a worktree of its own, and lands that branch once it is checked. The
// board decides what is ready and what may land; this package does the steps in git.
package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"baton/gitstore/board"
	"baton/schema/phrase"
)

// Clone is a repository, seen from a checkout that no landing will remove. It is safe for concurrent use.
type Clone struct {
	Board *board.Board
	// Call is that of whoever gave the command.
	Call board.Call
	// Program is the path of baton.
	Program string
	// Here is the top of the worktree in which the command was given.
	Here string

	opts board.Options
	git  git
	// folder is where new worktrees go.
	folder func() string
}

// Open returns the clone of which here is a worktree. It closes that board.
func Open(here *board.Board, call board.Call, opts board.Options) (*Clone, error) {
	trees, err := here.Worktrees()
	if err = errors.Join(err, here.Close()); err != nil {
		return nil, err
	}
	main := here.Root()
	if i := slices.IndexFunc(trees, func(w board.Worktree) bool { return w.Workplace == nil && w.Root != w.GitDir }); i >= 0 {
		main = trees[i].Root
	}
	c := &Clone{Call: call, Program: opts.Program, Here: here.Root(), opts: opts, git: git{dir: main}}
	c.folder = sync.OnceValue(func() string {
		chosen, _ := c.git.run("config", "--type=path", "baton.worktrees") // which fails if it is not set
		if chosen = cmp.Or(chosen, main+".worktrees"); !filepath.IsAbs(chosen) {
			return filepath.Join(main, chosen)
		}
		return chosen
	})
	c.Board, err = board.Open(main, opts)
	return c, err
}

// Close releases the board.
func (c *Clone) Close() error { return c.Board.Close() }

// Site returns the clone as it is now.
func (c *Clone) Site(ctx context.Context) (board.Site, error) { return c.Board.Site(ctx, c.Call) }

// refusal is an error of one of the board's kinds.
func refusal(code board.Code, format string, args ...any) error {
	return &board.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// marked is an error that also matches one of this package's, without saying that one's words.
type marked struct {
	error
	mark error
}

func (m marked) Unwrap() []error { return []error{m.error, m.mark} }

// remoteOf names the remote that has the default branch, or is "".
func remoteOf(site board.Site) string {
	remote, _, _ := strings.Cut(site.Upstream, "/")
	return remote
}

// Fetch brings in what the default branch's remote has, if there is one. Its error is only worth a warning.
func (c *Clone) Fetch(ctx context.Context) error {
	site, err := c.Site(ctx)
	if err != nil || site.Upstream == "" {
		return nil // the next step says what is wrong
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if _, err := c.git.within(ctx, "fetch", "--quiet", "--no-write-fetch-head", "--no-recurse-submodules", "--", remoteOf(site)); err != nil {
		why, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("%s could not be fetched, so this goes by what was fetched before: %s", remoteOf(site), why)
	}
	return nil
}

// Base is where work starts, or what it must be on top of.
type Base struct {
	// Name is the branch that has Commit.
	Name, Commit string
}

// BaseOf returns a branch, or the remote's copy of it where that contains it. "" is the default branch. Each clone
// has a [DefaultRunBranch] of its own, so the remote's is somebody else's.
func (c *Clone) BaseOf(site board.Site, branch string) (Base, error) {
	branch = cmp.Or(branch, site.Default)
	pushed := remoteOf(site) + "/" + branch
	if branch == site.Default {
		pushed = site.Upstream
	}
	local, remote := site.Tip(branch), site.Tip(pushed)
	switch {
	case remote != "" && remote != local && branch != DefaultRunBranch && (local == "" || c.git.contains(remote, local)):
		return Base{pushed, remote}, nil
	case local == "":
		return Base{}, refusal(board.NotFound, "there is no branch %q", phrase.Clip(branch, 80))
	}
	return Base{branch, local}, nil
}

// hasParted reports whether the default branch and its upstream each have commits that the other lacks.
func (c *Clone) hasParted(site board.Site) bool {
	local, remote := site.Tip(site.Default), site.Tip(site.Upstream)
	return local != "" && remote != "" && !c.git.contains(local, remote) && !c.git.contains(remote, local)
}

// partedWarning says what follows from that.
func partedWarning(site board.Site) string {
	return fmt.Sprintf("%s has commits that %s lacks, and they are left out, because %[2]s has some of its own; pull them there", site.Upstream, site.Default)
}

// startOf is [Clone.BaseOf] for new work. Tasks that were filed on the default branch do not keep that from starting
// on the remote's latest code, since every branch is offered those.
func (c *Clone) startOf(site board.Site, branch string) (base Base, warning string, err error) {
	if base, err = c.BaseOf(site, branch); err != nil || base.Name != site.Default || !c.hasParted(site) {
		return base, "", err
	}
	changed, err := c.git.changedFiles("--no-renames", site.Tip(site.Upstream)+"..."+base.Commit)
	if err != nil || slices.ContainsFunc(changed, func(path string) bool { return !strings.HasPrefix(path, ".tasks/") }) {
		return base, partedWarning(site), nil
	}
	return Base{site.Upstream, site.Tip(site.Upstream)}, "", nil
}

// worktreeOf returns the worktree that has a branch. Its Root is "" if none has.
func worktreeOf(trees []board.Worktree, branch string) board.Worktree {
	if i := slices.IndexFunc(trees, func(w board.Worktree) bool { return w.Branch == branch }); i >= 0 {
		return trees[i]
	}
	return board.Worktree{}
}

// errMoved says that a branch is no longer where it was.
var errMoved = errors.New("the branch has moved")

// move takes a local branch from one commit to another; from is "" for a new one. If a worktree has the branch,
// this must be a fast-forward, and its files go along.
func (c *Clone) move(ctx context.Context, held lock, branch, from, to, reason string) error {
	const tries = 5 // a git that someone else runs there has the index for a moment
	for try := 1; ; try++ {
		trees, err := c.Board.Worktrees()
		if err != nil {
			return err
		}
		there := git{dir: worktreeOf(trees, branch).Root, stdin: held.File}
		if there.dir == "" {
			there.dir = c.git.dir
			_, err = there.run("update-ref", "--create-reflog", "-m", reason, heads+branch, to, from)
		} else if there.branch() != branch {
			return refusal(board.Busy, "%s is being rebased or bisected in %s; finish that first", branch, there.dir)
		} else {
			err = there.as(reason).fastForward(to)
		}
		if err == nil {
			return nil
		}
		if site, siteErr := c.Site(context.WithoutCancel(ctx)); siteErr == nil && site.HasBranch(branch) && site.Tip(branch) != from {
			return errMoved
		} else if try == tries {
			return refusal(board.Conflict, "%s could not be moved, and nothing in %s was touched: %v", branch, there.dir, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// isBelow reports whether a path is, or lies in, a folder.
func isBelow(folder, path string) bool {
	folder, _ = filepath.EvalSymlinks(folder) // git has its worktrees' real paths
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
