package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// inBackground runs work in group, turning its panic into the group's error.
func inBackground(group *errgroup.Group, work func()) {
	group.Go(func() (err error) {
		defer func() {
			if failure := recover(); failure != nil {
				err = fmt.Errorf("%v", failure)
			}
		}()
		work()
		return nil
	})
}

// crowded times a clone with 200 branches and 8 busy worktrees in turn with a plain one. Each worktree has a server
// whose agent commits a note every second, and pauses while the plain clone is called. Each branch leaves main at
// another commit, and has finished a task.
func (b *bench) crowded() {
	table("10,000 tasks with 200 branches and 8 busy worktrees, compared with none")
	f, plain := b.newFixture(10_000, 0), b.newFixture(10_000, 0)
	// Each branch leaves main at another commit, and finishes a task.
	scratch := f.dir + "-scratch"
	run(f.dir, "git", "worktree", "add", "-q", "--detach", scratch)
	for i := range 200 {
		run(f.dir, b.baton, "note", f.next(), "on main")
		run(scratch, "git", "checkout", "-q", "-b", fmt.Sprint("topic/", i), "main")
		run(scratch, b.baton, "done", f.next())
	}
	run(f.dir, "git", "worktree", "remove", scratch)

	ctx, stop := context.WithCancel(context.Background())
	var group errgroup.Group
	var quiet sync.RWMutex
	defer func() {
		stop()
		check(group.Wait())
	}()
	for i := range 8 {
		agent, id := fmt.Sprint("agent", i), f.next()
		run(f.dir, "git", "worktree", "add", "-q", "-b", agent, f.dir+"-"+agent)
		s := startServer(f.dir+"-"+agent, b.baton, "mcp")
		s.update(agent, id, "in_progress", "")
		inBackground(&group, func() {
			defer s.stop()
			for n := 0; ctx.Err() == nil; n++ {
				func() {
					quiet.RLock()
					defer quiet.RUnlock()
					s.update(agent, id, "in_progress", fmt.Sprint("Step ", n))
				}()
				time.Sleep(time.Second)
			}
		})
	}
	b.besidePlain(f, plain, &quiet, "none", 2, 2)
}

func (b *bench) swarm() {
	const agents, period = 16, 10 * time.Second
	f := b.newFixture(10_000, 0)
	run(f.dir, b.baton, "list")
	servers := make([]*server, agents)
	for i := range servers {
		servers[i] = startServer(f.dir, b.baton, "mcp")
		defer servers[i].stop()
		servers[i].call("status", "{}")
	}

	var group errgroup.Group
	commits, began := make([]int, agents), time.Now()
	for i, s := range servers {
		inBackground(&group, func() {
			for agent := fmt.Sprint("agent", i); time.Since(began) < period; commits[i] += 2 {
				s.update(agent, s.pull(agent), "done", "Finished.")
			}
		})
	}
	check(group.Wait())
	total := 0
	for _, n := range commits {
		total += n
	}
	rate := float64(total) / time.Since(began).Seconds()

	byGit := 0
	for began = time.Now(); time.Since(began) < period; byGit++ {
		f.gitCommit(byGit)
	}
	gitRate := float64(byGit) / time.Since(began).Seconds()
	table("16 agents in 16 processes, pulling and finishing among 10,000 tasks")
	fmt.Printf("| commits a second | %.0f | one git loop %.0f | %.3g | %s |\n", rate, gitRate, rate/gitRate, verdict("≥ 2", rate >= 2*gitRate))
	fmt.Printf("| commits of the least served agent | %d | the most served %d | %.3g | |\n", slices.Min(commits), slices.Max(commits), float64(slices.Min(commits))/float64(slices.Max(commits)))
}
