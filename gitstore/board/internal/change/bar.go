package change

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/record"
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
	gone := c.unmetAndGone(e, now)
	if gone != nil && !c.Person {
		c.reportGone(task, c.Agent+" removed or reworded what was not met", gone)
	}
	if c.Person || c.plans(e) {
		c.waive(e, gone)
	} else if gone != nil {
		dropped = phrase.Names(append(dropped, gone...))
		c.Warnf("%s will be shown as finished with its criteria changed, unless you put back what was not met; a person has been told", e.ID)
	}
	for _, text := range now {
		if digest := view.Digest(text); slices.Contains(c.Seen.Agents[live.Human][e.ID].Waived, digest) { // it is asked for again
			c.see(live.Human, e.ID, func(s *live.Sight) {
				s.Waived = slices.DeleteFunc(s.Waived, func(waived string) bool { return waived == digest })
			})
		}
	}
	isNew := func(text string) bool { return !slices.Contains(e.Criteria, text) }
	if p := task.Proof; p != nil && !c.Landed(e) && slices.ContainsFunc(now, isNew) { // the checks passed before this was asked for
		task.Proof = &schema.Proof{Forced: p.Forced, Lowered: p.Lowered, Imported: p.Imported}
	}
	if !slices.Equal(dropped, e.DroppedCriteria) {
		task.DroppedCriteria = dropped
	}
}

// AcceptCriteria is for a person who has set the criteria of task, the draft of e. None counts as dropped any more.
func (c *Change) AcceptCriteria(e view.Entry, task *schema.Task) {
	c.waive(e, slices.Concat(e.DroppedCriteria, c.lostCriteria(e, task)))
	task.DroppedCriteria = nil
}

// waive records that some criteria of e were removed by someone who may, so that the finish does not miss them.
func (c *Change) waive(e view.Entry, criteria []string) {
	for _, text := range criteria {
		c.see(live.Human, e.ID, func(s *live.Sight) { s.Waived = append(s.Waived, view.Digest(text)) })
	}
}

func (c *Change) reportGone(task *schema.Task, what string, criteria []string) {
	list := ":\n- " + strings.Join(criteria, "\n- ")
	c.AddNote(task, phrase.Clip(what+list, schema.MaxNote/utf8.UTFMax))
	c.tellPerson(task, "In %s, %s%s", view.Briefly(task), what, list)
}

// missCriteria is for an agent's finish of task, the draft of e. It counts the criteria that e has lost as dropped.
func (c *Change) missCriteria(e view.Entry, task *schema.Task) {
	if c.Person || e.Task == nil {
		return
	}
	if gone := c.lostCriteria(e, task); gone != nil {
		task.DroppedCriteria = slices.Concat(c.Snap.Secrets().FromTask(e.Heads.WithLanded(task)).DroppedCriteria, gone)
		c.reportGone(task, "an edit of the file, a git reset or the deletion of a branch had removed what was not met when "+c.Agent+" finished", gone)
	}
}

// lostCriteria lists the unticked criteria that e once had, and that went from task, its draft, without anyone
// answering for it: by a hand edit, through the caller's older release, or with a branch's lost commits.
func (c *Change) lostCriteria(e view.Entry, task *schema.Task) (gone []string) {
	shown := c.Snap.Secrets().FromTask(e.Heads.WithLanded(task))
	excused := slices.Concat(c.Seen.Agents[live.Human][e.ID].Waived, c.Seen.Agents[c.Agent][e.ID].Wrote)
	known := slices.Concat(shown.Criteria, shown.Met, shown.DroppedCriteria, e.Criteria)
	for _, earlier := range c.earlierCopies(e) {
		for _, old := range c.Snap.Secrets().FromTask(earlier).Checklist() {
			if !old.Met && !slices.Contains(known, old.Text) && !slices.Contains(excused, view.Digest(old.Text)) && !c.othersRemoved(earlier, old.Text) {
				gone, known = append(gone, old.Text), append(known, old.Text)
			}
		}
	}
	return gone
}

