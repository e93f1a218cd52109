package work

import (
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
	standIn, err := c.git.run("commit-tree", "-p", base, "-p", ends[i], "-m", "What has been squashed", base+"^{tree}")
	if err != nil {
		return "", nil, err
	}
	return c.git.mergedTree(standIn, branch.Tip)
}
