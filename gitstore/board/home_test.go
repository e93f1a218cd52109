package board_test

import (
	"fmt"
	"os"
	"testing"

	"baton/gitstore/board"
	"baton/schema"
)

// pushedPlan is a clone whose host has one task with a criterion, and the worktree in which ada has taken it.
func pushedPlan(t *testing.T) (lead, ada *desk, id string) {
	t.Helper()
	host := newDesk(t)
	id = host.file(board.Fields{Title: "A", Criteria: []string{"It works, always"}, Paths: []string{"src/"}})
	lead = openDesk(t, host.Clone(), host.clock)
	ada = lead.branch("ada")
	ada.set("ada", id, "in_progress", "")
	return lead, ada, id
}

// steer makes a change as a person.
func (d *desk) steer(req board.UpdateRequest) board.Result {
	d.t.Helper()
	return ok(d.Update(d.t.Context(), owner(), req))(d.t)
}

// finish has ada tick all criteria and finish.
func (d *desk) finish(id string) {
	d.t.Helper()
	d.Notices(d.t.Context(), as("ada"))
	ok(d.Update(d.t.Context(), as("ada"), board.UpdateRequest{ID: id, Met: []string{"all"}, Fields: board.Fields{Status: "done"}}))(d.t)
}

func (d *desk) status() board.Status {
	d.t.Helper()
	return ok(d.Status(d.t.Context(), owner()))(d.t)
}

func TestWhereAChangeIsCommitted(t *testing.T) {
	for name, c := range map[string]struct {
		before, from, by string
		req              board.UpdateRequest
		want             string
	}{
		"a note":                       {"in_progress", "main", "lead", board.UpdateRequest{Fields: board.Fields{Note: "n"}}, "ada"},
		"a peer's note":                {"in_progress", "bob", "bob", board.UpdateRequest{Fields: board.Fields{Note: "n"}}, "ada"},
		"an edit":                      {"done", "main", "lead", board.UpdateRequest{Fields: board.Fields{Priority: "high"}}, "ada"},
		"a tick":                       {"in_progress", "main", "lead", board.UpdateRequest{Met: []string{"it works,  always"}}, "ada"},
		"an answer":                    {"blocked", "main", "lead", board.UpdateRequest{Fields: board.Fields{Status: "open", Note: "n"}}, "ada"},
		"freeing":                      {"in_progress", "main", "lead", board.UpdateRequest{Fields: board.Fields{Status: "open"}, Force: true}, "ada"},
		"a finish from main":           {"open", "main", "lead", board.UpdateRequest{Fields: board.Fields{Status: "done"}, Met: []string{"1"}}, "ada"},
		"a finish with one's own code": {"open", "bob", "bob", board.UpdateRequest{Fields: board.Fields{Status: "done"}, Met: []string{"1"}}, "bob"},
		"a take":                       {"open", "bob", "bob", board.UpdateRequest{Fields: board.Fields{Status: "in_progress"}}, "bob"},
		"a cancellation":               {"blocked", "main", "lead", board.UpdateRequest{Fields: board.Fields{Status: "cancelled"}}, "main"},
		"the holder's note":            {"in_progress", "bob", "ada", board.UpdateRequest{Fields: board.Fields{Note: "n"}}, "bob"},
	} {
		t.Run(name, func(t *testing.T) {
			lead, ada, id := pushedPlan(t)
			if c.before == "done" {
				ada.finish(id)
			} else {
				ada.set("ada", id, c.before, "")
			}
			desks := map[string]*desk{"main": lead, "ada": ada, "bob": lead.branch("bob")}
			heads := map[string]string{}
			for branch, d := range desks {
				heads[branch] = d.Head()
			}
			c.req.ID = id
			res := ok(desks[c.from].Update(t.Context(), as(c.by), c.req))(t)
			equal(t, "the result's branch", fmt.Sprint(res.Branch, res.Away), fmt.Sprint(c.want, c.want != c.from))
			for branch, d := range desks {
				equal(t, branch+" has moved", d.Head() != heads[branch], branch == c.want)
				d.Check()
			}
		})
	}
}

