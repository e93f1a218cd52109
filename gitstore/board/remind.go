package board

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/schema"
)

// BeginConversation records that the call's conversation has started, unless it had before. If it is being resumed,
// its holds count again, though the server through which it took them has ended.
func (b *Board) BeginConversation(call Call) error {
	if call.Conversation == "" {
		return nil
	}
	state := b.clone.Live
	if name, _ := b.agentOf(call); name != "" {
		if err := state.UpdatePresence(func(p *live.Presence, now time.Time) error {
			a := p.Agents[name]
			a.Heard, a.Servers = now, state.Running(a.Servers)
			p.Agents[name] = a
			return nil
		}); err != nil {
			return err
		}
	}
	return state.UpdateConversation(call.Conversation, func(c *live.Conversation) { c.Began = cmp.Or(c.Began, state.Now()) })
}

// agentOf returns the agent under whose name the call's conversation has last written, if any.
func (b *Board) agentOf(call Call) (name string, agent live.Agent) {
	for other, a := range b.clone.Live.Presence.Read().Agents {
		if call.Conversation != "" && a.Conversation == call.Conversation && a.Heard.After(agent.Heard) {
			name, agent = other, a
		}
	}
	return name, agent
}

// Remind lists the tasks of which the call's conversation should say something before it stops. Those are the
// ones that it holds, if it has left no note since the take, or the code has changed since its last. Each is
// listed once, until there is a new note.
func (b *Board) Remind(ctx context.Context, call Call) ([]Item, error) {
	_, agent := b.agentOf(call)
	if _, err := os.Stat(agent.Chosen); err == nil { // where it has said that it works, unless that has since been landed
		call.Worktree = cmp.Or(call.Worktree, agent.Chosen)
	}
	s, v, err := b.look(ctx, call, access.Read)
	if err != nil {
		return nil, err
	}
	holds := v.Shown(slices.DeleteFunc(slices.Clone(v.Holds()), func(e view.Entry) bool {
		return !e.Held() || v.PersonsHold(e) || e.FromAnotherClone() || !mayBeCallers(v, e)
	}))
	holds = slices.DeleteFunc(holds, func(e view.Entry) bool {
		at, isNote := lastWord(e)
		return isNote && !v.Snap.CodeChangedSince(ctx, at)
	})
	if len(holds) == 0 {
		return nil, nil
	}
	var due []view.Entry
	err = s.Live.UpdateConversation(v.Conversation, func(c *live.Conversation) {
		for _, e := range holds {
			at, _ := lastWord(e)
			// Where the client does not tell which conversation calls, one that began later is not the holder.
			isLater := v.Presence.Agents[e.Owner].Conversation == "" && c.Began.After(at)
			if !isLater && !c.Reminded[e.ID].Equal(at) {
				c.Reminded[e.ID], due = at, append(due, e)
			}
		}
	})
	return v.Items(due), err
}

// mayBeCallers reports whether an agent's hold is that of the call's conversation, as far as the client has told.
func mayBeCallers(v *view.View, e view.Entry) bool {
	switch known := v.Presence.Agents[e.Owner].Conversation; {
	case known != "" && v.Conversation != "":
		return known == v.Conversation // also if the hold has lapsed while it was closed
	case v.Lapsed(e):
		return false
	case v.Person:
		return v.HeldHere(e)
	}
	return v.OwnHold(e)
}

// lastWord is the time of the holder's last note since it took e, or else that of the take.
func lastWord(e view.Entry) (at time.Time, isNote bool) {
	at = e.Since
	for _, n := range e.Notes {
		if n.By == e.Owner && !n.At.Before(e.Since) && !change.IsTakeover(e, n) {
			at, isNote = schema.Later(at, n.At), true
		}
	}
	return at, isNote
}
