package board_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
)

// sees checks a task's state, as "status owner@branch", in the
// running board and in one that starts without any cache.
func (d *desk) sees(id, want string) {
	d.t.Helper()
	if err := os.RemoveAll(d.Git("rev-parse", "--path-format=absolute", "--git-common-dir") + "/baton/neighbours.cache"); err != nil {
		d.t.Fatal(err)
	}
	for _, b := range []*desk{d, openDesk(d.t, d.Repo, d.clock)} {
		it := b.get(id)
		got := strings.TrimSpace(fmt.Sprint(it.Status, " ", it.Owner))
		if it.Deleted != nil {
			got = "deleted"
		}
		if it.Elsewhere != nil {
			got += "@" + it.Elsewhere.Branch
		}
		equal(d.t, "state", got, want)
	}
}

func (d *desk) squash(branch string) {
	d.t.Helper()
	d.Git("merge", "-q", "--squash", branch)
	d.Git("commit", "-q", "-m", "Squash "+branch)
}

func TestATaskTakenOnOneBranchIsNotOfferedOnAnother(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a, b := d.branch("a"), d.branch("b")
	a.set("ada", id, "in_progress", "started")
	b.sees(id, "in_progress ada@a")
	equal(t, "pulled", b.pull("bob").Item, nil)
	b.refusesUpdate(board.Held, "bob", take(id, false))

	res := b.set("bob", id, "", "a hint")
	equalList(t, "a comment meets no work of the holder's", res.Warnings)
	equalList(t, "notes on a", noteTexts(a.get(id)), "started", "a hint")
	if file := b.Read(res.Item.File); strings.Contains(file, "ada") {
		t.Errorf("the neighbour's state was copied:\n%s", file)
	}
}

func TestADependencyMustBeDoneInThisCheckout(t *testing.T) {
	d := newDesk(t)
	dep := d.add("first")
	id := d.add("second", dep)
	d.branch("a").set("ada", dep, "done", "")
	mentions(t, []string{d.pull("bob").Why}, "Dependencies are in review on a")
	d.Git("merge", "-q", "a")
	res := d.pull("bob")
	equal(t, "pulled", res.Item.ID, id)
	equalList(t, "warnings", res.Warnings)
}

func TestAdoption(t *testing.T) {
	d := newDesk(t)
	d.add("on main")
	a, b := d.branch("a"), d.branch("b")
	id, finished := a.add("new"), a.add("finished")
	a.set("ada", finished, "done", "")
	b.sees(id, "open@a")
	mentions(t, []string{b.refusesUpdate(board.Invalid, "bob", take(finished, false)).Message}, "merge a")

	res := b.set("bob", id, "in_progress", "")
	mentions(t, res.Warnings, "adopted from a")
	equal(t, "adopted bytes", b.Git("rev-parse", "HEAD^:"+res.Item.File), a.Git("rev-parse", "HEAD:"+res.Item.File))
	a.sees(id, "in_progress bob@b")
	b.Git("rebase", "-q", "a")
	b.sees(id, "in_progress bob")
	b.Check()
}

func TestASquashWithTheBranchLeftBehindAndThenReverted(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a := d.branch("a")
	a.set("ada", id, "done", "")
	added := a.add("added")
	d.squash("a")
	d.sees(id, "done")
	d.Git("revert", "--no-edit", "HEAD")
	d.sees(id, "open")
	d.refuses(board.NotFound, func() error { return second(d.Get(t.Context(), owner(), added)) })
	equal(t, "pulled", d.pull("bob").Item.ID, id)
	a.sees(id, "in_progress bob@main")
}

func TestARevertedSquashEndsAHoldForEveryone(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a, b := d.branch("a"), d.branch("b")
	a.set("ada", id, "in_progress", "")
	d.squash("a")
	d.Git("revert", "--no-edit", "HEAD")
	a.sees(id, "open@main")
	b.sees(id, "open")
	equal(t, "taken again", a.set("ada", id, "in_progress", "").Effect, board.Changed)
	d.sees(id, "in_progress ada@a")
	b.sees(id, "in_progress ada@a")
}

func TestARevertOnTheDefaultBranchIsSeenByBranchesThatStartedAfter(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "done", "")
	a := d.branch("a")
	d.Git("revert", "--no-edit", "HEAD")
	d.sees(id, "open")
	a.sees(id, "open@main")
	a.set("bob", id, "in_progress", "")
	d.sees(id, "in_progress bob@a")
}

func TestDeletingAnAbandonedBranchFreesItsTasks(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a := d.branch("feature/a")
	a.set("ada", id, "in_progress", "")
	d.Git("worktree", "remove", a.Dir)
	d.sees(id, "in_progress ada@feature/a")
	d.Git("branch", "-D", "feature/a")
	d.sees(id, "open")
}