func TestALeadsEditsShowEverywhereAndBindTheHolder(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.Git("push", "-q", "origin", "ada")
	res := lead.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It is fast"}, Fields: board.Fields{Priority: "high"}, ExpectedVersion: lead.get(id).Version})
	mentions(t, res.Warnings, "push ada again")
	equal(t, "on main", fmt.Sprint(res.Item.Priority, res.Item.Criteria, res.Item.Version), "high [It works, always It is fast] 3")
	mentions(t, []string{ada.changes("ada")}, "2. [ ] It is fast")
	mentions(t, []string{ada.refusesUpdate(board.Conflict, "ada", board.UpdateRequest{ID: id, Met: []string{"1"}, Fields: board.Fields{Status: "done"}}).Message}, "criterion 2")
	ok(ada.Update(t.Context(), as("ada"), board.UpdateRequest{ID: id, Met: []string{"1,2"}, Fields: board.Fields{Status: "done"}}))(t)
	equal(t, "unmet on main", len(lead.get(id).Unmet()), 0)
	equal(t, "revised", fmt.Sprint(lead.get(id).Revised()), "[{criteria 1. [ ] It works, always 1. [x] It works, always\n2. [x] It is fast}]")
}

func TestCriteriaThatMainAndTheHomeHaveBothAddedBind(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	lead.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"From the home"}})
	lead.retype(fileOf(id), "It works, always", "From main")
	lead.Commit("Reword")
	equalList(t, "criteria", ada.get(id).Criteria, "From the home", "From main")
}

func TestAHomesPartsAndDependenciesCountEverywhere(t *testing.T) {
	lead, _, id := pushedPlan(t)
	parent := lead.add("Parent")
	lead.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Parent: parent}})
	equalList(t, "the parent waits for", lead.get(parent).WaitsFor(), id)
}

func TestAWriteToAnotherWorktreeLeavesItsWorkAlone(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.Write("staged", "x")
	ada.Git("add", "staged")
	ada.Write("staged", "y")
	ada.Write("untracked", "z")
	before := ada.Git("status", "--porcelain")
	lead.set("lead", id, "", "A hint")
	equal(t, "status", ada.Git("status", "--porcelain"), before)
	equal(t, "committed", ada.Git("show", "--name-only", "--format="), fileOf(id))
}

func TestAWriteToAHomeInTheMiddleOfSomethingIsBusy(t *testing.T) {
	for name, begin := range map[string][]string{
		"a merge":     {"merge", "--no-commit", "--no-ff", "other"},
		"a bisection": {"bisect", "start", "HEAD", "HEAD~3"},
	} {
		t.Run(name, func(t *testing.T) {
			lead, ada, id := pushedPlan(t)
			lead.branch("other").code("other.go")
			ada.code("a.go")
			ada.code("b.go")
			ada.Git(begin...)
			tip := lead.Git("rev-parse", "ada")
			refusal := lead.refusesUpdate(board.Busy, "lead", board.UpdateRequest{ID: id, Fields: board.Fields{Note: "n"}})
			mentions(t, []string{refusal.Message}, "belongs on ada")
			equal(t, "the home", lead.Git("rev-parse", "ada"), tip)
		})
	}
}

func TestAHomeWithoutAWorktreeGetsTheCommitOnItsRef(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.Git("switch", "-q", "--detach", "main")
	lead.Write(fileOf(id), lead.Read(fileOf(id))+"# an edit that is not committed\n")
	before := lead.State()
	equal(t, "branch", lead.set("lead", id, "", "A hint").Branch, "ada")
	equal(t, "the caller's checkout", lead.State(), before)
	ada.Git("switch", "-q", "ada")
	task := ok(schema.ParseTask(id, []byte(ada.Read(fileOf(id)))))(t)
	equal(t, "the branch's file", fmt.Sprint(task.Owner, len(task.Notes), task.Annotated), "ada1 false")
	ada.Check()
}

