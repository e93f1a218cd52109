package change

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

// An agent can make its work easier by changing what is asked of it. That is never silent.

// ChangeCriteria must be called when task, the draft of e, has been given criteria; now is how they will be shown.
// If an agent has removed or reworded an unmet one, a note keeps the text and a person is told. Unless the agent
// was planning someone else's work, the criterion also counts as dropped, until it is back or a person sets the criteria.
func (c *Change) ChangeCriteria(e view.Entry, task *schema.Task, now []string) {
	isKept := func(text string) bool { return slices.Contains(now, text) }
	dropped := slices.DeleteFunc(slices.Clone(e.DroppedCriteria), isKept)
	if gone := c.unmetAndGone(e, now); gone != nil {
		list := "\n- " + strings.Join(gone, "\n- ")
		c.AddNote(task, phrase.Clip(c.Agent+" removed or reworded what was not met:"+list, schema.MaxNote/utf8.UTFMax))
		c.tellPerson(task, "I removed or reworded what %s had not met:%s", view.Briefly(task), list)
		if !c.plans(e) {
			dropped = phrase.Names(append(dropped, gone...))
			c.Warnf("%s will be shown as finished with its criteria changed, unless you put back what was not met; a person has been told", e.ID)
		}
	}
	if !slices.Equal(dropped, e.DroppedCriteria) {
		task.DroppedCriteria = dropped
	}
}

// unmetAndGone lists e's unmet criteria that are not among those that the caller now gives it. A person may
// remove any, and an agent those that it has added itself.
func (c *Change) unmetAndGone(e view.Entry, now []string) (gone []string) {
	if c.Person {
		return nil
	}
	wrote := c.Seen.Agents[c.Agent][e.ID].Wrote
	for _, old := range e.Checklist() {
		if !old.Met && !slices.Contains(now, old.Text) && !slices.Contains(wrote, view.Digest(old.Text)) {
			gone = append(gone, old.Text)
		}
	}
	var own []string
	for _, text := range now {
		isNew := !slices.Contains(e.Criteria, text) && !slices.Contains(e.DroppedCriteria, text)
		if isNew && c.OwnHold(e) || slices.Contains(wrote, view.Digest(text)) {
			own = append(own, view.Digest(text))
		}
	}
	if !slices.Equal(own, wrote) {
		c.see(c.Agent, e.ID, func(s *live.Sight) { s.Wrote = own })
	}
	return gone
}

// plans reports whether the caller changes e as whoever plans it, and not as whoever does it. That is so if
// another holds it, or if nobody has begun it and the caller has filed it or leads.
func (c *Change) plans(e view.Entry) bool {
	if e.Held() {
		return c.OthersHold(e) && !c.Lapsed(e)
	}
	return e.Since.IsZero() && (c.Is(e.CreatedBy) || c.Leads())
}

// workedOn reports whether the caller holds e, or was the last to: it has blocked it, handed it back or had it sent back.
func (c *Change) workedOn(e view.Entry) bool {
	handedBack := c.Seen.Agents[c.Agent][e.ID].HandedBack
	return c.Is(e.Owner) && !c.OthersHold(e) || e.SentBack() && c.Is(e.DoneBy) || !handedBack.IsZero() && handedBack.Equal(e.Since)
}

// GiveUp must be called when e is cancelled or deleted, as verb says in the past tense. What waited for e then
// goes ahead without it. So an agent may not do that to its own work, unless by force, and a person is told when
// it does so to any.
func (c *Change) GiveUp(e view.Entry, verb string, how leave) error {
	if c.Person || !e.Unfinished() || how == Granted {
		return nil
	}
	waiting := c.Dependents(e)
	if parent, ok := c.Entry(e.Parent); ok && !c.OwnHold(parent) {
		waiting = append(waiting, c.Shown([]view.Entry{parent})...)
	}
	var ids []string
	for _, other := range waiting {
		if other.Unfinished() && !slices.Contains(c.Together, other.ID) {
			ids = append(ids, other.ID)
		}
	}
	switch {
	case ids == nil:
	case c.workedOn(e) && how != forced:
		return answer.Errorf(answer.Conflict, "status", "%s was not %s, and nothing was changed, because what waits for it would go ahead without it: %s. Block it, with a note that asks a person",
			e.ID, verb, phrase.Some(ids))
	default:
		c.tellPerson(e.Task, "I %s %s, for which %s waited.", verb, view.Briefly(e.Task), phrase.Some(ids))
	}
	return nil
}

// Unlink must be called when e is left with those dependencies. A person is told if an agent has thereby
// freed its own work from waiting, or freed other work from waiting for its own.
func (c *Change) Unlink(e view.Entry, dependsOn []string) {
	for _, id := range e.DependsOn {
		if dep, ok := c.Entry(id); ok && dep.Unfinished() && !slices.Contains(dependsOn, id) && (c.workedOn(e) || c.workedOn(dep)) {
			c.tellPerson(e.Task, "I changed %s so that it no longer waits for %s, which is not done.", view.Briefly(e.Task), id)
		}
	}
}

// tellPerson sends a message about a task to the person in charge, unless that is the caller.
func (c *Change) tellPerson(task *schema.Task, format string, args ...any) {
	if !c.Person {
		text := phrase.Clip(c.Snap.Secrets().From(fmt.Sprintf(format, args...)), schema.MaxMessage)
		c.tell(live.Message{From: c.Agent, To: live.Human, Text: text, Project: task.Project, Outgoing: c.Shared.Shares(task.ID)})
	}
}
