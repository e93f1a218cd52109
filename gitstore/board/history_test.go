package board_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/gittest"
)

// told is each event in a few words: action, title, who, and what changed.
func told(events []board.Event) []string {
	var lines []string
	for _, ev := range events {
		line := string(ev.Action) + " " + ev.Title
		if ev.By != "" {
			line += " by " + ev.By
		}
		for _, c := range ev.Changes {
			line += fmt.Sprintf(" %s:%s>%s", c.Field, c.Old, c.New)
		}
		for _, n := range ev.Notes {
			line += " +" + n.Text
		}
		for _, n := range ev.NotesRemoved {
			line += " -" + n.Text
		}
		lines = append(lines, line)
	}
	return lines
}

func (d *desk) past(id string) board.HistoryPage {
	d.t.Helper()
	return ok(d.History(d.t.Context(), owner(), board.HistoryRequest{ID: id}))(d.t)
}

func (d *desk) amend(id string, f board.Fields) string {
	d.t.Helper()
	return ok(d.try("lead", id, f))(d.t).Commit
}

func (d *desk) retype(file, old, new string) {
	d.t.Helper()
	text := d.Read(file)
	if !strings.Contains(text, old) {
		d.t.Fatalf("%s does not have %q:\n%s", file, old, text)
	}
	d.Write(file, strings.Replace(text, old, new, 1))
}

func fileOf(id string) string { return ".tasks/" + id + ".yaml" }

func (d *desk) shallowClone(depth string) *desk {
	d.t.Helper()
	clone := gittest.New(d.t)
	clone.Git("fetch", "-q", "--depth", depth, "file://"+filepath.ToSlash(d.Dir), "HEAD")
	clone.Git("reset", "-q", "--hard", "FETCH_HEAD")
	return openDesk(d.t, clone, d.clock)
}

func TestHistoryFollowsATaskThroughTheTrash(t *testing.T) {
	d := newDesk(t)
	equalList(t, "before any task", told(d.past("").Events))
	id := d.file(board.Fields{Title: "A", Priority: "high"})
	d.add("B")
	d.set("ada", id, "in_progress", "")
	d.set("ada", id, "", "Halfway.")
	d.set("ada", id, "open", "")
	deletion := ok(d.Delete(t.Context(), as("bob"), board.DeleteRequest{IDs: []string{id}, Reason: "Not needed"}))(t)
	ok(d.Restore(t.Context(), owner(), board.RestoreRequest{IDs: []string{id}}))(t)
	d.set("bob", id, "done", "")

	events := d.past(id).Events
	equalList(t, "events", told(events),
		"finished A by bob status:open>done done_by:>bob", "restored A by Test", "deleted A by bob",
		"released A by ada status:in_progress>open owner:ada>", "noted A by ada +Halfway.",
		"taken A by ada status:open>in_progress owner:>ada", "filed A by lead priority:>high")
	equal(t, "deletion", events[2].Commit+events[2].DeletionID+events[2].Reason, deletion.Commit+deletion.DeletionID+"Not needed")
	equal(t, "time", fmt.Sprint(events[0].At.Unix()), d.Git("log", "-1", "--format=%at"))
	equal(t, "whole board", len(d.past("").Events), 8)
}

func TestHistoryTellsWhatHappenedInTheTrash(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.remove(id)
	d.retype(".tasks/trash/"+id+".yaml", "title: A", "title: A2")
	d.Commit("Retitle")
	want := []string{"restored A2 by Test", "edited A2 by Test title:A>A2", "deleted A by lead", "filed A by lead"}
	equalList(t, "in the trash", told(d.past(id).Events), want[1:]...)
	ok(d.Restore(t.Context(), owner(), board.RestoreRequest{IDs: []string{id}}))(t)
	equalList(t, "restored", told(d.past(id).Events), want...)
}

func TestHistoryReadsHandEditsFromTheFiles(t *testing.T) {
	d := newDesk(t)
	const id = "fix [it]*"
	if os.PathSeparator != '/' {
		t.Skip("the name is not allowed here")
	}
	d.Write(".tasks/fix i.yaml", "title: Matched by the name as a pattern\n")
	d.Write(".tasks/"+id+".yml", "title: Fix\nnotes: [One]\n")
	d.Commit("task: finish something else")
	d.Write(".tasks/"+id+".yml", "title: Fix it\nnotes: [Two]\n")
	d.Commit("Edit")
	d.Write(".tasks/"+id+".yml", "# Only a comment\ntitle: Fix it\nnotes: [Two]\n")
	d.Commit("Comment")
	d.Write(".tasks/"+id+".yml", "title: [\n")
	d.Commit("Break")
	equal(t, "while unreadable", d.past(id).Events[0].Action, "broken")
	d.Write(".tasks/"+id+".yml", "title: Fix it\n")
	d.Commit("Mend")
	want := []string{"mended Fix it by Test", "broken Fix it by Test", "edited Fix it by Test title:Fix>Fix it +Two -One", "filed Fix by Test +One"}

	d.Git("--literal-pathspecs", "rm", "-q", ".tasks/"+id+".yml")
	d.Write(".tasks/web/deep/"+id+".yaml", "title: Fix it\n")
	d.Commit("Move")
	equalList(t, "moved", told(d.past(id).Events), want...)
	d.Git("rm", "-q", ".tasks/fix i.yaml")
	d.Commit("Remove")
	equal(t, "removed", d.past("fix i").Events[0].Action, "removed")

	d.Write(".tasks/new.yaml", "title: New\n")
	mentions(t, d.past("new").Warnings, "not committed yet")
	d.set("ada", "new", "", "Seen.")
	equalList(t, "committed by an agent", told(d.past("new").Events), "noted New by ada +Seen.", "filed New by Test")
	for _, id := range []string{"nothing", "../README", "--all"} {
		d.refuses(board.NotFound, func() error { return second(d.History(t.Context(), owner(), board.HistoryRequest{ID: id})) })
	}
}

