package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/index"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/neighbour"
)

// Installation is what Baton has put into a clone, outside its work trees.
type Installation struct {
	// Driver means that git's config has the merge driver.
	Driver bool
	// Folders hold caches, the live state and tokens.
	Folders []string
	// Refs are Baton's own. Stranded are those with commits that no branch or tag has, and stay.
	Refs, Stranded []string
}

// Uninstall takes the installation out of the clone, unless it is a dry run, and returns it.
// The file at the path keep, if there is one, stays. The store must then be closed.
func (s *Store) Uninstall(ctx context.Context, dryRun bool, keep string) (Installation, error) {
	if !dryRun && s.repo.NeedsRecovery() { // which takes the files that are about to go
		lock, err := s.repo.Lock(ctx)
		if err != nil {
			return Installation{}, markBusy(err)
		}
		lock.Unlock()
	}
	in, err := s.installation(ctx)
	if err != nil || dryRun {
		return in, err
	}
	var commands [][]string
	if in.Driver {
		commands = append(commands, []string{"config", "--local", "--remove-section", "merge.baton"})
	}
	if named, _ := s.repo.Run(ctx, git.Command{Args: []string{"config", "--local", neighbour.DefaultBranchKey}}); len(named) > 0 { // which fails if there is none
		commands = append(commands, []string{"config", "--local", "--unset-all", neighbour.DefaultBranchKey})
	}
	for _, ref := range in.Refs {
		commands = append(commands, []string{"update-ref", "--no-deref", "-d", ref})
	}
	if err := s.setConfigAttribute(false); err != nil {
		return in, err
	}
	for _, args := range commands {
		if _, err := s.repo.Run(context.WithoutCancel(ctx), git.Command{Args: args}); err != nil {
			return in, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wiped = "for good"
	for _, dir := range in.Folders {
		err = errors.Join(err, removeAllBut(dir, keep))
	}
	return in, err
}

func removeAllBut(dir, keep string) error {
	if filepath.Dir(keep) != dir {
		return os.RemoveAll(dir)
	}
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if e.Name() != filepath.Base(keep) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, e.Name())))
		}
	}
	return err
}

func (s *Store) installation(ctx context.Context) (in Installation, err error) {
	driver, _ := s.repo.Run(ctx, git.Command{Args: []string{"config", "--local", "--get-regexp", `^merge\.baton\.`}}) // which fails if there is none
	in.Driver = len(driver) > 0
	for _, path := range s.savedCaches() {
		if _, err := os.Lstat(filepath.Dir(path)); err == nil {
			in.Folders = append(in.Folders, filepath.Dir(path))
		}
	}
	trees, _ := s.Worktrees() // without them, an ignored folder stays
	for _, w := range trees {
		if _, err := os.Lstat(filepath.Join(w.Root, layout.Path(layout.LocalDir))); err == nil {
			in.Folders = append(in.Folders, filepath.Join(w.Root, layout.Path(layout.LocalDir)))
		}
	}
	refs, err := s.repo.Refs("refs/baton/")
	for _, ref := range refs {
		if !strings.HasPrefix(ref.Name, git.KeepPrefix) {
			in.Refs = append(in.Refs, ref.Name)
			continue
		}
		only, err := s.repo.Run(ctx, git.Command{Args: []string{"rev-list", "--max-count=1", ref.Commit.String(), "--not", "--branches", "--tags", "--remotes", "--"}})
		if err != nil {
			return in, err
		} else if len(only) > 0 {
			in.Stranded = append(in.Stranded, ref.Name)
		} else {
			in.Refs = append(in.Refs, ref.Name)
		}
	}
	return in, err
}

// PrivateDir is the worktree's own folder among [Installation.Folders].
func (s *Store) PrivateDir() string { return filepath.Dir(index.SavedName(s.repo.GitDir)) }
