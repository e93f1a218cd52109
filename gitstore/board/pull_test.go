package board_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"baton/gitstore/board"
)

func TestPullSteersAwayFromOthersPaths(t *testing.T) {
	d := newDesk(t)
	for _, f := range []board.Fields{
		{Title: "api", Priority: "urgent", Paths: []string{"api/"}},
		{Title: "api key", Priority: "high", Paths: []string{"api/key.go"}},
		{Title: "docs", Priority: "high", Paths: []string{"docs/"}},
		{Title: "web", Priority: "low", Paths: []string{"web/"}},
	} {
		d.file(f)
	}
	d.claim("cy", "docs/a.md")
	equal(t, "first", d.pull("ada").Item.Title, "api")
	web := d.pull("bob").Item
	equal(t, "second", web.Title, "web")
	third := d.pull("bob")
	equal(t, "overlap", fmt.Sprint(third.WaitingOn), "[{api/key.go ada}]")
	equalList(t, "also holding", third.AlsoHolding, web.ID)
	d.pull("cy")
	equal(t, "none", d.pull("cy").Why, "no task is ready: 4 held")
}

func TestPullBringsHandoffAndMemory(t *testing.T) {
	d := newDesk(t)
	dep := d.add("first")
	d.file(board.Fields{Title: "second", DependsOn: []string{dep}, Paths: []string{"api/key.go"}})
	d.set("ada", dep, "done", "Use the new client.")
	for path, text := range map[string]string{"api/": "Keys are Ed25519.", "web/": "No build step."} {
		ok(d.Remember(t.Context(), as("ada"), board.RememberRequest{Content: text, Paths: []string{path}}))(t)
	}
	res := d.pull("bob")
	equal(t, "handoff", res.Handoff[0].Notes[0].Text, "Use the new client.")
	if len(res.Memories) != 1 || res.Memories[0].Content != "Keys are Ed25519." {
		t.Errorf("memories: %v", res.Memories)
	}
}

// startPull begins a waiting pull, and returns once the board has heard from the agent.
func (d *desk) startPull(ctx context.Context, agent string) func() (board.Pulled, error) {
	var res board.Pulled
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		res, err = d.Pull(ctx, as(agent), board.PullRequest{Wait: time.Minute})
	}()
	for len(ok(d.Status(d.t.Context(), owner()))(d.t).Agents) == 0 {
		select {
		case <-done: // at the latest when its wait runs out
			d.t.Fatalf("the pull ended before the board had heard from %s: %v", agent, err)
		case <-time.After(time.Millisecond):
		}
	}
	return func() (board.Pulled, error) { <-done; return res, err }
}

func TestAWaitingPullWakesWhenAnotherWorktreeFilesWork(t *testing.T) {
	d := newDesk(t)
	wait := d.startPull(t.Context(), "ada")
	id := d.branch("plan").add("A")
	equal(t, "pulled", ok(wait())(t).Item.ID, id)
}

func TestACancelledPullTakesNothing(t *testing.T) {
	d := newDesk(t)
	ctx, cancel := context.WithCancel(t.Context())
	wait := d.startPull(ctx, "ada")
	cancel()
	id := d.add("A")
	d.refuses(board.Cancelled, func() error { return second(wait()) })
	equal(t, "ready", d.get(id).Ready(), true)
}
