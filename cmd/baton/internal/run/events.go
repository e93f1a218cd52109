package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"baton/cmd/baton/internal/clients"
	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// Kind is what has happened.
type Kind string

// The kinds of event. From Gathered on, each is the last that a worker tells of its task.
const (
	Remark    Kind = "remark"
	Warning   Kind = "warning"
	SettingUp Kind = "setting up"
	Started   Kind = "started"
	Checking  Kind = "checking"
	Retrying  Kind = "retrying"

	Gathered Kind = "gathered"
	Failed   Kind = "failed" // it has had all its attempts, or the run could not go on with it
	Waiting  Kind = "waits"  // for a person
	Idle     Kind = "idle"   // its agent ended with an error, and had done nothing
	Returned Kind = "handed back"
	Lost     Kind = "left" // to someone else
)

// updating is a step that is recorded, but too short to be told.
const updating Kind = "updating"

// IsLast reports whether a worker is free after such an event.
func (k Kind) IsLast() bool {
	return slices.Contains([]Kind{Gathered, Failed, Waiting, Idle, Returned, Lost}, k)
}

// Event is one step of a run. A Remark and a Warning may have only Text.
type Event struct {
	Kind Kind
	// Worker counts from 1.
	Worker    int
	ID, Title string
	Text      string
}

// Summary is what came of a run.
type Summary struct {
	Into     string    `json:"into"`
	Gathered []Outcome `json:"gathered"`
	// Waiting are the tasks that need a person, also those of earlier runs.
	Waiting []Outcome `json:"waiting"`
	// Begun counts the tasks that were worked on.
	Begun int `json:"begun"`
	// Left says why no further task is ready, and Stopped why the run has ended before that.
	Left    string `json:"left,omitempty"`
	Stopped string `json:"stopped,omitempty"`
	// ToLand means that Into has work which the default branch lacks.
	ToLand bool `json:"to_land"`
	// Default is the default branch, and Upstream the remote's copy of it, or "".
	Default  string        `json:"-"`
	Upstream string        `json:"-"`
	Took     time.Duration `json:"-"`
	clients.Usage
}

// Outcome is one task of a Summary.
type Outcome struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Why and the rest are set for one that waits.
	Why      string `json:"why,omitempty"`
	Cure     string `json:"next_step,omitempty"`
	Worktree string `json:"worktree,omitempty"`
}

// sumUp completes the summary. What waits is read from the board, since a person may have answered meanwhile.
func (r *run) sumUp(ctx context.Context) {
	s := &r.summary
	site, err := r.clone.Site(ctx)
	if err != nil { // which has also ended the run
		return
	}
	s.Default, s.Upstream, s.ToLand = site.Default, site.Upstream, r.Into != site.Default && r.gathering.HasWork(site)
	trees, ids := map[string]board.Worktree{}, slices.Clone(r.begun)
	for _, w := range r.worktrees(site) {
		trees[w.Workplace.Task] = w
		if !slices.Contains(ids, w.Workplace.Task) {
			ids = append(ids, w.Workplace.Task)
		}
	}
	for _, id := range ids {
		last := r.last[id]
		if last.attempted || last.kind == Gathered {
			s.Begun++
		}
		if trees[id].Workplace == nil && last.kind != Failed { // it is gathered, or is no longer this run's
			continue
		}
		d, err := r.clone.Board.Get(ctx, r.clone.Call, id)
		// Whoever has removed the worktree of a task that was given up has accepted that.
		if err != nil || trees[id].Root == "" && isGivenUp(d.Item) {
			continue
		}
		out := Outcome{ID: id, Title: d.Item.Title, Worktree: trees[id].Root}
		if out.Why = whyWaits(d.Item); out.Why == "" && (last.kind == Waiting || last.kind == Failed) && (trees[id].Workplace != nil || last.task.SameMove(d.Item.State)) {
			out.Why = last.err.Error()
		}
		if out.Why != "" {
			out.Cure = r.cureFor(d.Item, trees[id])
			s.Waiting = append(s.Waiting, out)
		}
	}
}

func isGivenUp(it board.Item) bool { return it.Deleted != nil || it.Resolution != "" }

// cureFor says what a person can do about a task that waits.
func (r *run) cureFor(it board.Item, w board.Worktree) string {
	id := phrase.ShellWord(it.ID)
	switch {
	case isGivenUp(it):
		cure := fmt.Sprintf("Reopen or restore it to have it done. To accept this and keep its notes, revert any code on its branch and run: baton land %s --into %s", phrase.ShellWord(w.Workplace.Branch), phrase.ShellWord(r.Into))
		if it.Deleted != nil || it.Elsewhere == nil || it.Elsewhere.Branch != w.Workplace.Branch { // or only that branch says that it is cancelled
			cure += ". To leave code and notes on that branch: git worktree remove --force " + phrase.ShellWord(w.Root)
		}
		return cure
	case it.Status == schema.Blocked:
		return "To answer, and have the next run go on: baton reopen " + id + " --note TEXT"
	case it.Achieved() && it.Review() == nil:
		return "To have it done again: baton reopen " + id + " --note TEXT"
	case it.Achieved() && (it.Finish == nil || it.Finish.Verdict != board.VerdictForced && it.Finish.Verdict != board.VerdictCriteriaChanged):
		return "Mend that, and run again. Or, to send it back: baton reopen " + id + " --note TEXT"
	case it.Achieved():
		return fmt.Sprintf("To send it back: baton reopen %s --note TEXT. To accept it: baton land %[1]s --into %s --force", id, phrase.ShellWord(r.Into))
	}
	return "Once that is mended, run the same command again."
}
