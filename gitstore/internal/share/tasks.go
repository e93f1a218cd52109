package share

import (
	"time"
	"unicode/utf8"

	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/remote"
	"baton/schema"
	"baton/schema/phrase"
)

// markPatience is how long a mark waits for the commit that it announced.
const markPatience = 2 * time.Minute

// tasks settles the tasks that this clone has changed, and those whose entries it has published.
func (s *step) tasks() {
	ledger := s.known.Ledger
	for id, mark := range ledger.Marks {
		own, age := s.Task(id), s.Now.Sub(mark.At).Abs()
		if s.private(id, own) && committed(mark, own) && age < keepEntries {
			if !mark.Private {
				s.news.Marks[id] = remote.Mark{Since: mark.Since, At: mark.At, Private: true}
			}
			s.news.Branches = s.Pushed.Revision()
		} else if mark.Pushed || mark.Private || committed(mark, own) || age > markPatience {
			s.news.Settled[id] = mark
		}
		s.task(id, own)
	}
	for id, e := range s.known.Tasks {
		if _, marked := ledger.Marks[id]; !marked && ledger.Owns(e) {
			s.task(id, s.Task(id))
		}
	}
}

// private reports whether nothing may be said of a task, because no branch of the remote has it.
// What another machine has said stays, and so does a hold that the others have already been told of.
func (s *step) private(id string, own Local) bool {
	e, there := s.known.Tasks[id]
	if there && (!s.known.Ledger.Owns(e) || e.Held() && own.Known && own.SameMove(e.State)) {
		return false
	}
	return !s.Pushed.Has(id)
}

func committed(mark remote.Mark, own Local) bool { return own.Known && !own.Since.Before(mark.Since) }

// task makes the entry of one task say what this clone says of it, own.
func (s *step) task(id string, own Local) {
	e, there := s.known.Tasks[id]
	mark, mine := s.known.Ledger.Marks[id], s.known.Ledger.Owns(e)
	announced := committed(mark, own) && !mark.Pushed
	// A take that failed has replaced the mark of the state before it, which may still be unpublished.
	hiddenByTake := s.known.Ledger.Owns(mark.Was)
	unpublished := !there && own.Known && (announced || hiddenByTake)
	switch {
	case s.private(id, own):
		delete(s.next.Tasks, id)
	case !mine && e.Held() && !s.known.Lapsed(id, s.Now):
		// Only a push that comes before its commit ends another machine's hold.
	case unpublished, there && own.Known && own.Replaces(e.State):
		s.publish(id, own)
	case !mine:
	case own.Known && own.SameMove(e.State):
		s.keep(id, e, !own.Forfeit)
	case mark.Pushed: // and its commit never came
		s.withdraw(id, e, mark.Was)
	case own.Unsure, !own.Known && !e.Held(): // of a task that is gone from here, a finish may still be news to others
		s.keep(id, e, true)
	default: // git has dropped the state, and its branch and note go with it
		s.keep(id, remote.Entry{State: e.State, Machine: e.Machine}, false)
	}
}

func (s *step) publish(id string, own Local) {
	e := entryFor(s.known, id, own.State, own.Note, own.Branch, s.Now)
	if own.Forfeit {
		e = released(e, e.Machine)
	}
	if e.Valid() {
		s.next.Tasks[id] = e
	}
}

// keep renews e if it still stands, and releases it if not.
func (s *step) keep(id string, e remote.Entry, stands bool) {
	heard, due := renewal(s.known, e, s.Clone)
	if !stands {
		e = released(e, e.Machine)
	} else if due {
		e.Renewed = heard
	}
	s.next.Tasks[id] = e
}

// withdraw takes back e, which replaced was.
func (s *step) withdraw(id string, e, was remote.Entry) {
	switch {
	case was.Machine == "":
		delete(s.next.Tasks, id)
	case was.Held() && !s.known.Ledger.Owns(was): // its agent may have been told that it lost the task
		s.next.Tasks[id] = released(e, e.Machine)
	default:
		s.next.Tasks[id] = was
	}
}

// renewal is the time to which a hold of this machine's is due to be renewed, if it is.
func renewal(known *Known, e remote.Entry, c Clone) (time.Time, bool) {
	if !known.Ledger.Owns(e) || !e.Held() || e.Lease == 0 {
		return time.Time{}, false
	}
	heard := c.Presence.Agents[e.Owner].Heard
	news := heard.After(e.Renewed) || e.Renewed.After(c.Now) // or the clock was put back
	return heard, news && c.Now.Sub(e.Renewed).Abs() >= e.Lease/3 && c.Now.Sub(heard) <= e.Lease
}

func label(name string) string { return phrase.Clip(phrase.OneLine(name), remote.MaxName) }

// entryFor is a state, with the last note, as this machine publishes it.
func entryFor(known *Known, id string, state schema.State, note schema.Note, branch string, now time.Time) remote.Entry {
	e := remote.Entry{State: state, Machine: known.Ledger.Machine, Branch: label(branch), Note: known.Tasks[id].Note}
	e.Owner, e.DoneBy, e.Since, e.Reason = label(e.Owner), label(e.DoneBy), e.Since.UTC(), phrase.Clip(e.Reason, remote.MaxText)
	e.DuplicateOf = label(e.DuplicateOf)
	if e.Held() {
		e.Renewed = now
	}
	// A note that was cut would stand beside the whole one after the merge.
	if note.At.After(e.Note.At) && note.By == label(note.By) && utf8.RuneCountInString(note.Text) <= remote.MaxText {
		e.Note = note
		e.Note.Branch = label(overlay.Place(e.Branch, e.Machine))
	}
	return e
}

// released is the open state that follows e without any branch having it.
func released(e remote.Entry, machine string) remote.Entry {
	state := schema.State{Status: schema.Open, Since: e.Since.Add(time.Millisecond)}
	return remote.Entry{State: state, Machine: machine, Branch: e.Branch, Note: e.Note, Released: true}
}