func TestAWorktreeInTheMiddleOfARebaseKeepsItsHolds(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a := d.branch("a")
	a.Git("checkout", "-q", "--detach")
	a.Write("README.md", "theirs\n")
	a.Commit("Edit")
	a.set("ada", id, "in_progress", "")
	d.Write("README.md", "ours\n")
	d.Commit("Edit too")
	if _, err := a.Try("rebase", "main"); err == nil {
		t.Fatal("the rebase did not stop")
	}
	d.refusesUpdate(board.Held, "bob", take(id, false))
	equal(t, "holder in the rebasing worktree", a.get(id).Owner, "ada")
	a.refusesUpdate(board.Busy, "ada", board.UpdateRequest{ID: id, Fields: board.Fields{Note: "n"}})
}

func TestAStaleWorktreeCountsOnlyThroughItsBranch(t *testing.T) {
	d := newDesk(t)
	onBranch, detached := d.add("A"), d.add("B")
	a, b := d.branch("a"), d.branch("b")
	b.Git("checkout", "-q", "--detach")
	a.set("ada", onBranch, "in_progress", "")
	b.set("bob", detached, "in_progress", "")
	equal(t, "holder", d.get(detached).Owner, "bob")
	for _, w := range []*desk{a, b} {
		if err := os.RemoveAll(w.Dir); err != nil {
			t.Fatal(err)
		}
	}
	d.sees(onBranch, "in_progress ada@a")
	d.sees(detached, "open")
}

func TestABranchCountsAtAnyAgeUnlessItSharesNoHistory(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a := d.branch("a")
	a.set("ada", id, "done", "")
	added := a.add("B")
	tree, parent := a.Git("rev-parse", "HEAD^{tree}"), d.Head()
	a.Git("reset", "-q", "--hard", "main")
	d.Git("branch", "unrelated", d.Git("commit-tree", "-m", "Root", tree))
	d.sees(id, "open")
	d.Write(".git/old", fmt.Sprintf("tree %s\nparent %s\nauthor T <t@example.com> 1 +0000\ncommitter T <t@example.com> 1 +0000\n\nOld\n", tree, parent))
	d.Git("branch", "old", d.Git("hash-object", "-w", "-t", "commit", ".git/old"))
	d.clock.advance(400 * 24 * time.Hour)
	d.sees(id, "done@old")
	d.sees(added, "open@old")
}

func TestANeighboursDeletionCountsOnlyOnTheDefaultBranch(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a, b := d.branch("a"), d.branch("b")
	a.remove(id)
	mentions(t, b.set("bob", id, "", "still here").Warnings, "deleted on a")
	d.Git("merge", "-q", "a")
	b.sees(id, "deleted@main")
	b.Git("merge", "-q", "--no-edit", "main")
	b.sees(id, "deleted")
	ok(b.Restore(t.Context(), as("bob"), board.RestoreRequest{IDs: []string{id}}))(t)
	equalList(t, "notes", noteTexts(b.get(id)), "still here")
	b.sees(id, "open")
}

func TestARestoreThatAMergeWouldUndoIsRefused(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a := d.branch("a")
	a.remove(id)
	d.squash("a")
	restore := func() error {
		return second(a.Restore(t.Context(), as("ada"), board.RestoreRequest{IDs: []string{id}}))
	}
	mentions(t, []string{a.refuses(board.NotFound, restore).Message}, "deleted on main; to work on it, merge that branch")
	a.Git("merge", "-q", "--no-edit", "main")
	equal(t, "after the merge", restore(), nil)
	a.sees(id, "open")
}

func TestTheLatestStateWinsWhenTheClockStepsBack(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a, b := d.branch("a"), d.branch("b")
	a.set("ada", id, "blocked", "first")
	d.clock.advance(-24 * time.Hour)
	b.set("bob", id, "in_progress", "second")
	d.sees(id, "in_progress bob@b")
	a.sees(id, "in_progress bob@b")
	equalList(t, "notes", noteTexts(d.get(id)), "first", "second")
}

func TestAFinishOnAPushedBranchAsksForAnotherPush(t *testing.T) {
	upstream := newDesk(t)
	id, other := upstream.add("A"), upstream.add("B")
	d := openDesk(t, upstream.Clone(), upstream.clock)
	a := d.branch("a")
	equalList(t, "a take", a.set("ada", id, "in_progress", "").Warnings)
	a.Git("push", "-q", "origin", "a")
	mentions(t, a.set("ada", id, "done", "").Warnings, "push a again")
	finished := ok(d.Update(t.Context(), owner(), board.UpdateRequest{ID: other, Fields: board.Fields{Status: "done"}}))(t)
	equalList(t, "a person's finish on main", finished.Warnings)
}

