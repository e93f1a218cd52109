package board_test

import (
	"testing"

	"baton/gitstore/board"
	"baton/schema"
)

func (d *desk) undo(req board.UndoRequest) board.Undone {
	d.t.Helper()
	return ok(d.Undo(d.t.Context(), owner(), req))(d.t)
}

func (d *desk) refusesUndo(code board.Code, req board.UndoRequest) board.Error {
	d.t.Helper()
	return d.refuses(code, func() error { return second(d.Undo(d.t.Context(), owner(), req)) })
}

func TestUndoKeepsLaterChangesAndEveryNote(t *testing.T) {
	d := newDesk(t)
	d.refusesUndo(board.NotFound, board.UndoRequest{})
	d.refusesUndo(board.Invalid, board.UndoRequest{Commit: "HEAD"})
	id := d.file(board.Fields{Title: "A", Labels: []string{"a"}})
	mistake := d.amend(id, board.Fields{Priority: "high", Labels: []string{"b"}, Note: "Why."})
	d.amend(id, board.Fields{Title: "A2", Labels: []string{"b", "c"}})

	before := d.State()
	dry := d.undo(board.UndoRequest{Commit: mistake, DryRun: true})
	equal(t, "after a dry run", d.State(), before)
	res := d.undo(board.UndoRequest{Commit: mistake})
	equalList(t, "events", told(res.Events), "edited A2 by Test priority:high>medium labels:b, c>c, a")
	equalList(t, "dry events", told(dry.Events), told(res.Events)...)
	equal(t, "subject", d.Git("log", "-1", "--format=%s"), "task: undo "+id+" A2")
	equalList(t, "notes", noteTexts(d.get(id)), "Why.")
	equal(t, "version", d.get(id).Version, 4)
	equal(t, "via", d.past(id).Events[0].Via, "undo")
	equal(t, "twice", d.undo(board.UndoRequest{Commit: mistake}).Effect, board.Unchanged)

	d.Write("README.md", "More.\n")
	d.Commit("Other work")
	d.undo(board.UndoRequest{})
	equal(t, "an undo, undone", d.get(id).Priority, schema.High)
	res = d.undo(board.UndoRequest{Commit: d.set("ada", id, "", "Only a note.").Commit})
	equal(t, "a note", res.Effect, board.Unchanged)
	mentions(t, res.Warnings, "never removed")
	d.Check()
}

func TestUndoRefusesWhereALaterChangeCollides(t *testing.T) {
	d := newDesk(t)
	a, b := d.add("A"), d.add("B")
	filing := d.Head()
	d.retype(fileOf(a), "title: A", "title: A2")
	d.retype(fileOf(b), "title: B", "title: B2")
	d.Commit("Retitle both")
	both := d.Head()
	d.amend(b, board.Fields{Title: "B3"})
	mentions(t, []string{d.refusesUndo(board.Conflict, board.UndoRequest{Commit: both}).Message}, b+` was changed later: title is now "B3"`)
	mentions(t, []string{d.refusesUndo(board.Conflict, board.UndoRequest{Commit: filing}).Message}, "baton rm "+b)
	mentions(t, d.undo(board.UndoRequest{Commit: both, Partial: true}).Warnings, "left alone: "+b)
	equalList(t, "titles", d.titles(board.Filter{}), "A", "B3")

	d.amend(a, board.Fields{DependsOn: []string{b}})
	d.retype(fileOf(a), "depends_on: ["+b+"]\n", "")
	d.Commit("Unlink")
	unlink := d.Head()
	d.amend(b, board.Fields{DependsOn: []string{a}})
	mentions(t, []string{d.refusesUndo(board.Conflict, board.UndoRequest{Commit: unlink}).Message}, "cycle")
	d.remove(a)
	mentions(t, []string{d.refusesUndo(board.Conflict, board.UndoRequest{Commit: unlink}).Message}, "in the trash")
}

