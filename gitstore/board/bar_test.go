package board_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
)

func (d *desk) setCriteria(call board.Call, id string, criteria ...string) {
	d.t.Helper()
	ok(d.Update(d.t.Context(), call, board.UpdateRequest{ID: id, Fields: board.Fields{Criteria: criteria}}))(d.t)
}

// doubts lists the kinds of a check's problems, each with a question mark if it is a warning.
func (d *desk) doubts() (kinds []string) {
	d.t.Helper()
	for _, place := range placesOf(d.checked(board.CheckRequest{}).Problems) {
		kinds = append(kinds, strings.Fields(place)[1])
	}
	return kinds
}

func TestDroppingAnUnmetCriterionMarksTheFinishByEveryWay(t *testing.T) {
	t.Parallel()
	reword := func(d *desk, id string) { d.setCriteria(as("ada"), id, "It compiles") }
	for name, lower := range map[string]func(*desk, string){
		"by the holder": func(d *desk, id string) { d.pull("ada"); reword(d, id) },
		"before the take": func(d *desk, id string) {
			reword(d, id)
			d.pull("ada")
		},
		"by clearing": func(d *desk, id string) {
			ok(d.Update(d.t.Context(), as("ada"), board.UpdateRequest{ID: id, Clear: []string{"criteria"}}))(d.t)
		},
		"by an earlier holder": func(d *desk, id string) {
			d.pull("bob")
			d.setCriteria(as("bob"), id, "It compiles")
			d.set("bob", id, "open", "")
		},
		"by hand": func(d *desk, id string) {
			d.pull("ada")
			d.retype(d.get(id).File, "It works", "It compiles")
			d.Commit("Work")
		},
		"by a reset": func(d *desk, id string) {
			d.setCriteria(owner(), id, "It compiles")
			d.clock.desks[0].Repo.Git("merge", "-q", "--ff-only", "ada")
			d.pull("ada")
			d.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It works"}})
			d.Git("reset", "-q", "--hard", "HEAD~")
		},
		"by starting again on a new branch": func(d *desk, id string) {
			d.setCriteria(owner(), id, "It compiles")
			d.clock.desks[0].Repo.Git("merge", "-q", "--ff-only", "ada")
			d.Git("switch", "-qc", "first")
			d.pull("ada")
			d.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It works"}})
			d.Git("switch", "-q", "ada")
			d.Git("branch", "-qD", "first")
			d.pull("ada")
		},
		"by an undo": func(d *desk, id string) {
			d.setCriteria(owner(), id, "It compiles")
			added := d.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It works"}})
			ok(d.Undo(d.t.Context(), as("ada"), board.UndoRequest{Commit: added.Commit}))(d.t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			lead, id := withChecks(t)
			ada := lead.branch("ada")
			lower(ada, id)
			ada.verify(true)
			ada.finish(id)
			lead.shownAs(id, "criteria changed")
			mentions(t, noteTexts(lead.get(id)), "- It works")
			mentions(t, inbox(lead, owner()), "- It works")
			equalList(t, "problems", ada.doubts(), "unproven?")

			lead.sendBack(id, "Again")
			ada.verify(true)
			ada.finish(id)
			lead.shownAs(id, "criteria changed")

			lead.setCriteria(owner(), id, "It is accepted")
			lead.clock.advance(time.Second)
			mentions(t, lead.steer(finishing(id)).Warnings, "gets no new proof")
			ada.verify(true)
			lead.steer(finishing(id))
			lead.shownAs(id, "checked (go test)")
		})
	}
}

