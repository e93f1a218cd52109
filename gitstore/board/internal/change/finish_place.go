package change

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"baton/gitstore/board/internal/trace"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// A finish must be made where the work is. Anywhere else it would be judged by other code, and could land without its own.

// workLeftElsewhere names another branch on which e was worked on, and which has code or uncommitted files that
// this checkout lacks; or it is "". Whoever takes a task is told of earlier work, and may start afresh. So for the
// holder only the branch of its own hold counts.
func (c *Change) workLeftElsewhere(e view.Entry) string {
	places := []*overlay.Head{e.Heads.Bearer}
	if e.Task != nil && !c.OwnHold(e) && !e.Achieved() {
		places = c.Worked(e)
	}
	for _, h := range places {
		if h != nil && !h.Own && h.LocalName != c.Snap.Branch && (c.lacksCodeOf(h.Name) || c.lacksFilesOf(h.Name, time.Time{})) {
			return h.LocalName
		}
	}
	return ""
}

// lacksCodeOf is false where git cannot tell.
func (c *Change) lacksCodeOf(branch string) bool {
	has, err := c.Snap.History().HasAllCode(c.ctx, c.Snap.Head().Commit, c.Snap.Heads.TipOf(branch))
	return !has && err == nil
}

// lacksFilesOf reports whether the worktree that has a branch has an uncommitted file, changed since a given
// time, that is not the same here.
func (c *Change) lacksFilesOf(branch string, since time.Time) bool {
	root, found, _ := c.Snap.UncommittedOn(c.ctx, branch) // a worktree that cannot be read has nothing to tell
	return slices.ContainsFunc(found.All(), func(path string) bool {
		return store.ChangedSince(root, path, since) && !sameFile(filepath.Join(root, path), filepath.Join(c.Snap.Root(), path))
	})
}

// sameFile compares two plain files of up to a megabyte. Of anything else it only asks whether both exist.
func sameFile(a, b string) bool {
	first, firstErr := os.Lstat(a)
	second, secondErr := os.Lstat(b)
	if firstErr != nil || secondErr != nil || !first.Mode().IsRegular() || !second.Mode().IsRegular() || max(first.Size(), second.Size()) > 1<<20 {
		return (firstErr == nil) == (secondErr == nil)
	}
	ours, _ := os.ReadFile(a) // two that cannot be read are alike
	theirs, _ := os.ReadFile(b)
	return bytes.Equal(ours, theirs)
}

// likelyPlaceOfWork is for a hold that was taken on the default branch, and so has no home to tell where the
// work is. It names a branch that has been worked on since, and for no other task, while nothing has been done
// here. That is one in another worktree, or the one that this worktree has just left. Otherwise it is "".
func (c *Change) likelyPlaceOfWork(e view.Entry) string {
	if e.Task == nil || !c.OwnHold(e) || e.Heads.Elsewhere || c.Confined() {
		return ""
	}
	if base := c.AllHeads(e).HereBase.Task; !c.Snap.OnDefault() && (base == nil || !base.Since.Equal(e.Since)) {
		return ""
	}
	branches := []string{c.Snap.CameFrom(c.ctx, e.Since)}
	trees, _ := c.Snap.Worktrees() // without them there is nowhere else to look
	for _, w := range trees {
		branches = append(branches, w.Branch)
	}
	branches = slices.DeleteFunc(branches, func(name string) bool { return name == c.Snap.Branch || !c.Snap.Heads.HasBranch(name) })
	for b := range c.Snap.Heads.Branches() {
		if slices.Contains(branches, b.Name) && c.hasOtherWork(b, e.ID) {
			branches = slices.DeleteFunc(branches, func(name string) bool { return name == b.Name })
		}
	}
	i := slices.IndexFunc(branches, func(name string) bool {
		tip, err := c.Snap.History().Repo.ReadCommit(c.Snap.Heads.TipOf(name))
		return err == nil && !tip.Time.Before(e.Since.Truncate(time.Second)) && c.lacksCodeOf(name) || c.lacksFilesOf(name, e.Since)
	})
	if i < 0 || c.hasWorkOn(e) {
		return ""
	}
	return branches[i]
}

// hasOtherWork reports whether a branch has taken or ended another task than the one with an id.
func (c *Change) hasOtherWork(b neighbour.Branch, id string) bool {
	for changed := range b.Changed {
		if r := b.Read(changed); changed != id && r != nil && r.Task != nil && r.Task.Status != schema.Open {
			return true
		}
	}
	return false
}

// hasWorkOn reports whether this checkout has commits for e, or files that have been changed since it was taken.
func (c *Change) hasWorkOn(e view.Entry) bool {
	found, _ := c.Snap.Uncommitted(c.ctx)() // what git cannot tell is no sign of work
	if slices.ContainsFunc(found.All(), func(path string) bool { return store.ChangedSince(c.Snap.Root(), path, e.Since) }) {
		return true
	}
	commits, _ := trace.NewMemo().CommitsOf(c.ctx, c.View, e)
	return commits != nil
}

// stopIfWorkMayBeElsewhere refuses a finish once, since that place is only a guess.
func (c *Change) stopIfWorkMayBeElsewhere(e view.Entry) error {
	branch := c.likelyPlaceOfWork(e)
	if branch == "" {
		return nil
	}
	return c.stop(e.ID, branch, "%s is not finished, because nothing has been done on %s since you took it, and %s has new code. If that is your work, %s; if not, repeat this",
		e.ID, c.Snap.Branch, branch, c.howToFinishOn(branch))
}

func (c *Change) howToFinishOn(branch string) string {
	switch root, _ := c.Snap.RootOf(branch); {
	case root == "":
		return "switch to " + branch + " and finish it there"
	case c.Command:
		return "finish it in the worktree of " + branch + ", " + root
	}
	return fmt.Sprintf("finish it with worktree %q", branch)
}
