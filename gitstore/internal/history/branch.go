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

// Differ tells where the trees of two commits differ. from may be "".
func (h *History) Differ(from, to git.OID) (code, tasks bool, err error) {
	var rest [2][]git.TreeEntry
	var folders [2]git.TreeEntry
	for i, id := range []git.OID{from, to} {
		if id == "" {
			continue
		}
		commit, err := h.Repo.ReadCommit(id)
		if err == nil {
			rest[i], err = h.Repo.ReadTree(commit.Tree)
		}
		if err != nil {
			return false, false, err
		}
		if at := slices.IndexFunc(rest[i], func(e git.TreeEntry) bool { return e.Name == layout.Dir }); at >= 0 {
			folders[i] = rest[i][at]
			rest[i] = slices.Delete(rest[i], at, at+1)
		}
	}
	return !slices.Equal(rest[0], rest[1]), folders[0] != folders[1], nil
}

// Commits lists, newest first, those that tip has and none of not has.
func (h *History) Commits(ctx context.Context, tip git.OID, not ...git.OID) (commits []Commit, err error) {
	out, err := h.between(ctx, []git.OID{tip}, not)
	if err != nil {
		return nil, err
	}
	g, err := readGraph(out)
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
	out, err := h.git(ctx, "diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", commit.String(), "--", ":(top)", ":(top,exclude)"+layout.Dir)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}
