package store

import (
	"strings"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/redaction"
	"baton/gitstore/internal/repopath"
)

// Checkout is the part of a Store that can only read.
type Checkout struct {
	repo       *git.Repo
	archive    *archive.Archive
	redactions *redaction.Ledger
}

// History returns a reader of commits for one call.
func (c Checkout) History() *history.History { return history.Of(c.repo) }

// Root is the top folder of the worktree.
func (c Checkout) Root() string { return c.repo.Root }

// GitDir is the worktree's own git folder.
func (c Checkout) GitDir() string { return c.repo.GitDir }

// StateDir is the folder, shared by the clone's worktrees, for what is never committed.
func (c Checkout) StateDir() string { return c.repo.StateDir() }

// Worktree is one worktree of the clone.
type Worktree struct {
	Root   string
	Branch string // "" on a detached HEAD
	GitDir string
}

// Worktrees lists the clone's worktrees whose folders exist, this one included.
func (c Checkout) Worktrees() ([]Worktree, error) {
	all, err := c.repo.Worktrees()
	var trees []Worktree
	for _, w := range all {
		if !w.Stale {
			trees = append(trees, Worktree{w.Root, branchOf(w.Head), w.GitDir})
		}
	}
	return trees, err
}

func branchOf(head git.Head) string { return strings.TrimPrefix(head.Ref, "refs/heads/") }

// IsAt reports whether root is c's. On macOS a process knows it in the letter case that was typed.
func (c Checkout) IsAt(root string) bool {
	own := c.Root()
	return root == own || strings.EqualFold(root, own) && repopath.Below(own, root) == "."
}

// Person is the name that git has for whoever works in this checkout, or "".
func (c Checkout) Person() string {
	name, _ := c.repo.Config("user.name") // a config that cannot be read fails the call later
	return name
}

// Anonymous reports whether git has no name for the author of a commit, so that Baton gives its own.
func (c Checkout) Anonymous() bool {
	author, _ := c.repo.Author() // a config that cannot be read fails the write
	return c.Person() == "" && strings.HasPrefix(author, "Baton <")
}

// Places lists the folders that the clone and its worktrees lie in.
func (c Checkout) Places() []string {
	trees, _ := c.Worktrees()
	places := []string{c.repo.CommonDir, c.Root()}
	for _, w := range trees {
		places = append(places, w.Root)
	}
	return places
}

func (c Checkout) cureForMissing(path string) string {
	if sparse, _ := c.repo.Config("core.sparseCheckout"); sparse == "true" {
		return "in a sparse checkout, run `git sparse-checkout add " + layout.Dir + "`"
	}
	return "`git restore --source=HEAD --staged --worktree " + path + "` undoes the removal, or commit it if it was meant"
}
