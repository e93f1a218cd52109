package history

import (
	"context"
	"slices"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
)

// Commit is a commit, with what it changes against its first parent.
type Commit struct {
	*git.Commit
	// Code means files outside the tasks folder, and Tasks files in it.
	Code, Tasks bool
}

// IsTaskCommit reports whether c changes only the tasks folder, whatever its subject says.
func (c Commit) IsTaskCommit() bool { return c.Tasks && !c.Code }

// Commits lists, newest first, those that tip has and none of not has.
func (h *History) Commits(ctx context.Context, tip git.OID, not ...git.OID) (commits []Commit, err error) {
	g, err := h.between(ctx, []git.OID{tip}, not)
	if err != nil {
		return nil, err
	}
	for _, id := range g.order {
		c, err := h.Classify(id)
		if err != nil {
			return nil, err
		}
		commits = append(commits, c)
	}
	return commits, nil
}

// CodeFiles lists the files outside the tasks folder that a commit changes.
func (h *History) CodeFiles(ctx context.Context, commit git.OID) ([]string, error) {
	return h.codeDiff(ctx, "--root", "--no-commit-id", commit.String())
}

func (h *History) codeDiff(ctx context.Context, args ...string) ([]string, error) {
	out, err := h.git(ctx, slices.Concat([]string{"diff-tree", "-r", "-z", "--name-only"}, args, []string{"--", ":(top)", ":(top,exclude)" + layout.Dir})...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// HasAllCode reports whether a commit has, exactly as tip has it, each file that tip has changed since the two
// parted. It is stricter than [History.LacksCode], which a change of the same file satisfies.
func (h *History) HasAllCode(ctx context.Context, commit, tip git.OID) (bool, error) {
	base, err := h.Fork(ctx, commit, tip)
	if err != nil || base == "" {
		return false, err
	}
	changed, err := h.codeDiff(ctx, base.String(), tip.String())
	if err != nil || len(changed) == 0 {
		return err == nil, err
	}
	differing, err := h.codeDiff(ctx, commit.String(), tip.String())
	slices.Sort(differing)
	return !slices.ContainsFunc(changed, func(path string) bool {
		_, differs := slices.BinarySearch(differing, path)
		return differs
	}), err
}

// LacksCode reports whether a commit lacks the code that was changed from base to tip: it still has one of
// those files as base had it. That holds whether the change would have come by a merge, a rebase or a squash.
// What cannot be read lacks nothing.
func (h *History) LacksCode(commit, base, tip git.OID) bool {
	var trees [3]git.OID
	for i, id := range []git.OID{commit, base, tip} {
		c, err := h.Repo.ReadCommit(id)
		if err != nil {
			return false
		}
		trees[i] = c.Tree
	}
	changes, _ := h.Repo.Diff(trees[1], trees[2])
	return slices.ContainsFunc(changes, func(c git.FileDiff) bool {
		now, err := h.Repo.Lookup(trees[0], c.Path)
		return err == nil && now.ID == c.Old && layout.Below(c.Path) == c.Path
	})
}
