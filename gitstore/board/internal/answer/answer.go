// Package answer has what the calls of the board give back: an [Item], an [Outcome] or an [Error].
package answer

import (
	"slices"
	"time"

	"baton/gitstore/internal/overlay"
	"baton/schema"
)

// Item is a task as the board shows it: with the state that the whole clone
// agrees on, and the notes of every branch. Its Task is shared and must not be changed.
type Item struct {
	*schema.Task
	// File is the task's file, relative to the top of the worktree.
	File string
	// Lapsed means that its holder has been silent for the lease.
	Lapsed bool
	// Deadline is the instant at which the task is due; zero if never.
	Deadline time.Time
	Overdue  bool
	// Deferred means that its DeferUntil has not come yet.
	Deferred bool
	// Elsewhere is set when the state shown is another branch's.
	Elsewhere *Elsewhere
	// Deleted is set for a task in the trash.
	Deleted *schema.Deleted
	// Readiness answers Ready and WaitsFor. They take a look at other tasks, so they are worked out only if asked.
	Readiness func() (ready bool, waitsFor []string)
	// Links lists its dependencies, its parts, and what it waits for because an ancestor does.
	Links func() []Link
	// Obstacles names what WaitsFor lists, but for its own parts.
	Obstacles func() []Obstacle
	// Progress counts its parts.
	Progress func() Progress
	// Landed is set for a finished task, and reports whether the default branch has that finish.
	Landed func() bool
	// Finish is set for a finished task of whose proof there is something to say.
	Finish *Finish
	// Review returns nil unless the task is done, not cancelled and not landed.
	Review func() *Review
	// Revised lists how the branch that has its state has changed its title, description and criteria. It is
	// empty while that is the caller's own work in progress.
	Revised func() []schema.FieldChange
}

// Review says where a finished task waits to land.
type Review struct {
	// Branch is the one that has the finish.
	Branch string `json:"branch"`
	// UpstreamGone means that the branch was pushed, and has since been deleted on the host.
	UpstreamGone bool `json:"upstream_gone,omitempty"`
}

// Link is an edge of the graph of what waits for what.
type Link struct {
	// ID is the task that is waited for, which may be missing.
	ID string
	// Inherited marks the dependency of an ancestor.
	Inherited bool
	// Waiting is false once that task is no longer in the way.
	Waiting bool
}

// Obstacle is a task that another still waits for. One that is missing has no Title.
type Obstacle struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
}

// Progress is how many of a task's parts are done.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
	// InReview counts those of Done that have not landed.
	InReview int `json:"in_review,omitempty"`
}

// Aim is what a parent wants, for whoever takes one of its parts.
type Aim struct {
	ID          string             `json:"id"`
	Title       string             `json:"title"`
	Description string             `json:"description,omitempty"`
	Criteria    []schema.Criterion `json:"criteria,omitempty"`
}

// Ready reports whether the task is offered to whoever asks for work.
func (it Item) Ready() bool {
	ready, _ := it.Readiness()
	return ready
}

// WaitsFor lists the dependencies that are not done in this checkout, the unfinished parts, and what holds an ancestor back.
func (it Item) WaitsFor() []string {
	_, ids := it.Readiness()
	return ids
}

// Elsewhere says where a task's state comes from.
type Elsewhere struct {
	Branch string `json:"branch"`
	// Machine is set when that branch is in another clone.
	Machine string `json:"machine,omitempty"`
	// Only means that this checkout has no file for the task.
	Only bool `json:"only,omitempty"`
}

// String names the branch, and its machine if that is another.
func (e *Elsewhere) String() string { return overlay.Place(e.Branch, e.Machine) }

// Effect is what a call that may write did.
type Effect uint8

// The effects.
const (
	Unchanged Effect = iota // things were already as asked
	Changed                 // one commit was made, or would be in a dry run
	Replayed                // the idempotency key had been used for this request
)

// Outcome is part of the result of every call that may write.
type Outcome struct {
	Effect Effect
	Branch string // "" on a detached HEAD
	Commit string // "" unless a commit was made
	// Away means that Branch is not the caller's own, but the task's home.
	Away bool
	// Warnings are about the write itself.
	Warnings []string
	// FileWarnings, if set, names the files that need mending.
	FileWarnings func() []string `json:"-"`
}

// AllWarnings adds to Warnings the files that need mending, which takes a look at every file.
func (o Outcome) AllWarnings() []string {
	if o.FileWarnings == nil {
		return o.Warnings
	}
	return slices.Concat(o.Warnings, o.FileWarnings())
}
