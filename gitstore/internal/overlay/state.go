package overlay

import (
	"cmp"
	"slices"
	"time"

	"baton/schema"
)

// Verdict is a task's state, and where it is from.
type Verdict struct {
	schema.State
	// Known is false if no head has a state for the task.
	Known bool
	// Branch has the state. Machine is set if that branch is in another clone.
	Branch, Machine string
	// Landed means that the default branch has the state.
	Landed bool
	// Forfeit marks a hold that counts as lapsed, whatever its lease.
	Forfeit bool
	// Note is the last note in the copy that has the state.
	Note schema.Note
	// Touched is when a file with the state was last updated.
	Touched time.Time
	// Floor is what a new since must be later than.
	Floor time.Time

	main, winner     *Head // nil if there is none
	candidates, void []*Head
}

// StateOf returns a task's state:
//
//  1. The candidates are the default branch's state, and each other head's state
//     that differs from the one at its base.
//  2. A head's state is void unless its since is later than that of every state
//     which the default branch has gained since their base.
//  3. Of the rest, the latest since wins. At equal since, a changed state beats the
//     one that it was changed from.
//  4. Another machine's hold wins over all but a later finish, whatever the clocks
//     say. Its other states compete by since. This clone's own entries do not.
//  5. A hold counts as lapsed if its holder was told that it is lost, if its file is in
//     the trash, or if this clone has told the others of a later state.
func StateOf(in Input) Verdict {
	v := Verdict{main: speaker(in.Defaults), Floor: floor(in)}
	if v.main != nil && v.main.Task != nil {
		v.candidates = append(v.candidates, v.main)
	}
	for i := range in.Others {
		switch h := &in.Others[i]; {
		case h.Task == nil || !h.changed(): // 1
		case h.void(v.main): // 2
			v.void = append(v.void, h)
		default:
			v.candidates = append(v.candidates, h)
		}
	}

	pool := v.candidates
	if len(pool) == 0 { // the default branch has removed the task, and the heads that still have it must agree too
		pool = slices.Concat(v.void, lastStates(in))
	}
	if v.winner = latest(pool); v.winner != nil { // 3
		v.State, v.Known, v.Branch = v.winner.State, true, v.winner.Name
		v.Note = cmp.Or(schema.LastSaid(v.winner.Notes, 1)...)
	}
	trashed := v.Known
	for _, h := range pool {
		if h.has(v.State) {
			v.Touched, trashed = schema.Later(v.Touched, h.UpdatedAt), trashed && h.Trashed
		}
	}

	if r := in.Remote; r != nil && !r.Own && prevails(r.State, v.State) { // 4
		v.State, v.Known, v.Branch, v.Machine = r.State, true, r.Branch, r.Machine
	}

	lost, told := in.Lost[v.Owner] // 5
	ended := in.Remote != nil && in.Remote.Own && !in.Remote.Pending && in.Remote.Replaces(v.State)
	over := trashed || ended || told && !v.Since.After(lost)
	v.Forfeit = over && v.Held() && v.Machine == ""
	v.Landed = v.main != nil && v.main.has(v.State)
	return v
}

func (h *Head) changed() bool { return !h.sameState(h.Base) }

// void applies step 2. main, which may be nil, has the default branch's state.
func (h *Head) void(main *Head) bool {
	outdone := func(gained schema.State) bool {
		return !h.Base.has(gained) && (h.Task == nil || !h.Since.After(gained.Since))
	}
	if main != nil && main.Task != nil && outdone(main.State) {
		return true
	}
	return slices.ContainsFunc(h.Behind, func(r Rewind) bool { return r.Kind != Restored && outdone(r.State) })
}

// speaker chooses between the default branch and its upstream, and returns the one whose state counts as the
// default branch's. A changed state beats an unchanged one, and a void one loses to both. It returns nil if
// neither exists.
func speaker(defaults []Head) *Head {
	const void, unchanged, changed = 0, 1, 2
	var best []*Head
	bestRank := void
	for i := range defaults {
		h, rank := &defaults[i], unchanged
		if h.changed() {
			rank = changed
			if len(defaults) == 2 && h.void(&defaults[1-i]) {
				rank = void
			}
		}
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, h)
		}
	}
	if h := latest(best); h != nil || len(best) == 0 {
		return h
	}
	return best[0]
}

// latest applies step 3. Of several heads with the winning state it returns the first.
func latest(heads []*Head) (winner *Head) {
	beaten := func(h *Head) bool {
		return slices.ContainsFunc(heads, func(other *Head) bool { return other.changedFrom(h) && !h.changedFrom(other) })
	}
	for _, h := range heads {
		switch {
		case h.Task == nil:
		case winner == nil || h.Since.After(winner.Since):
			winner = h
		case h.Since.Before(winner.Since) || h.has(winner.State):
		case beaten(h) == beaten(winner) && h.Supersedes(winner.State), beaten(winner) && !beaten(h):
			winner = h
		}
	}
	return winner
}

// changedFrom reports whether h once had the state that other has, and replaced it without setting a new
// since, as a hand edit does.
func (h *Head) changedFrom(other *Head) bool {
	if h.Task == nil || other.Task == nil || !h.Since.Equal(other.Since) || h.has(other.State) {
		return false
	}
	return h.Base.has(other.State) || slices.ContainsFunc(h.Rewinds, func(r Rewind) bool { return r.State.Equal(other.State) })
}

// lastStates returns the states that the task had when the default branch removed its file. Each is given as a
// head, so that it can compete with the others.
func lastStates(in Input) (heads []*Head) {
	for _, h := range slices.Concat(in.Defaults, in.Others) {
		for _, r := range h.Behind {
			if r.Kind == Removed {
				heads = append(heads, &Head{Name: in.Defaults[0].Name, Copy: Copy{Task: &schema.Task{State: r.State}}})
			}
		}
	}
	return heads
}

// prevails applies step 4.
func prevails(remote, here schema.State) bool {
	if remote.Status == schema.InProgress {
		return here.Status != schema.Done || !here.Replaces(remote)
	}
	return remote.Replaces(here)
}

// floor returns the latest since that any copy has or has had, even one that is void or was reverted.
func floor(in Input) (latest time.Time) {
	see := func(copies ...Copy) {
		for _, c := range copies {
			if c.Task != nil {
				latest = schema.Later(latest, c.Since)
			}
		}
	}
	see(in.Here, in.HereBase)
	for _, heads := range [][]Head{in.Defaults, in.Others} {
		for _, h := range heads {
			see(h.Copy, h.Base)
			for _, r := range slices.Concat(h.Rewinds, h.Behind) {
				latest = schema.Later(latest, r.State.Since)
			}
		}
	}
	for _, since := range in.Lost {
		latest = schema.Later(latest, since)
	}
	if in.Remote != nil {
		latest = schema.Later(latest, in.Remote.Since)
	}
	return latest
}
