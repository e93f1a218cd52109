package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/record"
)

// Salvage is what history has of tasks and memories beyond the files of today.
type Salvage struct {
	// Trails has, by id and oldest first, the versions that may be lost.
	Trails map[string][]Trail
	// Kept has, for those ids, every readable version that a branch, a tag or a worktree reaches.
	Kept map[string][]*record.Record
}

// Trail is one file's versions along one line of commits that nothing live reaches.
type Trail struct {
	// Base is the version that the line began with, or nil.
	Base *record.Record
	// Versions are readable, oldest first, and at least one.
	Versions []*record.Record
	// Removed marks instead the last version of a file that this branch had, and has no more.
	Removed bool
	// Where the line was found: "history", "merge", "reflog", "detached HEAD", "unreachable", "deleted branch NAME" or a stash's name.
	Where string
	// Branch is the one that the line was on, if that is known.
	Branch string
	// Commit, At and By are those of the last version.
	Commit string
	At     time.Time
	By     string
	// Knows reports whether the line has the log file of a deletion.
	Knows func(deletion string) bool
	// From and To are the commits before the line and at its end. They are set only for a line that nothing live reaches.
	From, To git.OID
}

// DeletedBranch comes before the name of one in [Trail.Where].
const DeletedBranch = "deleted branch "

// Salvage searches the history, the reflogs, the stashes and the commits made on detached HEADs for what may
// be lost. With deep, it searches every commit that git still has. has tells whether the checkout has an id,
// and deleted gives the name of each deleted branch by its last known commit.
func (h *History) Salvage(ctx context.Context, has func(id string) bool, deleted map[string]string, deep bool) (*Salvage, error) {
	found := &Salvage{Trails: map[string][]Trail{}, Kept: map[string][]*record.Record{}}
	head, err := h.Repo.Head()
	if err != nil {
		return nil, err
	}
	live, loose, err := h.roots(ctx, deep)
	if err != nil {
		return nil, err
	}
	for commit, branch := range deleted {
		if id, err := git.ParseOID(commit); err == nil {
			loose[id] = DeletedBranch + branch
		}
	}
	var own, others []sighting
	var notOwn []git.OID
	if head.Commit != "" {
		notOwn = []git.OID{head.Commit}
		if own, err = h.sightings(ctx, notOwn, nil); err != nil {
			return nil, err
		}
	}
	if err := h.findRemoved(found, own, has, head); err != nil {
		return nil, err
	}
	dropped, err := h.findDropped(found, own, head)
	if err = cmp.Or(err, h.findStrays(ctx, found, loose, live)); err != nil || len(found.Trails) == 0 {
		return found, err
	}
	if others, err = h.sightings(ctx, live, notOwn); err != nil {
		return nil, err
	}
	for _, seen := range slices.Concat(own, others) {
		if found.Trails[seen.id] == nil || seen.isRemoval() || dropped[seen.file.ID] {
			continue
		}
		p, err := h.Read(seen.file)
		if err != nil {
			return nil, err
		}
		if p.Err == nil {
			found.Kept[seen.id] = append(found.Kept[seen.id], p)
		}
	}
	return found, nil
}

