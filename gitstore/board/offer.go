package board

import (
	"cmp"
	"context"
	"slices"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/brief"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/schema"
	"baton/schema/phrase"
)

// OfferRequest asks what could be worked on in a new worktree.
type OfferRequest struct {
	// From is the branch or commit at which that would start.
	From string
	// ID asks for that one task, ready or not.
	ID string
	// Labels must all be on a task.
	Labels []string
	// Parent asks for that task and all below it.
	Parent string
	// For, unless "", is the agent for whom the tasks are meant, in the place of the caller.
	For string
}

// Offers are the tasks that are ready, best first, or the reason why there is none.
type Offers struct {
	Tasks []Offer
	Why   string
}

// Offer is a task that can be taken. To take it only if nobody else has meanwhile, give its Task as the Base of the update.
type Offer struct {
	Item
	// Branch has the latest work on it that has not landed, and no hold of another task. It is "" if there is none.
	Branch string
	// Fetched is set if that is a remote-tracking branch, to its name without the remote.
	Fetched string
	// Kept means that the task was sent back to another branch, and is not to be begun anew yet.
	Kept bool
}

// Offer tells what a pull would choose from in a worktree that does not exist yet. It takes nothing. Work that
// was begun on any branch comes first.
func (b *Board) Offer(ctx context.Context, call Call, req OfferRequest) (Offers, error) {
	s, err := b.clone.Begin(call, access.Read)
	if err != nil {
		return Offers{}, err
	}
	if req.For != "" {
		s.Agent, s.Person = req.For, false
	}
	v, err := s.LookAt(ctx, req.From)
	if err != nil {
		return Offers{}, story.BadRevision("from", err)
	}
	if req.ID != "" {
		e, err := v.Find("id", req.ID)
		if err != nil {
			return Offers{}, err
		}
		return Offers{Tasks: []Offer{offerOf(v, e)}}, v.RequireLiving("id", e)
	}
	from := choice{labels: phrase.Names(req.Labels)}
	if from.family, err = familyOf(v, req.Parent); err != nil {
		return Offers{}, err
	}
	if ready := readyOffers(v, from); ready != nil {
		return Offers{Tasks: ready}, nil
	}
	return Offers{Why: whyNone(v, from)}, nil
}

func readyOffers(v *view.View, from choice) (offers []Offer) {
	type ranked struct {
		Offer
		drawback int
		rank     view.Rank
	}
	var ready []ranked
	occupied := brief.OccupiedPaths(v)
	for e := range v.Pending() {
		if offered(v, e, from) && !v.OthersAssignment(e) && v.ReadyOnItsBranch(e) {
			offer := offerOf(v, e)
			ready = append(ready, ranked{offer, drawbackOf(v, occupied, e, offer.Branch != ""), v.Rank(e, view.ByOffer)})
		}
	}
	slices.SortFunc(ready, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.drawback, b.drawback), a.rank.Compare(b.rank)) })
	for _, r := range ready {
		offers = append(offers, r.Offer)
	}
	return offers
}

func offerOf(v *view.View, e view.Entry) Offer {
	offer := Offer{Item: v.Item(e), Kept: v.KeptForItsBranch(e)}
	e.Heads = v.AllHeads(e)
	for _, h := range v.Worked(e) {
		holdsThere := func(other view.Entry) bool { return other.ID != e.ID && !v.Lapsed(other) && v.Home(other) == h.Name }
		if !h.Fetched && !v.Snap.Heads.HasBranch(h.Name) || slices.ContainsFunc(v.Holds(), holdsThere) {
			continue
		}
		if offer.Branch = h.Name; h.Fetched {
			offer.Fetched = h.LocalName
		}
		break
	}
	return offer
}

// familyOf returns a test for a task and all below it, or nil if parent is "".
func familyOf(v *view.View, parent string) (func(view.Entry) bool, error) {
	if parent == "" {
		return nil, nil
	}
	top, err := v.Find("parent", parent)
	if err != nil {
		return nil, err
	}
	family := map[string]bool{top.ID: true}
	for queue := []string{top.ID}; len(queue) > 0; queue = queue[1:] {
		for _, part := range v.ChildrenOf(queue[0]) {
			if !family[part.ID] {
				family[part.ID], queue = true, append(queue, part.ID)
			}
		}
	}
	return func(e view.Entry) bool { return family[e.ID] }, nil
}

// Briefed is a task with what comes with it for whoever works on it.
type Briefed struct {
	Item Item
	Briefing
}

// Brief returns one task as it is now, with what a pull would tell of it, but for its earlier work. It is for an
// agent that has had no other context, so the task's own memories are followed by the latest of all others.
func (b *Board) Brief(ctx context.Context, call Call, id string) (Briefed, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Briefed{}, err
	}
	e, err := v.Find("id", id)
	if err != nil {
		return Briefed{}, err
	}
	res := Briefed{v.Item(e), brief.For(v, &b.told, e, nil)}
	room := 8 << 10 // bytes
	for _, m := range v.Memories() {
		if !slices.ContainsFunc(res.Memories, func(told *schema.Memory) bool { return told.ID == m.ID }) && len(m.Content) <= room {
			res.Memories, room = append(res.Memories, m), room-len(m.Content)
		}
	}
	return res, nil
}
