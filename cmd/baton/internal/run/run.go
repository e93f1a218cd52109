// Package run works through the ready tasks. Each gets a worktree and a fresh agent, and its work is checked and
// gathered on one branch. What the board says decides each step, and never what an agent prints.
//
// A run keeps nothing but the board, the branches, their worktrees and its logs, so starting it again carries on.
package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"baton/cmd/baton/internal/work"
	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// Options says what a run is to do.
type Options struct {
	Agent Agent
	// Workers is how many tasks are worked on at once, and Attempts how many agents each may get.
	Workers, Attempts int
	// Timeout limits one agent, and one check.
	Timeout time.Duration
	// Into is the branch on which the work is gathered.
	Into string
	// Parent and Labels narrow the tasks, and MaxTasks, unless 0, is how many are begun at most.
	Parent   string
	Labels   []string
	MaxTasks int
	// Wait has the run stay for answers and new tasks, until its context ends.
	Wait bool
	// Tell is told of each event. It is called from several goroutines.
	Tell func(Event)
	Now  func() time.Time
}

const (
	// lookEvery is how often a run with an idle worker looks at the board, and fetchEvery how often it then fetches.
	lookEvery, fetchEvery = time.Second, time.Minute
	// trialTasks is how many tasks, if they are the first and all fail, show that something is set up wrongly.
	trialTasks = 3
)

// run is the state of the one goroutine that hands out tasks.
type run struct {
	Options
	clone     *work.Clone
	gathering *work.Gathering
	summary   Summary

	ended  chan report
	active map[string]int // the worker of each task that has one
	// begun has the tasks in the order in which they got their first worker, and last what came of each.
	begun []string
	last  map[string]report
	pause backoff
	// fetched is the time of the last fetch.
	fetched time.Time
}

// Run returns once no task is ready, or ctx has ended and all agents with it. Its Summary counts also with an error.
func Run(ctx context.Context, c *work.Clone, opts Options) (Summary, error) {
	began := opts.Now()
	r := &run{Options: opts, clone: c, ended: make(chan report), active: map[string]int{}, last: map[string]report{}, summary: Summary{Into: opts.Into}}
	var err error
	if r.gathering, err = c.Gather(ctx, opts.Into); err != nil {
		return Summary{}, err
	}
	defer r.gathering.Close(ctx)
	if err := r.start(ctx); err != nil {
		return Summary{}, err
	}
	err = r.loop(ctx)
	r.sumUp(context.WithoutCancel(ctx))
	r.summary.Took = opts.Now().Sub(began)
	return r.summary, cmp.Or(err, ctx.Err())
}

func (r *run) start(ctx context.Context) error {
	r.fetch(ctx)
	for _, said := range r.clone.ClearLanded(ctx, "") {
		r.Tell(Event{Kind: Remark, Text: said})
	}
	site, err := r.clone.Site(ctx)
	if err != nil {
		return err
	}
	if site.Checks == nil {
		r.Tell(Event{Kind: Warning, Text: NoChecks})
	}
	r.clone.Board.Logs().Prune(r.Now())
	r.gathering.ClearGathered(ctx, site)
	return r.gathering.Update(ctx)
}

// NoChecks is the warning for a project that has none.
const NoChecks = "there are no checks, so only the agents' word stands behind their work; add one with `baton init --verify COMMAND`"

func (r *run) fetch(ctx context.Context) {
	if err := r.clone.Fetch(ctx); err != nil && r.fetched.IsZero() {
		r.Tell(Event{Kind: Warning, Text: err.Error()})
	}
	if site, err := r.clone.Site(ctx); err == nil && site.Shared {
		_, _ = r.clone.Board.Sync(ctx, r.clone.Call) // a take says so if the remote cannot be reached
	}
	r.fetched = r.Now()
}

func (r *run) loop(ctx context.Context) (err error) {
	for {
		// Until an agent has done something, one that could do nothing may mean that none can.
		inDoubt := r.pause.last != nil && !r.pause.hasWorked
		goesOn := ctx.Err() == nil && err == nil && r.summary.Stopped == ""
		paused := r.Now().Before(r.pause.until)
		if goesOn && !inDoubt && !paused && len(r.active) < r.Workers {
			err = r.handOut(ctx)
		}
		switch {
		case len(r.active) > 0:
		case !goesOn || err != nil:
			return err
		case inDoubt:
			return r.pause.last
		case !paused && (!r.Wait || r.isFull()):
			return nil
		}
		interrupted := ctx.Done()
		if !goesOn {
			interrupted = nil
		}
		select {
		case rep := <-r.ended:
			r.take(rep)
		case <-interrupted:
		case <-time.After(lookEvery):
		}
	}
}

