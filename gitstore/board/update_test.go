package board_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/schema"
)

func TestATasksLifeIsOneCommitAStep(t *testing.T) {
	d := newDesk(t)
	id := d.add("Rotate the signing key")
	d.set("ada", id, "in_progress", "")
	d.set("ada", id, "", "Old key is still accepted.")
	d.set("ada", id, "blocked", "Needs the vault.")
	d.set("ada", id, "todo", "")
	res := d.set("bob", id, "Completed", "Done.")
	d.remove(id)
	ok(d.Restore(t.Context(), as("bob"), board.RestoreRequest{IDs: []string{id}}))(t)

	var want []string
	for _, verb := range []string{"restore", "delete", "finish", "reopen", "block", "note", "take", "add"} {
		want = append(want, fmt.Sprintf("task: %s %s Rotate the signing key", verb, id))
	}
	equalList(t, "subjects", strings.Split(d.Git("log", "--format=%s", "--", ".tasks"), "\n"), want...)
	equal(t, "finish", d.Git("show", "-s", "--format=%b", res.Commit), "Task: "+id+"\nAgent: bob\n")
	it := d.get(id)
	equal(t, "version", it.Version, 6)
	equal(t, "done by", it.DoneBy, "bob")
	equalList(t, "notes", noteTexts(it), "Old key is still accepted.", "Needs the vault.", "Done.")
	d.Check()
}

func TestAnExactRepeatChangesNothing(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	for _, status := range []string{"in_progress", "blocked", "done", "open"} {
		equal(t, status, d.set("ada", id, status, "now "+status).Effect, board.Changed)
		equal(t, status+" again", d.set("ada", id, status, "now "+status).Effect, board.Unchanged)
		equal(t, status+" with a new note", d.set("ada", id, status, "more").Effect, board.Changed)
	}
	equal(t, "a plain note said twice", d.set("ada", id, "", "more").Effect, board.Changed)
	equal(t, "notes", len(d.get(id).Notes), 9)
}

func TestAKeyIsCheckedBeforeVersionAndTrash(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	req := board.UpdateRequest{ID: id, Key: "k", ExpectedVersion: 1, Fields: board.Fields{Priority: "high"}}
	equal(t, "first", ok(d.Update(t.Context(), as("ada"), req))(t).Effect, board.Changed)
	d.remove(id)
	req.Priority = "1"
	res := ok(d.Update(t.Context(), as("bob"), req))(t)
	equal(t, "retry", res.Effect, board.Replayed)
	equal(t, "deleted", res.Item.Deleted != nil, true)
	req.Priority = "low"
	d.refusesUpdate(board.IdempotencyConflict, "ada", req)
}

func TestAStaleVersionShowsTheTask(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "", "note")
	e := d.refusesUpdate(board.VersionConflict, "bob", board.UpdateRequest{ID: id, ExpectedVersion: 1, Fields: board.Fields{Title: "B"}})
	equal(t, "version", e.Item.Version, 2)
}

func TestClear(t *testing.T) {
	d := newDesk(t)
	id := d.file(board.Fields{Title: "A", Labels: []string{"x"}, Due: "2026-09-04"})
	res := ok(d.Update(t.Context(), as("ada"), board.UpdateRequest{ID: id, Blank: []string{"labels", "parent"}}))(t)
	equal(t, "effect", res.Effect, board.Unchanged)
	equal(t, "warnings", len(res.Warnings), 1)
	d.refusesUpdate(board.Invalid, "ada", board.UpdateRequest{ID: id, Clear: []string{"title"}})
	d.refusesUpdate(board.Invalid, "ada", board.UpdateRequest{ID: id, Clear: []string{"labels"}, Fields: board.Fields{Labels: []string{"y"}}})
	d.refusesUpdate(board.Invalid, "ada", board.UpdateRequest{ID: id, Clear: []string{"priority"}, Fields: board.Fields{Priority: "high"}})
	it := ok(d.Update(t.Context(), as("ada"), board.UpdateRequest{ID: id, Clear: []string{"labels", "due_at"}}))(t).Item
	equal(t, "cleared", len(it.Labels) == 0 && it.Due.IsZero(), true)
}

func TestBadFieldsAreRefusedByName(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	for _, c := range []struct {
		code  board.Code
		field string
		f     board.Fields
	}{
		{board.Invalid, "status", board.Fields{Status: "soon"}},
		{board.Invalid, "priority", board.Fields{Priority: "very"}},
		{board.Invalid, "due_at", board.Fields{Due: "03/04/2026"}},
		{board.Invalid, "paths", board.Fields{Paths: []string{"../other"}}},
		{board.Invalid, "depends_on", board.Fields{DependsOn: []string{"missing"}}},
		{board.Invalid, "title", board.Fields{Title: "caf\xe9"}},
		{board.TooLarge, "title", board.Fields{Title: strings.Repeat("é", schema.MaxTitle+1)}},
		{board.TooLarge, "note", board.Fields{Note: strings.Repeat("x", schema.MaxNote+1)}},
	} {
		equal(t, "field", d.refusesUpdate(c.code, "ada", board.UpdateRequest{ID: id, Fields: c.f}).Field, c.field)
	}
}

