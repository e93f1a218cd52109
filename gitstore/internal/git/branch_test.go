package git

import (
	"context"
	"errors"
	"testing"
)

// saveToBranch commits a file to the branch side.
func saveToBranch(r *Repo, text string) error {
	return r.Locked(context.Background(), func(l *Lock) error {
		ref, err := r.Ref("refs/heads/side")
		if err == nil {
			_, err = l.CommitToBranch(context.Background(), Plan{Parent: Head{ref.Name, ref.Commit}, Steps: []Step{step("on side", ".tasks/a", text)}})
		}
		return err
	})
}

func TestACommitToABranchMovesOnlyThatBranch(t *testing.T) {
	t.Parallel()
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c := withTasks(t)
		c.git("branch", "side")
		c.git("pack-refs", "--all")
		r, status, log := open(c), c.status(), c.git("reflog")
		ok(t, saveToBranch(r, "new"))
		equal(t, "the branch's file", c.git("show", "side:.tasks/a"), "new")
		equal(t, "its reflog", c.git("reflog", "-1", "--format=%gs", "side"), "commit: on side")
		equal(t, "the checkout", c.status()+c.git("reflog")+c.read(".tasks/a"), status+log+"a")
		c.sound(r)
	})
}

func TestACommitToABranchGivesWayToGit(t *testing.T) {
	for name, meanwhile := range map[string]func(checkout){
		"checked out": func(c checkout) { c.git("worktree", "add", "-q", tempDir(c)+"/side", "side") },
		"moved":       func(c checkout) { c.git("branch", "-f", "side", c.git("commit-tree", "-m", "Other", "HEAD^{tree}")) },
		"deleted":     func(c checkout) { c.git("branch", "-D", "side") },
	} {
		t.Run(name, func(t *testing.T) {
			c := withTasks(t)
			c.git("branch", "side")
			r := c.open()
			at(t, "journal", func() error { meanwhile(c); return nil })
			if err := saveToBranch(r, "new"); !errors.Is(err, ErrStale) {
				t.Errorf("got %v", err)
			}
			equal(t, "commits", c.git("log", "--all", "--format=%s", "--grep=on side"), "")
			c.sound(r)
		})
	}
}

func TestAKilledCommitToABranchLeavesNoLock(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"objects": "a", "journal": "a", "locked": "a", "ref": "new", "unlocked": "new"} {
		t.Run(name, func(t *testing.T) {
			c := withTasks(t)
			c.git("branch", "side")
			r, head := c.open(), c.id("HEAD")
			c.killAt(r, "to branch", name)
			nextCall(t, r)
			equal(t, "the branch's file", c.git("show", "side:.tasks/a"), want)
			equal(t, "HEAD", c.id("HEAD"), head)
			c.git("branch", "-D", "side")
		})
	}
}