func TestHistoryTellsEachChangeOnceThroughMergesAndSquashes(t *testing.T) {
	d := newDesk(t)
	id := d.file(board.Fields{Title: "A", Description: strings.Repeat("A line.\n", 9)})
	side := d.branch("side")
	side.set("ada", id, "", "One.")
	side.set("ada", id, "", "Two.")
	side.add("B")
	mentions(t, d.past(id).Warnings, "side")
	d.retype(fileOf(id), "title: A", "title: A2")
	d.Commit("Retitle")
	d.Git("merge", "-q", "--no-commit", "side")
	d.retype(fileOf(id), "status: open", "status: open\npriority: low")
	d.Commit("Merge, and change more")

	got := told(d.past("").Events)
	equal(t, "newest", got[0], "merged A2 by Test priority:medium>low")
	equal(t, "oldest", got[len(got)-1][:7], "filed A")
	equalList(t, "between", slices.Sorted(slices.Values(got[1:len(got)-1])),
		"edited A2 by Test title:A>A2", "filed B by lead", "noted A by ada +One.", "noted A by ada +Two.")

	work := d.branch("work")
	work.set("bob", id, "in_progress", "")
	work.set("bob", id, "done", "Shipped.")
	d.Git("merge", "-q", "--squash", "work")
	d.Commit("Ship (#1)")
	equal(t, "squash", told(d.past(id).Events)[0], "finished A2 by bob status:open>done done_by:>bob +Shipped.")
}

func TestHistoryPagesShowEachEventOnceWhileOthersWrite(t *testing.T) {
	d := newDesk(t)
	// More commits than one batch of git's, with a commit of several tasks among them.
	script := ""
	for i := range 150 {
		script += "commit refs/heads/main\ncommitter T <t@example.com> 1700000000 +0000\ndata 0\n"
		if i == 0 {
			script += "from " + d.Head() + "\n"
		}
		for k := range 1 + i%3 {
			script += fmt.Sprintf("M 644 inline .tasks/t%d.yaml\ndata <<END\ntitle: T%d\nEND\n", k, i)
		}
	}
	d.importCommits(script)
	for id, count := range map[string]int{"": 300, "t2": 50} {
		var paged []board.Event
		all := d.past(id).Events
		for req := (board.HistoryRequest{ID: id, Limit: 23}); ; {
			page := ok(d.History(t.Context(), owner(), req))(t)
			paged = append(paged, page.Events...)
			if req.Cursor = page.Next; page.Next == "" {
				break
			}
			d.set("ada", "t2", "", fmt.Sprint("Meanwhile ", id, len(paged)))
		}
		equalList(t, "pages of "+id, told(paged), told(all)...)
		equal(t, "events of "+id, len(slices.DeleteFunc(all, func(ev board.Event) bool { return ev.By == "ada" })), count)
	}
	first := ok(d.History(t.Context(), owner(), board.HistoryRequest{ID: "t1", Limit: 5}))(t)
	rest := ok(d.History(t.Context(), owner(), board.HistoryRequest{ID: "t1", Limit: 3, Cursor: first.CursorAfter(1)}))(t)
	equalList(t, "after a part of the page", told(rest.Events), told(first.Events[2:])...)
	for _, req := range []board.HistoryRequest{{ID: "t0", Cursor: first.Next}, {Cursor: "junk"}, {Limit: -1}} {
		d.refuses(board.Invalid, func() error { return second(d.History(t.Context(), owner(), req)) })
	}
}

func TestAShallowCloneSaysThatItsHistoryIsCut(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "", "One.")
	d.set("ada", id, "", "Two.")
	clone := d.shallowClone("2")
	page := clone.past(id)
	equalList(t, "events", told(page.Events), "noted A by ada +Two.")
	mentions(t, page.Warnings, "history is cut")
	mentions(t, ok(clone.Recover(t.Context(), owner(), board.RecoverRequest{}))(t).Warnings, "history is cut")
	for _, commit := range []string{"HEAD~1", "HEAD~2"} {
		mentions(t, []string{clone.refusesUndo(board.NotFound, board.UndoRequest{Commit: commit}).Message}, "history is cut")
	}
}

