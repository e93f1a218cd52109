package board

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/rescue"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/schema"
)

// Status says who is working on what, and counts the tasks.
type Status struct {
	Branch string // "" on a detached HEAD
	Agent  string // the name that the call was made under
	Lead   string
	// LeadMachine is set if the lead works in another clone.
	LeadMachine string
	// Agents are those heard from within the lease or holding a task, by name.
	Agents []Agent
	Claims []Claim
	// Workers are those of the runs that are under way, for the repository's owner.
	Workers []Worker
	// Held and Blocked are the tasks in those states, in list order.
	Held, Blocked []Item
	// InReview are the finished tasks that have not landed, the longest waiting first. Done does not count them.
	InReview []Item
	// Questions are those of Blocked that others than the caller have blocked. Stalled are
	// those of Held whose agent has let the hold lapse, or has been silent for a while.
	Questions, Stalled []Item
	// Open counts all unfinished tasks, Ready and Overdue among them.
	Open, Ready, Overdue, Done, Cancelled int
	// Unread counts the caller's unread messages.
	Unread   int
	Projects []string
	// LoadErrors names the files that need mending.
	LoadErrors []string
	Warnings   []string
	// Remote is nil unless machines share their holds.
	Remote *RemoteStatus
}

// silentAfter is how long a holder may go unheard before its hold counts as stalled.
const silentAfter = 15 * time.Minute

// HeardFrom is when the holder of a task last made a call. It is zero if that is not known.
func (st Status) HeardFrom(id string) time.Time {
	for _, agent := range st.Agents {
		if slices.Contains(agent.Holding, id) {
			return agent.LastHeard
		}
	}
	return time.Time{}
}

// Agent is one agent at work.
type Agent struct {
	Name      string    `json:"name"`
	LastHeard time.Time `json:"last_heard,omitzero"`
	Branch    string    `json:"branch,omitempty"`
	Machine   string    `json:"machine,omitempty"` // if it works in another clone
	Holding   []string  `json:"holding,omitempty"`
	Person    bool      `json:"person,omitempty"`
}

// Status says who is working on what.
func (b *Board) Status(ctx context.Context, call Call) (Status, error) {
	s, v, err := b.look(ctx, call, access.Read)
	if err != nil {
		return Status{}, err
	}
	st := Status{
		Branch: v.Snap.Branch, Agent: v.Agent, Lead: v.Lead(), LeadMachine: v.LeadClaim().Machine, Claims: liveClaims(v),
		LoadErrors: v.Problems(), Warnings: append(v.CycleWarnings(v.Cycles()), slices.Concat(rescue.LossWarnings(ctx, s, v), rescue.LeftBehindWarnings(v))...),
		Projects: slices.DeleteFunc(slices.Clone(v.Snap.Config.Projects), v.Hides),
	}
	if local, _ := v.Snap.Heads.Defaults(); local.Ahead && v.Snap.OnDefault() {
		st.Warnings = append(st.Warnings, v.HowToLand())
	}
	if v.Caller.Owner {
		st.Workers = b.workers()
	}
	if v.Remote != nil {
		if st.Remote = new(v.Remote.Status(v.Snap.Remote)); st.Remote.Problem != "" {
			st.Warnings = append(st.Warnings, session.StaleWarning+st.Remote.Problem)
		}
	}
	var held, blocked, inReview []view.Entry
	for e := range v.Visible() {
		switch {
		case e.Deleted:
			continue
		case e.Resolution != "":
			st.Cancelled++
			continue
		case v.InReview(e):
			inReview = append(inReview, e)
			continue
		case e.Status == schema.Done:
			st.Done++
			continue
		case e.Status == schema.InProgress:
			held = append(held, e)
		case e.Status == schema.Blocked:
			blocked = append(blocked, e)
		}
		st.Open++
		if v.Ready(e) {
			st.Ready++
		}
		if v.Overdue(e) {
			st.Overdue++
		}
	}
	st.Held, st.Blocked = v.Items(v.InListOrder(held)), v.Items(v.InListOrder(blocked))
	slices.SortFunc(inReview, func(a, b view.Entry) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID)) })
	st.InReview = v.Items(inReview)
	st.Agents = agentsAtWork(v, st.Held)
	st.Questions = slices.DeleteFunc(slices.Clone(st.Blocked), func(it Item) bool { return it.Owner == "" || it.Owner == v.Agent || it.Owner == Human })
	for _, it := range st.Held {
		heard := st.HeardFrom(it.ID)
		if it.Lapsed || it.Lease > 0 && !heard.IsZero() && v.Now.Sub(heard) > silentAfter {
			st.Stalled = append(st.Stalled, it)
		}
	}
	for _, m := range mailOf(s) {
		if isUnread(s, m) {
			st.Unread++
		}
	}
	return st, nil
}

