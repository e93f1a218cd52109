package board_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/schema"
)

func (d *desk) changes(agent string) string {
	return fmt.Sprint(d.Notices(d.t.Context(), as(agent)).Changed)
}

func TestAHolderIsToldOnceOfWhatOthersChange(t *testing.T) {
	d := newDesk(t)
	id, other := d.add("A"), d.add("B")
	w, side := d, d.branch("side") // a hold on the default branch has no home, so other branches keep their changes
	w.set("ada", id, "in_progress", "")
	ok(w.try("ada", id, board.Fields{Title: "Her own", Note: "Hers"}))(t)
	ok(d.try("lead", id, board.Fields{Priority: "high"}))(t)
	equal(t, "her own changes, and a priority", w.changes("ada"), "[]")

	ok(d.try("lead", id, board.Fields{Description: "New", Criteria: []string{"Fast"}, DependsOn: []string{other}}))(t)
	proposed := ok(side.try("bob", id, board.Fields{Title: "Proposed", Criteria: []string{"Fast", "Cheap"}, Note: "Look"}))(t)
	mentions(t, proposed.Warnings, "these criteria bind ada only once side has landed")
	equal(t, "others' changes", w.changes("ada"), fmt.Sprintf("[%s has changed:\n  description: New\n  criteria:\n    1. [ ] Fast\n  depends_on: %s\n  it depends on %[2]s (B), which is not done\n  note by bob (on side): Look "+
		"%[1]s has changed on side, which is not merged:\n  title: Proposed]", id, other))
	equal(t, "again", w.changes("ada"), "[]")
	equal(t, "to another", w.changes("bob"), "[]")
}

func TestNewsStopsAWriteOnceAlsoIfNobodyAsksForNotices(t *testing.T) {
	d := newDesk(t)
	id, finish := d.add("A"), board.UpdateRequest{Fields: board.Fields{Status: "done"}, Force: true}
	finish.ID = id
	d.set("ada", id, "in_progress", "")
	for _, note := range []string{"One thing", "And another"} {
		ok(d.try("lead", id, board.Fields{Note: note}))(t)
		mentions(t, []string{d.refusesUpdate(board.Conflict, "ada", finish).Message}, "changed its notes")
	}
	d.set("ada", id, "done", "")

	d.set("ada", id, "in_progress", "")
	d.Git("reset", "-q", "--hard", "HEAD~")
	reopen := board.UpdateRequest{ID: id, Fields: board.Fields{Status: "open"}}
	mentions(t, []string{d.refusesUpdate(board.Conflict, "ada", reopen).Message}, "you lost "+id)
	d.set("ada", id, "open", "")
}

func TestATaskThatWasHandedBackIsOfferedToItsAgentLast(t *testing.T) {
	d := newDesk(t)
	hard, easy := d.file(board.Fields{Title: "Hard", Priority: "urgent", Paths: []string{"a/"}}), d.add("Easy")
	equal(t, "first", d.pull("ada").Item.ID, hard)
	ok(d.Claim(t.Context(), as("ada"), board.ClaimRequest{Paths: []string{"a/x.go", "b"}, Reason: "r"}))(t)
	d.set("ada", hard, "open", "")
	claims := ok(d.Claims(t.Context(), as("ada"), "", true))(t)
	equal(t, "claims", fmt.Sprint(len(claims), claims[0].Path), "1b")
	equal(t, "second", d.pull("ada").Item.ID, easy)
	equal(t, "when there is no other", d.pull("ada").Item.ID, hard)
}