func TestTimesAreReadInTheCallsZoneElseTheConfigs(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/config.yaml", "timezone: Asia/Tokyo\n")
	id := d.file(board.Fields{Title: "A", Due: "2026-09-04 09:00"})
	equal(t, "config's zone", d.get(id).Deadline.UTC(), time.Date(2026, 9, 4, 0, 0, 0, 0, time.UTC))

	call := as("ada")
	call.Timezone = "Europe/Berlin"
	req := board.UpdateRequest{ID: id, Fields: board.Fields{Due: "2026-09-04 09:00"}}
	equal(t, "call's zone", ok(d.Update(t.Context(), call, req))(t).Item.Deadline.UTC(), time.Date(2026, 9, 4, 7, 0, 0, 0, time.UTC))
	req.Due = "2026-03-29 02:30"
	d.refuses(board.BadTimezone, func() error { return second(d.Update(t.Context(), call, req)) })
}

func TestOnlyAnIDThatBatonMadeMayBeShortened(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/task-27.yaml", "title: Named by hand\n")
	d.Write(".tasks/k3v9x2ma.yaml", "title: A\ncreated_at: 2026-08-24T09:00:00Z\n")
	d.Write(".tasks/k3v9y7qd.yml", "title: B\ncreated_at: 2026-08-24T09:00:00Z\n")
	call := as("ada")
	d.refuses(board.NotFound, func() error { return second(d.Get(t.Context(), call, "k3v9y")) })
	call.Prefixes = true
	equal(t, "title", ok(d.Get(t.Context(), call, "K3V9y"))(t).Item.Title, "B")
	e := d.refuses(board.Invalid, func() error { return second(d.Get(t.Context(), call, "k3v9")) })
	equalList(t, "candidates", e.Candidates, "k3v9x2ma", "k3v9y7qd")
	e = d.refuses(board.NotFound, func() error { return second(d.Get(t.Context(), call, "task-2")) })
	mentions(t, []string{e.Message}, "task-27")
}

func TestAShortIDIsRefusedWithTheWholeOne(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	mentions(t, []string{d.refusesUpdate(board.NotFound, "ada", take(id[:4], false)).Message}, id)
}

func TestACommandKeepsEveryRuleThoughItReadsLazily(t *testing.T) {
	d := newDesk(t)
	for name, text := range map[string]string{
		"fix-a.yaml": "title: A\n", "f/Fix-b.yml": "title: B\n", "trash/fix-a.yaml": "title: A\nnotes: [in the trash]\n",
		"held.yaml": "title: Held\n", "broken.yaml": "title: [\n", "config.yaml": "projects: [web]\n",
	} {
		d.Write(".tasks/"+name, text)
	}
	d.Commit("Fill the board")
	a := d.branch("a")
	a.set("ada", "held", "in_progress", "")
	theirs := a.add("Only on a")

	b := ok(board.Open(d.Dir, board.Options{Now: d.clock.now}))(t)
	defer func() { _ = b.Close() }()
	call := owner()
	call.Prefixes = true
	finish := func(id string) (board.Result, error) {
		return b.Update(t.Context(), call, board.UpdateRequest{ID: id, Fields: board.Fields{Status: "done", Note: "n"}})
	}
	for id, code := range map[string]board.Code{"FIX": board.Invalid, "HELD": board.Held, "broken": board.Storage, "none": board.NotFound} {
		d.refuses(code, func() error { return second(finish(id)) })
	}
	res := ok(finish("fix-a"))(t)
	equalList(t, "warnings", res.Warnings)
	mentions(t, res.AllWarnings(), "broken.yaml")
	equalList(t, "notes", noteTexts(res.Item), "in the trash", "n")
	equal(t, "version", res.Item.Version, d.get("fix-a").Version)
	equal(t, "again", ok(finish("fix-a"))(t).Effect, board.Unchanged)
	equal(t, "in a folder", ok(finish("fix-b"))(t).Item.Status, schema.Done)
	equal(t, "one that only another branch has", ok(finish(theirs[:6]))(t).Branch, "a")
	st := ok(b.Status(t.Context(), call))(t)
	equal(t, "the whole board afterwards", fmt.Sprint(st.Done, len(st.InReview)), "2 1")
	d.Check()
}