func TestAFinishIsNotMarkedForOthersPlanningOrACriterionThatIsBack(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*desk, string){
		"a person":      func(d *desk, id string) { d.setCriteria(owner(), id, "It compiles") },
		"another agent": func(d *desk, id string) { d.setCriteria(as("bob"), id, "It compiles") },
		"a person in another clone": func(d *desk, id string) {
			other := d.shallowClone("100")
			other.setCriteria(owner(), id, "It compiles")
			d.Git("pull", "-q", "--ff-only", other.Dir, "HEAD")
			d.get(id)
		},
		"a person by hand, who then says so": func(d *desk, id string) {
			d.retype(d.get(id).File, "It works", "It compiles")
			d.Commit("Mend a word")
			d.setCriteria(owner(), id, "It compiles")
		},
		"put back": func(d *desk, id string) {
			d.setCriteria(as("ada"), id, "It compiles")
			d.setCriteria(as("ada"), id, "It works")
		},
		"undone": func(d *desk, id string) {
			d.setCriteria(as("ada"), id, "It compiles")
			ok(d.Undo(d.t.Context(), as("ada"), board.UndoRequest{}))(d.t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			lead, id := withChecks(t)
			d := lead.branch("ada")
			d.pull("ada")
			change(d, id)
			d.verify(true)
			d.finish(id)
			d.shownAs(id, "checked (go test)")
		})
	}
}

func TestAnAgentDoesNotGiveUpWhatOthersWaitFor(t *testing.T) {
	d := newDesk(t)
	backUp := d.file(board.Fields{Title: "Back up the database", Criteria: []string{"It can be restored"}})
	drop, other := d.add("Drop the old database", backUp), d.add("Other")
	cancel := board.UpdateRequest{ID: backUp, Fields: board.Fields{Status: "cancelled"}}
	for _, status := range []string{"in_progress", "blocked", "in_progress", "open"} {
		d.set("ada", backUp, status, "Too hard")
		mentions(t, []string{d.refusesUpdate(board.Conflict, "ada", cancel).Message}, drop+". Block it")
		d.refusesUpdate(board.Conflict, "ada", board.UpdateRequest{ID: backUp, DuplicateOf: other})
		d.refuses(board.Conflict, func() error {
			return second(d.Delete(t.Context(), as("ada"), board.DeleteRequest{IDs: []string{backUp}}))
		})
	}
	inbox(d, owner())

	ok(d.Update(t.Context(), as("ada"), board.UpdateRequest{ID: drop, Clear: []string{"depends_on"}}))(t)
	mentions(t, inbox(d, owner()), "no longer waits for "+backUp)
	d.undo(board.UndoRequest{Commit: d.Head()})

	d.steer(board.UpdateRequest{ID: backUp, Fields: board.Fields{Parent: other}})
	ok(d.Update(t.Context(), as("ada"), board.UpdateRequest{ID: backUp, Clear: []string{"parent"}}))(t)
	mentions(t, inbox(d, owner()), other+" (Other) no longer waits")

	cancel.Force = true
	ok(d.Update(t.Context(), as("ada"), cancel))(t)
	mentions(t, inbox(d, owner()), "I cancelled "+backUp)

	d.pull("ada")
	d.set("ada", drop, "cancelled", "Nothing waits for this")
	equalList(t, "messages", inbox(d, owner()))
}