// isFull reports whether no further task may be begun.
func (r *run) isFull() bool { return r.MaxTasks > 0 && len(r.begun) >= r.MaxTasks }

// handOut gives each idle worker a task: first one that an earlier run has left in its worktree, and then the ready ones.
func (r *run) handOut(ctx context.Context) error {
	if r.Now().Sub(r.fetched) > fetchEvery {
		r.fetch(ctx)
	}
	site, err := r.clone.Site(ctx)
	if err != nil {
		return err
	}
	if r.gathering.IsBehind(site) {
		if err := r.gathering.Update(ctx); err != nil {
			r.Tell(Event{Kind: Warning, Text: work.BehindWarning(err)})
		}
		if site, err = r.clone.Site(ctx); err != nil {
			return err
		}
	}
	for _, w := range r.worktrees(site) {
		if _, isActive := r.active[w.Workplace.Task]; isActive || len(r.active) == r.Workers {
			continue
		}
		if j := r.leftIn(ctx, site, w); j != nil {
			r.begin(ctx, j)
		}
	}
	if len(r.active) == r.Workers {
		return nil
	}
	plans, why, err := r.plans(ctx, site, r.Workers-len(r.active))
	r.summary.Left, _, _ = strings.Cut(why, "\n") // the rest is advice for whoever works on that branch
	for _, plan := range plans {
		r.begin(ctx, &job{site: site, plan: plan})
	}
	return err
}

// leftIn returns the job that an earlier run has left in a worktree, or nil. There is one if the task is finished or
// still held there. There is also one if a kill has cut off a step, since an agent's work may then be uncommitted.
func (r *run) leftIn(ctx context.Context, site board.Site, w board.Worktree) *job {
	place := *w.Workplace
	d, err := r.clone.Board.Get(ctx, r.clone.Call, place.Task)
	if err != nil {
		return nil
	}
	if last, hadAJob := r.last[place.Task]; hadAJob {
		place.Progress = board.Step{}
		if last.tip != "" && last.tip != site.Tip(place.Branch) { // someone may have mended what it waited for
			last.kind, last.tip = Returned, ""
			r.last[place.Task] = last
		}
	}
	it := d.Item
	isFinished := it.Achieved() && (w.Root != "" || it.Review() != nil && it.Review().Branch == place.Branch)
	if !isFinished && place.Progress.Step == "" && (!it.Held() || it.Owner != place.Agent) {
		return nil
	}
	return &job{site: site, plan: work.Plan{Offer: board.Offer{Item: it}, Branch: place.Branch}, left: &place}
}

// worktrees lists those of this run and of earlier ones on its branch. One that someone has deleted has no Root.
func (r *run) worktrees(site board.Site) []board.Worktree {
	trees := slices.Clone(site.Worktrees)
	for _, place := range site.Deserted {
		trees = append(trees, board.Worktree{Workplace: &place})
	}
	return slices.DeleteFunc(trees, func(w board.Worktree) bool { return w.Workplace == nil || w.Workplace.Run != r.Into })
}

// plans chooses up to most ready tasks, or says why none is ready.
func (r *run) plans(ctx context.Context, site board.Site, most int) (plans []work.Plan, why string, err error) {
	base, err := r.clone.BaseOf(site, r.Into)
	if !site.HasBranch(r.Into) && r.gathering == nil { // a dry run has not made it
		base, err = r.clone.BaseOf(site, "")
	}
	if err != nil {
		return nil, "", err
	}
	offers, err := r.clone.Board.Offer(ctx, r.clone.Call, board.OfferRequest{From: base.Name, Labels: r.Labels, Parent: r.Parent, For: cmp.Or(r.clone.Call.Agent, agentPrefix)})
	// A task whose agent could do nothing may itself be the cause, so the others get their turn first.
	slices.SortStableFunc(offers.Tasks, func(a, b board.Offer) int { return cmp.Compare(r.last[a.ID].idles, r.last[b.ID].idles) })
	for _, offer := range offers.Tasks {
		if !work.IsBranchOf(cmp.Or(offer.Fetched, offer.Branch), offer.ID) {
			if offer.Kept && offer.Branch != r.Into { // and that branch is somebody's own
				offers.Why = fmt.Sprintf("%s was sent back to %s; go on there with `baton work %s`, or give that branch as --into", offer.ID, offer.Branch, phrase.ShellWord(offer.ID))
				continue
			}
			offer.Branch, offer.Fetched = "", ""
		}
		if len(plans) < most && r.mayBegin(offer.Item) {
			plans = append(plans, r.clone.Plan(site, offer, base))
		}
	}
	return plans, offers.Why, err
}

