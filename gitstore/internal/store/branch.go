package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/record"
)

// ErrBranchMoved says that a branch is gone, or is no longer in the worktree where the caller looked for it.
// Nothing was changed.
var ErrBranchMoved = errors.New("the branch has been checked out elsewhere, or deleted")

// UpdateBranch is Update for a local branch. That must be this worktree's, or else one that no worktree has.
// In that case the Tx has the branch's committed files, and the write moves only its ref.
func (s *Store) UpdateBranch(ctx context.Context, branch string, change func(*Tx) error) (Written, error) {
	return s.update(ctx, func() (*Snapshot, error) { return s.snapshotOf(branch) }, change)
}

func (s *Store) snapshotOf(branch string) (*Snapshot, error) {
	own, err := s.refresh(nil)
	if err != nil || own.Branch == branch {
		return own, err
	}
	switch root, err := s.RootOf(branch); {
	case err != nil:
		return nil, err
	case root == s.Root(): // it is being rebased or bisected here
		return nil, cmp.Or(s.repo.CheckFree(), ErrBranchMoved)
	case root != "":
		return nil, ErrBranchMoved
	}
	ref, err := s.repo.Ref("refs/heads/" + branch)
	if err != nil || ref.Commit == "" {
		return nil, cmp.Or(err, ErrBranchMoved)
	}
	return s.snapshotAt(git.Head{Ref: ref.Name, Commit: ref.Commit}, own)
}

// snapshotAt returns the Snapshot that a clean worktree at head would have. known spares parsing the same files again.
func (s *Store) snapshotAt(head git.Head, known *Snapshot) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	set, err := s.neighbours.Refresh(head, false)
	if err != nil {
		return nil, err
	}
	files, err := known.onDisk.InTree(set.Own().Tasks, func(file string, blob git.OID) (*record.Record, error) {
		return s.archive.Parse(archive.File{Path: file, ID: blob})
	})
	if err != nil {
		return nil, err
	}
	snap, err := s.teamSnapshot(head, files, set)
	if err == nil {
		snap.noWorktree = true
	}
	return snap, err
}

// commitToBranch lands a plan for a Snapshot that has no worktree.
func (s *Store) commitToBranch(ctx context.Context, lock *git.Lock, plan git.Plan, w Written) (Written, error) {
	head, err := lock.CommitToBranch(ctx, plan)
	if err := w.landed(head, err); err != nil {
		return Written{}, err
	}
	if after, err := s.snapshotAt(head, w.Snapshot); err == nil { // the change has landed, so nothing may fail the call
		w.Snapshot = after
	}
	return w, nil
}

// RootOf returns the top folder of the worktree that has a branch, or "" if none has.
func (c Checkout) RootOf(branch string) (string, error) {
	trees, err := c.Worktrees()
	for _, w := range trees {
		if w.Branch == branch {
			return w.Root, nil
		}
	}
	return "", err
}

// PushedTo names the remote branch that a local one was pushed to, or is "".
func (c Checkout) PushedTo(branch string) string { return neighbour.PushedTo(c.repo, branch) }

// UpstreamIsGone reports whether a local branch follows a remote one that a fetch has found deleted.
func (c Checkout) UpstreamIsGone(branch string) bool { return neighbour.UpstreamIsGone(c.repo, branch) }

// MovesOf returns the latest entries in the reflog of a local branch. Git renames that log with the branch, and
// deletes it with the branch.
func (s *Snapshot) MovesOf(branch string) []git.Move {
	const enough = 16 << 10 // bytes, for about a hundred moves
	moves, known := s.moves.Load(branch)
	if !known {
		moves, _ = s.moves.LoadOrStore(branch, s.repo.Reflog(context.Background(), "refs/heads/"+branch, enough))
	}
	return moves.([]git.Move)
}

// StillHas reports whether a local branch on which a commit was made goes on from there. It does not if it has
// been deleted, made anew or reset since.
func (s *Snapshot) StillHas(branch, commit string) bool {
	if !s.Heads.HasBranch(branch) {
		return false
	} else if s.Heads.TipOf(branch).String() == commit {
		return true
	}
	for _, m := range slices.Backward(s.MovesOf(branch)) {
		if m.New.String() == commit {
			break
		} else if m.Old == "" || m.Old != m.New && (strings.HasPrefix(m.Message, "reset:") || strings.HasPrefix(m.Message, "branch: Reset")) {
			return false
		}
	}
	return true
}

// WasReset reports whether a local branch which no longer has a commit is the one that it was made on.
func (s *Snapshot) WasReset(branch, commit string) bool {
	return s.Heads.HasBranch(branch) && slices.ContainsFunc(s.MovesOf(branch), func(m git.Move) bool { return m.New.String() == commit })
}

// FetchedAhead names the remote branch that a local one was pushed to, if a fetch has since brought commits there
// that the local one lacks. Otherwise it is "".
func (s *Snapshot) FetchedAhead(ctx context.Context, branch string) string {
	remote := s.PushedTo(branch)
	ours, theirs := s.Heads.TipOf(branch), s.Heads.TipOf(remote)
	if theirs == "" || theirs == ours {
		return ""
	}
	moves := s.repo.Reflog(ctx, "refs/remotes/"+remote, 1<<10)
	if len(moves) > 0 && moves[len(moves)-1].Message == "update by push" { // and the local one may have been rebased since
		return ""
	}
	if base, err := s.History().Fork(ctx, ours, theirs); err != nil || base == theirs {
		return ""
	}
	return remote
}

// ViewOf returns the Snapshot that a clean worktree would have on a local branch, or at any other revision.
func (s *Store) ViewOf(ctx context.Context, revision string) (*Snapshot, error) {
	own, err := s.refresh(nil)
	if err != nil {
		return nil, err
	}
	head := git.Head{Ref: "refs/heads/" + revision, Commit: own.Heads.TipOf(revision)}
	if !own.Heads.HasBranch(revision) {
		commit, err := s.History().Resolve(ctx, revision)
		if err != nil {
			return nil, err
		}
		head = git.Head{Commit: commit.ID}
	}
	return s.snapshotAt(head, own)
}