func TestRecallIsEnoughToCarryOn(t *testing.T) {
	d := newDesk(t)
	parent := d.file(board.Fields{Title: "Settle", Description: "Money adds up.", Criteria: []string{"No cent is lost"}})
	id := d.file(board.Fields{Title: "Round", Parent: parent, Paths: []string{"pay/"}, Description: "Steps:\n- half up\n- half even"})
	behind := d.add("Report", id)
	remember := func(text, kind, path string) {
		d.clock.advance(time.Second)
		ok(d.Remember(t.Context(), as("ada"), board.RememberRequest{Content: text, Kind: kind, Paths: []string{path}}))(t)
	}
	remember("Whole cents", "decision", "db/")
	remember("Pay has its own clock", "fact", "pay/")
	for i := range 12 {
		remember(fmt.Sprint("Fact ", i), "fact", "web/")
	}
	d.set("ada", id, "in_progress", "Tried floats; do not use them.")
	d.Write("pay/round.go", "package pay\n")
	d.Commit("Round half even")
	for i := range 7 {
		d.set("ada", id, "in_progress", fmt.Sprint("Step ", i))
	}
	d.Write("pay/draft.go", "package pay\n")
	d.Git("bisect", "start")
	d.clock.advance(3 * time.Hour)
	text := ok(d.Recall(t.Context(), owner(), board.RecallRequest{}))(t).Text
	for _, want := range []string{
		"Money adds up.", "No cent is lost", "Steps:\n    - half up\n    - half even", "3h ago: Tried floats", "Step 3", behind + " (Report)", "has lapsed",
		"Round half even", "pay/draft.go", "git bisect is in progress", "Whole cents", "Pay has its own clock",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
	d.Git("bisect", "reset")
}

func TestAHolderHearsOfTheTasksThatItsOwnRestsOn(t *testing.T) {
	d := newDesk(t)
	epic, dep := d.add("Epic"), d.add("Schema")
	parent := d.file(board.Fields{Title: "Story", Parent: epic})
	id := d.file(board.Fields{Title: "Part", Parent: parent, DependsOn: []string{dep}})
	d.set("bob", dep, "done", "")
	w := d.branch("work")
	w.set("ada", id, "in_progress", "")
	told := func(text string) string { return "[" + id + " has changed:\n  " + text + "]" }

	for range 2 {
		d.set("lead", dep, "open", "")
		equal(t, "a reopened dependency", w.changes("ada"), told("it depends on "+dep+" (Schema), which is not done"))
		d.set("bob", dep, "in_progress", "")
		d.set("bob", dep, "done", "")
		equal(t, "work on it", w.changes("ada"), "[]")
	}
	d.set("lead", epic, "cancelled", "Out of scope")
	mentions(t, []string{w.refusesUpdate(board.Conflict, "ada", board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done"}}).Message}, "related tasks")
	equal(t, "a cancelled ancestor", w.changes("ada"), told("it is part of "+epic+" (Epic), which is cancelled: Out of scope"))
	d.remove(parent)
	equal(t, "a deleted parent", w.changes("ada"), told("it is part of "+parent+" (Story), which is deleted"))

	w.set("ada", dep, "open", "")
	ok(w.try("ada", id, board.Fields{DependsOn: []string{dep, w.add("More")}}))(t)
	equal(t, "her own doing", w.changes("ada"), "[]")
}

func TestAnAgentMayEditAndFinishInOneCall(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	res := ok(d.try("ada", id, board.Fields{Status: "done", Title: "B", Description: "As built"}))(t)
	equal(t, "title", res.Item.Title, "B")
}

func TestNewsThatDoesNotFitWaitsAndStillStopsAFinish(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	notes := []string{strings.Repeat("a", 30_000), strings.Repeat("b", 30_000), "Stop"}
	ok(d.try("lead", id, board.Fields{Description: strings.Repeat("long\n", 50_000)}))(t)
	for _, note := range notes {
		ok(d.try("lead", id, board.Fields{Note: note}))(t)
	}
	var heard []string
	for more := true; more; {
		d.refusesUpdate(board.Conflict, "ada", board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done"}})
		n := d.Notices(t.Context(), as("ada"))
		more = n.NewsMore > 0
		equal(t, "only the description is cut", n.Changed[0].Truncated, n.Changed[0].Description != "")
		for _, note := range n.Changed[0].Notes {
			heard = append(heard, note.Text)
		}
	}
	equalList(t, "notes", heard, notes...)
	d.set("ada", id, "done", "")
}

func TestDecisionsLeaveRoomForTasks(t *testing.T) {
	d := newDesk(t)
	late, ready := d.file(board.Fields{Title: "Late", Priority: "urgent", Due: "2020-01-01"}), d.add("Ready")
	for i := range 50 {
		ok(d.Remember(t.Context(), as("ada"), board.RememberRequest{Kind: "decision", Content: fmt.Sprint(i, strings.Repeat(" and so on", 20))}))(t)
	}
	text := []string{ok(d.Recall(t.Context(), owner(), board.RecallRequest{}))(t).Text}
	for _, want := range []string{late, ready, "(decision "} {
		mentions(t, text, want)
	}
}

func TestAMergesOwnNoteIsNoHandoff(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/dep.yaml", "title: Dep\nstatus: done\nnotes:\n  - Use the new table\n"+strings.Repeat("  - {by: merge, text: Both sides of a merge changed status.}\n", 3))
	d.Commit("Merge")
	d.add("Next", "dep")
	equal(t, "handoff", fmt.Sprint(d.pull("ada").Handoff[0].Notes), fmt.Sprint([]schema.Note{{Text: "Use the new table"}}))
	mentions(t, []string{ok(d.Recall(t.Context(), as("ada"), board.RecallRequest{}))(t).Text}, "dependency dep: Use the new table")
}
