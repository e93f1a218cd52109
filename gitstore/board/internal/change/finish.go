package change

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/code"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

// evidence is what can be said for and against a finish.
type evidence struct {
	proof *schema.Proof
	// missing has a clause for each thing that the finish lacks, and cures what to do about them.
	missing, cures []string
}

func (ev *evidence) lacks(what, cure string) {
	ev.missing, ev.cures = append(ev.missing, what), append(ev.cures, cure)
}

// examine gathers the evidence for finishing task, the draft of e. A finish is proven when:
//
//  1. this checkout has the work;
//  2. every criterion is ticked;
//  3. the checks, if there are any, have passed on exactly the files that this checkout has, and since the
//     task's present state began. So neither a new holder nor work that was sent back starts out passed.
//
// A run makes up for the third by itself, so its agent may finish without that. The finish is then not checked.
func (c *Change) examine(e view.Entry, task *schema.Task) (evidence, error) {
	shown := e.Heads.WithLanded(task)
	ev := evidence{proof: &schema.Proof{Lowered: shown.DroppedCriteria != nil}}
	if branch := c.workLeftElsewhere(e); branch != "" { // 1
		afresh := "take the task here first"
		if c.OwnHold(e) {
			afresh = "hand the task back and take it again here"
		}
		ev.lacks("its work is on "+branch+", which has code that this checkout lacks", c.howToFinishOn(branch)+" (if that work was given up, "+afresh+")")
	}
	if unmet := c.DescribeUnmet(shown); unmet != "" { // 2
		argument := "met"
		if c.Command {
			argument = "--met"
		}
		ev.lacks(unmet, "tick with "+argument+" those that hold")
	}
	checks, err := c.Snap.Checks() // 3
	if checks == nil {
		return ev, err
	}
	files, err := c.code()
	if err != nil {
		return ev, err
	}
	switch why := c.whyNoPass(files, checks, c.workBegan(e)); {
	case why == "":
		ev.proof.Checks = schema.CheckNames(checks)
		files.Describe(ev.proof)
	case !c.InRun() || e.Achieved():
		ev.lacks("the checks ("+phrase.Some(schema.CheckNames(checks))+") "+why, "run `baton verify` in a shell"+c.inHome())
	}
	return ev, nil
}

// workBegan is the time from which a pass counts for e. A since that a clock ahead of this one has set would
// refuse every pass, so it does not count.
func (c *Change) workBegan(e view.Entry) time.Time {
	if e.Task == nil || e.Since.After(c.Now) {
		return time.Time{}
	}
	return e.Since
}

// whyNoPass ends a sentence about the checks. It is "" if they have passed on those files since a given time.
func (c *Change) whyNoPass(files code.Version, checks []schema.Check, since time.Time) string {
	runs, key := c.live.RunsFor(c.Snap.Root()), files.Key(checks)
	if i := slices.IndexFunc(runs, func(r live.Run) bool { return r.Key == key }); i >= 0 {
		switch {
		case !runs[i].Passed:
			return "have failed on the code as it is now"
		case runs[i].At.Before(since):
			return "have not passed since the task was last taken, reopened or finished"
		}
		return ""
	}
	var changed []string
	if i := slices.IndexFunc(runs, func(r live.Run) bool { return c.Snap.IsAt(r.Root) }); i >= 0 && runs[i].Passed && !runs[i].At.Before(since) {
		for path, mark := range files.Unstaged() {
			if runs[i].Unstaged[path] != mark {
				changed = append(changed, path)
			}
		}
	}
	if changed == nil || c.Confined() || !c.MayRead() {
		return "have not passed on the code as it is now"
	}
	slices.Sort(changed)
	return "have not passed since these files changed: " + phrase.Some(changed)
}

// prove returns the proof for finishing task, the draft of e, or refuses if something is missing. Force gets
// past that, and leaves a note.
func (c *Change) prove(e view.Entry, task *schema.Task, how leave) (*schema.Proof, error) {
	if err := c.stopIfChanged(task.ID); err != nil {
		return nil, err
	}
	c.WarnIfUncommitted("the finish")
	c.missCriteria(e, task)
	ev, err := c.examine(e, task)
	missing := strings.Join(ev.missing, "; and ")
	switch {
	case err != nil:
		return nil, err
	case ev.missing == nil && how != forced:
		return ev.proof, c.stopIfWorkMayBeElsewhere(e)
	case ev.missing == nil:
	case how == forced:
		ev.proof.Forced = true
		c.AddNote(task, c.Agent+" finished this by force, although "+missing+".")
		c.tellPerson(task, "I finished %s by force, although %s.", view.Briefly(task), missing)
	default:
		return nil, c.refuseFinish(e, task, ev)
	}
	return ev.proof, nil
}

func (c *Change) refuseFinish(e view.Entry, task *schema.Task, ev evidence) error {
	text := fmt.Sprintf("%s is not done, and nothing was changed: %s. First %s", task.ID, strings.Join(ev.missing, "; and "), strings.Join(ev.cures, ", and "))
	if branch := c.likelyPlaceOfWork(e); branch != "" {
		text += ". If your work is on " + branch + ", " + c.howToFinishOn(branch)
	}
	if !c.Person {
		text += ". If it cannot be done, block the task with a note that asks a person"
	}
	return answer.Unproven(text, ev.missing)
}

// withAllGuards adds what the finish of task lacks to a refusal that is about e's hold. One force gets past
// both, so whoever decides on it must be told of both.
func (c *Change) withAllGuards(refusal error, e view.Entry, task *schema.Task) error {
	if ev, err := c.examine(e, task); err == nil && ev.missing != nil && answer.AsError(refusal).Code == answer.Held {
		return answer.AlsoUnproven(refusal, ev.missing)
	}
	return refusal
}

// canProveAnew reports whether e, which is finished, has not landed and would now get a better proof than it
// has. That is so once the checks have passed after a forced finish, a finish by hand, or a change of the code.
// If it needs a better one and cannot have it, the result says why.
func (c *Change) canProveAnew(e view.Entry, task *schema.Task) bool {
	if c.Landed(e) || e.Heads.Elsewhere {
		return false
	}
	if finish := c.Judge(e.Heads.WithLanded(task)); finish == nil || finish.Imported || finish.Verdict == answer.Checked && c.isUpToDate(e.Proof) {
		return false
	}
	ev, err := c.examine(e, task)
	if err == nil && ev.missing != nil {
		c.Warnf("%s gets no new proof, because %s", e.ID, strings.Join(ev.missing, "; and "))
	}
	return err == nil && ev.missing == nil && !ev.proof.Equal(e.Proof)
}

// isUpToDate reports whether a proof is of the checks and the code that this checkout has now.
func (c *Change) isUpToDate(proof *schema.Proof) bool {
	checks, _ := c.Snap.Checks() // examine says why they cannot be known
	files, err := c.code()
	return err == nil && files.IsThatOf(proof) && slices.Equal(proof.Checks, schema.CheckNames(checks))
}