func TestOnlyTheForcedFinishIsMarkedAndAPersonIsTold(t *testing.T) {
	lead, id := withChecks(t)
	ada := lead.branch("ada")
	ada.pull("ada")

	held := lead.refuses(board.Held, func() error {
		return second(lead.Update(t.Context(), owner(), board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done"}}))
	})
	equal(t, "names the proof too", errors.Is(&held, board.ErrUnproven), true)
	equal(t, "things missing", len(held.Missing), 2)

	ok(ada.Update(t.Context(), as("ada"), board.UpdateRequest{ID: id, Force: true, Fields: board.Fields{Status: "done"}}))(t)
	lead.shownAs(id, "forced")
	mentions(t, inbox(lead, owner()), "by force, although criterion 1")
	equalList(t, "problems", ada.doubts(), "unmet")

	ada.set("ada", id, "in_progress", "")
	ada.verify(true)
	ada.finish(id)
	lead.shownAs(id, "checked (go test)")
	equal(t, "forced in the diff", lead.diff("", "ada").Events[0].Forced, false)
	equalList(t, "problems", ada.doubts())
}

func TestTicksEndWithTheFinishWhateverComesNext(t *testing.T) {
	d := newDesk(t)
	for _, status := range []string{"open", "in_progress", "blocked", "cancelled"} {
		id := d.file(board.Fields{Title: status, Criteria: []string{"It works"}})
		d.finish(id)
		equalList(t, "ticks after "+status, d.set("ada", id, status, "Again").Item.Met)
	}
}

func TestACriterionThatIsAddedWhileABranchFinishesIsNotPassedOver(t *testing.T) {
	lead := newDesk(t)
	id := lead.add("A")
	next := lead.add("B", id)
	ada, plan := lead.branch("ada"), lead.branch("plan")
	plan.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It is documented"}})
	ada.finish(id)
	lead.shownAs(id, "")

	lead.squash("plan")
	equalList(t, "the branch's problems", ada.doubts(), "unmet")
	equal(t, "the diff", lead.diff("", "ada").Events[0].Proof.String(), "criteria changed")

	lead.squash("ada")
	lead.shownAs(id, "criteria changed")
	equalList(t, "problems once it has landed", lead.doubts(), "unmet?")
	equal(t, "ready", lead.get(next).Ready(), false)
	lead.steer(board.UpdateRequest{ID: id, Met: []string{"1"}})
	equal(t, "ready once it is ticked", lead.get(next).Ready(), true)
}

func TestAFinishByHandIsNotCheckedAndOneThatLandedOrWasImportedFailsNoCheck(t *testing.T) {
	lead, _ := withChecks(t)
	id := lead.add("B")
	ada := lead.branch("ada")
	ada.retype(ada.get(id).File, "status: open", "status: done")
	equalList(t, "problems before the commit", ada.doubts(), "unproven?")
	ada.Commit("Finish by hand")
	lead.shownAs(id, "not checked")
	equalList(t, "problems", ada.doubts(), "unproven?")

	lead.squash("ada")
	equalList(t, "problems once it has landed", append(lead.doubts(), ada.doubts()...))

	other := lead.branch("other")
	req := incoming("list", "old")
	req.Tasks[0].Status, req.Tasks[0].Criteria = "done", []string{"It was never ticked"}
	other.bring(req)
	imported := other.get(ok(other.List(t.Context(), owner(), board.ListRequest{Filter: board.Filter{Status: "review"}}))(t).Items[0].ID)
	other.set("ada", imported.ID, "", "A later note")
	other.shownAs(imported.ID, "not checked (imported)")
	equalList(t, "problems of an import", other.doubts())
}

func TestAFinishThatIsAskedForMoreNeedsANewPass(t *testing.T) {
	lead, id := withChecks(t)
	ada := lead.branch("ada")
	ada.pull("ada")
	ada.verify(true)
	ada.finish(id)
	lead.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It is fast"}})
	ada.retype(fileOf(id), ", It is fast", "")
	ada.Commit("Tidy up")
	lead.shownAs(id, "not checked")
}

func TestAPersonIsToldWhenAParentsHolderGivesUpAPart(t *testing.T) {
	d := newDesk(t)
	parent := d.add("Whole")
	part := d.add("Hard part")
	d.steer(board.UpdateRequest{ID: part, Fields: board.Fields{Parent: parent}})
	d.set("ada", parent, "in_progress", "")
	d.set("ada", part, "cancelled", "Too hard")
	mentions(t, inbox(d, owner()), "I cancelled "+part)
}

func TestAFinishThatIsRecoveredWithoutItsCodeIsForced(t *testing.T) {
	lead, id := withChecks(t)
	ada := lead.branch("ada")
	ada.pull("ada")
	ada.Write("feature.go", "package feature\n")
	ada.Commit("Work")
	ada.verify(true)
	ada.finish(id)
	lead.Git("worktree", "remove", "--force", ada.Dir)
	lead.Git("branch", "-qD", "ada")
	lead.lost(board.RecoverRequest{IDs: []string{id}, Force: true})
	lead.shownAs(id, "forced")
}
