package live

import (
	"cmp"
	"maps"
	"time"
)

// Branches is what this clone remembers of its branches that git forgets.
type Branches struct {
	// Filed has the branch of each task that was filed on another than the default.
	Filed map[string]string `json:"filed,omitempty"`
	Last  map[string]Branch `json:"last,omitempty"` // by name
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

// Branch is the last commit that Baton made on a branch. Git forgets it when the branch is deleted.
type Branch struct {
	Commit string `json:"commit"`
	// Gone is when the branch was first found to be deleted.
	Gone time.Time `json:"gone,omitzero"`
}

// KeepGone is how long a deleted branch or a force-push is remembered. By then git has mostly pruned its commits.
const KeepGone = 30 * 24 * time.Hour

// Commit records a commit on a branch, and the tasks that it filed.
func (b *Branches) Commit(branch, commit string, filed []string) {
	if b.Last == nil {
		b.Last = map[string]Branch{}
	}
	if b.Filed == nil {
		b.Filed = map[string]string{}
	}
	b.Last[branch] = Branch{Commit: commit}
	for _, id := range filed {
		b.Filed[id] = branch
	}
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
		}
	}
}

func (b Branch) forgotten(now time.Time) bool { return !b.Gone.IsZero() && now.Sub(b.Gone) > KeepGone }

// Deleted returns the last commit of each branch that has been deleted, by name.
func (b *Branches) Deleted(exists func(branch string) bool, now time.Time) map[string]string {
	gone := map[string]string{}
	for name, last := range b.Last {
		if name != "" && !last.forgotten(now) && !exists(name) {
			gone[name] = last.Commit
		}
	}
	return gone
}
