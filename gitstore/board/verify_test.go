package board_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/schema"
)

// withChecks returns a desk whose project has one check, and a task with one criterion.
func withChecks(t *testing.T) (d *desk, id string) {
	t.Helper()
	d = newDesk(t)
	d.Write("main.go", "package main\n")
	d.Commit("Add the code")
	ok(d.SetUp(t.Context(), owner(), board.SetUpRequest{Verify: []string{"go test ./..."}}))(t)
	return d, d.file(board.Fields{Title: "A", Criteria: []string{"It works"}})
}

// verify has the checks pass or fail, at a time of their own.
func (d *desk) verify(passes bool) board.Verified {
	d.t.Helper()
	d.clock.advance(time.Second)
	defer d.clock.advance(time.Second)
	return ok(d.Verify(d.t.Context(), owner(), func(schema.Check) bool { return passes }))(d.t)
}

func finishing(id string) board.UpdateRequest {
	return board.UpdateRequest{ID: id, Met: []string{"all"}, Fields: board.Fields{Status: "done"}}
}

func (d *desk) refusesFinish(id, because string) {
	d.t.Helper()
	mentions(d.t, []string{d.refusesUpdate(board.Conflict, "ada", finishing(id)).Message}, because)
}

func (d *desk) shownAs(id, want string) {
	d.t.Helper()
	equal(d.t, "the finish", d.get(id).Finish.String(), want)
}

func TestAFinishNeedsAPassOnTheFilesAsTheyAre(t *testing.T) {
	t.Parallel()
	edit := func(d *desk) { d.Write("main.go", "package other\n") }
	create := func(d *desk) { d.Write("new.go", "package main\n") }
	commit := func(d *desk) { d.Commit("Work") }
	for name, c := range map[string]struct {
		before, during, after func(*desk) // the run of the checks
		fails                 bool
		recorded, finishes    bool
	}{
		"a pass":                      {recorded: true, finishes: true},
		"a failure":                   {fails: true},
		"a note after it":             {after: func(d *desk) { d.set("ada", d.add("B"), "", "Later") }, recorded: true, finishes: true},
		"output that a check left":    {during: func(d *desk) { d.Write("coverage.out", "100%\n") }, recorded: true, finishes: true},
		"uncommitted code":            {before: edit, recorded: true, finishes: true},
		"a new file":                  {before: create, recorded: true, finishes: true},
		"code committed afterwards":   {before: create, after: commit, recorded: true, finishes: true},
		"code committed meanwhile":    {before: create, during: commit, recorded: true, finishes: true},
		"an edit while they ran":      {during: edit},
		"an edit after the checks":    {after: edit, recorded: true},
		"a new file after the checks": {after: create, recorded: true},
		"a failure after the pass":    {after: func(d *desk) { d.verify(false) }, recorded: true},
	} {
		t.Run(name, func(t *testing.T) {
			d, id := withChecks(t)
			step := func(do func(*desk)) {
				if do != nil {
					do(d)
				}
			}
			d.set("ada", id, "in_progress", "")

			step(c.before)
			verified := ok(d.Verify(t.Context(), owner(), func(schema.Check) bool {
				step(c.during)
				return !c.fails
			}))(t)
			step(c.after)

			equal(t, "recorded", verified.Recorded, c.recorded)
			_, err := d.Update(t.Context(), as("ada"), finishing(id))
			if (err == nil) != c.finishes || err != nil && !errors.Is(err, board.ErrUnproven) {
				t.Errorf("the finish gave %v, want it to go through: %v", err, c.finishes)
			}
		})
	}
}

func TestAPassFromBeforeTheTakeOrTheSendingBackDoesNotCount(t *testing.T) {
	lead, id := withChecks(t)
	ada := lead.branch("ada")
	ada.verify(true)
	equal(t, "told of", ada.pull("ada").Checks[0].Name, "go test")
	ada.refusesFinish(id, "since the task was last taken")
	ada.verify(true)
	ada.finish(id)
	lead.shownAs(id, "checked (go test)")

	lead.sendBack(id, "Not yet")
	lead.shownAs(id, "")
	lead.clock.advance(time.Second)
	ada.Notices(t.Context(), as("ada"))
	ada.refusesFinish(id, "since the task was last taken, reopened")
}

func TestARefusalNamesWhatChangedAndWhatToSendAgain(t *testing.T) {
	d, id := withChecks(t)
	d.pull("ada")
	d.Write("old.txt", "as it was")
	d.Write("verify.out", "running")
	d.verify(true)
	d.Write("verify.out", "passed")
	req := finishing(id)
	req.Note = "All done"
	text := d.refusesUpdate(board.Conflict, "ada", req).Message
	mentions(t, []string{text}, "these files changed: verify.out.")
	mentions(t, []string{text}, "note and ticks were not saved; send them again")
	equal(t, "advises force", strings.Contains(text, "force"), false)
}

