package machinetest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/gitstore/gittest"
)

func TestStatesAreShared(t *testing.T) {
	tm := newTeam(t, 3)
	a, b := tm.machine("a"), tm.machine("b")
	refs := a.Git("for-each-ref", "--format=%(refname)")
	equal(t, "a's task", a.pull("ada"), "t001")
	equal(t, "b's task", b.pull("ada"), "t002")
	equal(t, "t001 at b", b.state("t001"), "in_progress ada, work-a at a")

	// One name on two machines is two holders.
	for _, status := range []string{"in_progress", "done"} {
		refused(t, b.try("ada", "t001", status, false), board.Held, "held by ada on work-a at a")
	}
	var agents []string
	for _, agent := range must(b.Status(t.Context(), as("ada")))(t).Agents {
		agents = append(agents, fmt.Sprint(agent.Name, "/", agent.Machine, "/", agent.Branch, agent.Holding))
	}
	equal(t, "agents", fmt.Sprint(agents), "[ada//work-b[t002] ada/a/work-a[t001]]")

	a.set("ada", "t001", "open", "The obvious fix fails.")
	pulled := must(b.Pull(t.Context(), as("bob"), board.PullRequest{}))(t).Item
	equal(t, "task handed back", pulled.ID, "t001")
	equal(t, "its note", pulled.Notes[0].Text, "The obvious fix fails.")

	b.set("bob", "t001", "blocked", "Needs a key.")
	b.set("ada", "t002", "done", "")
	a.sync("ada")
	equal(t, "t001 at a", a.state("t001"), "blocked bob, work-b at b")
	equal(t, "t002 at a", a.state("t002"), "done, work-b at b")
	equal(t, "losses", a.lost("ada")+b.lost("ada")+b.lost("bob"), "")
	contains(t, a.Notices(t.Context(), as(board.Human)).Inbox[0].Text, "t001 is blocked")

	equal(t, "a's refs", a.Git("for-each-ref", "--format=%(refname)"), refs)
	equal(t, "a's unreachable objects", a.Git("fsck", "--unreachable"), "")
	equal(t, "commits on the ref", tm.Git("rev-list", "--count", "refs/baton/live"), "1")
}

func TestHoldThatCameByAMergeStaysItsMachines(t *testing.T) {
	tm := newTeam(t, 1)
	a := tm.machine("a")
	a.pull("ada")
	a.Git("push", "-q", "origin", "HEAD:main")
	refused(t, tm.machine("b").try("ada", "t001", "done", false), board.Held, "work-a at a")
}

func TestUncontendedTakeIsOnePushAndReadsAreNone(t *testing.T) {
	tm := newTeam(t, 2)
	a := tm.machine("a")
	a.pull("ada")
	pushes, fetches := tm.Pushes.Load(), tm.Fetches.Load()
	a.pull("ada")
	a.set("ada", "t001", "", "A note.")
	a.state("t001")
	must(a.Status(t.Context(), as("ada")))(t)
	a.lost("ada")
	equal(t, "pushes", tm.Pushes.Load()-pushes, 1)
	equal(t, "fetches", tm.Fetches.Load()-fetches, 0)
}

func TestOnlyTheDefaultBranchTurnsSharingOn(t *testing.T) {
	t.Parallel()
	tm := serve(t, gittest.New(t), 3, "")
	a, b := tm.machine("a"), tm.machine("b")
	_, err := a.SetUp(t.Context(), as(board.Human), board.SetUpRequest{Remote: tm.URL})
	refused(t, err, board.Invalid, "no remote named")
	must(a.SetUp(t.Context(), as(board.Human), board.SetUpRequest{Remote: "origin"}))(t)
	a.pull("ada")
	equal(t, "pushes", tm.Pushes.Load(), 0)

	// A hold from before is published, and a fetch is enough for the other clone.
	b.Git("switch", "-q", "main")
	b.set("bob", "t002", "in_progress", "")
	must(b.SetUp(t.Context(), as(board.Human), board.SetUpRequest{Remote: "origin"}))(t)
	b.sync("bob")
	equal(t, "t002's machine", tm.document().Tasks["t002"].Machine, "b")
	b.Git("push", "-q", "origin", "main")
	a.Git("fetch", "-q")
	equal(t, "a's next task", a.pull("bob"), "t003")
	refused(t, a.try("bob", "t002", "done", false), board.Held, "main at b")
}