// mayBegin is false for a task that has not changed since the run gave it up.
func (r *run) mayBegin(t board.Item) bool {
	_, isActive := r.active[t.ID]
	last, known := r.last[t.ID]
	// A state that the job has set may have gone with its branch, so the one that it got counts too.
	isUnchanged := known && last.kind != Idle && last.kind != Returned && (last.task.stillFits(t) || last.offered.stillFits(t))
	return !isActive && !isUnchanged && (!r.isFull() || slices.Contains(r.begun, t.ID))
}

// begin gives a job the first idle worker.
func (r *run) begin(ctx context.Context, j *job) {
	task := j.plan.Offer.Item
	if !r.mayBegin(task) {
		return
	}
	j.Options, j.clone, j.gathering, j.worker = r.Options, r.clone, r.gathering, 1
	j.idles, j.turns = r.last[task.ID].idles, r.last[task.ID].turns
	for slices.Contains(slices.Collect(maps.Values(r.active)), j.worker) {
		j.worker++
	}
	if r.active[task.ID] = j.worker; !slices.Contains(r.begun, task.ID) {
		r.begun = append(r.begun, task.ID)
	}
	go func() { r.ended <- j.do(ctx) }()
}

// take records what came of a task.
func (r *run) take(rep report) {
	id := rep.task.ID
	delete(r.active, id)
	rep.attempted = rep.attempted || r.last[id].attempted
	r.last[id] = rep
	r.summary.Add(rep.spent)
	if rep.worked {
		r.pause = backoff{hasWorked: true}
	}
	switch rep.kind {
	case Gathered:
		earlier := slices.DeleteFunc(r.summary.Gathered, func(o Outcome) bool { return o.ID == id }) // it may have been sent back
		r.summary.Gathered = append(earlier, Outcome{ID: id, Title: rep.task.Title})
	case Lost, Waiting, Returned: // without an agent, it does not count as begun
		r.begun = slices.DeleteFunc(r.begun, func(other string) bool { return other == id && !rep.attempted })
	case Idle:
		if wait, err := r.pause.extend(r.Now(), rep); err != nil {
			r.summary.Stopped = err.Error()
		} else if wait > 0 && r.pause.hasWorked {
			r.Tell(Event{Kind: Remark, Text: fmt.Sprintf("That counts as no attempt, since a usage limit may be the cause. The next agent starts in %s.", wait)})
		}
	}
	hasFailed := func(id string) bool { _, isActive := r.active[id]; return !isActive && r.last[id].kind == Failed }
	if len(r.begun) >= trialTasks && len(r.summary.Gathered) == 0 && !slices.ContainsFunc(r.begun[:trialTasks], func(id string) bool { return !hasFailed(id) }) {
		r.summary.Stopped = "its first three tasks have all failed, so something may be set up wrongly"
	}
}

// Preview lists the tasks that a run would begin with, or says why there is none. It changes nothing.
func Preview(ctx context.Context, c *work.Clone, opts Options) (plans []work.Plan, why string, err error) {
	site, err := c.Site(ctx)
	if err != nil {
		return nil, "", err
	}
	const most = 50
	r := &run{Options: opts, clone: c}
	for _, w := range r.worktrees(site) {
		if j := r.leftIn(ctx, site, w); j != nil && whyWaits(j.plan.Offer.Item) == "" && j.plan.Offer.Status != schema.Open {
			plans = append(plans, j.plan)
		}
	}
	ready, why, err := r.plans(ctx, site, cmp.Or(opts.MaxTasks, most))
	plans = append(plans, ready...)
	return plans[:min(len(plans), cmp.Or(opts.MaxTasks, most))], why, err
}
