package share

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"baton/gitstore/internal/live"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/remote"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// This file is all that a Machine reads from the clone and writes to it.

func (m *Machine) liveClone(setting remote.Setting) Clone {
	return Clone{
		Now: m.live.Now(), Presence: m.live.Presence.Read(), Mail: m.live.Mail.Read().Messages, Lost: m.live.Seen.Read().Lost(),
		Pushed: m.store.Pushed(setting),
	}
}

// clone reads the clone, which must still have that setting.
func (m *Machine) clone(ctx context.Context, setting remote.Setting) (Clone, error) {
	snap, err := m.store.View(ctx, func(*store.Snapshot) {})
	if err != nil {
		return Clone{}, err
	}
	if snap.Remote.Name != setting.Name || snap.Remote.Ref != setting.Ref {
		return Clone{}, errors.New("the remote in the config changed during the call; try again")
	}
	c := m.liveClone(setting)
	c.Task = func(id string) Local {
		in := snap.Heads.Input(id, snap.Task(id), false).Local()
		in.Lost = c.Lost[id]
		return Local{overlay.StateOf(in), snap.Heads.Problems() != nil}
	}
	return c, nil
}

func (m *Machine) landed(link *remote.Link, branch string) Landed {
	commit, past := link.Fetched(branch).String(), m.store.History()
	return Landed{branch, commit, func(id string) *record.Record { return past.TaskAt(commit, id) }}
}

// note writes news into the live state and the ledger.
func (m *Machine) note(setting remote.Setting, news News) error {
	errs := []error{m.noteHolds(news.Ended), m.noteMail(news)}
	if news.Taken != nil {
		errs = append(errs, m.live.UpdatePresence(func(p *live.Presence, now time.Time) error {
			for _, c := range news.Taken {
				p.Lose(c.Claim, c.By, now)
			}
			return nil
		}))
	}
	if len(news.Settled)+len(news.Marks) > 0 || news.Pruned+news.Branches != "" {
		errs = append(errs, m.files(setting).Ledger.Update(func(l *remote.Ledger) error {
			// A mark that has been replaced meanwhile is still needed.
			maps.DeleteFunc(l.Marks, func(id string, mark remote.Mark) bool {
				settled, ok := news.Settled[id]
				return ok && settled.Since.Equal(mark.Since) && settled.At.Equal(mark.At)
			})
			l.Mark(news.Marks)
			l.Pruned, l.Branches = cmp.Or(news.Pruned, l.Pruned), cmp.Or(news.Branches, l.Branches)
			return nil
		}))
	}
	return errors.Join(errs...)
}

// noteHolds records that some holds have ended for good. Each agent is told so at its next call.
func (m *Machine) noteHolds(ended []EndedHold) error {
	if ended == nil {
		return nil
	}
	return m.live.Seen.Update(func(seen *live.Seen) error {
		for _, h := range ended {
			if lost := seen.Agents[h.Agent][h.Task].Lost; h.ByPerson || lost != nil && !h.Since.After(*lost) {
				continue
			}
			seen.Change(h.Agent, h.Task, m.live.Now(), func(s *live.Sight) {
				s.Holding, s.Since, s.EndedBy = true, schema.Later(s.Since, h.Since), h.By
				s.Lose(h.Since)
			})
		}
		return nil
	})
}

func (m *Machine) noteMail(news News) error {
	now, received := m.live.Now(), news.Received
	for _, h := range news.Ended {
		if h.ByPerson && h.By != "" {
			received = append(slices.Clip(received), live.Forced(h.By, h.Task, h.Agent, "", now))
		}
	}
	if len(received)+len(news.Sent) == 0 {
		return nil
	}
	return m.live.Mail.Update(func(mail *live.Mail) error {
		for _, id := range news.Sent {
			if here := mail.Find(id); here != nil {
				here.Outgoing = false
			}
		}
		for _, theirs := range received {
			switch here := mail.Find(theirs.ID); {
			case here == nil && !theirs.Expired(now):
				theirs.Outgoing = false
				mail.Add(theirs, now) // a full mailbox gets it from a later fetch
			case here != nil:
				here.Text = theirs.Text
				if theirs.Read() && !here.Read() { // the text may have been redacted
					here.ReadBy = theirs.ReadBy
				}
			}
		}
		return nil
	})
}
