package board_test

import (
	"testing"

	"baton/gitstore/board"
	"baton/gitstore/board/internal/boardtest"
)

func TestProposingLeavesTheBoardAsItWasAndMainAtItsUpstream(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(d *desk, a, b string){
		"a new task":   func(d *desk, a, _ string) { d.add("C", a) },
		"a deletion":   func(d *desk, a, _ string) { d.remove(a) },
		"a note":       func(d *desk, a, _ string) { d.set("ada", a, "", "Mind the cache") },
		"a hold":       func(d *desk, a, _ string) { d.set("ada", a, "in_progress", "") },
		"a dependency": func(d *desk, a, b string) { ok(d.try("ada", a, board.Fields{DependsOn: []string{b}}))(d.t) },
	} {
		t.Run(name, func(t *testing.T) {
			host := newDesk(t)
			a, b := host.add("A"), host.add("B")
			d := openDesk(t, host.Clone(), host.clock)
			upstream := d.Head()
			change(d, a, b)
			describe := func() string {
				items := ok(boardtest.Items(t, d.Board))(t)
				for i := range items {
					items[i].Elsewhere = nil // which now names the proposal
				}
				return boardtest.Describe(items)
			}
			before := describe()

			proposed := ok(d.Propose(t.Context(), owner(), board.ProposeRequest{Branch: "plan"}))(t)

			equal(t, "commits moved", proposed.Commits, 1)
			equal(t, "main", d.Head(), upstream)
			equal(t, "uncommitted files", d.Git("status", "--porcelain"), "")
			equal(t, "the board", describe(), before)
		})
	}
}

func TestARevertedFinishStaysRevertedOnceItIsProposed(t *testing.T) {
	host := newDesk(t)
	id := host.add("A")
	d := openDesk(t, host.Clone(), host.clock)
	work, other := d.branch("work"), d.branch("other")
	work.set("ada", id, "done", "")
	d.Git("merge", "--squash", "work")
	d.Commit("Land the work")
	d.Git("revert", "--no-edit", "HEAD")
	// Seen from this merge, no file differs from the upstream's.
	other.Git("commit", "--allow-empty", "-m", "Nothing")
	d.Git("merge", "--no-ff", "--no-edit", "other")
	equal(t, "before", d.get(id).Status, "open")

	ok(d.Propose(t.Context(), owner(), board.ProposeRequest{}))(t)

	equal(t, "after", d.get(id).Status, "open")
}