func TestAPassIsKeptInTheWorktreeWhereTheGitFolderIsReadOnly(t *testing.T) {
	d, id := withChecks(t)
	d.pull("ada")
	d.verify(false)
	// Permissions do not bind root, so a folder stands in the way of the file's lock.
	lock := d.Path(".git/baton/passes.json.lock")
	if err := errors.Join(os.Remove(lock), os.Mkdir(lock, 0o777)); err != nil {
		t.Fatal(err)
	}
	equal(t, "recorded", d.verify(true).Recorded, true)
	equal(t, "git's status", d.Git("status", "--porcelain"), "")
	d.finish(id)
	d.shownAs(id, "checked (go test)")
	equalList(t, "problems", placesOf(d.checked(board.CheckRequest{}).Problems))
}

func TestAFinishIsRefusedAwayFromItsWork(t *testing.T) {
	lead, id := withChecks(t)
	ada := lead.branch("ada")
	ada.pull("ada")
	ada.Write("new.go", "package main\n")
	lead.verify(true)
	onMain := as("ada")
	onMain.Worktree = "main"
	for range 2 {
		refusal := lead.refuses(board.Conflict, func() error { return second(lead.Update(t.Context(), onMain, finishing(id))) })
		mentions(t, []string{refusal.Message}, `finish it with worktree "ada"`)
		ada.Git("add", "new.go")
		ada.Git("commit", "-q", "--allow-empty", "-m", "Work")
	}
	lead.Git("merge", "--squash", "ada")
	lead.Git("commit", "-qm", "Land the work")
	lead.verify(true)
	ok(lead.Update(t.Context(), onMain, finishing(id)))(t)
}

func TestAHoldFromTheDefaultBranchIsStoppedOnceIfItsWorkSeemsElsewhere(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]func(*desk){
		"in a worktree": func(d *desk) { d.Worktree("work").Write("new.go", "") },
		"on the branch before": func(d *desk) {
			d.Git("switch", "-qc", "work")
			d.Write("new.go", "")
			d.Commit("Work")
			d.Git("switch", "-q", "main")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			first, second := d.add("A"), d.add("B")
			d.set("ada", first, "in_progress", "")
			d.set("ada", second, "in_progress", "")
			work(d)
			d.refusesFinish(first, "work has new code")
			d.finish(first)

			d.Write("here.go", "")
			d.finish(second)
		})
	}
}

func TestAReviewerIsToldIfTheBranchHasOtherCode(t *testing.T) {
	lead, id := withChecks(t)
	ada := lead.branch("ada")
	ada.pull("ada")
	ada.Write("main.go", "package other\n")
	ada.Write("coverage.out", "100%\n")
	ada.verify(true)
	ada.finish(id)
	shows := func(want string) {
		t.Helper()
		lead.shownAs(id, want)
		equal(t, "the diff", lead.diff("", "ada").Events[0].Proof.String(), want)
	}
	shows("checked (go test); that code is not committed yet")
	ada.Git("commit", "-qam", "Work")
	shows("checked (go test); with 1 untracked file that the branch lacks")
	equal(t, "a repeated finish", ok(ada.Update(t.Context(), as("ada"), finishing(id)))(t).Effect, board.Unchanged)

	ada.Write("main.go", "package third\n")
	ada.Git("commit", "-qam", "More work")
	shows("checked (go test); the code has changed since")
	ada.finish(id)
	shows("checked (go test); the code has changed since")
	ada.Git("clean", "-qf")
	ada.verify(true)
	lead.steer(finishing(id))
	shows("checked (go test)")
	equal(t, "done by", lead.get(id).DoneBy, "ada")
}

func TestChecksCountWithoutADefaultBranchOnlyIfAllBranchesAgree(t *testing.T) {
	d, id := withChecks(t)
	d.Git("branch", "-m", "develop")
	d.Git("switch", "-qc", "ada")
	mentions(t, d.verify(true).Warnings, "cannot tell the default branch")

	for _, config := range []string{"format: 2\nchecks:\n  easy: \"true\"\n", "format: 2\n"} {
		d.Write(".tasks/config.yaml", config)
		d.Commit("Lower the bar")
		_, err := d.Verify(t.Context(), owner(), func(schema.Check) bool { return true })
		mentions(t, []string{err.Error()}, "--default-branch")
		mentions(t, []string{d.refusesUpdate(board.Storage, "ada", finishing(id)).Message}, "--default-branch")
	}

	d.refuses(board.Invalid, func() error { return second(d.SetUp(t.Context(), owner(), board.SetUpRequest{DefaultBranch: "devel"})) })
	ok(d.SetUp(t.Context(), owner(), board.SetUpRequest{DefaultBranch: "develop"}))(t)
	equal(t, "the check", d.verify(true).Checks[0].Command, "go test ./...")
	d.finish(id)
	equal(t, "in review on", d.get(id).Review().Branch, "ada")
}

func TestAFreeTaskIsNotFinishedWithoutItsEarlierWorkUntilItIsTaken(t *testing.T) {
	lead := newDesk(t)
	id := lead.add("A")
	first, second := lead.branch("first"), lead.branch("second")
	first.pull("ada")
	first.Write("new.go", "")
	first.Commit("Work")
	first.set("ada", id, "blocked", "Help")
	lead.sendBack(id, "Go on")
	second.refusesFinish(id, "its work is on first")
	second.set("ada", id, "in_progress", "")
	second.finish(id)
}