// othersRemoved reports whether this branch has a commit in which someone else had Baton remove a criterion
// from a task, later than a given copy of it. That may have been in another clone. Had it counted as dropped there, the task would say so.
func (c *Change) othersRemoved(earlier *schema.Task, criterion string) bool {
	has := func(r *record.Record) bool {
		return r != nil && r.Task != nil && slices.Contains(c.Snap.Secrets().FromTask(r.Task).Criteria, criterion)
	}
	for rev, err := range c.Snap.History().Log(c.ctx, c.Snap.Head().Commit.String(), earlier.ID, 0) {
		if err != nil { // and then nothing shows it
			break
		}
		if edit, _ := rev.Edit(earlier.ID); has(edit.Old) && !has(edit.New) && !rev.Merge {
			return rev.Agent != "" && rev.Agent != c.Agent && edit.Old.Task.Version >= earlier.Version
		}
	}
	return false
}

// earlierCopies returns e as the default branch has it, as this checkout has committed it, and as a branch had it
// that was deleted, or this one before it was reset, unless someone has dismissed that loss.
func (c *Change) earlierCopies(e view.Entry) (copies []*schema.Task) {
	if heads := c.AllHeads(e); heads.HereBase.Task != nil {
		copies = append(copies, heads.WithLanded(heads.HereBase.Task))
	}
	if committed, ok := c.Committed(e.ID); ok {
		copies = append(copies, committed.Task)
	}
	for _, gone := range c.Branches().Deleted(c.Snap.StillHas, c.Now) {
		isOurs := gone.Name == c.Snap.Branch && !c.Snap.OnDefault()
		if slices.Contains(gone.Settled, e.ID) || !isOurs && c.Snap.WasReset(gone.Name, gone.Commit) {
			continue
		}
		if lost := c.Snap.History().TaskAt(gone.Commit, e.ID); lost != nil && lost.Task != nil {
			copies = append(copies, lost.Task)
		}
	}
	return copies
}

// unmetAndGone lists e's unmet criteria that are not among those that the caller now gives it. It leaves out
// those that the caller has added itself as the holder.
func (c *Change) unmetAndGone(e view.Entry, now []string) (gone []string) {
	wrote := c.Seen.Agents[c.Agent][e.ID].Wrote
	for _, old := range e.Checklist() {
		if !old.Met && !slices.Contains(now, old.Text) && !slices.Contains(wrote, view.Digest(old.Text)) {
			gone = append(gone, old.Text)
		}
	}
	var own []string
	for _, text := range now {
		isNew := !slices.Contains(e.Criteria, text) && !slices.Contains(e.DroppedCriteria, text)
		if isNew && !c.Person && c.OwnHold(e) || slices.Contains(wrote, view.Digest(text)) {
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
	if parent, ok := c.Entry(e.Parent); ok && (!c.OwnHold(parent) || !c.Is(e.CreatedBy)) {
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

// cancel is GiveUp for a cancellation, of which next is the state. What waited for a duplicate goes on waiting, so
// that needs no force if its original is unfinished and asks for all that it did.
func (c *Change) cancel(e view.Entry, next schema.State, how leave) error {
	if original, ok := c.Entry(next.DuplicateOf); ok && original.Unfinished() {
		isLost := func(old schema.Criterion) bool { return !old.Met && !slices.Contains(original.Criteria, old.Text) }
		if !slices.ContainsFunc(e.Checklist(), isLost) {
			how = forced
		}
	}
	return c.GiveUp(e, "cancelled", how)
}

// Unlink must be called when e is given the dependencies and the parent that now has. A person is told if an
// agent has thereby freed its own work from waiting, or other work from waiting for its own.
func (c *Change) Unlink(e view.Entry, now *schema.Task) {
	unlink := func(waiting, awaited string) {
		from, known := c.Entry(waiting)
		to, alsoKnown := c.Entry(awaited)
		if known && alsoKnown && from.Unfinished() && to.Unfinished() && (c.workedOn(from) || c.workedOn(to)) {
			c.tellPerson(e.Task, "After my change, %s no longer waits for %s, which is not done.", view.Briefly(from.Task), view.Briefly(to.Task))
		}
	}
	for _, id := range e.DependsOn {
		if !slices.Contains(now.DependsOn, id) {
			unlink(e.ID, id)
		}
	}
	if e.Parent != now.Parent {
		unlink(e.Parent, e.ID)
	}
}

// tellPerson sends a message about a task to the person in charge, unless that is the caller.
func (c *Change) tellPerson(task *schema.Task, format string, args ...any) {
	if !c.Person {
		text := phrase.Clip(c.Snap.Secrets().From(fmt.Sprintf(format, args...)), schema.MaxMessage)
		c.tell(live.Message{From: c.Agent, To: live.Human, Text: text, Project: task.Project, Outgoing: c.Shared.Shares(task.ID)})
	}
}
