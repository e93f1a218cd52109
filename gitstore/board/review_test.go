package board_test

import (
	"fmt"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/gitstore/board/internal/boardtest"
	"baton/schema"
)

func (d *desk) sendBack(id, remark string, unmet ...string) board.Result {
	d.t.Helper()
	return d.steer(board.UpdateRequest{ID: id, Unmet: unmet, Fields: board.Fields{Status: "open", Note: remark}})
}

func TestAFinishIsInReviewUntilItLands(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	parent := lead.add("Parent")
	lead.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Parent: parent}})
	ada.finish(id)
	ada.Git("push", "-qu", "origin", "ada")
	for _, d := range []*desk{lead, ada} {
		st := d.status()
		equal(t, "done, and in review", fmt.Sprint(st.Done, len(st.InReview)), "0 1")
		equal(t, "review", *st.InReview[0].Review(), board.Review{Branch: "ada"})
		equalList(t, "the filter", d.titles(board.Filter{Status: "review"}), "A")
		equal(t, "the parent's parts", d.get(parent).Progress(), board.Progress{Done: 1, Total: 1, InReview: 1})
	}
	ada.Git("push", "-q", "origin", ":ada")
	equal(t, "deleted on the host", *lead.get(id).Review(), board.Review{Branch: "ada", UpstreamGone: true})
	lead.squash("ada")
	equal(t, "once landed", fmt.Sprint(lead.status().Done, ada.status().InReview), "1 []")
}

func TestWithoutADefaultBranchNothingIsInReview(t *testing.T) {
	d := newDesk(t)
	d.Git("branch", "-m", "trunk")
	d.set("ada", d.add("A"), "done", "")
	equal(t, "done", d.status().Done, 1)
}

func TestSendingBack(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.code("a.go")
	lead.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It is fast"}})
	ada.finish(id)
	built, waiting := ada.add("Built on it", id), ada.add("Waits", id)
	ada.set("ada", built, "done", "")
	stacked := ada.branch("stacked")
	lead.set("lead", id, "", "A remark before")

	res := lead.sendBack(id, "Too slow", "2")
	mentions(t, res.Warnings, "built on "+id+", and stay done: "+built)
	equal(t, "state", fmt.Sprint(res.Branch, " ", res.Item.SentBack(), res.Item.Unmet()), "ada true [2]")
	equal(t, "the same again", lead.sendBack(id, "Too slow", "2").Effect, board.Unchanged)
	equalList(t, "on a branch that has the finish, its dependent waits for", stacked.get(waiting).WaitsFor(), id)
	equal(t, "log", lead.past(id).Events[0].Action, schema.ActionSentBack)
	equal(t, "commits", len(ok(lead.Trace(t.Context(), owner(), board.TraceRequest{ID: id}))(t).Commits), 1)
	diff := ada.diff("", "")
	equal(t, "diff", fmt.Sprint(diff.Events[0].Action, " ", diff.Events[0].By, diff.Files), "sent_back Test[]")

	bare := board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done"}}
	mentions(t, []string{ada.refusesUpdate(board.Conflict, "ada", bare).Message}, "since you saw it")
	news := ada.changes("ada")
	for _, want := range []string{"was sent back; take it again on ada", "2. [ ] It is fast", "A remark before", "Too slow"} {
		mentions(t, []string{news}, want)
	}
	mentions(t, []string{ada.refusesUpdate(board.Conflict, "ada", bare).Message}, "criterion 2")

	mentions(t, []string{stacked.pull("bob").Why}, "1 sent back to ada")
	ada.file(board.Fields{Title: "Urgent", Priority: "urgent"})
	equal(t, "a pull in its home", ada.pull("ada").Item.ID, id)
}

func TestAfterALeaseAnyoneGetsWhatWasSentBack(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.code("a.go")
	lead.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"It is fast"}})
	ada.finish(id)
	lead.sendBack(id, "Too slow", "2")
	lead.clock.advance(61 * time.Minute)
	bob := lead.branch("bob")
	it := bob.pull("bob").Item
	equal(t, "unmet, without her code", fmt.Sprint(it.Unmet()), "[1 2]")
	mentions(t, []string{bob.Read(fileOf(id))}, "Too slow")
	equal(t, "her commits", len(ok(lead.Trace(t.Context(), owner(), board.TraceRequest{ID: id}))(t).Commits), 1)
}

func TestATaskThatOnlyItsBranchHasCanBeSentBack(t *testing.T) {
	lead, ada, _ := pushedPlan(t)
	id := ada.add("Found")
	ada.set("ada", id, "done", "")
	equal(t, "sent back", lead.sendBack(id, "No").Item.SentBack(), true)
	equal(t, "main", lead.Head(), lead.Git("rev-parse", "origin/main"))
}

