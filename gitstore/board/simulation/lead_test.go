package simulation

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/board/internal/boardtest"
	"baton/gitstore/gittest"
	"baton/schema"
)

// crew is a lead on a protected main, and workers in the same clone. Its host squashes with plain git.
type crew struct {
	*world
	*rand.Rand
	lead    *agent
	workers []*agent
	// stacks means that a worker begins its next task on top of its last, while that is in review.
	stacks bool
	jobs   []*job
}

// job is a task in flight.
type job struct {
	id, branch string
	worker     *agent
	status     schema.Status
	// under is the job that it is stacked on, and start the commit of that one at which it began.
	under *job
	start string
	// said has a word of each note, label and criterion that is to land. The first pushed of them are on the host.
	said   []string
	pushed int
	// reviewable means that the host's copy of the branch has the task done.
	reviewable bool
}

var person = board.Call{Caller: access.Caller{Owner: true}}

func newCrew(t *testing.T, seed uint64) *crew {
	c := &crew{world: &world{t: t, now: time.Date(2026, 8, 24, 9, 0, 0, 0, time.UTC), host: gittest.New(t)}, Rand: rand.New(rand.NewPCG(seed, 1)), stacks: seed%4 >= 2}
	c.host.Git("config", "receive.denyCurrentBranch", "updateInstead")
	c.lead = &agent{Repo: c.host.Clone()}
	boardtest.UseDriver(c.lead.Repo)
	c.withBoard(c.lead, func(b *board.Board) {
		for range *steps {
			res, err := b.Create(t.Context(), person, board.CreateRequest{Fields: board.Fields{Title: "Task", Criteria: []string{"It works"}}})
			c.check(err)
			c.tasks = append(c.tasks, res.Item.ID)
		}
	})
	c.lead.Git("push", "-q")
	for _, name := range []string{"ada", "bob"} {
		repo := c.lead.Repo // an odd seed has one checkout, which switches branches
		if seed%2 == 0 {
			repo = c.lead.Worktree(name)
		}
		c.workers = append(c.workers, &agent{Repo: repo, name: name})
	}
	return c
}

func (c *crew) check(err error) {
	if c.t.Helper(); err != nil {
		c.t.Fatalf("%v\nafter:\n%s", err, strings.Join(c.story, "\n"))
	}
}

func (c *crew) require(holds bool, format string, args ...any) {
	if c.t.Helper(); !holds {
		c.check(fmt.Errorf(format, args...))
	}
}

func (c *crew) run(a *agent, args ...string) {
	c.t.Helper()
	c.require(c.git(a, args...), "git %s failed", args)
}

// word returns one that has not been used, and has the job expect it to land.
func (c *crew) word(j *job) string {
	j.said = append(j.said, fmt.Sprint("said", len(c.story), "x"))
	return j.said[len(j.said)-1]
}

// work has j's worker make a change on j's branch. It repeats one that news has stopped.
func (c *crew) work(j *job, req board.UpdateRequest) (res board.Result) {
	c.run(j.worker, "switch", "-q", j.branch)
	c.withBoard(j.worker, func(b *board.Board) {
		var err error
		req.ID = j.id
		res, err = b.Update(c.t.Context(), j.worker.call(), req)
		if refusal, ok := errors.AsType[*board.Error](err); ok && refusal.Code == board.Conflict && !errors.Is(err, board.ErrUnproven) {
			res, err = b.Update(c.t.Context(), j.worker.call(), req)
		}
		c.check(err)
	})
	j.status = res.Item.Status
	return res
}

// fromMain has the lead use the board, and requires that this leaves no commit on main.
func (c *crew) fromMain(use func(*board.Board)) {
	c.run(c.lead, "switch", "-q", "main")
	c.withBoard(c.lead, use)
	c.require(c.lead.Head() == c.lead.Git("rev-parse", "origin/main"), "main has a commit of its own")
}

func (c *crew) steer(j *job, req board.UpdateRequest) (res board.Result) {
	c.fromMain(func(b *board.Board) {
		var err error
		req.ID = j.id
		res, err = b.Update(c.t.Context(), person, req)
		c.check(err)
	})
	c.require(res.Branch == j.branch, "the lead's change went to %s", res.Branch)
	j.status = res.Item.Status
	return res
}

func (c *crew) begin(w *agent) {
	j := &job{id: c.tasks[0], branch: c.newBranch(), worker: w, start: "origin/main"}
	for _, other := range c.jobs {
		if c.stacks && other.worker == w && other.status == schema.Done {
			j.under, j.start = other, w.Git("rev-parse", other.branch)
		}
	}
	c.say("%s begins %s on %s, from %s", w.name, j.id, j.branch, j.start)
	c.run(w, "branch", "--no-track", j.branch, j.start)
	c.work(j, board.UpdateRequest{Fields: board.Fields{Status: "in_progress"}})
	c.tasks, c.jobs = c.tasks[1:], append(c.jobs, j)
}

