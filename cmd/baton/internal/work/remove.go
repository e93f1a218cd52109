package work

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board"
	"baton/schema/phrase"
)

// Removal says what has been cleared away.
type Removal struct {
	// Worktree is the folder that has been removed, if any.
	Worktree      string `json:"removed_worktree,omitempty"`
	BranchRemoved bool   `json:"removed_branch,omitempty"`
	// Kept says why something has stayed.
	Kept string `json:"kept,omitempty"`
	// Outrun means that this is because the branch has been written to since it landed.
	Outrun bool `json:"-"`
	// SetAside says where the worktree's uncommitted files are that may have been somebody's.
	SetAside string `json:"set_aside,omitempty"`
}

// Remove removes the worktree unless something would be lost with it. If into has the branch up to the commit
// tip, the branch goes too, and both stay if that is no longer its last. Only Close may be called afterwards,
// unless the result is Outrun.
func (p *Place) Remove(ctx context.Context, into, tip string) (r Removal) {
	ctx = context.WithoutCancel(ctx)
	if r.Kept = p.whyKeep(); r.Kept != "" {
		return r
	}
	unlock, err := p.Board.LockWorktreeOf(ctx, p.Branch)
	if err != nil {
		return Removal{Kept: err.Error()}
	}
	defer unlock()
	site, err := p.Board.Site(ctx, p.Call)
	if err != nil {
		return Removal{Kept: err.Error()}
	} else if tip != "" && site.Tip(p.Branch) != tip {
		return Removal{Kept: p.Branch + " has gained commits since", Outrun: true}
	}
	if r.SetAside, err = p.setAsideDoubtful(); err != nil {
		return Removal{Kept: "its uncommitted files could not be set aside: " + err.Error()}
	}
	cleared := board.ClearedRequest{Into: into, Worktree: board.Worktree{Workplace: &p.Workplace}}
	cleared.Worktree.GitDir = p.Board.GitDir()
	p.closeBoard()
	if err := p.clone.changeWorktrees(ctx, p.lock, "remove", "--force", "--", p.Root); err != nil {
		r.Kept = "its worktree could not be removed: " + err.Error()
		return r
	}
	r.Worktree = p.Root
	if tip != "" && p.Branch != site.Default && !site.IsLongLived(p.Branch) {
		if r.BranchRemoved = p.clone.deleteBranch(p.lock, site, p.Branch, tip); r.BranchRemoved {
			cleared.Branch = p.Branch
		} else {
			r.Kept = p.Branch + " could not be deleted"
		}
	}
	_ = p.clone.Board.Cleared(ctx, p.clone.Call, cleared) // at worst the branch is searched for lost work
	return r
}

// Discard removes a worktree and a branch that have just been made, and on which nobody has worked.
func (p *Place) Discard(ctx context.Context) Removal {
	tip, err := p.git.run("rev-parse", "HEAD")
	if err != nil {
		return Removal{Kept: err.Error()}
	}
	return p.Remove(ctx, "", tip)
}

// keptError is nil if all has been cleared away.
func (r Removal) keptError(branch string) error {
	if r.Kept == "" {
		return nil
	}
	return errors.New(branch + " stays, because " + r.Kept)
}

// whyKeep ends a sentence about what would be lost with the worktree, or is "".
func (p *Place) whyKeep() string {
	if !p.isLinked() || p.Root == p.clone.git.dir {
		return "it is checked out in " + p.Root
	} else if _, err := p.checkCommitted(); err != nil {
		return err.Error()
	}
	trees, _ := p.Board.Worktrees() // which the landing has read
	if i := slices.IndexFunc(trees, func(w board.Worktree) bool { return w.Root != p.Root && isBelow(p.Root, w.Root) }); i >= 0 {
		return "another worktree lies within its own: " + trees[i].Root
	}
	if !p.ours {
		if ignored, err := p.changes(withIgnored); err != nil || len(ignored) > 0 {
			return "Baton did not make " + p.Root + ", which has ignored files: " + phrase.Some(slices.Sorted(maps.Keys(ignored)))
		}
	}
	out, err := p.git.run("ls-files", "-z", "-v")
	if err != nil {
		return err.Error()
	}
	for _, entry := range names(out) {
		if tag, path, _ := strings.Cut(entry, " "); tag != "H" && changedSince(filepath.Join(p.Root, path), p.SetUp) {
			return "its worktree has a file that git has been told not to look at: " + filepath.Join(p.Root, path)
		}
	}
	return ""
}

func changedSince(path string, since time.Time) bool {
	info, err := os.Lstat(path)
	return err == nil && info.ModTime().After(since)
}

// deleteBranch reports whether a branch was still at tip, and so has been deleted.
func (c *Clone) deleteBranch(held lock, site board.Site, branch, tip string) bool {
	g := git{dir: c.git.dir, stdin: held.File}
	if _, err := g.run("update-ref", "-d", heads+branch, tip); err != nil {
		return false
	}
	if site.Upstream != "" {
		_, _ = g.run("config", "--remove-section", "branch."+branch) // which fails if it has no upstream
	}
	return true
}

// ClearLanded removes Baton's own worktrees, with their branches, whose work the default branch has got in some
// other way, and those that a killed landing has left. It returns a sentence for each. It spares the branch named
// except, and the worktree in which the command was given.
func (c *Clone) ClearLanded(ctx context.Context, except string) (said []string) {
	site, err := c.Site(ctx)
	if err != nil {
		return nil // the next step says what is wrong
	}
	for _, w := range site.Worktrees {
		if w.Workplace == nil || w.Branch != w.Workplace.Branch || w.Root == c.Here || w.Branch == except {
			continue
		}
		tip := site.Tip(w.Branch)
		if w.Workplace.Task == "" && !strings.HasPrefix(w.Branch, copyPrefix) {
			tip = "" // the branch stays
		} else if w.Workplace.Task != "" && !c.isOnDefault(ctx, site, w) {
			continue
		}
		if p, err := c.Enter(ctx, w.Branch, "", 0); err == nil {
			removal := p.Remove(ctx, site.Default, tip)
			if removal.Worktree != "" && p.Task != "" {
				said = append(said, fmt.Sprintf("Removed the worktree of %s, which has landed.", w.Branch))
			}
			if removal.SetAside != "" {
				said = append(said, removal.SetAside+".")
			}
			p.Close()
		}
	}
	return said
}

// isOnDefault reports whether the task of one of Baton's worktrees has landed, and all else on its branch.
func (c *Clone) isOnDefault(ctx context.Context, site board.Site, w board.Worktree) bool {
	d, err := c.Board.Get(ctx, c.Call, w.Workplace.Task)
	if err != nil || !isLanded(d.Item) {
		return false
	}
	return slices.ContainsFunc(phrase.Names([]string{site.Upstream, site.Default}), func(onto string) bool {
		return site.Tip(onto) != "" && c.hasLanded(site.Tip(w.Branch), site.Tip(onto), []board.Item{d.Item})
	})
}
