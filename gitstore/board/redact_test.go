package board_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/board/internal/boardtest"
	"baton/gitstore/importer"
	"baton/schema"
)

const secret = "correct horse battery"

// filesWithSecret lists those below a folder.
func filesWithSecret(t *testing.T, dir string) (found []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) {
			found = append(found, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func (d *desk) redact(text string) board.Redacted {
	d.t.Helper()
	return ok(d.Redact(d.t.Context(), owner(), text))(d.t)
}

func TestNoMessageHoldsANoteAReasonOrAMemory(t *testing.T) {
	d := newDesk(t)
	id := d.file(board.Fields{Title: "A", Note: secret, Description: secret})
	d.set("ada", id, "blocked", secret)
	d.set("ada", id, "", secret+" again")
	memory := ok(d.Remember(t.Context(), owner(), board.RememberRequest{Content: secret}))(t).Memory.ID
	d.undo(board.UndoRequest{Commit: ok(d.Delete(t.Context(), owner(), board.DeleteRequest{IDs: []string{id, memory}, Reason: secret}))(t).Commit})
	equal(t, "commits that tell it", d.Git("log", "--format=%B", "--grep", "horse"), "")
}

func TestGitCanTakeANoteOut(t *testing.T) {
	for name, remove := range map[string]func(d *desk, commit string){
		"a revert": func(d *desk, commit string) { d.Git("revert", "--no-edit", commit) },
		"a rebase": func(d *desk, commit string) { d.Git("rebase", "-q", "--onto", commit+"^", commit) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			id := d.add("A")
			d.set("ada", id, "", "Before")
			leak := d.set("ada", id, "", secret).Commit
			d.set("ada", id, "", "After")
			boardtest.UseDriver(d.Repo)
			remove(d, leak)
			equalList(t, "notes", noteTexts(d.get(id)), "Before", "After")
		})
	}
}

func TestRedactLeavesTheTextInNoFileOfBatons(t *testing.T) {
	d := newDesk(t)
	plan := make([]board.Planned, 20) // enough for the cache to be saved
	for i := range plan {
		plan[i].Title = fmt.Sprint("Task ", i)
	}
	ok(d.Plan(t.Context(), owner(), board.PlanRequest{Tasks: plan}))(t)
	blocked, gone := d.add("Blocked"), d.file(board.Fields{Title: "Use " + secret})
	leak := d.set("ada", blocked, "blocked", "The password "+secret+" is refused").Commit
	ok(d.Remember(t.Context(), owner(), board.RememberRequest{Content: "Log in with " + secret}))(t)
	ok(d.Delete(t.Context(), owner(), board.DeleteRequest{IDs: []string{gone}, Reason: "It had " + secret}))(t)
	ok(d.Claim(t.Context(), as("ada"), board.ClaimRequest{Paths: []string{"a"}, Reason: secret}))(t)
	d.Write(".tasks/draft.yaml", "title: Never committed, with "+secret+"\n")
	server := ok(board.Open(d.Dir, board.Options{Watch: true}))(t)
	ok(server.List(t.Context(), owner(), board.ListRequest{}))(t)
	equal(t, "Baton's own files with it before", len(filesWithSecret(t, d.Path(".git/baton"))) >= 3, true)

	res := d.redact(secret + "\n")
	equal(t, "closing a server that still holds it", server.Close(), nil)
	equalList(t, "files with it", append(filesWithSecret(t, d.Path(".tasks")), filesWithSecret(t, d.Path(".git/baton"))...))
	equal(t, "files that changed", len(res.Files), 5)
	equal(t, "what is not committed", d.Git("status", "--short"), "?? .tasks/draft.yaml")
	equal(t, "the reason", d.get(blocked).Reason, "The password (redacted 21 bytes) is refused")
	equal(t, "commits that hold it", len(res.Commits), 4)
	mentions(t, res.Commits, leak)
	equalList(t, "branches", res.Branches)
	if story := string(ok(json.Marshal(ok(d.Diff(t.Context(), owner(), board.DiffRequest{Base: "HEAD^"}))(t)))(t)); strings.Contains(story, secret) || !strings.Contains(story, "redacted") {
		t.Errorf("the diff says %s", story)
	}
	equal(t, "a second time", d.redact(secret).Effect, board.Unchanged)
	d.refuses(board.Invalid, func() error { return second(d.Redact(t.Context(), owner(), "a")) })
	d.refuses(board.Forbidden, func() error { return second(d.Redact(t.Context(), as("ada"), secret)) })
}

func TestOlderBranchesDoNotBringARedactedTextBack(t *testing.T) {
	d := newDesk(t)
	a, b := d.add("A"), d.add("B")
	d.set("ada", a, "", "Log in with "+secret)
	old := d.branch("old")
	old.set("bob", a, "", "Is "+secret+" still good?")
	old.set("bob", b, "blocked", secret+" is refused")

	equalList(t, "branches that still have it", d.redact(secret).Branches, "old")
	for _, at := range []*desk{d, old} {
		equalList(t, "notes", noteTexts(at.get(a)), "Log in with (redacted 21 bytes)", "Is (redacted 21 bytes) still good?")
		equal(t, "reason", at.get(b).Reason, "(redacted 21 bytes) is refused")
	}
	boardtest.UseDriver(d.Repo)
	d.Git("merge", "-q", "--no-edit", "old")
	equalList(t, "files with it", filesWithSecret(t, d.Path(".tasks")))
	equal(t, "notes after the merge", len(d.get(a).Notes), 2)
	equal(t, "status", d.get(b).Status, schema.Blocked)
}

func TestACredentialIsRefusedUnlessAPersonAllowsIt(t *testing.T) {
	d := newDesk(t)
	token, id, ctx := "ghp_"+strings.Repeat("aB3", 12), d.add("A"), t.Context()
	unproven := d.file(board.Fields{Title: "B", Criteria: []string{"Fast"}})
	person, agent := owner(), owner()
	person.AllowSecret, agent.AllowSecret, agent.Agent = true, true, "ada"
	for name, write := range map[string]func(board.Call) error{
		"the title": func(call board.Call) error {
			return second(d.Create(ctx, call, board.CreateRequest{Fields: board.Fields{Title: token}, Force: true}))
		},
		`task "1" of the plan`: func(call board.Call) error {
			return second(d.Plan(ctx, call, board.PlanRequest{Tasks: []board.Planned{{Fields: board.Fields{Title: "B", Description: token}}}}))
		},
		"the note": func(call board.Call) error {
			return second(d.Update(ctx, call, board.UpdateRequest{ID: unproven, Fields: board.Fields{Status: "done", Note: token}, Force: true}))
		},
		"the content": func(call board.Call) error {
			return second(d.Remember(ctx, call, board.RememberRequest{Content: token}))
		},
		"the text": func(call board.Call) error {
			return second(d.Send(ctx, call, board.SendRequest{To: "human", Text: token}))
		},
		"line 7 (ENG-12)": func(call board.Call) error {
			item := &importer.Incoming{OldID: "ENG-12", Where: "line 7", Task: schema.Task{Title: "C", Description: token}}
			return second(d.Import(ctx, call, board.ImportRequest{List: importer.List{Format: "test", Tasks: []*importer.Incoming{item}}}))
		},
	} {
		message := d.refuses(board.Invalid, func() error { return write(owner()) }).Message
		if !strings.HasPrefix(message, name) || !strings.Contains(message, "a GitHub token") || strings.Contains(message, token) {
			t.Errorf("%s: %s", name, message)
		}
		d.refuses(board.Forbidden, func() error { return write(agent) })
		equal(t, name+", allowed", write(person), nil)
	}
	d.set("ada", unproven, "open", "A task that has one takes further notes")
	d.refuses(board.Conflict, func() error {
		return second(d.Update(ctx, person, board.UpdateRequest{ID: unproven, Fields: board.Fields{Status: "done"}}))
	})
	d.refuses(board.Invalid, func() error {
		return second(d.Delete(ctx, owner(), board.DeleteRequest{IDs: []string{id}, Reason: token, Force: true}))
	})

	d.Write(".tasks/typed.yaml", "title: "+token+"\n")
	mentions(t, []string{d.refusesUpdate(board.Conflict, "ada", board.UpdateRequest{ID: "typed", Fields: board.Fields{Note: "n"}}).Message}, "a GitHub token")
}

func TestAReaderIsNotServedARedactedText(t *testing.T) {
	d := newDesk(t)
	id := d.file(board.Fields{Title: "Use " + secret, Note: secret})
	memory := ok(d.Remember(t.Context(), owner(), board.RememberRequest{Content: "Log in with " + secret}))(t).Memory.ID
	before := d.Head()
	d.redact(secret)
	d.Git("checkout", before, "--", ".tasks/memory") // as a merge may bring it back

	reader := board.Call{Caller: access.Caller{Scopes: access.Read}, Agent: "ada"}
	for name, served := range map[string]any{
		"the history":      ok(d.History(t.Context(), reader, board.HistoryRequest{}))(t),
		"a task's history": ok(d.History(t.Context(), reader, board.HistoryRequest{ID: id}))(t),
		"a memory":         ok(d.Memory(t.Context(), reader, memory))(t).Memory,
		"the memories":     ok(d.Memories(t.Context(), reader, board.MemoryFilter{}))(t),
	} {
		if text := string(ok(json.Marshal(served))(t)); strings.Contains(text, secret) || !strings.Contains(text, "(redacted ") {
			t.Errorf("%s: %s", name, text)
		}
	}
}