// goOn is the worker's next step on j.
func (c *crew) goOn(j *job) {
	c.say("%s goes on with %s, which is %s", j.worker.name, j.id, j.status)
	switch roll := c.IntN(4); {
	case j.status == schema.Open:
		c.work(j, board.UpdateRequest{Fields: board.Fields{Status: "in_progress"}})
	case j.status != schema.InProgress:
		c.push(j)
	case roll == 0:
		c.work(j, board.UpdateRequest{Fields: board.Fields{Status: "blocked", Note: c.word(j)}})
	default:
		c.run(j.worker, "switch", "-q", j.branch)
		j.worker.Write(j.id+".go", fmt.Sprintln("//", len(c.story)))
		c.run(j.worker, "add", j.id+".go")
		c.run(j.worker, "commit", "-qm", "Code")
		done := c.work(j, board.UpdateRequest{Met: []string{"all"}, Fields: board.Fields{Status: "done", Note: c.word(j)}})
		c.require(done.Item.Review() != nil && done.Item.Unmet() == nil, "the finish is not in review with all its ticks")
		c.push(j)
	}
}

func (c *crew) push(j *job) {
	c.run(j.worker, "push", "-qf", "origin", j.branch)
	j.pushed, j.reviewable = len(j.said), j.status == schema.Done
}

// speak is one thing that the lead says about j.
func (c *crew) speak(j *job) {
	roll := c.IntN(5)
	c.say("the lead speaks of %s, which is %s (%d)", j.id, j.status, roll)
	switch {
	case j.status == schema.Blocked, j.status == schema.Done && roll < 2:
		inReview := j.status == schema.Done
		it := c.steer(j, board.UpdateRequest{Fields: board.Fields{Status: "open", Note: c.word(j)}}).Item
		c.require(it.SentBack() == inReview && (!inReview || len(it.Unmet()) == len(it.Criteria) && !it.Ready()), "reopening gave %s", boardtest.Describe([]board.Item{it}))
	case roll == 0 && j.status != schema.Done:
		c.steer(j, board.UpdateRequest{AddCriteria: []string{c.word(j)}})
	case roll <= 2:
		c.steer(j, board.UpdateRequest{Fields: board.Fields{Note: c.word(j)}})
	case roll == 3:
		c.steer(j, board.UpdateRequest{AddLabels: []string{c.word(j)}})
	default:
		c.steer(j, board.UpdateRequest{AddLabels: []string{"mistake"}})
		c.fromMain(func(b *board.Board) { c.check(second(b.Undo(c.t.Context(), person, board.UndoRequest{}))) })
	}
}

// land has the host squash j as it was last pushed.
func (c *crew) land(j *job) {
	c.say("the host squashes %s, with %d of %v", j.branch, j.pushed, j.said)
	c.run(&agent{Repo: c.host}, "merge", "-q", "--squash", j.branch)
	c.host.Git("commit", "-qm", "Pull request")
	c.host.Git("branch", "-qD", j.branch)
	c.requireLanded(j, j.said[:j.pushed])

	c.run(c.lead, "switch", "-q", "main")
	c.run(c.lead, "pull", "-q", "--ff-only", "--prune")
	c.jobs = slices.DeleteFunc(c.jobs, func(other *job) bool { return other == j })
	for _, other := range c.jobs {
		if other.under == j {
			c.restack(other, "origin/main")
			other.under = nil
		}
	}
	c.requireNamed(j)
	c.run(j.worker, "switch", "-q", "--detach", "main")
	c.run(j.worker, "branch", "-qD", j.branch)
	if c.requireNamed(j) {
		c.withBoard(c.lead, func(b *board.Board) {
			c.check(second(b.Recover(c.t.Context(), person, board.RecoverRequest{IDs: []string{j.id}})))
		})
		c.run(c.lead, "push", "-q")
		c.requireLanded(j, j.said)
	}
}

// restack moves j's own commits onto another, and then those of the jobs that are stacked on it.
func (c *crew) restack(j *job, onto string) {
	c.run(j.worker, "rebase", "-q", "--onto", onto, j.start, j.branch)
	c.push(j)
	j.start = j.worker.Git("rev-parse", onto)
	for _, other := range c.jobs {
		if other.under == j {
			c.restack(other, j.branch)
		}
	}
}

func (c *crew) requireLanded(j *job, said []string) {
	file := c.host.Git("show", "main:.tasks/"+j.id+".yaml")
	for _, word := range said {
		c.require(strings.Contains(file, word), "%s has not landed:\n%s", word, file)
	}
	c.require(!strings.Contains(file, "mistake"), "what was undone has landed:\n%s", file)
}

// requireNamed requires that status names j exactly if something of it has not landed, and reports whether it does.
func (c *crew) requireNamed(j *job) (named bool) {
	c.fromMain(func(b *board.Board) {
		st, err := b.Status(c.t.Context(), person)
		c.check(err)
		named = strings.Contains(strings.Join(st.Warnings, "\n"), j.id+" (")
		c.require(named == (j.pushed < len(j.said)), "status warns %q", st.Warnings)
	})
	return named
}

func (c *crew) step() {
	c.now = c.now.Add(time.Second)
	w, roll := c.workers[c.IntN(len(c.workers))], c.IntN(10)
	if len(c.jobs) == 0 || roll < 2 && !slices.ContainsFunc(c.jobs, func(j *job) bool { return j.worker == w && j.status != schema.Done }) {
		c.begin(w)
		return
	}
	switch j := c.jobs[c.IntN(len(c.jobs))]; {
	case roll < 4 && j.reviewable && j.under == nil:
		c.land(j)
	case roll%2 == 0:
		c.goOn(j)
	default:
		c.speak(j)
	}
}

func TestWhatALeadSaysFromMainLandsWithTheWork(t *testing.T) {
	for seed := *first; seed < *first+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			c := newCrew(t, seed)
			for range *steps {
				c.step()
			}
			c.check(c.broken)
		})
	}
}