func TestTheWorktreeArgumentIsRememberedForAnAgent(t *testing.T) {
	d := newDesk(t)
	first, next, third := d.add("A"), d.add("B"), d.add("C")
	a := d.branch("a")
	call := as("ada")
	call.Worktree = t.TempDir()
	d.refuses(board.Invalid, func() error { return second(d.Update(t.Context(), call, take(first, false))) })
	for _, call.Worktree = range []string{"a", a.Dir, ""} {
		equal(t, "branch", ok(d.Update(t.Context(), call, take(first, false)))(t).Branch, "a")
	}
	equalList(t, "the first in the server's checkout", d.set("bob", next, "in_progress", "").Warnings)
	mentions(t, d.set("cy", third, "in_progress", "").Warnings, "pass worktree")

	command := owner()
	command.Agent, command.Command = "ada", true
	here := ok(d.Update(t.Context(), command, take(d.add("D"), false)))(t)
	equal(t, "branch of a command", here.Branch, "main")
	equalList(t, "warnings of a command", here.Warnings)

	d.Git("worktree", "remove", a.Dir)
	mentions(t, []string{d.refusesUpdate(board.Invalid, "ada", take(first, false)).Message}, "is gone")
}

func TestBranchThatWasJustLeftIsANeighbour(t *testing.T) {
	d := newDesk(t)
	id := d.add("Task")
	d.Git("switch", "-q", "-c", "work")
	d.set("ada", id, "done", "")
	d.Git("switch", "-q", "main")
	equal(t, "status", d.get(id).Status, "done")
}

func TestAHandEditOutranksTheBranchThatWasSquashed(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.branch("work").set("ada", id, "done", "")
	d.squash("work")
	d.Write(fileOf(id), strings.Replace(d.Read(fileOf(id)), "status: done", "status: open", 1))
	d.sees(id, "open")
	d.set("bob", id, "", "Not done after all")
	d.sees(id, "open")
}

func TestARestoreCountsBeforeItIsPushedOrPulled(t *testing.T) {
	upstream := newDesk(t)
	here, there := upstream.add("restored here"), upstream.add("restored there")
	d := openDesk(t, upstream.Clone(), upstream.clock)
	a := d.branch("a")
	upstream.remove(here, there)
	d.Git("fetch", "-q")
	a.sees(here, "deleted@origin/main")
	d.Git("merge", "-q", "--ff-only", "origin/main")

	ok(d.Restore(t.Context(), as("lead"), board.RestoreRequest{IDs: []string{here}}))(t)
	a.sees(here, "open")
	a.sees(there, "deleted@main")
	ok(upstream.Restore(t.Context(), as("lead"), board.RestoreRequest{IDs: []string{there}}))(t)
	d.Git("fetch", "-q")
	a.sees(there, "open")
	equalList(t, "warnings", a.set("ada", there, "in_progress", "").Warnings)
}

func TestADeletionThatWasSquashedAndUndoneWarnsNobody(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	oops, b := d.branch("oops"), d.branch("b")
	warnings := func() []string { return ok(b.List(t.Context(), owner(), board.ListRequest{}))(t).Warnings }
	oops.remove(id)
	mentions(t, warnings(), "deleted on oops")
	d.squash("oops")
	b.sees(id, "deleted@main")
	ok(d.Restore(t.Context(), as("lead"), board.RestoreRequest{IDs: []string{id}}))(t)
	b.sees(id, "open")
	equalList(t, "warnings", warnings())
}

func TestAHoldThatOutlivesItsRevertOnItsOwnBranchCountsEverywhere(t *testing.T) {
	for name, catchUp := range map[string][]string{"merge": {"merge", "--no-edit", "main"}, "rebase": {"rebase", "main"}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			id := d.add("A")
			holder, before := d.branch("holder"), d.branch("before")
			holder.set("ada", id, "in_progress", "")
			holder.add("So that the squash is unlike any one commit")
			d.squash("holder")
			between := d.branch("between")
			d.Git("revert", "--no-edit", "HEAD")
			desks := map[string]*desk{"main": d, "holder": holder, "before": before, "between": between, "after": d.branch("after")}
			for name, other := range desks {
				equal(t, "after the revert, the owner on "+name, other.get(id).Owner, "")
			}
			holder.Git(catchUp...)
			for name, other := range desks {
				equal(t, "the owner on "+name, other.get(id).Owner, "ada")
				other.refuses(board.Held, func() error { return second(other.try("bob", id, board.Fields{Status: "in_progress"})) })
			}
			holder.set("ada", id, "open", "")
			for name, other := range desks {
				equal(t, "once released, the owner on "+name, other.get(id).Owner, "")
			}
		})
	}
}
