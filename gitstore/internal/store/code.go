package store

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

	"baton/gitstore/internal/code"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/repopath"
)

// In this file, code means everything in the repository outside the tasks folder.

// Code returns the code as this checkout has it, committed or not.
func (s *Snapshot) Code(ctx context.Context) (code.Version, error) {
	if s.noWorktree {
		return s.CodeAt(ctx, s.head.Commit)
	}
	return code.InWorktree(ctx, s.repo)
}

// CodeAt returns a commit's code.
func (c Checkout) CodeAt(ctx context.Context, commit git.OID) (code.Version, error) {
	return code.OfCommit(ctx, c.repo, commit)
}

// CodeIn returns the code in the worktree at root.
func CodeIn(ctx context.Context, root string) (code.Version, error) {
	repo, err := git.Open(root)
	if err != nil {
		return code.Version{}, err
	}
	version, err := code.InWorktree(ctx, repo)
	return version, cmp.Or(err, repo.Close())
}

// CameFrom names the branch that this worktree has left for the present one, if that was not before a given
// time. Otherwise it is "".
func (c Checkout) CameFrom(ctx context.Context, since time.Time) string {
	const enough = 16 << 10 // bytes, for about a hundred moves
	for _, m := range slices.Backward(c.repo.Reflog(ctx, "HEAD", enough)) {
		if move, ok := strings.CutPrefix(m.Message, "checkout: moving from "); ok && !m.At.Before(since.Truncate(time.Second)) {
			from, _, _ := strings.Cut(move, " ")
			return from
		}
	}
	return ""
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

// CodeChangedSince reports whether a file that is uncommitted, or has been committed since a given time, was
// changed after that time. So committing older work is no change. What git cannot tell is none either.
func (s *Snapshot) CodeChangedSince(ctx context.Context, since time.Time) bool {
	code := []string{"--", ":(top)", ":(top,exclude)" + layout.Dir}
	for _, args := range [][]string{
		{"-c", "diff.autoRefreshIndex=false", "diff", "--name-only", "-z", "--no-renames", "HEAD"},
		{"ls-files", "-z", "--others", "--exclude-standard"},
		{"log", "--name-only", "-z", "--no-renames", "--no-show-signature", "--format=", fmt.Sprintf("--since=@%d +0000", since.Unix())},
	} {
		out, _ := s.repo.Run(ctx, git.Command{Args: append(args, code...)})
		for path := range strings.SplitSeq(string(out), "\x00") {
			if path != "" && !strings.HasSuffix(path, "/") && ChangedSince(s.Root(), path, since) { // a folder is another repository
				return true
			}
		}
	}
	return false
}

// ChangedSince reports whether a file below root was last changed after a given time. Of one that has been
// removed, its folder tells.
func ChangedSince(root, path string, since time.Time) bool {
	info, err := os.Lstat(filepath.Join(root, path))
	if err != nil && filepath.Dir(path) != path {
		return ChangedSince(root, filepath.Dir(path), since)
	}
	return err == nil && info.ModTime().After(since)
}