func TestReopeningWhatHasLandedUnticksAndSendsNothingBack(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.finish(id)
	lead.squash("ada")
	res := lead.sendBack(id, "It broke")
	equal(t, "reopened", fmt.Sprint(res.Branch, " ", res.Item.SentBack(), res.Item.Unmet(), res.Item.Ready()), "main false [1] true")
}

func TestAnAgentOnAPushedBranchIsToldToStartANewOne(t *testing.T) {
	const advice = "start the next task on a new branch"
	lead, ada, id := pushedPlan(t)
	ada.finish(id)
	equal(t, "before the push", ada.pull("ada").Why, "nothing is left to do")
	ada.Git("push", "-q", "origin", "ada")
	mentions(t, []string{ada.pull("ada").Why}, advice)
	lead.add("B")
	mentions(t, ada.pull("ada").Warnings, advice)
}

func TestStatusNamesWhatCameAfterTheLastPush(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.finish(id)
	pushed := ada.Head()
	lead.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Note: "Late", Priority: "high"}})
	lead.squash(pushed)
	mentions(t, lead.status().Warnings, "ada has changes that did not land with their task: 1 note and the edited priority of "+id)
}

func TestAFetchedBranchInforms(t *testing.T) {
	theirs, ada, id := pushedPlan(t)
	ada.code("a.go")
	own := ada.add("Only on her branch")
	ada.set("ada", id, "", "Half done")
	d := openDesk(t, theirs.Clone(), theirs.clock)
	d.sees(id, "in_progress ada@origin/ada")
	equalList(t, "notes", noteTexts(d.get(id)), "Half done")
	d.refuses(board.NotFound, func() error { return second(d.Get(t.Context(), owner(), own)) })
	mentions(t, []string{d.pull("ada").Why}, "origin/ada has 2 unfinished tasks (held by ada)")

	ada.finish(id)
	d.Git("fetch", "-q")
	equal(t, "review", fmt.Sprint(*d.get(id).Review(), d.get(id).Unmet()), "{origin/ada false} []")
	mentions(t, []string{d.pull("bob").Why}, "1 in review on origin/ada")
	d.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Status: "open"}})
	res := d.pull("bob")
	equal(t, "given up", fmt.Sprint(res.Item.ID, res.Item.Unmet(), res.Earlier[0].Branch), id+"[1]origin/ada")
}