// roots returns where a search of history starts. live has the commits that a ref or a worktree is at. loose
// has those at which lost work may end, such as stashes, each with the name of its place.
func (h *History) roots(ctx context.Context, deep bool) (live []git.OID, loose map[git.OID]string, err error) {
	refs, refsErr := h.Repo.Refs("refs/heads/", "refs/remotes/", "refs/tags/", "refs/stash", git.KeepPrefix)
	trees, treesErr := h.Repo.Worktrees()
	head, headErr := h.Repo.Head()
	if err := cmp.Or(refsErr, treesErr, headErr); err != nil {
		return nil, nil, err
	}
	loose = map[git.OID]string{}
	if deep {
		out, err := h.git(ctx, "fsck", "--connectivity-only", "--dangling", "--no-progress")
		if _, unsound := errors.AsType[*git.ExitError](err); err != nil && !unsound {
			return nil, nil, err
		}
		for line := range strings.SplitSeq(out, "\n") {
			if id, err := git.ParseOID(strings.TrimPrefix(line, "dangling commit ")); err == nil {
				loose[id] = "unreachable"
			}
		}
	}
	for _, ref := range refs {
		switch {
		case strings.HasPrefix(ref.Name, git.KeepPrefix):
			loose[ref.Commit] = "detached HEAD"
		case ref.Name == "refs/stash":
			out, err := h.git(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--")
			if err != nil {
				return nil, nil, err
			}
			loose[ref.Commit] = "stash@{0}"
			for i, hex := range strings.Fields(out) {
				if id, err := git.ParseOID(hex); err == nil {
					loose[id] = fmt.Sprintf("stash@{%d}", i)
				}
			}
		default:
			live = append(live, ref.Commit)
		}
	}
	for _, w := range append(trees, git.Worktree{Head: head}) {
		switch {
		case w.Head.Commit == "":
		case w.Stale:
			loose[w.Head.Commit] = "detached HEAD"
		default:
			live = append(live, w.Head.Commit)
		}
	}
	return live, loose, nil
}

// findRemoved adds the last readable version of each file that the branch has had and now lacks.
func (h *History) findRemoved(found *Salvage, own []sighting, has func(id string) bool, head git.Head) error {
	for _, seen := range own {
		if found.Trails[seen.id] != nil || seen.isRemoval() || has(seen.id) {
			continue
		}
		p, readErr := h.Read(seen.file)
		rev, err := h.revision(seen.commit, seen.id)
		if err = cmp.Or(readErr, err); err != nil {
			return err
		}
		if p.Err == nil {
			trail := Trail{Removed: true, Where: "history", Branch: strings.TrimPrefix(head.Ref, "refs/heads/"), Knows: rev.Knows}
			trail.add(p, rev)
			found.Trails[seen.id] = []Trail{trail}
		}
	}
	return nil
}

func (t *Trail) add(p *record.Record, rev *Revision) {
	t.Versions, t.Commit, t.At, t.By = append(t.Versions, p), rev.Commit, rev.At, cmp.Or(rev.Agent, rev.Author)
}

// findStrays adds the trails of the commits that only reflogs and loose reach.
func (h *History) findStrays(ctx context.Context, found *Salvage, loose map[git.OID]string, live []git.OID) error {
	g, err := h.between(ctx, slices.Sorted(maps.Keys(loose)), live, "--parents", "--reflog")
	if err != nil {
		return err
	}
	revisions := map[git.OID]*Revision{}
	for _, id := range g.order {
		if revisions[id], err = h.revision(id, ""); err != nil {
			return err
		}
	}
	children, branches := g.children(), sync.OnceValue(func() map[git.OID]string { return h.loggedBranches(ctx) })
	for _, tip := range slices.Backward(g.order) {
		if err := ctx.Err(); err != nil {
			return err
		} else if children[tip] > 0 {
			continue
		}
		trails := map[string]*Trail{}
		line := g.ancestry(tip)
		for _, commit := range line {
			if err := extend(trails, revisions[commit]); err != nil {
				return err
			}
		}
		first, err := h.Repo.ReadCommit(line[0])
		if err != nil {
			return err
		}
		for id, trail := range trails {
			trail.From, trail.To = cmp.Or(first.Parents...), tip
			trail.Where, trail.Knows = cmp.Or(loose[tip], "reflog"), revisions[tip].Knows
			if len(trail.Versions) > 0 {
				trail.Branch = branches()[tip]
				if name, ok := strings.CutPrefix(trail.Where, DeletedBranch); ok {
					trail.Branch = name
				}
				found.Trails[id] = append(found.Trails[id], *trail)
			}
		}
	}
	return nil
}

func extend(trails map[string]*Trail, rev *Revision) error {
	for _, id := range rev.IDs {
		ed, err := rev.Edit(id)
		if err != nil {
			return err
		}
		if trails[id] == nil {
			trails[id] = &Trail{Base: ed.Old}
		}
		if ed.New != nil && ed.New.Err == nil {
			trails[id].add(ed.New, rev)
		}
	}
	return nil
}
