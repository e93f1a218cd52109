package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"baton/cmd/baton/internal/work"
	"baton/gitstore/board"
	"baton/schema"
)

// This file decides, from the board, what a job does next.

// mostTurns is how often a run takes up one task without that task having waited for a person.
const mostTurns = 5

// errIdle is matched by the error of an attempt in which the agent failed, and had changed nothing.
var errIdle = errors.New("nothing was done")

// errCalledOff is that of an attempt which was stopped because someone else had changed the task.
var errCalledOff = errors.New("called off")

// work takes steps until the task is gathered or needs something else.
func (j *job) work(ctx context.Context) (kind Kind, err error) {
	for err = j.clearUp(ctx); kind == ""; {
		it, lookErr := j.look(ctx)
		if lookErr != nil {
			return Failed, lookErr
		}
		kind, err = j.next(ctx, it, err)
		// A step can take minutes. If someone has moved the task meanwhile, its new state decides whether to give up.
		if kind == Waiting || kind == Failed {
			if now, lookErr := j.look(ctx); lookErr == nil && !j.task.stillFits(now) {
				kind, err = "", nil
			}
		}
	}
	return kind, err
}

// next takes one step, after one that has ended with err. It returns no kind while the job goes on. The board decides:
//
//  1. A finish is checked and gathered, unless it should not land.
//  2. A task that was blocked, cancelled or deleted waits for a person.
//  3. One that someone else has taken or finished is theirs.
//  4. One that has come to wait for other tasks, as for parts that its agent has filed, is taken again when it is ready.
//     So is one that someone has answered, sent back or freed, and one that an earlier run has left, if it needs an agent.
//  5. One that keeps coming back in those ways is blocked.
//  6. In any other case the attempt has failed. So has it if the checks fail or the work conflicts.
func (j *job) next(ctx context.Context, it board.Item, err error) (Kind, error) {
	hasMoved := it.Replaces(j.task.State)
	j.task = sightOf(it)
	failure, _ := errors.AsType[*work.Failure](err)
	isOurs := it.Elsewhere == nil || it.Review() != nil && it.Review().Branch == j.Into
	switch {
	case ctx.Err() != nil:
		return Returned, ctx.Err()
	case errors.Is(err, errIdle):
		return Idle, err
	case err != nil && failure == nil && !errors.Is(err, errCalledOff):
		return Failed, err
	case whyWaits(it) != "": // 2
		return Waiting, errors.New(whyWaits(it))
	case it.Achieved() && !isOurs && it.DoneBy == j.place.Agent:
		return Waiting, fmt.Errorf("its agent has finished it on %s, and not on its own branch, so see what it has done there", it.Elsewhere)
	case it.Held() && !j.holds(it), it.Achieved() && !isOurs: // 3
		return Lost, fmt.Errorf("%s has it now", cmp.Or(it.Owner, it.DoneBy, "someone else"))
	case it.Achieved() && it.Proof == nil:
		failure = &work.Failure{Reason: "the task's file was edited to say that it is done, and such a finish does not count"}
	case it.Achieved() && failure == nil: // 1
		return j.gather(ctx)
	case !it.Achieved() && j.attempted && j.mustWait(ctx): // 4
		return Returned, errors.New("it is not ready any more")
	case it.Status == schema.Open && hasMoved && !j.isOwnMove(ctx, it): // 4
		return Returned, errors.New("someone has reopened it")
	case !it.Achieved() && j.left != nil: // 4
		return Returned, errors.New("an earlier run had left it unfinished")
	case j.turns >= mostTurns && j.left == nil: // 5
		req := j.update(schema.Blocked, it)
		req.Note = fmt.Sprintf("It has been handed back or sent back %d times in one run, so its agents may be going round in circles.", j.turns)
		_, err := j.place.Board.Update(ctx, j.place.Call, req)
		return "", err
	}
	if failure != nil { // 6
		if blocked, err := j.recordFailure(ctx, it, failure); blocked || err != nil {
			return Failed, cmp.Or[error](err, failure)
		}
	} else if it.Status == schema.Open {
		if _, err := j.place.Board.Update(ctx, j.place.Call, j.update(schema.InProgress, it)); err != nil {
			return Failed, err
		}
	}
	if j.left != nil {
		return "", nil
	}
	return "", j.attempt(ctx)
}

// look returns the task as it is now. It takes the agent's news, which would otherwise stop its next write once.
func (j *job) look(ctx context.Context) (board.Item, error) {
	ctx = context.WithoutCancel(ctx)
	j.place.Board.News(ctx, j.place.Call)
	d, err := j.place.Board.Get(ctx, j.place.Call, j.task.ID)
	return d.Item, err
}

// isOwnMove reports whether the job's agent has itself given a task the status that it has.
func (j *job) isOwnMove(ctx context.Context, it board.Item) bool {
	page, _ := j.place.Board.History(ctx, j.place.Call, board.HistoryRequest{ID: it.ID, Limit: 50}) // without it, nothing is charged to the agent
	for _, event := range page.Events {
		for _, change := range event.Changes {
			if change.Field == "status" {
				return event.By == j.place.Agent && change.New == string(it.Status)
			}
		}
	}
	return false
}

// holds reports whether the task is held by this job's agent, and not by one of the same name on another machine.
func (j *job) holds(it board.Item) bool {
	return it.Held() && it.Owner == j.place.Agent && (it.Elsewhere == nil || j.site.HasBranch(it.Elsewhere.String()))
}

// mustWait asks on the run's branch, since an agent may have reset the task's own.
func (j *job) mustWait(ctx context.Context) bool {
	offers, err := j.clone.Board.Offer(ctx, j.clone.Call, board.OfferRequest{From: j.Into, ID: j.task.ID, For: cmp.Or(j.clone.Call.Agent, agentPrefix)})
	if err != nil { // the next step says what is wrong
		return false
	}
	it := offers.Tasks[0]
	return it.Deferred || len(it.WaitsFor()) > 0 || it.Status == schema.Open && !it.Ready() && !it.Kept
}

// whyWaits is "" unless a task's state asks for a person.
func whyWaits(it board.Item) string {
	switch {
	case it.Deleted != nil:
		return "it has been deleted"
	case it.Resolution != "":
		return strings.TrimSuffix("it has been cancelled: "+it.Reason, ": ")
	case it.Status == schema.Blocked:
		return cmp.Or(it.Reason, "it is blocked, and no reason was given")
	}
	return ""
}
