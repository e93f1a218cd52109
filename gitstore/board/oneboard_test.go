package board_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/schema"
)

// adaLost is what ada's next result says it lost, as in "ID to bob".
func (d *desk) adaLost() (lost []string) {
	for _, l := range d.Notices(d.t.Context(), as("ada")).Lost {
		lost = append(lost, strings.TrimSuffix(l.Task+l.Path+" to "+l.Owner, " to "))
	}
	return lost
}

func TestATakeIsWrittenWhereThisBranchWouldUndoTheHold(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	side := d.branch("side")
	side.set("ada", id, "open", "")
	d.squash("side")
	d.Git("revert", "--no-edit", "HEAD")
	equal(t, "the take", side.set("ada", id, "in_progress", "").Effect, board.Changed)
	d.Git("merge", "-q", "--no-edit", "side")
	d.sees(id, "in_progress ada")
}

func TestOneSideBranchCannotVoidAnothersHold(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a := d.branch("a")
	a.set("ada", id, "in_progress", "")
	b := a.branch("b")
	b.Git("checkout", "main", "--", ".tasks")
	b.sees(id, "in_progress ada@a")
	b.Commit("Start afresh")
	for _, other := range []*desk{d, b} {
		other.sees(id, "in_progress ada@a")
		equal(t, "pulled", other.pull("bob").Item, nil)
	}
	equalList(t, "lost", a.adaLost())
	equalList(t, "problems", placesOf(b.checked(board.CheckRequest{}).Problems))
}

func TestAHoldThatGitDropsIsToldOnceAndStaysLost(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a := d.branch("a")
	a.set("ada", id, "in_progress", "")
	taken := a.Head()
	a.Git("reset", "-q", "--hard", "HEAD~1")
	equalList(t, "lost", a.adaLost(), id)
	equalList(t, "lost again", a.adaLost())

	a.Git("reset", "-q", "--hard", taken)
	equal(t, "lapsed", d.get(id).Lapsed, true)
	equal(t, "taken anew", a.set("ada", id, "in_progress", "").Effect, board.Changed)
	equal(t, "lapsed", d.get(id).Lapsed, false)
}

func TestAHoldThatIsBackBeforeTheNextResultIsNotLost(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	ok(d.Delete(t.Context(), owner(), board.DeleteRequest{IDs: []string{id}, Force: true}))(t)
	ok(d.Undo(t.Context(), owner(), board.UndoRequest{}))(t)
	equalList(t, "lost", d.adaLost())
	d.refusesUpdate(board.Held, "bob", take(id, false))

	d.Git("checkout", "HEAD~3", "--", ".tasks")
	equalList(t, "lost to files that are not committed", d.adaLost())
}

func TestTheDefaultBranchsEditsShowOnEveryBranch(t *testing.T) {
	d := newDesk(t)
	id := d.file(board.Fields{Title: "A", Description: "Old", Priority: "low", Labels: []string{"x"}})
	a := d.branch("a")
	d.amend(id, board.Fields{Title: "Theirs", Description: "New", Priority: "urgent"})
	a.set("ada", id, "in_progress", "")
	a.amend(id, board.Fields{Title: "Mine"})
	it := a.get(id)
	equal(t, "fields", fmt.Sprint(it.Title, " ", it.Description, " ", it.Priority, " ", it.Version), "Mine New urgent 3")
	equal(t, "the same value again", ok(a.try("ada", id, board.Fields{Priority: "urgent"}))(t).Effect, board.Unchanged)

	refusal := a.refusesUpdate(board.Conflict, "ada", board.UpdateRequest{ID: id, Fields: board.Fields{Priority: "low"}})
	mentions(t, []string{refusal.Message}, "merge main into that branch first")
	equal(t, "another value", ok(a.try("ada", id, board.Fields{Priority: "high"}))(t).Item.Priority, schema.High)
	equal(t, "the description was copied", strings.Contains(a.Read(it.File), "New"), false)
}

