package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"baton/cmd/baton/internal/clients"
	"baton/cmd/baton/internal/work"
	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// agentPrefix begins the name of a run's agents. Each task's has its own, so that none is told another's news.
const agentPrefix = "run"

// job is one worker's turn with one task.
type job struct {
	Options
	clone     *work.Clone
	gathering *work.Gathering
	site      board.Site
	plan      work.Plan
	worker    int
	// left is set if the job completes what an earlier run has left, to that run's record of the worktree. Such a
	// job starts no agent. It hands the task back instead, so that the run's own choice of tasks decides.
	left *board.Workplace
	// owesCommit means that the last try to commit the agent's work has failed.
	owesCommit bool

	place   *work.Place
	earlier []board.EarlierWork
	log     *board.Log
	report
}

// report is what came of a job.
type report struct {
	kind Kind
	// err says why, unless the task was gathered.
	err error
	// offered is the task as the job got it, and task as the job last judged or changed it.
	offered, task sight
	// tip is where the job has left the branch of a finish that waits.
	tip string
	// attempted means that an agent was started, and worked that one changed something. began is when the last started.
	attempted, worked bool
	began             time.Time
	idles             int
	// turns counts the task's jobs that have had an agent since it last waited for a person.
	turns int
	spent clients.Usage
}

// sight is a task as it was once seen. Unlike an Item, it does not keep that moment's whole board in memory.
type sight struct {
	*schema.Task
	isDeleted bool
}

func sightOf(it board.Item) sight { return sight{it.Task, it.Deleted != nil} }

// stillFits reports whether a task would be judged now as it was then.
func (s sight) stillFits(now board.Item) bool {
	return s.SameMove(now.State) && s.isDeleted == (now.Deleted != nil) && len(s.Unmet()) == len(now.Unmet())
}

func (j *job) tell(kind Kind, text string) {
	j.Tell(Event{Kind: kind, Worker: j.worker, ID: j.task.ID, Title: j.task.Title, Text: text})
}

// warn tells those of some texts that are not "".
func (j *job) warn(texts ...string) {
	for _, text := range phrase.Names(texts) {
		j.tell(Warning, text)
	}
}

// step tells of something that takes a while, and records it.
func (j *job) step(kind Kind, text string) {
	j.tell(kind, text)
	j.record(kind)
}

// record saves the present step, for the live board and for the run that comes after a kill.
func (j *job) record(kind Kind) {
	j.place.Progress = board.Step{Step: string(kind), Attempt: j.place.Failures + 1, Attempts: j.Attempts, Since: j.Now()}
	_ = j.place.Save() // the work goes on unseen
}

// endStep records that no step is under way. What appears in the worktree from now on is a person's.
func (j *job) endStep() {
	j.place.Progress = board.Step{}
	_ = j.place.Save() // at worst the next run takes the step for cut off
}

func (j *job) do(ctx context.Context) report {
	j.offered = sightOf(j.plan.Offer.Item)
	j.task, j.began, j.log = j.offered, j.Now(), j.clone.Board.Logs().For(j.plan.Offer.ID)
	if j.kind, j.err = j.enter(ctx); j.place != nil {
		j.Attempts = max(j.Attempts, j.place.Failures+1) // an earlier run may have allowed more
		j.kind, j.err = j.work(ctx)
		j.leave(ctx)
	}
	if j.kind == Waiting && j.task.Achieved() {
		if site, err := j.clone.Site(ctx); err == nil {
			j.tip = site.Tip(j.plan.Branch)
		}
	}
	text := ""
	if errors.Is(j.err, context.Canceled) {
		text = "the run was interrupted"
	} else if j.err != nil {
		text, _, _ = strings.Cut(j.err.Error(), "\n")
	}
	switch {
	case j.kind == Idle:
		j.idles++
	case j.kind == Waiting || j.kind == Failed:
		j.turns = 0
	case j.attempted:
		j.turns++
	}
	j.tell(j.kind, text)
	return j.report
}

// enter takes the task in its worktree. If it cannot, it says what comes of the job.
func (j *job) enter(ctx context.Context) (kind Kind, err error) {
	if j.left != nil {
		j.place, err = j.clone.Resume(ctx, *j.left)
	} else {
		var taken board.Result
		name := phrase.Clip(cmp.Or(j.clone.Call.Agent, agentPrefix)+"@"+j.task.ID, 64)
		j.place, taken, err = j.clone.Take(ctx, j.plan, name, j.Into)
		j.earlier = taken.Earlier
	}
	switch {
	case ctx.Err() != nil:
		return Returned, ctx.Err()
	case errors.Is(err, work.ErrStalePlan):
		return Returned, err
	case errors.Is(err, work.ErrGone):
		return Lost, err
	case board.HasCode(err, board.Busy) && j.left == nil: // as when the remote cannot be reached
		return Idle, err
	}
	return Failed, err
}

