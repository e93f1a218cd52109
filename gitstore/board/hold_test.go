package board_test

import (
	"testing"
	"time"

	"baton/gitstore/board"
)

func take(id string, force bool) board.UpdateRequest {
	return board.UpdateRequest{ID: id, Force: force, Fields: board.Fields{Status: "in_progress"}}
}

func TestAHoldGuardsOnlyTheStatus(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	since := d.set("ada", id, "in_progress", "").Item.Since
	for _, status := range []string{"in_progress", "blocked", "done", "open"} {
		e := d.refusesUpdate(board.Held, "bob", board.UpdateRequest{ID: id, Fields: board.Fields{Status: status}})
		equal(t, "owner", e.Owner, "ada")
		equal(t, "since", e.Since, since)
	}
	it := ok(d.try("bob", id, board.Fields{Title: "B", Note: "n"}))(t).Item
	equal(t, "holder", it.Owner, "ada")
}

func TestASilentAgentsHoldLapsesAndItIsToldOnce(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	d.clock.advance(50 * time.Minute)
	ok(d.Status(t.Context(), as("ada")))(t) // any call counts
	d.clock.advance(50 * time.Minute)
	d.refusesUpdate(board.Held, "bob", take(id, false))

	head := d.Head()
	d.clock.advance(11 * time.Minute)
	equal(t, "lapsed", d.get(id).Lapsed, true)
	equal(t, "lapsing writes nothing", d.Head(), head)
	equalList(t, "notes", noteTexts(*d.pull("bob").Item), "bob took this over from ada, whose hold had lapsed.")
	lost := d.Notices(t.Context(), as("ada")).Lost
	if len(lost) != 1 || lost[0].Task != id || lost[0].Owner != "bob" {
		t.Errorf("lost: %v", lost)
	}
	equal(t, "told again", len(d.Notices(t.Context(), as("ada")).Lost), 0)
	d.refusesUpdate(board.Held, "ada", board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done"}})
}

func TestAPersonsHoldNeverLapses(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	ok(d.Update(t.Context(), owner(), take(id, false)))(t)
	d.clock.advance(1000 * time.Hour)
	equal(t, "owner", d.refusesUpdate(board.Held, "ada", take(id, false)).Owner, "Test")
	d.refusesUpdate(board.Invalid, "Human", take(id, false))
}

func TestForceIsTheLeadsAloneOnceThereIsOne(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	equalList(t, "notes", noteTexts(ok(d.Update(t.Context(), as("bob"), take(id, true)))(t).Item), "bob took this from ada by force.")

	d.claim("boss", ".tasks/lead")
	equal(t, "lead", d.refusesUpdate(board.Held, "ada", take(id, true)).Lead, "boss")
	equal(t, "the lead", ok(d.Update(t.Context(), as("boss"), take(id, true)))(t).Item.Owner, "boss")
	equal(t, "the owner", ok(d.Update(t.Context(), owner(), take(id, true)))(t).Item.Owner, "Test")
}

func TestBlockingTellsTheLeadElseThePerson(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "blocked", "no vault")
	mentions(t, inbox(d, owner()), "no vault")
	d.claim("boss", ".tasks/lead")
	it := d.set("bob", id, "blocked", "still none").Item
	equal(t, "owner", it.Owner, "ada")
	mentions(t, inbox(d, as("boss")), "still none")
}

func TestLosingTheLiveStateLosesNoHold(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	d.Write(".git/baton/presence.json", "{broken")
	d.clock.advance(59 * time.Minute)
	d.refusesUpdate(board.Held, "bob", take(id, false))
	d.clock.advance(2 * time.Minute)
	equal(t, "new holder", d.pull("bob").Item.Owner, "bob")
}

func TestAnUnsavedLiveStateIsReportedAndStopsNoTask(t *testing.T) {
	d := newDesk(t)
	d.Write(".git/baton/presence.json/in-the-way", "")
	equal(t, "effect", d.set("ada", d.add("A"), "in_progress", "").Effect, board.Changed)
	mentions(t, []string{d.Notices(t.Context(), as("ada")).PersistError}, "could not be saved")
}

func TestARefusedFinishSaysThatItsNoteWasNotSaved(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	refusal := d.refusesUpdate(board.Held, "bob", board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done", Note: "What I found"}})
	mentions(t, []string{refusal.Message}, "note was not saved")
	equalList(t, "notes", noteTexts(d.set("bob", id, "", "What I found").Item), "What I found")
}
