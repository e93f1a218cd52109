package change

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/repopath"
	"baton/schema"
)

// SeeHold records that the caller knows that it holds task, which is the draft of e, and that it has been
// shown all of e.
func (c *Change) SeeHold(e view.Entry, task *schema.Task) {
	if c.Person { // who is told no news
		return
	}
	since, project, marks := task.Since, task.Project, c.Marks(e)
	c.see(c.Agent, task.ID, func(s *live.Sight) {
		*s = live.Sight{Holding: true, Since: since, Project: project, Marks: marks, Lost: s.Lost, Wrote: s.Wrote}
	})
}

// workingOn is the task that the caller took last in this clone, of those that it holds. It reads no other task.
// It is "" for a person, who files tasks for many reasons besides the work in hand.
func (c *Change) workingOn() (id string) {
	var latest time.Time
	for took, sight := range c.Seen.Agents[c.Agent] {
		if !sight.Holding {
			continue
		}
		if e, ok := c.Entry(took); ok && c.OwnHold(e) && c.Sees(e.Project) && !e.Since.Before(latest) {
			id, latest = took, e.Since
		}
	}
	return id
}

// seeBlock records that the caller has blocked e, so that it is told of the answers. News that it had not yet
// heard as the holder stays news.
func (c *Change) seeBlock(e view.Entry) {
	if c.Person {
		return
	}
	sight := c.Seen.Agents[c.Agent][e.ID]
	marks, project := sight.Marks, e.Project
	if marks == nil || !sight.Holding && !sight.Asking {
		marks = c.Marks(e)
	}
	c.see(c.Agent, e.ID, func(s *live.Sight) { s.Asking, s.Marks, s.Project = true, marks, project })
}

// seeOwnEdit records the caller's own change of e to task as seen, so that it does not come back as news.
func (c *Change) seeOwnEdit(e view.Entry, task *schema.Task) {
	marks, after := c.Seen.Agents[c.Agent][e.ID].Marks, e
	after.Task = e.Heads.LaidOver(task)
	if c.moved[e.ID] != nil {
		after.Task = e.Heads.WithLanded(task)
	}
	if c.sights != nil || !slices.Equal(marks, c.AfterOwnEdit(marks, e.Task, after.Task)) {
		c.see(c.Agent, e.ID, func(s *live.Sight) { s.Marks = c.AfterOwnEdit(s.Marks, e.Task, after.Task) })
	}
	if c.moved[e.ID] != nil || after.DeferUntil != e.DeferUntil {
		c.seeRelated(after)
	}
}

// seeRelated does the same for the caller's other tasks, which may rest on the one that it has changed.
func (c *Change) seeRelated(changed view.Entry) {
	for id, sight := range c.Seen.Agents[c.Agent] {
		if sight.Marks == nil || !sight.Holding && !sight.Asking {
			continue
		}
		if own, ok := c.Entry(id); ok {
			if marks := c.RelatedMarks(own.Task, changed); marks != nil {
				c.see(c.Agent, id, func(s *live.Sight) { s.Marks = append(s.Marks, marks...) })
			}
		}
	}
}

// see changes what an agent last saw of a task, once the write has succeeded.
func (c *Change) see(agent, id string, change func(*live.Sight)) {
	if c.sights == nil {
		c.Afterwards(func() error {
			return c.live.Seen.Update(func(seen *live.Seen) error {
				for _, see := range c.sights {
					see(seen)
				}
				seen.Tidy(c.Now)
				return nil
			})
		})
	}
	c.sights = append(c.sights, func(seen *live.Seen) { seen.Change(agent, id, c.Now, change) })
}

// stop refuses a write that the caller would make without knowing some news. The same news stops it only once.
func (c *Change) stop(id, news, format string, args ...any) error {
	if news = view.Digest(news); c.Seen.Agents[c.Agent][id].StoppedBy == news {
		return nil
	}
	c.stopped = func(seen *live.Seen) error {
		seen.Change(c.Agent, id, c.Now, func(s *live.Sight) { s.StoppedBy = news })
		return nil
	}
	return answer.UnheardNews(fmt.Sprintf(format, args...))
}

