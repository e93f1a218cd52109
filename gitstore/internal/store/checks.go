package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/neighbour"
	"baton/schema"
)

// NoDefaultBranch says that Baton cannot tell the default branch, and what to do about that.
const NoDefaultBranch = "Baton cannot tell the default branch, since there is no origin/HEAD, main or master; name it with `baton init --default-branch NAME`"

// checks returns the checks in the default branch's config, so that a branch cannot lower its own bar.
func (s *Snapshot) checks() ([]schema.Check, error) {
	if err := s.RequireTeams("checks"); err != nil {
		return nil, err
	}
	if _, host := s.Heads.Defaults(); host.Name == "" {
		return s.checksOfAllBranches()
	}
	return s.configOfCommands(func(c schema.Config) bool { return c.Checks != nil }).Checks, nil
}

// Setup returns the default branch's command for a new worktree, or "".
func (s *Snapshot) Setup() (string, error) {
	return s.configOfCommands(func(c schema.Config) bool { return c.Setup != "" }).Setup, s.RequireTeams("setup")
}

// configOfCommands returns the config from which a command is taken. That is the upstream's, unless the local
// default branch has such a command, and is ahead of its upstream or has proposed a config.
func (s *Snapshot) configOfCommands(hasCommand func(schema.Config) bool) schema.Config {
	switch local, _ := s.Heads.Defaults(); {
	case len(s.landed) == 0:
		return schema.Config{}
	case (local.Ahead || proposedConfig(s.Heads) != nil) && hasCommand(s.landed[0].Config):
		return s.landed[0].Config
	}
	return s.landed[len(s.landed)-1].Config
}

// checksOfAllBranches is for a clone in which any branch may be the default one. They must all have the same checks.
func (s *Snapshot) checksOfAllBranches() (checks []schema.Check, err error) {
	refs, err := s.repo.Refs("refs/heads/", "refs/remotes/")
	var first string
	for _, ref := range refs {
		tasks, err := s.archive.TasksOf(ref.Commit)
		if err != nil {
			return nil, err
		}
		blob, err := s.archive.Blob(tasks, layout.ConfigFile)
		if err != nil {
			return nil, err
		} else if blob == "" { // a branch without a board, which cannot be the one that tasks land on
			continue
		}
		file, err := s.archive.Parse(archive.File{Path: layout.ConfigFile, ID: blob})
		if err = cmp.Or(err, unreadable(file, ref.Name, []string{"checks"})); err != nil {
			return nil, err
		}
		if first == "" {
			first, checks = ref.Name, file.Config.Checks
		} else if !slices.Equal(checks, file.Config.Checks) {
			return nil, fmt.Errorf("%s and %s have different checks, and %s", shortRef(first), shortRef(ref.Name), NoDefaultBranch)
		}
	}
	return checks, err
}

func shortRef(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/remotes/")
}

// ErrNoSuchBranch is the error of SetDefaultBranch for a name that no local or fetched branch has.
var ErrNoSuchBranch = errors.New("there is no such branch")

// SetDefaultBranch records the default branch for this clone. It is not in a file, which a branch could change.
func (s *Store) SetDefaultBranch(ctx context.Context, name string) error {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
		head, _ := s.repo.Head() // a branch without a commit has no ref yet
		if ref, err := s.repo.Ref(prefix + name); err == nil && ref.Commit != "" || head.Ref == prefix+name {
			return s.repo.SetConfig(ctx, neighbour.DefaultBranchKey, name)
		}
	}
	return ErrNoSuchBranch
}
