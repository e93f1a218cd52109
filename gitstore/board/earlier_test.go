package board_test

import (
	"fmt"
	"testing"
	"time"

	"baton/gitstore/board"
)

func TestASuccessorIsToldOfEarlierWorkAndFindsThePathsFree(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.code("half.go")
	ada.Write("rest.go", "")
	ada.set("ada", id, "", "Half done")
	ok(ada.Claim(t.Context(), as("ada"), board.ClaimRequest{Paths: []string{"src/a", "docs"}, Reason: "work", TTL: time.Hour}))(t)
	lead.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Status: "open"}, Force: true})
	equalList(t, "claims", lead.claimed())

	res := lead.branch("bob").pull("bob")
	equalList(t, "notes", noteTexts(*res.Item), "Half done", "Test took this from ada by force.")
	equal(t, "earlier", fmt.Sprint(res.Earlier), fmt.Sprintf("[Earlier work is on ada, in %s\ncommit %.8s Write half.go\nuncommitted: rest.go]", ada.Dir, ada.Git("log", "-1", "--format=%H", "half.go")))

	lead.clock.advance(2 * time.Hour)
	again := ok(ada.try("cy", id, board.Fields{Status: "in_progress"}))(t).Earlier
	equal(t, "in her worktree, after bob", fmt.Sprint(again[0].Here, again[0].Uncommitted, " ", again[1].Branch), "true [rest.go] bob")
}

func TestAFirstTakeHasNoEarlierWork(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.code("a.go")
	ada.finish(id)
	lead.add("B")
	equal(t, "earlier", len(ada.pull("ada").Earlier), 0)
}

func TestWhatWentWithADeletedBranchIsNamedAndComesBack(t *testing.T) {
	for _, next := range []string{"bob", "ada"} { // a new branch may have the old name
		t.Run(next, func(t *testing.T) {
			lead, ada, id := pushedPlan(t)
			ada.set("ada", id, "", "Do not try X")
			lead.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It is fast"}})
			lead.Git("worktree", "remove", ada.Dir)
			lead.Git("branch", "-qD", "ada")
			lead.clock.advance(2 * time.Hour)
			lead.Git("switch", "-qc", next)
			const warning = "went with the deleted branch ada: 1 note and the edited criteria of "
			mentions(t, lead.status().Warnings, warning+id)

			earlier := lead.pull("bob").Earlier
			equal(t, "the taker is told", fmt.Sprint(earlier[0].Deleted, " ", earlier[0].Notes[0].Text), "true Do not try X")
			lead.Git("switch", "-q", "main")
			mentions(t, lead.status().Warnings, warning+id)
			equal(t, "recovered on", ok(lead.Recover(t.Context(), owner(), board.RecoverRequest{All: true}))(t).Branch, next)
			equal(t, "afterwards", fmt.Sprint(noteTexts(lead.get(id)), len(lead.get(id).Criteria), lead.status().Warnings), "[Do not try X] 2 []")
		})
	}
}

func TestABranchThatLandedOrWasDismissedHasLostNothing(t *testing.T) {
	for name, end := range map[string]func(lead *desk, id string, remove func()){
		"squashed": func(lead *desk, _ string, remove func()) {
			lead.squash("ada")
			remove()
		},
		"squashed and reverted": func(lead *desk, _ string, remove func()) {
			lead.squash("ada")
			lead.Git("revert", "--no-edit", "HEAD")
			remove()
		},
		"tagged, and looked for": func(lead *desk, _ string, remove func()) {
			lead.Git("tag", "archive", "ada")
			remove()
			equalList(lead.t, "lost", lead.lost(board.RecoverRequest{}))
		},
		"dismissed": func(lead *desk, id string, remove func()) {
			remove()
			lead.lost(board.RecoverRequest{IDs: []string{id}, Dismiss: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			lead, ada, id := pushedPlan(t)
			lead.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Priority: "high", Note: "A hint"}})
			ada.finish(id)
			end(lead, id, func() {
				lead.Git("worktree", "remove", ada.Dir)
				lead.Git("branch", "-qD", "ada")
			})
			lead.Git("update-ref", "refs/remotes/origin/main", "main")
			equalList(t, "warnings", lead.status().Warnings)
		})
	}
}

func TestWhatWentWithAResetIsNamed(t *testing.T) {
	for _, reset := range [][]string{{"reset", "-q", "--hard", "main"}, {"switch", "-qC", "ada", "main"}} {
		t.Run(reset[0], func(t *testing.T) {
			lead, ada, id := pushedPlan(t)
			lead.set("lead", id, "", "A hint")
			ada.Git(reset...)
			equal(t, "the taker is told", ada.pull("bob").Earlier[0].Notes[0].Text, "A hint")
			mentions(t, lead.status().Warnings, "went with the reset of ada: 1 note of "+id)
		})
	}
}

func TestARecoveredFinishNeedsItsCode(t *testing.T) {
	for name, c := range map[string]struct {
		codeLanded, force bool
		want              string
	}{
		"without the code":     {want: "open [1] [Wrong way]"},
		"by force":             {force: true, want: "done [] [Wrong way]"},
		"with the code landed": {codeLanded: true, want: "done [] [Wrong way]"},
	} {
		t.Run(name, func(t *testing.T) {
			lead, ada, id := pushedPlan(t)
			ada.code("a.go")
			if c.codeLanded {
				lead.squash("ada")
			}
			ada.finish(id)
			lead.set("lead", id, "", "Wrong way")
			lead.Git("worktree", "remove", ada.Dir)
			lead.Git("branch", "-qD", "ada")
			lead.lost(board.RecoverRequest{All: true, Force: c.force})
			it := lead.get(id)
			equal(t, "recovered", fmt.Sprint(it.Status, " ", it.Unmet(), noteTexts(it)), c.want)
			equalList(t, "still lost", lead.lost(board.RecoverRequest{}))
		})
	}
}

func TestRecoveringADeletedBranchsNotesLeavesItsTaskReady(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	lead.set("lead", id, "", "A hint")
	lead.Git("worktree", "remove", ada.Dir)
	lead.Git("branch", "-qD", "ada")
	lead.lost(board.RecoverRequest{IDs: []string{id}})
	equal(t, "recovered", fmt.Sprint(lead.get(id).Ready(), noteTexts(lead.get(id))), "true [A hint]")
}