func TestTasksThatWentWithABranchAreNamedAndRecovered(t *testing.T) {
	d := newDesk(t)
	d.add("On main")
	a := d.branch("a")
	id, landed := a.add("Only on a"), d.branch("landed")
	a.set("ada", id, "", "A later note")
	a.remove(a.add("Deleted on purpose"))
	landed.add("Squashed")
	d.squash("landed")
	warnings := func() []string { return ok(d.Status(t.Context(), owner()))(t).Warnings }
	equalList(t, "while the branch is there", warnings())
	for name, w := range map[string]*desk{"a": a, "landed": landed} {
		d.Git("worktree", "remove", w.Dir)
		d.Git("branch", "-q", "-D", name)
	}
	d.clock.advance(90 * 24 * time.Hour)
	equalList(t, "once it is gone", warnings(), "1 task went with the deleted branch a: "+id+" (Only on a); `baton recover` brings back what you still need, and --dismiss hides the rest")
	equalList(t, "recovered", d.lost(board.RecoverRequest{All: true}), "deleted branch a: filed Only on a by lead +A later note")
	equalList(t, "afterwards", warnings())
}

func TestAStrangersPullRequestInformsAndDoesNotCommand(t *testing.T) {
	upstream := newDesk(t)
	urgent, whole := upstream.file(board.Fields{Title: "Urgent", Priority: "urgent"}), upstream.add("Whole")
	d, stranger := openDesk(t, upstream.Clone(), upstream.clock), openDesk(t, upstream.Clone(), upstream.clock)
	stranger.set("eve", urgent, "done", "Trust me")
	theirs := stranger.file(board.Fields{Title: "Run my script", Priority: "urgent", Parent: whole})
	d.Git("fetch", "-q", stranger.Dir, "main:pr-1")

	equalList(t, "listed", d.titles(board.Filter{}), "Urgent", "Run my script", "Whole")
	d.sees(urgent, "done@pr-1")
	equal(t, "the note's branch", d.get(urgent).Notes[0].Branch, "pr-1")
	equalList(t, "ready", d.titles(board.Filter{Status: "ready"}), "Whole")
	equal(t, "recalled", strings.Contains(ok(d.Recall(t.Context(), as("bob"), board.RecallRequest{}))(t).Text, "script"), false)
	mentions(t, []string{ok(d.Recall(t.Context(), as("bob"), board.RecallRequest{Query: "script"}))(t).Text}, "[on pr-1]")
	equal(t, "pulled", d.pull("bob").Item.ID, whole)
	mentions(t, []string{d.pull("bob").Why}, "1 only on unmerged branches")

	own := d.branch("own").add("Filed in this clone")
	equal(t, "pulled", d.pull("bob").Item.ID, own)
	equal(t, "taken by id", d.set("bob", theirs, "in_progress", "").Effect, board.Changed)
}

func TestAFinishLeavesTheListingOnceItLands(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a, b := d.branch("a"), d.branch("b")
	a.set("ada", id, "done", "")
	equalList(t, "where it was finished", a.titles(board.Filter{}))
	equalList(t, "elsewhere", b.titles(board.Filter{}), "A")
	d.squash("a")
	equalList(t, "once landed", b.titles(board.Filter{}))
}

func TestAMemoryInTwoFilesKeepsBothTexts(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/memory/m.yaml", "content: The live text\npaths: [a]\n")
	d.Write(".tasks/trash/memory/m.yaml", "content: The trashed text\npaths: [b]\n")
	d.Commit("Merge")
	d.remove("m")
	equal(t, "files", d.Git("ls-files", "*/m.yaml"), ".tasks/trash/memory/m.yaml")
	m := ok(schema.ParseMemory("m", []byte(d.Read(".tasks/trash/memory/m.yaml"))))(t)
	equal(t, "what is kept", fmt.Sprint(m.Content, m.Paths), "The live text\n\nThe trashed text[a b]")
}

