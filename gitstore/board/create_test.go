package board_test

import (
	"fmt"
	"strings"
	"testing"

	"baton/gitstore/board"
)

func TestCreateIsReplayedInAFreshClone(t *testing.T) {
	d := newDesk(t)
	req := board.CreateRequest{Key: "k", Fields: board.Fields{Title: "A"}}
	first := ok(d.Create(t.Context(), as("ada"), req))(t)
	d.remove(first.Item.ID)

	clone := openDesk(t, d.Clone(), d.clock)
	head := clone.Head()
	again := ok(clone.Create(t.Context(), as("bob"), req))(t)
	equal(t, "effect", again.Effect, board.Replayed)
	equal(t, "id", again.Item.ID, first.Item.ID)
	equal(t, "head", clone.Head(), head)
	req.Title = "B"
	clone.refuses(board.IdempotencyConflict, func() error { return second(clone.Create(t.Context(), as("bob"), req)) })
}

// A retry must be recognised by every later release, so the hashes may never change.
func TestReceiptsAreStable(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/dep.yaml", "title: Dep\n")
	f := board.Fields{
		Title: "A", Description: "d", Status: "todo", Priority: "high", Due: "2026-09-04", Note: "n", Labels: []string{"l"},
		DependsOn: []string{"dep"}, Paths: []string{"p/"}, Scope: "s", Bucket: "b", Team: "t", Source: "o",
	}
	it := ok(d.Create(t.Context(), as("ada"), board.CreateRequest{Key: "k", Fields: f}))(t).Item
	equal(t, "creation", string(it.Receipt), "8254c329a92850f6.b7590e07")
	it = ok(d.Update(t.Context(), as("ada"), board.UpdateRequest{ID: it.ID, Key: "u", Clear: []string{"team"}, Fields: board.Fields{Note: "m"}}))(t).Item
	equal(t, "update", string(it.Receipts[0]), "0bfe935e70c321c7.532bbad7")
}

func planned(key, parent string, dependsOn ...string) board.Planned {
	return board.Planned{Key: key, Fields: board.Fields{Title: key, Parent: parent, DependsOn: dependsOn}}
}

func TestAPlanIsOneCommitInOrder(t *testing.T) {
	d := newDesk(t)
	req := board.PlanRequest{Key: "k", Tasks: []board.Planned{planned("epic", ""), planned("use", "epic", "build"), planned("build", "epic"), planned("docs", "")}}
	res := ok(d.Plan(t.Context(), as("lead"), req))(t)
	equal(t, "commits", d.Git("rev-list", "--count", "HEAD"), "2")
	equalList(t, "order", d.titles(board.Filter{}), "epic", "use", "build", "docs")
	equalList(t, "ready", d.titles(board.Filter{Status: "ready"}), "build", "docs")

	again := ok(d.Plan(t.Context(), as("lead"), req))(t)
	equal(t, "effect", again.Effect, board.Replayed)
	equal(t, "ids", fmt.Sprint(again.IDs), fmt.Sprint(res.IDs))
}

func TestABadPlanFilesNothing(t *testing.T) {
	d := newDesk(t)
	for want, tasks := range map[string][]board.Planned{
		"one → two → one": {planned("one", "", "two"), planned("two", "", "one")},
		"kid → top → kid": {planned("top", ""), planned("kid", "top", "top")},
		`"nowhere"`:       {planned("one", ""), planned("two", "", "nowhere")},
		"two tasks":       {planned("one", ""), planned("one", "")},
	} {
		e := d.refuses(board.Invalid, func() error { return second(d.Plan(t.Context(), as("lead"), board.PlanRequest{Tasks: tasks})) })
		mentions(t, []string{e.Message}, want)
	}
}

func TestOnlyNewLinksAreCheckedForCycles(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/a.yaml", "title: a\ndepends_on: [b, gone]\n")
	d.Write(".tasks/b.yaml", "title: b\ndepends_on: a\n")
	c := d.add("c", "a")
	mentions(t, ok(d.List(t.Context(), owner(), board.ListRequest{}))(t).Warnings, "a → b → a")
	ok(d.try("ada", "a", board.Fields{DependsOn: []string{"gone", "b", d.add("d")}}))(t)
	e := d.refusesUpdate(board.Invalid, "ada", board.UpdateRequest{ID: "b", Fields: board.Fields{DependsOn: []string{c}}})
	mentions(t, []string{e.Message}, strings.Join([]string{"b", c, "a", "b"}, " → "))
	d.refusesUpdate(board.Invalid, "ada", board.UpdateRequest{ID: c, Fields: board.Fields{Parent: c}})
}