func TestAnUndoneStateIsANewStateAndRespectsHolds(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	take := d.set("ada", id, "in_progress", "").Commit
	finished := d.set("ada", id, "done", "").Item.Since
	d.branch("stale")
	mentions(t, []string{d.refusesUndo(board.Conflict, board.UndoRequest{Commit: take}).Message}, "status is now done (ada)")
	d.undo(board.UndoRequest{Commit: "HEAD"})
	it := d.get(id)
	equal(t, "holder", string(it.Status)+" "+it.Owner, "in_progress ada")
	equal(t, "since is later", it.Since.After(finished), true)

	equal(t, "held by", d.refusesUndo(board.Held, board.UndoRequest{Commit: take}).Owner, "ada")
	d.undo(board.UndoRequest{Commit: take, Force: true})
	equal(t, "ready", d.get(id).Ready(), true)
	mentions(t, noteTexts(d.get(id)), "Test took this from ada by force")

	d.Notices(t.Context(), as("ada"))
	block := d.set("ada", id, "blocked", "Why.").Commit
	d.branch("side").set("bob", id, "done", "")
	mentions(t, []string{d.refusesUndo(board.Conflict, board.UndoRequest{Commit: block}).Message}, "status is now done (bob)")
}

func TestUndoMovesFilesAndRemovesNone(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	text := d.Read(fileOf(id))
	res := d.undo(board.UndoRequest{Commit: "HEAD"})
	equal(t, "in the trash", d.Read(".tasks/trash/"+id+".yaml"), text)
	equal(t, "deletion", d.get(id).Deleted.ID, res.Events[0].DeletionID)
	equalList(t, "restored", told(d.undo(board.UndoRequest{}).Events), "restored A by Test")
	equalList(t, "deleted again", told(d.undo(board.UndoRequest{}).Events), "deleted A by Test")
	mentions(t, d.undo(board.UndoRequest{Commit: res.Commit}).Warnings, "deleted again later")
	d.undo(board.UndoRequest{})

	ok(d.Remember(t.Context(), owner(), board.RememberRequest{Content: "Fact"}))(t)
	equalList(t, "a memory", told(d.undo(board.UndoRequest{}).Events), "deleted Fact by Test")

	d.Write(".tasks/config.yaml", "projects: [web]\n")
	d.Commit("Configure")
	d.Git("rm", "-qr", ".tasks")
	d.Commit("Remove everything")
	d.undo(board.UndoRequest{})
	equal(t, "file", d.Read(fileOf(id)), text)
	equal(t, "config", d.Read(".tasks/config.yaml"), "projects: [web]\n")
	d.Check()
}

func TestUndoBringsBackANoteThatAHandEditRemoved(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/a.yaml", "title: A\nnotes: [Kept]\n")
	d.Commit("File")
	d.Write(".tasks/a.yaml", "title: A\n")
	d.Commit("Tidy")
	d.undo(board.UndoRequest{})
	equalList(t, "notes", noteTexts(d.get("a")), "Kept")
}

func TestUndoOfAMergeTakesBackWhatItBrought(t *testing.T) {
	d := newDesk(t)
	a, b := d.add("A"), d.add("B")
	side := d.branch("side")
	side.remove(a)
	d.amend(b, board.Fields{Title: "B2"})
	d.Git("merge", "-q", "side")
	equalList(t, "events", told(d.undo(board.UndoRequest{Commit: "HEAD"}).Events), "restored A by Test")
	equalList(t, "titles", d.titles(board.Filter{}), "A", "B2")
}

func TestABareUndoTakesBackTheCallersOwnLastChange(t *testing.T) {
	d := newDesk(t)
	a, b, c := d.add("A"), d.add("B"), d.add("C")
	ok(d.Update(t.Context(), owner(), board.UpdateRequest{ID: a, Fields: board.Fields{Title: "By a person"}}))(t)
	d.retype(fileOf(b), "title: B", "title: By hand")
	ok(d.try("ada", b, board.Fields{Priority: "high"}))(t)
	ok(d.try("bob", c, board.Fields{Title: "By bob"}))(t)
	d.retype(fileOf(c), "By bob", "By a colleague")
	d.Git("commit", "-qam", "Retitle", "--author", "Colleague <c@example.com>")

	equalList(t, "the person's", told(d.undo(board.UndoRequest{}).Events), "edited A by Test title:By a person>A")
	equalList(t, "ada's", told(ok(d.Undo(t.Context(), as("ada"), board.UndoRequest{}))(t).Events), "edited By hand by ada priority:high>medium")
	d.refuses(board.NotFound, func() error { return second(d.Undo(t.Context(), as("cy"), board.UndoRequest{})) })
}