func TestLeadReleasesAFinishAndForcesAHold(t *testing.T) {
	tm := newTeam(t, 2)
	a, b := tm.machine("a"), tm.machine("b")
	a.set("ada", a.pull("ada"), "done", "")
	a.pull("ada")
	equal(t, "the lead's claim", b.claim("lea", ".tasks/lead"), nil)

	b.set("lea", "t001", "open", "Never merged.")
	equal(t, "released task", a.pull("bob"), "t001")
	refused(t, a.claim("lea", ".tasks/lead"), board.Conflict, "lea")
	equal(t, "lead", refused(t, a.try("lea", "t002", "in_progress", true), board.Held, "only the lead").Lead, "lea")
	refused(t, b.try("eve", "t002", "in_progress", true), board.Held, "only the lead")
	equal(t, "the lead's force", b.try("lea", "t002", "in_progress", true), nil)

	// The old holder's clone does not know yet, and commits its finish.
	contains(t, strings.Join(a.set("ada", "t002", "done", "").Warnings, "\n"), "held by lea at b")
	equal(t, "ada's losses", a.lost("ada"), "t002 to lea")
	equal(t, "holder", tm.document().Tasks["t002"].Owner, "lea")
	refused(t, a.try("ada", "t002", "in_progress", false), board.Held, "lea")
}

func TestDeletingFreesTasks(t *testing.T) {
	tm := newTeam(t, 3)
	a, b := tm.machine("a"), tm.machine("b")
	a.set("ada", a.pull("ada"), "done", "")
	a.pull("ada")
	a.pull("bob")
	_, err := b.Delete(t.Context(), as("eve"), board.DeleteRequest{IDs: []string{"t003"}})
	refused(t, err, board.Held, "bob")
	must(b.Delete(t.Context(), as("eve"), board.DeleteRequest{IDs: []string{"t003"}, Force: true}))(t)

	// Leaving a branch frees nothing; deleting it does.
	a.Git("switch", "-q", "main")
	a.sync("ada")
	equal(t, "bob's losses", a.lost("bob"), "t003 to eve")
	equal(t, "task for b", b.pull("eve"), "")
	a.Git("branch", "-q", "-D", "work-a")
	a.sync("ada")
	equal(t, "ada's losses", a.lost("ada"), "t002")
	equal(t, "tasks for b", b.pull("eve")+b.pull("eve"), "t001t002")
}

func TestClaimsAreShared(t *testing.T) {
	tm := newTeam(t, 0)
	a, b := tm.machine("a"), tm.machine("b")
	equal(t, "a's claim", a.claim("ada", "src/"), nil)
	equal(t, "machine", refused(t, b.claim("ada", "docs", "src/x.go"), board.Conflict, "ada").Conflicts[0].Machine, "a")
	equal(t, "released at b", len(must(b.Release(t.Context(), as("ada"), nil))(t)), 0)
	must(a.Release(t.Context(), as("ada"), nil))(t)
	equal(t, "b's claim", b.claim("bob", "src/x.go"), nil)

	// Calls extend a claim on the remote too; silence ends it.
	tm.pass(6 * time.Minute)
	b.sync("bob")
	tm.pass(6 * time.Minute)
	refused(t, a.claim("ada", "src"), board.Conflict, "bob")
	b.cutOff()
	b.lost("bob")
	tm.pass(6 * time.Minute)
	refused(t, b.claim("bob", "docs"), board.Busy, "cannot be reached")
	equal(t, "bob's losses", b.lost("bob"), "src/x.go")
	tm.pass(6 * time.Minute)
	equal(t, "a's claim", a.claim("ada", "src"), nil)
}

func TestMessagesAreShared(t *testing.T) {
	tm := newTeam(t, 0)
	a, b := tm.machine("a"), tm.machine("b")
	send := func(m *machine, req board.SendRequest) board.Sent {
		return must(m.Send(t.Context(), as("ada"), req))(t)
	}
	inbox := func(m *machine) (text string) {
		m.sync("ada")
		for _, message := range m.Notices(t.Context(), as("ada")).Inbox {
			text += message.Machine + ": " + message.Text
		}
		return text
	}
	first := send(a, board.SendRequest{To: "*", Text: "Hello."})
	equal(t, "b's inbox", inbox(b), "a: Hello.")
	reconnect := b.cutOff()
	contains(t, send(b, board.SendRequest{To: "*", Text: "Late.", ReplyTo: first.Message.ID}).Warnings[0], "later")
	reconnect()
	equal(t, "b's inbox", inbox(b), "")
	equal(t, "a's inbox", inbox(a), "b: Late.")

	tm.pass(25 * time.Hour)
	a.sync("ada")
	equal(t, "messages kept", len(tm.document().Messages), 0)
}

func TestUndoIsShared(t *testing.T) {
	tm := newTeam(t, 1)
	a := tm.machine("a")
	a.set("ada", a.pull("ada"), "done", "")
	for _, step := range []struct {
		dryRun bool
		want   string
	}{{true, "done"}, {false, "in_progress"}} {
		must(a.Undo(t.Context(), as("ada"), board.UndoRequest{DryRun: step.dryRun}))(t)
		equal(t, "status on the remote", string(tm.document().Tasks["t001"].Status), step.want)
	}
}