func TestAHomeWhoseFolderIsGoneAsksForPruning(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	if err := os.RemoveAll(ada.Dir); err != nil {
		t.Fatal(err)
	}
	req := board.UpdateRequest{ID: id, Fields: board.Fields{Note: "n"}}
	mentions(t, []string{lead.refusesUpdate(board.Busy, "lead", req).Message}, "git worktree prune")
	lead.Git("worktree", "prune")
	equal(t, "branch", lead.steer(req).Branch, "ada")
}

func TestTheHomeFollowsTheHolderAndARename(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.Git("switch", "-qc", "aaa")
	ada.code("a.go")
	equal(t, "until the holder writes", lead.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"More"}, Fields: board.Fields{Note: "Said on ada"}}).Branch, "ada")
	ada.set("ada", id, "", "Going on")
	mentions(t, []string{ada.Read(fileOf(id))}, "Said on ada")
	equalList(t, "criteria", lead.get(id).Criteria, "It works, always", "More")
	ada.Git("branch", "-m", "renamed")
	equal(t, "afterwards", lead.set("lead", id, "", "A hint").Branch, "renamed")
}

func TestABranchThatWasOnlyFetchedOrIsLongLivedIsNoHome(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.amend(id, board.Fields{Description: "Theirs"})
	other := openDesk(t, lead.Clone(), lead.clock)
	other.Git("branch", "-q", "review", "origin/ada")
	res := other.set("lead", id, "", "A hint")
	equal(t, "branch and description", res.Branch+res.Item.Description, "main")
	mentions(t, res.Warnings, "not its home in this clone")

	ada.finish(id)
	ada.Git("branch", "-m", "release/1")
	equal(t, "branch", lead.set("lead", id, "", "A hint").Branch, "main")
	equal(t, "in review", len(lead.status().InReview), 0)
}

func TestIDsWithDifferentHomesAreRefusedWithTheirBatches(t *testing.T) {
	lead, _, id := pushedPlan(t)
	other := lead.add("B")
	refusal := lead.refuses(board.Invalid, func() error {
		return second(lead.UpdateAll(t.Context(), owner(), []string{other, id}, board.UpdateRequest{AddLabels: []string{"x"}}))
	})
	equal(t, "batches", fmt.Sprint(refusal.Batches), fmt.Sprint([][]string{{id}, {other}}))
}

func TestABareUndoFindsTheLastChangeOnAnyBranch(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	other := lead.add("B")
	lead.steer(board.UpdateRequest{ID: other, Fields: board.Fields{Priority: "low"}})
	lead.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Priority: "high"}})
	ada.Git("rebase", "-q", "main")
	for _, want := range []schema.Priority{schema.Medium, schema.High} {
		equal(t, "branch", lead.undo(board.UndoRequest{}).Branch, "ada")
		equal(t, "priorities", fmt.Sprint(lead.get(id).Priority, lead.get(other).Priority), fmt.Sprint(want, schema.Low))
	}
	lead.steer(board.UpdateRequest{ID: other, Fields: board.Fields{Priority: "urgent"}})
	equal(t, "after a change on main", lead.undo(board.UndoRequest{}).Branch, "main")

	ada.steer(board.UpdateRequest{ID: other, Fields: board.Fields{Title: "On the side"}})
	equal(t, "of a task without a home", lead.undo(board.UndoRequest{}).Branch, "ada")
	equal(t, "title", ada.get(other).Title, "B")
}

func TestAPartIsOfferedOnlyToTheAssigneeOfItsAncestor(t *testing.T) {
	d := newDesk(t)
	middle := d.file(board.Fields{Title: "Middle", Parent: d.file(board.Fields{Title: "Top", Assignee: "Ada"})})
	part := d.file(board.Fields{Title: "Part", Parent: middle})
	own := d.file(board.Fields{Title: "Bob's part", Parent: middle, Assignee: "bob"})
	equal(t, "bob's", d.pull("bob").Item.ID, own)
	mentions(t, []string{d.pull("bob").Why}, "assigned to others")
	equal(t, "ada's", d.pull("ada").Item.ID, part)
}
