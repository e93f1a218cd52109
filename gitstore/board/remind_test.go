package board_test

import (
	"os"
	"testing"
	"time"

	"baton/gitstore/board"
)

func (d *desk) reminds(conversation string, want ...string) {
	d.t.Helper()
	call := owner()
	call.Conversation = conversation
	var ids []string
	for _, it := range ok(d.Remind(d.t.Context(), call))(d.t) {
		ids = append(ids, it.ID)
	}
	equalList(d.t, "reminded of", ids, want...)
}

// work changes a file at the desk's own time, and lets a minute pass on either side.
func (d *desk) work(file string) {
	d.t.Helper()
	d.clock.advance(time.Minute)
	d.Write(file, d.clock.now().String())
	if err := os.Chtimes(d.Path(file), time.Time{}, d.clock.now()); err != nil {
		d.t.Fatal(err)
	}
	d.clock.advance(time.Minute)
}

func TestOnlyTheHoldersConversationIsRemindedOnceOfWorkWithoutANote(t *testing.T) {
	d := newDesk(t)
	d.work("README.md")
	id, ada := d.add("A"), as("ada")
	ada.Conversation = "one"
	note := func() {
		ok(d.Update(t.Context(), ada, board.UpdateRequest{ID: id, Fields: board.Fields{Note: d.clock.now().String()}}))(t)
	}
	ok(d.Pull(t.Context(), ada, board.PullRequest{}))(t)
	d.work("new/file.go")
	d.reminds("two")
	d.reminds("one", id)
	d.reminds("one")

	note()
	d.reminds("one")
	d.Commit("The work that the note is about")
	d.reminds("one")

	d.work("new/file.go")
	d.Commit("More work")
	d.reminds("two")
	d.reminds("one", id)
}

func TestWhereTheClientNamesNoConversationOneThatBeganLaterIsNotReminded(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	begin := func(conversation string) {
		call := owner()
		call.Conversation = conversation
		d.clock.advance(time.Minute)
		if err := d.BeginConversation(call); err != nil {
			t.Fatal(err)
		}
	}
	begin("one")
	d.pull("ada")
	begin("two")
	begin("one") // after compaction
	d.reminds("two")
	d.reminds("one", id)
}

func TestACallFollowsItsClientIntoAWorktreeAndKeepsItsName(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	inner, call := d.branch("inner"), as("")
	name := ok(d.Pull(t.Context(), call, board.PullRequest{}))(t).Item.Owner
	inner.Write("sub/file", "")
	for dir, branch := range map[string]string{inner.Path("sub"): "inner", d.Dir: "main", t.TempDir(): "main"} {
		call.Directory = dir
		res := ok(d.Update(t.Context(), call, board.UpdateRequest{ID: id, Fields: board.Fields{Note: dir}}))(t)
		equal(t, "the branch for "+dir, res.Branch, branch)
		equal(t, "the note's author", res.Item.Notes[len(res.Item.Notes)-1].By, name)
	}
}

func TestAResumedConversationHasItsOwnName(t *testing.T) {
	d := newDesk(t)
	var servers []*board.Board
	start := func() *board.Board {
		servers = append(servers, ok(board.Open(d.Dir, board.Options{Watch: true, Now: d.clock.now}))(t))
		return servers[len(servers)-1]
	}
	closeAll := func() {
		for _, b := range servers {
			equal(t, "closing", b.Close(), nil)
		}
		servers = nil
	}
	defer closeAll()
	take := func(b *board.Board, conversation string) string {
		call := as("")
		call.Conversation, call.Caller.Attached = conversation, true
		id := ok(b.Create(t.Context(), call, board.CreateRequest{Fields: board.Fields{Title: "A", Status: "in_progress"}}))(t).Item.ID
		return d.get(id).Owner
	}
	one, two := take(start(), "one"), take(start(), "two")
	closeAll()
	equal(t, "the second, resumed first", take(start(), "two"), two)
	idle := start()
	ok(idle.List(t.Context(), as(""), board.ListRequest{}))(t) // by which it gets the name that is free
	equal(t, "the first", take(start(), "one"), one)
	if third := take(idle, "three"); third == one || third == two {
		t.Errorf("a new conversation got %s", third)
	}
}

func TestAResumedConversationKeepsItsHoldAndIsRemindedOfWorkInItsWorktree(t *testing.T) {
	d := newDesk(t)
	id, other, ada := d.add("A"), d.branch("other"), as("ada")
	ada.Conversation, ada.Worktree, ada.Caller.Attached = "one", other.Dir, true
	server := ok(board.Open(d.Dir, board.Options{Watch: true, Now: d.clock.now}))(t)
	ok(server.Update(t.Context(), ada, board.UpdateRequest{ID: id, Fields: board.Fields{Status: "in_progress", Note: "Begun"}}))(t)
	equal(t, "closing", server.Close(), nil)
	equal(t, "resuming", d.BeginConversation(ada), nil)
	other.refuses(board.Held, func() error { return second(other.try("bob", id, board.Fields{Status: "in_progress"})) })
	other.work("file.go")
	d.reminds("one", id)
}