func TestServerRenewsAndRefreshesInTheBackground(t *testing.T) {
	tm := newTeam(t, 1)
	a, b := tm.open(tm.clone("a"), true), tm.open(tm.clone("b"), true)
	a.pull("ada")
	eventually(t, "b sees the hold", func() bool { return b.state("t001") == "in_progress ada, work-a at a" })
	taken := tm.document().Tasks["t001"].Renewed
	tm.pass(25 * time.Minute)
	eventually(t, "the hold is renewed", func() bool {
		must(a.Get(t.Context(), as("ada"), "t001"))(t)
		return tm.document().Tasks["t001"].Renewed.Sub(taken) >= 25*time.Minute
	})
}

func TestWaitingPullPollsGently(t *testing.T) {
	tm := newTeam(t, 1)
	a, b := tm.machine("a"), tm.machine("b")
	a.pull("ada")
	fetches := tm.Fetches.Load()
	// It looks at its own clone several times in this wait, which is shorter than the pause between two fetches.
	res, err := b.Pull(t.Context(), as("bob"), board.PullRequest{Wait: 300 * time.Millisecond})
	if n := tm.Fetches.Load() - fetches; err != nil || res.Item != nil || n > 1 {
		t.Errorf("%d fetches, want 1; the pull gave %v and %v", n, res.Item, err)
	}
	got := make(chan board.Pulled)
	go func() {
		res, err := b.Pull(t.Context(), as("bob"), board.PullRequest{Wait: board.MaxWait})
		if err != nil {
			t.Error(err)
		}
		got <- res
	}()
	a.set("ada", "t001", "open", "")
	equal(t, "a task came", (<-got).Item != nil, true)
}

func TestLandedEntriesAreDroppedWithoutReopening(t *testing.T) {
	const tasks = 66
	tm := newTeam(t, tasks+2)
	tm.Git("branch", "feature", "main")
	a, stale, shallow := tm.machine("a"), tm.machine("b"), tm.machine("c", "--depth=1", "--branch=feature")
	a.pull("ada")
	for i := 1; i <= tasks; i++ {
		if i == 2 { // without a remote to try, these are quick
			a.Git("config", "--rename-section", "remote.origin", "remote.away")
		}
		a.set("ada", fmt.Sprintf("t%03d", i), "done", strings.Repeat("𝄞", 1000))
	}
	a.Git("config", "--rename-section", "remote.away", "remote.origin")
	a.sync("ada")
	equal(t, "entries before landing", len(tm.document().Tasks), tasks)
	equal(t, "the oldest note", tm.document().Tasks["t001"].Note.Text, "")
	equal(t, "bytes of the next note", len(tm.document().Tasks["t002"].Note.Text), 4000)
	a.Git("push", "-q", "origin", "HEAD:main")
	a.sync("ada")
	equal(t, "entries after landing", len(tm.document().Tasks), 0)

	equal(t, "the stale clone's task", stale.pull("bob"), "t067")
	equal(t, "the shallow clone's task", shallow.pull("cy"), "t068")
}

func TestARecoveredFinishStandsOnTheRemote(t *testing.T) {
	tm := newTeam(t, 1)
	a := tm.machine("a")
	a.set("ada", "t001", "done", "")
	a.Git("reset", "-q", "--hard", "HEAD~")
	a.sync("ada")
	equal(t, "after the reset", string(tm.document().Tasks["t001"].Status), "open")
	must(a.Recover(t.Context(), as(board.Human), board.RecoverRequest{All: true}))(t)
	equal(t, "here", a.state("t001"), "done")
	equal(t, "tasks handed out", a.pull("bob")+tm.machine("b").pull("bob"), "")
}

func TestEveryWorktreePublishesTheSame(t *testing.T) {
	tm := newTeam(t, 2)
	a := tm.machine("a")
	other := tm.open(a.Worktree("other"), false)
	a.pull("ada")
	a.set("ada", "t002", "done", "Finished.")
	want := fmt.Sprint(tm.document().Tasks)
	must(other.Delete(t.Context(), as("ada"), board.DeleteRequest{IDs: []string{"t002"}}))(t)
	other.Write(".tasks/t001.yaml", "title: Task 1\nstatus: done\nsince: 2999-01-01T00:00:00Z\n")
	for _, m := range []*machine{other, a} {
		m.sync("ada")
		equal(t, "the document", fmt.Sprint(tm.document().Tasks), want)
	}
}

func TestAHoldThatGitDropsIsFreedForOtherMachines(t *testing.T) {
	tm := newTeam(t, 2)
	a := tm.machine("a")
	a.pull("ada")
	a.Git("reset", "-q", "--hard", "HEAD~")
	equal(t, "ada's losses", a.lost("ada"), "t001")
	a.set("ada", "t002", "", "Any write publishes it.")
	equal(t, "b's task", tm.machine("b").pull("bob"), "t001")
}