func TestThePastShowsACapabilityHolderItsProjectOnly(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/config.yaml", "projects: [web, secret]\n")
	d.Write(".tasks/secret1.yaml", "title: Secret plan\nproject: secret\n")
	d.Write(".tasks/secret2.yaml", "title: Secret loss\n")
	d.Write(".tasks/secret3.yaml", "title: [Secret\n")
	d.Write(".tasks/moved.yaml", "title: Secret name\nproject: secret\n")
	d.Write(".tasks/page.yaml", "title: Page\nproject: web\n")
	d.Commit("Secret start")
	d.retype(".tasks/page.yaml", "project", "priority: high\ndepends_on: [secret1]\nparent: secret1\nproject")
	d.retype(".tasks/secret1.yaml", "project", "depends_on: [secret9]\nproject")
	d.Write(".tasks/moved.yaml", "title: Public name\nproject: web\n")
	d.Git("rm", "-q", ".tasks/secret2.yaml")
	d.Commit("Secret work")

	call := board.Call{Caller: access.Caller{Scopes: access.Read | access.Write, Project: "web"}, Agent: "ada", Prefixes: true}
	page := ok(d.History(t.Context(), call, board.HistoryRequest{}))(t)
	equalList(t, "history", told(page.Events), "filed Public name by Test project:>web", "edited Page by Test priority:medium>high", "filed Page by Test project:>web")
	answers := []any{
		page,
		ok(d.Diff(t.Context(), call, board.DiffRequest{Base: "HEAD~2"}))(t),
		ok(d.ListAt(t.Context(), call, "HEAD~1", board.ListRequest{}))(t),
		ok(d.Board.Check(t.Context(), call, board.CheckRequest{}))(t),
		ok(d.Recover(t.Context(), call, board.RecoverRequest{}))(t),
		ok(d.Undo(t.Context(), call, board.UndoRequest{Commit: "HEAD"}))(t),
	}
	if text := string(ok(json.Marshal(answers))(t)); strings.Contains(strings.ToLower(text), "secret") {
		t.Errorf("another project shows in %s", text)
	}
	equal(t, "files that the undo changed", d.Git("show", "--format=", "--name-only", "--diff-filter=MD", "--", ":!.tasks/config.yaml"), ".tasks/page.yaml")
	equalList(t, "hidden links", d.get("page").DependsOn, "secret1")
	for _, id := range []string{"secret1", "secret2", "secret3", "secr"} {
		d.refuses(board.NotFound, func() error { return second(d.History(t.Context(), call, board.HistoryRequest{ID: id})) })
	}

	d.refuses(board.Forbidden, func() error { return second(d.Undo(t.Context(), as("bob"), board.UndoRequest{Commit: "HEAD"})) })
	call.Caller.Scopes = access.Read
	d.refuses(board.Forbidden, func() error { return second(d.Undo(t.Context(), call, board.UndoRequest{})) })
	d.refuses(board.Forbidden, func() error { return second(d.Recover(t.Context(), call, board.RecoverRequest{All: true})) })
	d.refuses(board.Forbidden, func() error { return second(d.Board.Check(t.Context(), call, board.CheckRequest{Fix: true})) })
}

func TestARevisionIsNeverAnOption(t *testing.T) {
	d := newDesk(t)
	d.add("A")
	for _, rev := range []string{"--output=written", "--all", "-1", "^HEAD", "HEAD~1..HEAD", "HEAD:README.md", "HEAD^{tree}", "HEAD\n--all", "HEAD\x00", "nothing"} {
		d.refuses(board.NotFound, func() error { return second(d.ListAt(t.Context(), owner(), rev, board.ListRequest{})) })
		d.refuses(board.NotFound, func() error { return second(d.Diff(t.Context(), owner(), board.DiffRequest{Base: rev})) })
		if !strings.Contains(rev, "..") { // undo takes a range
			d.refusesUndo(board.NotFound, board.UndoRequest{Commit: rev})
		}
		d.refusesUndo(board.NotFound, board.UndoRequest{Commit: "HEAD~1.." + rev})
	}
}

func TestListAtShowsTheBoardOfARevision(t *testing.T) {
	d := newDesk(t)
	a, b := d.add("A"), d.add("B")
	d.Git("tag", "-a", "-m", "One", "v1")
	d.set("ada", a, "done", "")
	d.remove(b)
	d.branch("side").add("Elsewhere")
	at := func(rev, status string) (titles []string) {
		for _, it := range ok(d.ListAt(t.Context(), owner(), rev, board.ListRequest{Filter: board.Filter{Status: status}}))(t).Items {
			titles = append(titles, it.Title)
		}
		return titles
	}
	equalList(t, "at a tag", at("v1", "ready"), "A", "B")
	equalList(t, "by message", at(":/task: finish", ""), "B")
	equalList(t, "deleted", at("HEAD", "deleted"), "B")
	equalList(t, "before the board", at("v1~2", "all"))
	equalList(t, "now", d.titles(board.Filter{}), "Elsewhere")
}

// importCommits makes many commits at once, and checks them out.
func (d *desk) importCommits(script string) {
	d.t.Helper()
	d.FastImport(script)
	d.Git("reset", "-q", "--hard")
}
