package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/gitstore/board/internal/boardtest"
	"baton/gitstore/gittest"
	"baton/schema"
)

var pulls = flag.Int("pulls", 50, "how many pull requests the talkative team makes")

// team is a lead and four workers, whose host merges with plain git.
type team struct {
	*world
	*rand.Rand
	lead    *agent
	workers []*agent
	// working has the task of each worker's open pull request.
	working map[*agent]string
	// notes and labels have the task of each note and each edit.
	notes, labels map[string]string
}

// newTeam puts the workers in worktrees of the lead's clone if together is set, and otherwise two to a clone of their own.
func newTeam(t *testing.T, tasks int, together bool) *team {
	tm := &team{
		world: &world{t: t, now: time.Date(2026, 8, 24, 9, 0, 0, 0, time.UTC), host: gittest.New(t)}, Rand: rand.New(rand.NewPCG(*first, 0)),
		working: map[*agent]string{}, notes: map[string]string{}, labels: map[string]string{},
	}
	tm.host.Git("config", "receive.denyCurrentBranch", "updateInstead")
	tm.lead = &agent{Repo: tm.host.Clone(), name: "lead"}
	tm.withBoard(tm.lead, func(b *board.Board) {
		for i := range tasks {
			res, err := b.Create(t.Context(), tm.lead.call(), board.CreateRequest{Fields: board.Fields{Title: fmt.Sprint("Task ", i), Description: "What to do.\nAnd why.\n"}})
			tm.check(err)
			tm.tasks = append(tm.tasks, res.Item.ID)
		}
	})
	tm.lead.Git("push", "-q")
	for _, names := range [][]string{{"ada", "bob"}, {"cy", "dee"}} {
		clone := tm.lead.Repo
		if !together {
			clone = tm.host.Clone()
		}
		boardtest.UseDriver(clone)
		for _, name := range names {
			tm.workers = append(tm.workers, &agent{Repo: clone.Worktree(name), name: name})
		}
	}
	return tm
}

func (tm *team) check(err error) {
	if tm.t.Helper(); err != nil {
		tm.t.Fatal(err)
	}
}

// update gives each call a key, since receipts too could collide.
func (tm *team) update(a *agent, req board.UpdateRequest) {
	tm.now = tm.now.Add(time.Second)
	if req.Key = tm.now.String(); req.Note != "" {
		req.Note += " at " + req.Key
		tm.notes[req.Note] = req.ID
	}
	tm.quiet(a)
	tm.withBoard(a, func(b *board.Board) {
		b.Notices(tm.t.Context(), a.call()) // or a peer's note would stop the finish
		tm.check(second(b.Update(tm.t.Context(), a.call(), req)))
	})
}

// aim is the task of the newest pull request half of the time, and else any.
func (tm *team) aim(held string) string {
	return []string{held, tm.tasks[tm.IntN(len(tm.tasks))]}[tm.IntN(2)]
}

// begin has w take a task, and the others talk.
func (tm *team) begin(w *agent, id string) {
	w.Git("fetch", "-q")
	w.Git("reset", "-q", "--hard", "origin/main")
	tm.working[w] = id
	tm.update(w, board.UpdateRequest{ID: id, Fields: board.Fields{Status: "in_progress"}})
	tm.update(w, board.UpdateRequest{ID: id, Fields: board.Fields{Note: "Under way"}})
	peers := slices.DeleteFunc(slices.Clone(tm.workers), func(a *agent) bool { return a == w || tm.working[a] == "" })
	if tm.IntN(100) < 30 && len(peers) > 0 {
		tm.update(peers[tm.IntN(len(peers))], board.UpdateRequest{ID: tm.aim(id), Fields: board.Fields{Note: "A hint"}})
	}
	if tm.IntN(100) < 30 {
		target, label := tm.aim(id), fmt.Sprint("edit", len(tm.labels))
		tm.labels[label] = target
		tm.byLead(board.UpdateRequest{ID: target, AddLabels: []string{label}, Fields: board.Fields{Priority: fmt.Sprint(tm.IntN(3)), Description: label}})
	}
	if tm.IntN(100) < 20 {
		tm.byLead(board.UpdateRequest{ID: tm.aim(id), Fields: board.Fields{Note: "A wish"}})
	}
}

