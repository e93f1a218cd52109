package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"baton/gitstore/internal/git"
)

// reflogSize is how much of each reflog is read: about 7,000 moves.
const reflogSize = 1 << 20

// loggedBranches says, for each commit in the reflogs, which branch was there.
func (h *History) loggedBranches(ctx context.Context) map[git.OID]string {
	branches := map[git.OID]string{}
	// HEAD's log outlives a deleted branch's own.
	head, _ := h.Repo.Head()
	on := strings.TrimPrefix(head.Ref, "refs/heads/")
	for _, m := range slices.Backward(h.Repo.Reflog(ctx, "HEAD", reflogSize)) {
		branches[m.New] = on
		if move, ok := strings.CutPrefix(m.Message, "checkout: moving from "); ok {
			if on, _, _ = strings.Cut(move, " "); on == m.Old.String() {
				on = ""
			}
		}
	}
	refs, _ := h.Repo.Refs("refs/heads/", "refs/remotes/", "refs/stash")
	for _, ref := range slices.Backward(refs) { // so that a local branch has the last word
		if ref.Target != "" {
			continue
		}
		for _, m := range h.Repo.Reflog(ctx, ref.Name, reflogSize) {
			if ref.Name != "refs/stash" {
				name := strings.SplitN(ref.Name, "/", 3)[2]
				branches[m.Old], branches[m.New] = name, name
			} else if start, _, _ := strings.Cut(m.Message, ":"); !strings.HasSuffix(start, ")") { // "WIP on main: …"
				branches[m.New] = start[strings.LastIndexByte(start, ' ')+1:]
			}
		}
	}
	return branches
}

// Drop is the tasks that a forced update took off a branch.
type Drop struct {
	// Commit is where the branch was before.
	Commit string
	At     time.Time
	IDs    []string
}

// Drops lists the forced updates of a remote branch that took tasks off it, since it was at the commit seen and not before a time.
func (h *History) Drops(ctx context.Context, branch, seen string, since time.Time) (drops []Drop, err error) {
	for _, m := range slices.Backward(h.Repo.Reflog(ctx, "refs/remotes/"+branch, reflogSize)) {
		if m.New.String() == seen || m.At.Before(since) {
			break
		}
		if m.Old == "" || strings.HasSuffix(m.Message, "fast-forward") {
			continue
		}
		d, err := h.delta([]git.OID{m.Old}, m.New, "")
		if err != nil { // git has pruned it
			continue
		}
		gone := slices.DeleteFunc(d.IDs, func(id string) bool { return d.changes[id].New != nil })
		if len(gone) == 0 {
			continue
		}
		if left, err := h.git(ctx, "rev-list", "--max-count=1", m.Old.String(), "^"+m.New.String(), "--"); err != nil {
			return nil, err
		} else if left != "" {
			drops = append(drops, Drop{m.Old.String(), m.At, gone})
		}
	}
	return drops, nil
}