func agentsAtWork(v *view.View, held []Item) []Agent {
	branches := map[string]string{}
	trees, _ := v.Snap.Worktrees() // without them, agents are listed without a branch
	for _, w := range trees {
		branches[w.Root] = w.Branch
	}
	type who struct{ name, machine string }
	byName := map[who]Agent{}
	for name, a := range v.Presence.Agents {
		if v.Now.Sub(a.Heard) <= v.Lease() && !v.Hides(a.Project) {
			byName[who{name, ""}] = Agent{Name: name, LastHeard: a.Heard, Branch: branches[a.Checkout]}
		}
	}
	for _, c := range v.Presence.Claims {
		if c.Machine != "" && !v.Hides(c.Project) {
			byName[who{c.Owner, c.Machine}] = Agent{Name: c.Owner, LastHeard: c.Renewed, Machine: c.Machine}
		}
	}
	for _, it := range held {
		if it.Owner == "" {
			continue
		}
		there := cmp.Or(it.Elsewhere, &Elsewhere{})
		a := byName[who{it.Owner, there.Machine}]
		a.Name, a.Machine, a.Holding = it.Owner, there.Machine, append(a.Holding, it.ID)
		a.Person = v.PersonsHold(view.Entry{Task: it.Task})
		if a.Machine != "" {
			a.LastHeard, a.Branch = schema.Later(a.LastHeard, v.Remote.Tasks[it.ID].Renewed), there.Branch
		} else if e, _ := v.Entry(it.ID); e.FromAnotherClone() {
			a.LastHeard, a.Branch = schema.Later(a.LastHeard, it.UpdatedAt), there.Branch
		} else {
			a.LastHeard, a.Branch = v.Presence.Agents[it.Owner].Heard, cmp.Or(there.Branch, a.Branch, v.Snap.Branch)
		}
		byName[who{a.Name, a.Machine}] = a
	}
	var agents []Agent
	for _, a := range byName {
		agents = append(agents, a)
	}
	slices.SortFunc(agents, func(a, b Agent) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Machine, b.Machine)) })
	return agents
}

// Revision returns text that changes whenever tasks, claims, messages or the
// set of agents do. It is cheap enough to poll, and means nothing to another Board.
func (b *Board) Revision(ctx context.Context, call Call) (string, error) {
	s, v, err := b.look(ctx, call, access.Read)
	if err != nil {
		return "", err
	}
	mail, last, unread := mailOf(s), "", 0
	for _, m := range mail {
		last = m.ID
		if isUnread(s, m) {
			unread++
		}
	}
	claims := liveClaims(v)
	for i := range claims {
		claims[i].ExpiresAt = time.Time{} // every call extends them
	}
	all := fmt.Sprint(v.Snap.Revision(), slices.Sorted(maps.Keys(v.Presence.Agents)), claims, v.Lost, unread, last, b.workers())
	if v.Remote != nil {
		all += v.Remote.Tip
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(all))), nil
}