func (tm *team) byLead(req board.UpdateRequest) {
	tm.lead.Git("pull", "-q", "--ff-only")
	tm.update(tm.lead, req)
	tm.lead.Git("push", "-q")
}

// land has w finish, and the host merge or squash its branch. It reports whether that took a local merge first.
func (tm *team) land(w *agent) (conflicted bool) {
	w.Write(tm.working[w]+".go", "package code\n")
	w.Commit("Code")
	tm.update(w, board.UpdateRequest{ID: tm.working[w], Fields: board.Fields{Status: "done", Note: "Finished"}})
	merge := []string{"merge", "-q", "--no-commit", []string{"--squash", "--no-ff"}[tm.IntN(2)], w.name}
	w.Git("push", "-qf", "origin", w.name)
	if _, err := tm.host.Try(merge...); err != nil {
		conflicted = true
		tm.host.Git("reset", "-q", "--hard")
		w.Git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
		w.Git("push", "-q", "origin", w.name)
		tm.host.Git(merge...)
	}
	tm.host.Git("commit", "-qm", "Pull request")
	delete(tm.working, w)
	return conflicted
}

func TestFewOfATalkativeTeamsPullRequestsConflict(t *testing.T) {
	t.Parallel()
	for name, together := range map[string]bool{"apart": false, "together": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			talk(t, newTeam(t, *pulls, together))
		})
	}
}

// talk has the team make its pull requests, and checks that few conflict and that all it said has landed.
func talk(t *testing.T, tm *team) {
	conflicts := 0
	for i := range *pulls + len(tm.workers) {
		w := tm.workers[i%len(tm.workers)]
		if tm.working[w] != "" && tm.land(w) {
			conflicts++
		}
		if i < *pulls {
			tm.begin(w, tm.tasks[i])
		}
	}
	if t.Logf("%d of %d pull requests conflicted", conflicts, *pulls); 100*conflicts > 4**pulls {
		t.Fail()
	}
	tm.withBoard(&agent{Repo: tm.host}, func(b *board.Board) {
		page, err := b.List(t.Context(), tm.lead.call(), board.ListRequest{Filter: board.Filter{Status: "done"}})
		tm.check(err)
		for _, it := range page.Items {
			for _, label := range it.Labels {
				delete(tm.labels, label)
			}
			for _, note := range it.Notes {
				delete(tm.notes, note.Text)
			}
			if !slices.IsSortedFunc(it.Notes, func(a, b schema.Note) int { return a.At.Compare(b.At) }) {
				t.Errorf("the notes of %s are out of order", it.ID)
			}
		}
		if len(page.Items) != *pulls || len(tm.notes)+len(tm.labels) > 0 {
			t.Errorf("%d tasks are done; missing: %v %v", len(page.Items), tm.notes, tm.labels)
		}
	})
}

func TestADeletionMergesWithAHoldersWorkAndWithANote(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 3, false)
	ada, cy := tm.workers[0], tm.workers[2]
	tm.working[ada], tm.working[cy] = tm.tasks[0], tm.tasks[2]
	tm.update(cy, board.UpdateRequest{ID: tm.tasks[1], Fields: board.Fields{Note: "A hint"}})
	tm.withBoard(tm.lead, func(b *board.Board) {
		tm.check(second(b.Delete(t.Context(), tm.lead.call(), board.DeleteRequest{IDs: tm.tasks[:2]})))
	})
	tm.lead.Git("push", "-q")
	if tm.land(ada) || tm.land(cy) {
		t.Error("a pull request conflicted")
	}
	for _, id := range tm.tasks[:2] {
		if task, err := schema.ParseTask(id, []byte(tm.host.Read(".tasks/trash/"+id+".yaml"))); err != nil || len(task.Notes) != 1 {
			t.Errorf("got %+v, %v", task, err)
		}
	}
}