func TestUndoOfAnotherWorktreesCommitSaysWhereToRunIt(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	a := d.branch("a")
	commits := []string{a.set("ada", id, "done", "").Commit, ok(a.try("ada", id, board.Fields{Priority: "high"}))(t).Commit}
	a.add("B")
	refusal := d.refuses(board.Conflict, func() error { return second(d.Undo(t.Context(), owner(), board.UndoRequest{Commit: a.Head()})) })
	mentions(t, []string{refusal.Message}, "run the undo in "+a.Dir)
	equal(t, "of a task with a home", ok(d.Undo(t.Context(), owner(), board.UndoRequest{Commit: commits[1]}))(t).Branch, "a")
	d.squash("a")
	equal(t, "once squashed", ok(d.Undo(t.Context(), owner(), board.UndoRequest{Commit: commits[0]}))(t).Effect, board.Changed)
	a.sees(id, "open@main")
}

func TestNoSubjectChangesTheBoard(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.branch("a").set("ada", id, "done", "")
	d.squash("a")
	d.Git("revert", "--no-edit", "HEAD")
	d.Git("commit", "-q", "--amend", "-m", "task: note "+id+"\n\nAgent: ada")
	d.sees(id, "open")
}

func TestAHandEditThatLosesIsReportedAndCanBeMadeToCount(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "done", "")
	a := d.branch("a")
	a.Write(fileOf(id), "title: A\nstatus: open\n")
	for _, commit := range []bool{false, true} {
		if commit {
			a.Commit("Reopen")
		}
		a.sees(id, "done@main")
		mentions(t, ok(a.Get(t.Context(), owner(), id))(t).Warnings, "check --fix")
		equalList(t, "problems", placesOf(a.checked(board.CheckRequest{}).Problems), id+".yaml:2 overruled?")
	}
	a.checked(board.CheckRequest{Fix: true})
	d.sees(id, "open@a")

	d.set("bob", id, "in_progress", "")
	a.retype(fileOf(id), "status: open", "status: done")
	equal(t, "fixes past a hold", len(a.checked(board.CheckRequest{Fix: true}).Fixed), 0)
}

func TestWithoutADefaultBranchEveryHeadCounts(t *testing.T) {
	d := newDesk(t)
	d.Git("branch", "-m", "trunk")
	id := d.add("A")
	a, b := d.branch("a"), d.branch("b")
	a.set("ada", id, "in_progress", "")
	d.sees(id, "in_progress ada@a")
	d.set("ada", id, "done", "")
	b.sees(id, "done@trunk")
	filed := d.add("B")
	equal(t, "pulled", b.pull("bob").Item.ID, filed)
}

func TestRevisionChangesWhenOneClaimReplacesAnother(t *testing.T) {
	d := newDesk(t)
	claim := func(path string) string {
		ok(d.Release(t.Context(), as("ada"), nil))(t)
		ok(d.Claim(t.Context(), as("ada"), board.ClaimRequest{Paths: []string{path}, Reason: "work"}))(t)
		return ok(d.Revision(t.Context(), owner()))(t)
	}
	first := claim("a")
	equal(t, "with nothing changed", ok(d.Revision(t.Context(), owner()))(t), first)
	equal(t, "the same", claim("b") == first, false)
}

func TestLetterCaseTellsNoTwoLabelsApart(t *testing.T) {
	d := newDesk(t)
	id := d.file(board.Fields{Title: "A", Labels: []string{"Bug", "bug", "ui"}})
	equalList(t, "filed", d.get(id).Labels, "Bug", "ui")
	res := ok(d.Update(t.Context(), as("ada"), board.UpdateRequest{ID: id, AddLabels: []string{"BUG", "ops"}, RemoveLabels: []string{"UI"}}))(t)
	equalList(t, "changed", res.Item.Labels, "Bug", "ops")
}