func TestAHoldOnAFetchedBranchLapsesByItsLastChange(t *testing.T) {
	theirs, _, id := pushedPlan(t)
	d := openDesk(t, theirs.Clone(), theirs.clock)
	d.clock.advance(59 * time.Minute)
	equal(t, "an agent of the same name", d.refusesUpdate(board.Held, "ada", board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done"}}).Owner, "ada")
	d.clock.advance(2 * time.Minute)
	equal(t, "taken", d.pull("bob").Item.ID, id)
}

func TestARevertCountsBeforeItIsPushed(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.finish(id)
	ada.Git("push", "-q", "origin", "ada")
	ada.Git("revert", "--no-edit", "HEAD")
	lead.sees(id, "in_progress ada@ada")
}

func TestTheTicksOfARejectedFinishCountNowhere(t *testing.T) {
	for name, rework := range map[string]func(lead, ada *desk, id string) *desk{
		"on a stacked branch": func(lead, ada *desk, id string) *desk {
			stacked := ada.branch("stacked")
			lead.sendBack(id, "No")
			return stacked
		},
		"once the finish has landed all the same": func(lead, ada *desk, id string) *desk {
			pushed := ada.Head()
			lead.sendBack(id, "No")
			lead.squash(pushed)
			equal(lead.t, "unmet on main", len(lead.get(id).Unmet()), 1)
			return ada
		},
		"after merging that": func(lead, ada *desk, id string) *desk {
			pushed := ada.Head()
			lead.sendBack(id, "No")
			lead.squash(pushed)
			boardtest.UseDriver(ada.Repo)
			ada.Git("merge", "-q", "--no-edit", "main")
			return ada
		},
		"when another clone has sent it back": func(lead, ada *desk, id string) *desk {
			other := openDesk(lead.t, lead.Clone(), lead.clock)
			other.sendBack(id, "No")
			lead.Git("pull", "-q", other.Dir, "main")
			equal(lead.t, "unmet before the merge", len(ada.get(id).Unmet()), 1)
			boardtest.UseDriver(ada.Repo)
			ada.Git("merge", "-q", "--no-edit", "main")
			return ada
		},
	} {
		t.Run(name, func(t *testing.T) {
			lead, ada, id := pushedPlan(t)
			ada.finish(id)
			d := rework(lead, ada, id)
			equal(t, "unmet", len(d.get(id).Unmet()), 1)
			d.set("ada", id, "in_progress", "")
			mentions(t, []string{d.refusesUpdate(board.Conflict, "ada", board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done"}}).Message}, "criterion 1")
		})
	}
}

func TestCopiesOfABranchAddNoCommitsAndNoEarlierWork(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.code("a.go")
	ada.Git("push", "-q", "origin", "ada")
	ada.finish(id)
	lead.code("main.go")
	ada.Git("rebase", "-q", "main")
	ada.branch("stacked").code("b.go")
	lead.sendBack(id, "No")
	equal(t, "commits", len(ok(lead.Trace(t.Context(), owner(), board.TraceRequest{ID: id}))(t).Commits), 1)
	equal(t, "earlier work", len(ada.pull("ada").Earlier), 1)
}

func TestUndoDoesNotLoseTheFinishThatAChangeOverrode(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.code("a.go")
	ada.finish(id)
	lead.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Status: "cancelled"}})
	mentions(t, []string{lead.refusesUndo(board.Conflict, board.UndoRequest{}).Message}, "was done on ada before")
	lead.undo(board.UndoRequest{Force: true})
	equal(t, "the next taker hears of", lead.branch("bob").pull("bob").Earlier[0].Branch, "ada")
}

func TestSendingBackAgainOnATeammatesBranchWritesTheStateThere(t *testing.T) {
	theirs, ada, id := pushedPlan(t)
	ada.finish(id)
	d := openDesk(t, theirs.Clone(), theirs.clock)
	mentions(t, d.sendBack(id, "No").Warnings, "switch to ada, pull")
	d.Git("switch", "-q", "ada")
	d.sendBack(id, "No")
	task := ok(schema.ParseTask(id, []byte(d.Read(fileOf(id)))))(t)
	equal(t, "the file", fmt.Sprint(task.SentBack(), task.Met), "true []")
}

func TestAHomeThatIsBehindItsPushedCopySaysSo(t *testing.T) {
	theirs, ada, id := pushedPlan(t)
	ada.finish(id)
	d := openDesk(t, theirs.Clone(), theirs.clock)
	d.Git("switch", "-q", "ada")
	d.set("lead", id, "", "Looks good")
	d.Git("switch", "-q", "main")
	ada.code("more.go")
	d.Git("fetch", "-q")
	mentions(t, ok(d.Trace(t.Context(), owner(), board.TraceRequest{ID: id}))(t).Warnings, "origin/ada has commits that ada lacks")
	mentions(t, d.sendBack(id, "No").Warnings, "pull on ada, and push it again")
}

func TestAnUntickIsNewsAndALateCriterionGetsAWarning(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ok(ada.Update(t.Context(), as("ada"), board.UpdateRequest{ID: id, Met: []string{"1"}}))(t)
	equal(t, "her own tick", ada.changes("ada"), "[]")
	lead.steer(board.UpdateRequest{ID: id, Unmet: []string{"1"}})
	mentions(t, []string{ada.changes("ada")}, "1. [ ] It works")
	ada.finish(id)
	mentions(t, lead.steer(board.UpdateRequest{ID: id, AddCriteria: []string{"More"}}).Warnings, "nobody is working on the criterion")
}

func TestAParentWaitsForAPartInReviewAndBuildsOnIt(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	parent := lead.add("Parent")
	lead.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Parent: parent}})
	ada.finish(id)
	equal(t, "ready on main, and in her checkout", fmt.Sprint(lead.get(parent).Ready(), ada.get(parent).Ready()), "false true")
	mentions(t, lead.set("cy", parent, "done", "").Warnings, "still has unfinished parts")
	gathered := ada.branch("gathered")
	warnings := lead.sendBack(id, "No").Warnings
	mentions(t, warnings, "stay done: "+parent)
	mentions(t, warnings, "would land its code: gathered")
	mentions(t, gathered.diff("", "").Warnings, id+" has since been sent back on ada")
}

func TestAParentDoesNotWaitForAPartThatIsFinishedOnAReleaseBranch(t *testing.T) {
	lead, _, _ := pushedPlan(t)
	parent, backport := lead.add("Parent"), lead.add("Backport")
	lead.steer(board.UpdateRequest{ID: backport, Fields: board.Fields{Parent: parent}})
	lead.branch("release/1").finish(backport)
	equal(t, "ready on main", lead.get(parent).Ready(), true)
}

func TestStatusNamesASendingBackThatCameTooLate(t *testing.T) {
	lead, ada, id := pushedPlan(t)
	ada.finish(id)
	pushed := ada.Head()
	lead.sendBack(id, "No")
	lead.squash(pushed)
	mentions(t, lead.status().Warnings, "the sending back and 1 note of "+id)
}

func TestCancellingATaskThatOnlyItsHomeHasGoesThere(t *testing.T) {
	lead, ada, _ := pushedPlan(t)
	equal(t, "branch", lead.set("lead", ada.add("Found"), "cancelled", "").Branch, "ada")
}
