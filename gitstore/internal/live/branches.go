package live

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Branches is what this clone remembers of its branches that git forgets.
type Branches struct {
	// Filed has the branch of each task that was filed on another than the default.
	Filed map[string]string `json:"filed,omitempty"`
	// Last is keyed by the branch's name. When a deleted or reset branch goes on with other commits, its old
	// entry moves to a key made of the name, a space and the commit.
	Last map[string]Branch `json:"last,omitempty"`
	// Latest has the last change of each agent and person, if that went to a side branch.
	Latest map[string]Change `json:"latest,omitempty"`
	// Dropped has the tasks that a force-push took off the default branch's upstream, up to its commit Upstream.
	Dropped  map[string]Drop `json:"dropped,omitempty"`
	Upstream string          `json:"upstream,omitempty"`
	// Dismissed has, by id, the commit of each loss that was meant.
	Dismissed map[string]string `json:"dismissed,omitempty"`
}

// Drop is the commit that had a task, and when the branch left it.
type Drop struct {
	Commit string    `json:"commit"`
	At     time.Time `json:"at"`
}

// Drop records a task that a force-push has dropped.
func (b *Branches) Drop(id string, d Drop) {
	if b.Dropped == nil {
		b.Dropped = map[string]Drop{}
	}
	b.Dropped[id] = d
}

// Dismiss records that the loss of what a commit had of a task was meant.
func (b *Branches) Dismiss(id, commit string) {
	if b.Dismissed == nil {
		b.Dismissed = map[string]string{}
	}
	b.Dismissed[id] = commit
	delete(b.Dropped, id)
	delete(b.Filed, id)
}

// Settle records that nothing of some tasks is to be looked for on a deleted branch any more.
func (b *Branches) Settle(gone Branch, ids ...string) {
	for key, last := range b.Last {
		if last.Commit == gone.Commit {
			last.Settled = append(last.Settled, ids...)
			b.Last[key] = last
		}
	}
}

// Change is a commit, and the branch that it was made on.
type Change struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

// Branch is the last commit that Baton made on a branch. Git forgets it when the branch is deleted.
type Branch struct {
	Name   string `json:"-"`
	Commit string `json:"commit"`
	// Base is the tasks folder where the branch had then left the default branch, or "".
	Base string `json:"base,omitempty"`
	// Settled are the tasks of a deleted branch that have lost nothing, or whose loss was meant.
	Settled []string `json:"settled,omitempty"`
	// Gone is when the branch was first found to be deleted.
	Gone time.Time `json:"gone,omitzero"`
}

// KeepGone is how long a deleted branch or a force-push is remembered. By then git has mostly pruned its commits.
const KeepGone = 30 * 24 * time.Hour

// Commit records a commit on a branch, and the tasks that it filed. continues tells
// whether that is still the branch on which an earlier commit was made.
func (b *Branches) Commit(on Branch, filed []string, continues func(branch, commit string) bool) {
	if b.Last == nil {
		b.Last = map[string]Branch{}
	}
	if b.Filed == nil {
		b.Filed = map[string]string{}
	}
	if old, known := b.Last[on.Name]; known && on.Name != "" && !continues(on.Name, old.Commit) {
		b.Last[on.Name+" "+old.Commit] = old
	}
	b.Last[on.Name] = on
	for _, id := range filed {
		b.Filed[id] = on.Name
	}
}

// SetLatest records the last change of an agent or a person.
func (b *Branches) SetLatest(agent string, c Change) {
	if b.Latest == nil {
		b.Latest = map[string]Change{}
	}
	b.Latest[agent] = c
}

// Tidy dates the branches that have been deleted, and forgets those that were long ago.
func (b *Branches) Tidy(exists func(branch string) bool, now time.Time) {
	maps.DeleteFunc(b.Dropped, func(_ string, d Drop) bool { return now.Sub(d.At) > KeepGone })
	for name, last := range b.Last {
		if exists(name) {
			last.Gone = time.Time{}
		} else {
			last.Gone = cmp.Or(last.Gone, now)
		}
		b.Last[name] = last
		if last.forgotten(now) {
			delete(b.Last, name)
			maps.DeleteFunc(b.Filed, func(_, branch string) bool { return branch == name })
			maps.DeleteFunc(b.Latest, func(_ string, c Change) bool { return c.Branch == name })
		}
	}
}

func (b Branch) forgotten(now time.Time) bool { return !b.Gone.IsZero() && now.Sub(b.Gone) > KeepGone }

// Deleted lists the branches that have been deleted or reset, by name. continues is as in [Branches.Commit].
func (b *Branches) Deleted(continues func(branch, commit string) bool, now time.Time) (gone []Branch) {
	for _, key := range slices.Sorted(maps.Keys(b.Last)) {
		last := b.Last[key]
		last.Name, _, _ = strings.Cut(key, " ")
		if key != "" && !last.forgotten(now) && !continues(key, last.Commit) {
			gone = append(gone, last)
		}
	}
	return gone
}

// Land records that all of a branch has gone into another, which is now as into says. into has no name if it is the
// default branch. The first is then not missed when it is deleted.
func (b *Branches) Land(branch string, into Branch, continues func(branch, commit string) bool) {
	delete(b.Last, branch)
	maps.DeleteFunc(b.Latest, func(_ string, c Change) bool { return c.Branch == branch })
	var filed []string
	for id, on := range b.Filed {
		if on == branch {
			filed = append(filed, id)
			delete(b.Filed, id)
		}
	}
	if into.Name != "" {
		b.Commit(into, filed, continues)
	}
}
