// Package overlay is the rule by which a clone's heads make one board. It is pure:
// it has no git, no clock and no files in it. [StateOf] gives a task's state, which
// is the same whoever asks, and [Of] the whole task as one checkout sees it.
package overlay

import (
	"slices"
	"time"

	"baton/schema"
)

// Input is all that is known of one task.
type Input struct {
	// Defaults are those of the default branch and its upstream that exist, in that
	// order. Their base is the commit at which the two parted.
	Defaults []Head
	// Others are the other heads that have changed the task since their bases, and
	// this checkout's in any case. Their order is the same for every checkout.
	Others []Head
	// Here is this checkout's file, and HereBase the one at its base.
	Here, HereBase Copy
	// Remote is nil unless the remote has an entry for the task.
	Remote *Remote
	// Lost has, for each agent that was told that it lost the task, the since of that hold.
	Lost map[string]time.Time
}

// Local returns in without the fetched branches, which leaves what this clone itself says.
func (in Input) Local() Input {
	in.Others = slices.DeleteFunc(slices.Clone(in.Others), func(h Head) bool { return h.Fetched })
	return in
}

// Copy is a task's file in one place. Its Task is nil if there is none.
type Copy struct {
	*schema.Task
	Trashed bool
	// File and Blob say where the copy can be had. The rule only passes them on.
	File, Blob string
}

// has reports whether c exists, and has state.
func (c Copy) has(state schema.State) bool { return c.Task != nil && c.State.Equal(state) }

// sameState also holds if neither copy exists.
func (c Copy) sameState(o Copy) bool { return c.Task == o.Task || o.Task != nil && c.has(o.State) }

// Head is what one worktree or branch has made of the task.
type Head struct {
	// LocalName is Name without the remote of a fetched branch.
	Name, LocalName string
	// Own marks this checkout's head.
	Own bool
	// Fetched marks a remote-tracking branch. It has a say in the state and the notes, and brings no task of its own.
	Fetched bool
	Copy
	Base Copy
	// Rewinds are the head's own since its base, and Behind the default branch's.
	Rewinds, Behind []Rewind
}

// Rewind is a change that cannot be found by comparing two copies of a task, such as a revert. Every other
// change of state sets a later since, which such a comparison shows.
type Rewind struct {
	Kind RewindKind
	// State is the one that the task had before. It is not set for Restored.
	State schema.State
}

// RewindKind says what a Rewind did.
type RewindKind uint8

// The kinds of Rewind.
const (
	Replaced RewindKind = iota // by a state with no later since, as in a revert or a hand edit
	Removed                    // the file went
	Restored                   // the file came out of the trash
)

// Remote is the remote's entry for a task.
type Remote struct {
	schema.State
	Machine, Branch string
	// Note is the task's last note, if it has any text.
	Note schema.Note
	// Own marks an entry that this clone has published from one of its heads.
	Own bool
	// Pending marks an own entry whose commit is yet to come.
	Pending bool
	// Released marks an entry that only says that a hold has ended. Its state is open, and no branch has that
	// state.
	Released bool
}
