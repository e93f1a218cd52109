package e2e

import (
	"errors"
	"testing"

	"baton/gitstore/gittest"
)

func TestWhenAClientGoesAwayTheNextAgentInItsWorktreeCarriesOn(t *testing.T) {
	for name, leave := range map[string]func(*agent) error{
		"closed": func(a *agent) error { return a.session.Close() },
		"killed": func(a *agent) error {
			err := a.process.Process.Kill()
			_ = a.session.Close() // which waits for the process, and reports the kill
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			main := gittest.New(t)
			id := cli[task](t, main, "add", "Rotate the key").ID
			side := main.Worktree("side")
			pull := func(a *agent) string {
				got, err := a.call("task_pull", request{})
				if err != nil {
					t.Fatal(err)
				}
				return got.Task.ID
			}
			ada, bob, cy := startAgent(t, side, "ada"), startAgent(t, side, "bob"), startAgent(t, main, "cy")
			first, window := pull(ada), startAgent(t, side, "ada")
			if err := errors.Join(window.do("task_update", request{TaskID: id, Note: "From a second window"}), window.session.Close()); err != nil {
				t.Fatal(err)
			}
			if second := pull(bob); first != id || second != "" {
				t.Fatalf("ada took %q, and bob %q", first, second)
			}
			if err := leave(ada); err != nil {
				t.Fatal(err)
			}
			if elsewhere, here := pull(cy), pull(bob); elsewhere != "" || here != id {
				t.Errorf("cy took %q in another worktree, and bob %q in hers", elsewhere, here)
			}
		})
	}
}

func TestANamedAgentKeepsItsHoldInTheSharedCheckoutBetweenServers(t *testing.T) {
	t.Parallel()
	main := gittest.New(t)
	cli[task](t, main, "add", "Rotate the key")
	ada := startAgent(t, main, "ada")
	if err := errors.Join(ada.do("task_pull", request{}), ada.session.Close()); err != nil {
		t.Fatal(err)
	}
	if got, err := startAgent(t, main, "bob").call("task_pull", request{}); err != nil || got.Status != "none" {
		t.Errorf("got %+v, %v", got, err)
	}
}
