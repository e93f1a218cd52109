package board_test

import (
	"fmt"
	"path"
	"slices"
	"sync"
	"testing"

	"baton/gitstore/board"
)

func TestSimilarTasks(t *testing.T) {
	d := newDesk(t)
	want := d.add("Rotate the signing keys")
	d.add("Rotate the logs")
	done := d.add("Rotate signing key")
	d.set("ada", done, "done", "")
	similar := ok(d.Create(t.Context(), as("ada"), board.CreateRequest{Fields: board.Fields{Title: "rotating SIGNING key"}}))(t).Similar
	if len(similar) != 2 || similar[0].ID != want || similar[1].ID != done {
		t.Errorf("got %v, want %s and %s", similar, want, done)
	}
}

// addOnce files a task as a command does, on a board that it opens for that.
func (d *desk) addOnce(title string) (board.Result, error) {
	b, err := board.Open(d.Dir, board.Options{Now: d.clock.now})
	if err != nil {
		return board.Result{}, err
	}
	defer func() { _ = b.Close() }()
	return b.Create(d.t.Context(), owner(), board.CreateRequest{Fields: board.Fields{Title: title}})
}

func TestACommandThatAddsSeesWhatAServerWould(t *testing.T) {
	d := newDesk(t)
	for i := range 199 {
		d.Write(fmt.Sprintf(".tasks/t%d.yaml", i), fmt.Sprintf("title: Filler %d\n", i))
	}
	d.Commit("Fill the board")
	add := func(title string) board.Result { return ok(d.addOnce(title))(t) }
	similar := func(res board.Result) (found []string) {
		for _, it := range res.Similar {
			found = append(found, fmt.Sprint(it.ID, it.WaitsFor()))
		}
		return found
	}

	first, second := add("Paint the fence"), add("Water the roses")
	equal(t, "the 200th file's folder", path.Dir(first.Item.File), ".tasks")
	equal(t, "the next one's", path.Dir(second.Item.File), ".tasks/"+second.Item.ID[:1])
	equal(t, "ready", second.Item.Ready(), true)
	equalList(t, "nothing alike", append(similar(second), second.AllWarnings()...))
	equalList(t, "added since the cache was saved", similar(add("Watering roses")), second.Item.ID+"[]")

	d.Write(".tasks/t7.yaml", "title: Sweep the yard\ndepends_on: [t8]\n")
	equalList(t, "the old title of one retitled by hand", similar(add("Filler 7")))
	equalList(t, "its new title, once a call has read the file", similar(add("Sweep yard")), "t7[t8]")
	d.Write(".tasks/t6.yaml", "title: Buy oil\nstatus: done\n")
	d.Commit("Retitle")
	theirs := d.branch("a").add("Oil the gate", "t6")
	equalList(t, "only on a neighbour", similar(add("Oil gate")), theirs+"[]")

	d.Write(".tasks/t/t9.yaml", "title: Filler 9\n")
	mentions(t, add("Prune the hedge").AllWarnings(), "has the same id as")
	d.Write(".tasks/t/t9.yaml", "title: [\n")
	mentions(t, add("Rake leaves").AllWarnings(), ".tasks/t/t9.yaml:")
}

func TestOfCommandsThatAddOneThingAtOnceOnlyTheFirstMayMissTheOthers(t *testing.T) {
	d := newDesk(t)
	d.add("Set the board up")
	results, errs := make([]board.Result, 6), make([]error, 6)
	var commands sync.WaitGroup
	for i := range results {
		commands.Go(func() { results[i], errs[i] = d.addOnce("Paint the fence") })
	}
	commands.Wait()
	for i, err := range errs {
		ok(results[i], err)(t)
	}
	told := slices.DeleteFunc(results, func(res board.Result) bool { return len(res.Similar) == 0 })
	if len(told) < len(errs)-1 {
		t.Errorf("only %d of %d were told of a similar task", len(told), len(errs))
	}
	d.Check()
}

func TestAWriteDecidesByUncommittedEditsOfOtherTasks(t *testing.T) {
	d := newDesk(t)
	for i := range 40 {
		d.Write(fmt.Sprintf(".tasks/t%d.yaml", i), fmt.Sprintf("title: Filler %d\n", i))
	}
	d.Commit("Fill the board")
	command := func() *board.Board {
		b := ok(board.Open(d.Dir, board.Options{Now: d.clock.now}))(t)
		t.Cleanup(func() { _ = b.Close() })
		return b
	}
	keyed := board.CreateRequest{Fields: board.Fields{Title: "Paint the fence"}, Key: "key"}
	first := command()
	filed := ok(first.Create(t.Context(), owner(), keyed))(t)
	ok(0, first.Close())(t)

	d.Write(".tasks/t1.yaml", "title: Filler 1\nparent: t2\n")
	d.Write(".tasks/t2.yaml", "title: Filler 2\nparent: t3\n")
	_, err := command().Update(t.Context(), owner(), board.UpdateRequest{ID: "t3", Fields: board.Fields{Parent: "t1"}})
	mentions(t, []string{fmt.Sprint(err)}, "would close a cycle")

	d.Git("mv", "--force", filed.Item.File, ".tasks/t4.yaml")
	equal(t, "the task that a retry names", ok(command().Create(t.Context(), owner(), keyed))(t).Item.ID, "t4")
}