// Refused must be called when the write has failed and will not be tried again. It records which news stopped
// the write, so that the same call goes through next time.
func (c *Change) Refused() {
	if c != nil && c.stopped != nil {
		_ = c.live.Seen.Update(c.stopped) // at worst it is stopped again
	}
}

// StopIfLost refuses a write to a task that the caller has lost, and has not been told of.
func (c *Change) StopIfLost(e view.Entry) error {
	if loss, lost := c.LossOf(e.ID); lost {
		return c.stop(e.ID, fmt.Sprint(c.Seen.Agents[c.Agent][e.ID].Since.UnixMilli()), "nothing was changed: %s. Take it again, or repeat this if you still mean it", loss)
	}
	return nil
}

// stopIfChanged refuses to finish a task that has changed since its holder last saw it.
func (c *Change) stopIfChanged(id string) error {
	e, ok := c.Entry(id)
	if !ok || !c.OwnHold(e) && !e.SentBack() {
		return nil
	}
	fields, news := c.Unseen(e)
	if fields == nil {
		return nil
	}
	what := strings.Replace(strings.Join(fields, " and "), "related", "related tasks", 1)
	return c.stop(id, news, "%s is not finished, because others have changed its %s since you saw it. Read that, and finish again if your work still fits", id, what)
}

// Reservation is the reason of the claim that goes with a task's hold, and ends with it.
func Reservation(id string) string { return "holding " + id }

// freeClaims ends, once the write has succeeded, the claims of a hold's agent that free reports.
func (c *Change) freeClaims(e view.Entry, free func(live.Claim) bool) {
	goes := func(claim live.Claim) bool { return claim.Owner == e.Owner && claim.Machine == "" && free(claim) }
	if e.Held() && !e.Heads.OnlyFetched() && slices.ContainsFunc(c.Presence.Claims, goes) {
		c.Afterwards(func() error {
			return c.live.UpdatePresence(func(p *live.Presence, _ time.Time) error {
				p.Claims = slices.DeleteFunc(p.Claims, goes)
				return nil
			})
		})
	}
}

// handBack records that the caller has reopened e, which it held, and frees its claims on the task's paths.
func (c *Change) handBack(e view.Entry, task *schema.Task) {
	since := task.Since
	c.see(c.Agent, e.ID, func(s *live.Sight) { s.HandedBack = since })
	c.freePaths(e, e.Paths)
}

// freePaths ends the claims of e's holder that overlap paths, unless another of its tasks needs them.
func (c *Change) freePaths(e view.Entry, paths []string) {
	var needed []string
	for _, other := range c.othersOfHolder(e) {
		needed = append(needed, other.Paths...)
	}
	c.freeClaims(e, func(claim live.Claim) bool {
		return repopath.OverlapsAny(claim.Path, paths) && !repopath.OverlapsAny(claim.Path, needed)
	})
}

// freeClaimsOfLoser ends the claims that the holder of e, which is losing it, no longer needs. If it holds nothing
// else, those are all but its claim to lead.
func (c *Change) freeClaimsOfLoser(e view.Entry) {
	if c.othersOfHolder(e) != nil {
		c.freePaths(e, e.Paths)
	} else {
		c.freeClaims(e, func(claim live.Claim) bool { return claim.Path != repopath.Lead })
	}
}

// othersOfHolder lists the other tasks that the holder of e has in this clone.
func (c *Change) othersOfHolder(e view.Entry) (others []view.Entry) {
	for _, other := range c.Holds() {
		if other.Owner == e.Owner && other.ID != e.ID && !other.FromAnotherClone() && !other.Heads.Forfeit && c.moved[other.ID] == nil {
			others = append(others, other)
		}
	}
	return others
}
