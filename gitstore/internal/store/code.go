package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/repopath"
	"baton/schema"
)

// In this file, code means everything in the repository outside the tasks folder.

// Checks returns the checks in the default branch's config, so that a branch cannot lower its own bar. The
// upstream's config counts, unless the local default branch has checks and is ahead of it or has proposed a
// config.
func (s *Snapshot) Checks() []schema.Check {
	if len(s.landed) == 0 {
		return nil
	}
	if local, _ := s.Heads.Defaults(); (local.Ahead || proposedConfig(s.Heads) != nil) && s.landed[0].Checks != nil {
		return s.landed[0].Checks
	}
	return s.landed[len(s.landed)-1].Checks
}

// PassKey stands for the code that HEAD has, together with the checks.
func (s *Snapshot) PassKey() (string, error) {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", s.Checks())
	var entries []git.TreeEntry
	if s.head.Commit != "" {
		commit, err := s.repo.ReadCommit(s.head.Commit)
		if err == nil {
			entries, err = s.repo.ReadTree(commit.Tree)
		}
		if err != nil {
			return "", err
		}
	}
	for _, e := range entries {
		if e.Name != layout.Dir {
			fmt.Fprintf(sum, "%o %q %s\n", e.Mode, e.Name, e.ID)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16]), nil
}

// Uncommitted is the code that HEAD does not have as it is, by path. Ignored files are not among it.
type Uncommitted struct{ Changed, Untracked []string }

// All lists both kinds.
func (u Uncommitted) All() []string { return slices.Concat(u.Changed, u.Untracked) }

// InTheMiddleOf names the merge, rebase, bisection or the like that is in progress here, or is "".
func (c Checkout) InTheMiddleOf() string {
	if busy, ok := errors.AsType[*git.BusyError](c.repo.CheckIdle()); ok {
		return busy.Cause
	}
	return ""
}

// UncommittedOn returns the uncommitted code in the worktree that has a branch. root is "" if none has.
func (c Checkout) UncommittedOn(ctx context.Context, branch string) (root string, found Uncommitted, err error) {
	if root, err = c.RootOf(branch); root == "" {
		return "", found, err
	}
	repo, err := git.Open(root)
	if err != nil {
		return root, found, err
	}
	found, err = uncommittedIn(ctx, repo, nil)()
	return root, found, cmp.Or(err, repo.Close())
}

// Uncommitted starts `git status` on paths, or on all code if there are none. It returns a function that waits
// for the result.
func (s *Snapshot) Uncommitted(ctx context.Context, paths ...string) func() (Uncommitted, error) {
	if s.noWorktree {
		return func() (Uncommitted, error) { return Uncommitted{}, nil }
	}
	return uncommittedIn(ctx, s.repo, paths)
}

func uncommittedIn(ctx context.Context, repo *git.Repo, paths []string) func() (Uncommitted, error) {
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--", ":(top,exclude)" + layout.Dir}
	if paths == nil {
		args = append(args, ":(top)")
	}
	for _, path := range paths {
		args = append(args, ":(literal)"+repopath.Bare(path))
	}
	result := repo.Start(ctx, git.Command{Args: args})
	wait := sync.OnceValues(func() (found Uncommitted, err error) {
		out, err := result()
		for entry := range strings.SplitSeq(string(out), "\x00") {
			if path, ok := strings.CutPrefix(entry, "?? "); ok {
				found.Untracked = append(found.Untracked, path)
			} else if len(entry) > len("XY ") {
				found.Changed = append(found.Changed, entry[len("XY "):])
			}
		}
		return found, err
	})
	go func() { _, _ = wait() }() // so that git is waited for even if nobody asks
	return wait
}
