package work

import (
	"context"
	"slices"
	"strings"

	"baton/gitstore/board"
)

// A squash merge leaves git no sign that a branch has landed. This file finds that out from the files.

// hasLanded reports whether onto has all that a branch with that tip has changed, notes too. After a squash that
// is so if merging the branch changes nothing. Since later commits may have changed the same lines, each that
// changed the files of its tasks is tried too.
func (c *Clone) hasLanded(tip, onto string, tasks []board.Item) bool {
	if c.git.contains(onto, tip) {
		return true
	}
	if len(tasks) == 0 || slices.ContainsFunc(tasks, func(t board.Item) bool { return !isLanded(t) }) {
		return false
	}
	out, _ := c.git.run("rev-list", "--max-count=20", onto, "^"+tip, "--", tasks[len(tasks)-1].File) // without them, onto is still tried
	return slices.ContainsFunc(append(strings.Fields(out), onto), func(commit string) bool {
		merged, _, _ := c.git.mergedTree(commit, tip) // what cannot be merged has not landed
		tree, err := c.git.run("rev-parse", commit+"^{tree}")
		return err == nil && merged == tree
	})
}

func isLanded(t board.Item) bool { return t.Landed != nil && t.Landed() }

func landedOf(tasks []board.Item) []board.Item {
	return slices.DeleteFunc(slices.Clone(tasks), func(t board.Item) bool { return !isLanded(t) })
}

// mergeOnto is [git.mergedTree] for a branch whose earlier part may have been squashed onto base. That part would
// conflict with what has been built on it since, so it counts as merged.
func (c *Clone) mergeOnto(base string, branch board.Landing) (tree string, conflicts []string, err error) {
	tree, conflicts, err = c.git.mergedTree(base, branch.Tip)
	landed := landedOf(branch.Tasks)
	if conflicts == nil || len(landed) == 0 {
		return tree, conflicts, err
	}
	// The part ends with a change to the file of its last task, though a note may have come since.
	out, err := c.git.run("rev-list", "--max-count=10", branch.Tip, "--", landed[len(landed)-1].File)
	ends := strings.Fields(out)
	i := slices.IndexFunc(ends, func(end string) bool { return c.hasLanded(end, base, landed) })
	if i < 0 {
		return "", conflicts, err
	}
	standIn, err := c.git.standIn(base, ends[i])
	if err != nil {
		return "", nil, err
	}
	return c.git.mergedTree(standIn, branch.Tip)
}

// standIn returns a commit with the files of base, which also has a squashed commit as its parent. In a merge with
// it, all up to that commit counts as merged.
func (g git) standIn(base, squashed string) (string, error) {
	return g.run("commit-tree", "-p", base, "-p", squashed, "-m", "What has been squashed", base+"^{tree}")
}

// baseToMerge is the base's commit, or a stand-in if what the branch has inherited from a run has been squashed.
// That work may have been mended or taken out since, and must not come back as it was.
func (l *landing) baseToMerge(ctx context.Context) (string, error) {
	if l.Inherited == "" || len(landedOf(l.Tasks)) == 0 || l.git.contains(l.base.Commit, l.Inherited) || !l.git.contains(l.Tip, l.Inherited) {
		return l.base.Commit, nil
	}
	inherited, err := l.Board.Landing(ctx, l.Call, l.Inherited, l.base.Commit)
	if err != nil || len(inherited.Tasks) == 0 || len(landedOf(inherited.Tasks)) < len(inherited.Tasks) {
		return l.base.Commit, err
	}
	return l.git.standIn(l.base.Commit, l.Inherited)
}

// inherit records that the branch has got all of the base, if that is its run's branch.
func (l *landing) inherit() error {
	if l.base.Name != l.Run || l.Inherited == l.base.Commit {
		return nil
	}
	l.Inherited = l.base.Commit
	return l.Save()
}