// update asks for a status, unless the task's state has changed since it was seen.
func (j *job) update(status schema.Status, seen board.Item) board.UpdateRequest {
	return board.UpdateRequest{ID: seen.ID, Fields: board.Fields{Status: string(status)}, Base: seen.Task}
}

// recordFailure notes a failed attempt. It holds the task for the next one, or blocks it after the last. A kill
// between its steps can give the task a further attempt, but never cost it one.
func (j *job) recordFailure(ctx context.Context, it board.Item, failure *work.Failure) (blocked bool, err error) {
	p, status := j.place, schema.InProgress
	p.Failures++
	lead := fmt.Sprintf("Attempt %d of %d failed: ", p.Failures, j.Attempts)
	if blocked = p.Failures >= j.Attempts; blocked {
		status, p.Failures = schema.Blocked, 0
		err = p.Save()
	} else {
		j.tell(Retrying, failure.Reason)
	}
	res, noteErr := p.Note(context.WithoutCancel(ctx), j.update(status, it), lead, failure)
	if err = cmp.Or(noteErr, err); err != nil {
		return blocked, err
	}
	j.task = sightOf(res.Item)
	return blocked, p.Save()
}

// clearUp completes the step that was cut off in the worktree, so that its uncommitted files fare as they would have.
func (j *job) clearUp(ctx context.Context) error {
	var cutOff Kind
	if j.left != nil {
		cutOff = Kind(j.left.Progress.Step)
	}
	if cutOff != "" {
		j.place.DropDeadLocks()
	}
	said, err := j.place.UndoSetup(j.site)
	if j.warn(said); err != nil || j.left == nil {
		return err
	}
	if cutOff == Started {
		return j.commitLeftovers(ctx)
	}
	if err := j.settle(); err != nil || cutOff != Checking || !j.plan.Offer.Achieved() {
		return err
	}
	return j.place.AfterChecks()
}

func (j *job) settle() error {
	said, err := j.place.Settle()
	j.warn(said)
	return err
}

// commitLeftovers leaves the worktree on its branch, with all work committed.
func (j *job) commitLeftovers(ctx context.Context) error {
	if err := j.settle(); err != nil {
		return err
	}
	if j.place.SetUp.IsZero() { // and so all that is there is from the setup command
		return nil
	}
	err := j.place.CommitLeftovers(context.WithoutCancel(ctx), j.task.Task)
	j.owesCommit = err != nil
	return err
}

// gather lands the finished task on the run's branch, and removes its worktree. It returns no kind if the work has
// failed, or if the branch has got more to gather at the last moment, such as a person's note.
func (j *job) gather(ctx context.Context) (Kind, error) {
	j.step(Checking, "")
	landed, err := j.place.Land(ctx, work.Target{Into: j.Into, CheckLimit: j.Timeout, Output: j.log, Gathering: j.gathering})
	if j.warn(landed.Warnings...); board.HasCode(err, board.Conflict, board.Busy) {
		return Waiting, err
	} else if err != nil {
		return "", err
	}
	j.endStep()
	removal := j.place.Remove(ctx, j.Into, landed.Commit)
	if j.warn(removal.SetAside); removal.Outrun {
		return "", nil
	} else if removal.Kept != "" {
		j.tell(Warning, "not all was cleared away: "+removal.Kept)
	}
	return Gathered, nil
}

// leave hands the task back if the run still holds it, and frees the worktree. One in which nothing has been done goes.
func (j *job) leave(ctx context.Context) {
	p := j.place
	defer p.Close()
	j.log.End()
	if j.kind == Gathered {
		return
	}
	if j.owesCommit && ctx.Err() != nil {
		j.tell(Warning, "its work could not be committed, so it stays in "+p.Root+" for the next run")
	} else {
		j.endStep()
	}
	ctx = context.WithoutCancel(ctx)
	it, err := j.look(ctx)
	if err != nil || !j.holds(it) || it.Deleted != nil {
		return
	}
	req, untouched := j.update(schema.Open, it), p.New && !j.worked && p.Failures == 0
	if errors.Is(j.err, context.Canceled) && !untouched {
		req.Note = "The run was interrupted. What had been done is on " + p.Branch + "."
	}
	res, err := p.Board.Update(ctx, p.Call, req)
	if err != nil {
		j.tell(Warning, "it could not be handed back: "+err.Error())
		if j.left != nil && !errors.Is(j.err, context.Canceled) { // or the run would resume it without end
			j.kind, j.err = Failed, err
		}
		return
	}
	// A note or an edit that someone has made meanwhile is only on this branch.
	if j.task = sightOf(res.Item); !untouched || len(schema.Said(it.Notes)) != len(schema.Said(j.plan.Offer.Notes)) || it.Version > j.plan.Offer.Version+1 {
		return
	}
	removal := p.Discard(ctx)
	if j.warn(removal.SetAside); removal.Kept == "" {
		j.task = j.offered
	}
}
