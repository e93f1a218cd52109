package board

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/repopath"
)

// Notices is what an agent has not yet been told.
type Notices struct {
	Lost    []Loss
	Changed []TaskNews
	// NewsMore counts the losses and changes for which this result had no room. They come with the next.
	NewsMore int
	// Inbox has the oldest unread messages, at most five, and InboxMore counts the rest.
	Inbox     []Message
	InboxMore int
	// PersistError says why the live state could not be saved.
	PersistError string
}

// Notices hands over, once, what has happened to the call's agent. A front end
// asks after each call and adds it to the result. A call that would be refused
// gets nothing.
func (b *Board) Notices(ctx context.Context, call Call) Notices {
	var n Notices
	s, err := b.clone.Begin(call, 0)
	if err != nil || ctx.Err() != nil { // the result of a cancelled call is never read
		return n
	}
	setting := s.Setting()
	s.Machine.Nudge(setting)
	unsaved := cmp.Or(s.Machine.GiveUp(ctx, setting), s.Unsaved)
	if s.MayRead() {
		room := new(answer.Room)
		holdsErr := takeNews(ctx, s, &n, room)
		claims, claimsErr := takeLostClaims(s, room)
		n.Lost, n.NewsMore = append(n.Lost, claims...), room.Left
		n.Inbox, n.InboxMore, err = takeInbox(s, room)
		unsaved = cmp.Or(err, holdsErr, claimsErr, unsaved)
	}
	if unsaved != nil {
		n.PersistError = "the live state could not be saved, so holds may lapse and notices repeat: " + unsaved.Error()
	}
	return n
}

// News is Notices with only the lost holds and the changes, for a front end that is not delivering messages.
func (b *Board) News(ctx context.Context, call Call) (n Notices) {
	if s, err := b.clone.Begin(call, access.Read); err == nil && ctx.Err() == nil {
		room := new(answer.Room)
		_ = takeNews(ctx, s, &n, room) // at worst it is told again
		n.NewsMore = room.Left
	}
	return n
}

func takeLostClaims(s *session.Session, room *answer.Room) ([]Loss, error) {
	mine := func(l live.Loss) bool { return !s.Hides(l.Project) }
	if !slices.ContainsFunc(s.Live.Presence.Read().Agents[s.Agent].Lost, mine) {
		return nil, nil
	}
	var lost []Loss
	err := s.Live.UpdatePresence(func(p *live.Presence, _ time.Time) error {
		a := p.Agents[s.Agent]
		a.Lost = slices.DeleteFunc(a.Lost, func(l live.Loss) bool {
			if !mine(l) {
				return false
			}
			if i := slices.IndexFunc(p.Claims, func(c live.Claim) bool { return c.Owner != s.Agent && repopath.Overlap(c.Path, l.Path) }); i >= 0 {
				l.Owner = s.NameIn(p.Claims[i].Project, p.Claims[i].Owner)
			}
			loss := Loss{Path: l.Path, Owner: l.Owner, At: l.At}
			told := answer.Take(room, loss)
			if told {
				lost = append(lost, loss)
			}
			return told
		})
		p.Agents[s.Agent] = a
		return nil
	})
	return lost, err
}

// takeNews tells the agent, once, how the board differs from what it last saw.
func takeNews(ctx context.Context, s *session.Session, n *Notices, room *answer.Room) (unsaved error) {
	watching := func(sight live.Sight) bool { return sight.Holding || sight.Asking }
	if !slices.ContainsFunc(slices.Collect(maps.Values(s.Live.Seen.Read().Agents[s.Agent])), watching) {
		return nil
	}
	// A write records what its agent saw just after its commit, so only between writes do the two agree.
	s.WhenDue(ctx, func(v *view.View) bool { return len(compareSights(v, new(Notices), new(answer.Room))) > 0 }, func(v *view.View) {
		told := compareSights(v, n, room)
		unsaved = s.Live.Seen.Update(func(seen *live.Seen) error {
			for id, change := range told {
				seen.Change(s.Agent, id, v.Now, change)
			}
			return nil
		})
	})
	return unsaved
}

// compareSights adds to n the news that there is room for, losses first. It returns, by task, what becomes of the agent's sight once it has been told.
func compareSights(v *view.View, n *Notices, room *answer.Room) map[string]func(*live.Sight) {
	sights, told := v.Seen.Agents[v.Agent], map[string]func(*live.Sight){}
	var kept []view.Entry
	for _, id := range slices.Sorted(maps.Keys(sights)) {
		if !sights[id].Holding && !sights[id].Asking || v.Hides(sights[id].Project) {
			continue
		}
		loss, lost := v.LossOf(id)
		if lost && answer.Take(room, loss) {
			n.Lost, told[id] = append(n.Lost, loss), func(sight *live.Sight) {
				sight.Lose(sight.Since)
				sight.Holding, sight.EndedBy, sight.Marks = false, "", nil
			}
		} else if e, ok := v.Entry(id); ok && !lost {
			kept = append(kept, e)
		}
	}
	for _, e := range kept {
		news := v.NewsOf(e, room)
		n.Changed = append(n.Changed, news.Changes...)
		if !slices.Equal(news.Marks, sights[e.ID].Marks) || news.Asking != sights[e.ID].Asking {
			told[e.ID] = func(sight *live.Sight) { sight.Marks, sight.Asking = news.Marks, news.Asking }
		}
	}
	return told
}
