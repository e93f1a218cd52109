package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"baton/gitstore/gittest"
)

// diverged returns main and a worktree on side, which have each edited one task.
func diverged(t *testing.T) (main, side *gittest.Repo, id string) {
	t.Helper()
	main = gittest.New(t)
	id = cli[task](t, main, "add", "Rotate the key", "--label", "old").ID
	side = main.Worktree("side")
	// Before the take, the task has no home that would get main's changes.
	cli[task](t, side, "--agent", "ada", "note", id, "first, on side")
	cli[task](t, main, "note", id, "second, on main")
	cli[task](t, main, "edit", id, "--title", "Rotate the signing key")
	cli[task](t, side, "--agent", "ada", "start", id)
	cli[task](t, side, "--agent", "ada", "edit", id, "--priority", "high") // so that git alone could not merge it
	cli[task](t, side, "--agent", "ada", "done", id, "--note", "third, on side")
	return main, side, id
}

func TestOneTaskEditedOnTwoBranchesComesOutRight(t *testing.T) {
	for name, join := range map[string]func(main, side *gittest.Repo){
		"merge":       func(main, _ *gittest.Repo) { main.Git("merge", "--no-edit", "side") },
		"cherry-pick": func(main, _ *gittest.Repo) { main.Git("cherry-pick", "main..side") },
		"rebase": func(main, side *gittest.Repo) {
			side.Git("rebase", "main")
			main.Git("merge", "--ff-only", "side")
		},
		"squash": func(main, _ *gittest.Repo) {
			main.Git("merge", "--squash", "side")
			main.Git("commit", "-m", "Squash")
		},
	} {
		t.Run(name, func(t *testing.T) {
			main, side, id := diverged(t)
			join(main, side)
			main.Git("worktree", "remove", side.Dir)
			main.Git("branch", "-D", "side") // so that only the merged file speaks
			got := cli[task](t, main, "show", id)
			if got.Title != "Rotate the signing key" || got.Status != "done" || !slices.Equal(got.Labels, []string{"old"}) ||
				!slices.Equal(got.notes(), []string{"first, on side", "second, on main", "third, on side"}) {
				t.Errorf("got %+v", got)
			}
			main.Check()
		})
	}
}

func TestTheDriverIsFoundOffThePath(t *testing.T) {
	main, _, id := diverged(t)
	main.Env = []string{"PATH=" + pathWithout}
	main.Git("merge", "--no-edit", "side")
	if got := cli[task](t, main, "show", id); len(got.Notes) != 3 || got.Title != "Rotate the signing key" {
		t.Errorf("got %+v", got)
	}
}

func TestWithTheProgramGoneAConflictHasMarkersAndItsCause(t *testing.T) {
	main, _, id := diverged(t)
	driver := main.Git("config", "merge.baton.driver")
	main.Git("config", "merge.baton.driver", strings.Replace(driver, "baton='", "baton='/gone", 1))
	main.Env = []string{"PATH=" + pathWithout}
	if _, err := main.Try("merge", "--no-edit", "side"); err == nil || !strings.Contains(err.Error(), "not found") || !strings.Contains(err.Error(), "merges it by line") {
		t.Fatalf("the merge ended with %v", err)
	}
	file := main.Read(".tasks/" + id + ".yaml")
	for _, want := range []string{"\n<<<<<<< ", "\n=======\n", "\n>>>>>>> ", "second, on main", "third, on side"} {
		if !strings.Contains(file, want) {
			t.Errorf("no %q in:\n%s", want, file)
		}
	}
	main.Git("merge", "--abort")
	if cli[task](t, main, "add", "The next write mends it"); main.Git("config", "merge.baton.driver") != driver {
		t.Error("the driver still names the program that is gone")
	}
}

func TestBranchesOfALandedPlanSquashOnAHostWithoutConflict(t *testing.T) {
	host := gittest.New(t) // Baton never writes here, so it has no merge driver
	clone := host.Clone()
	var ids []string
	for i := range 8 {
		ids = append(ids, cli[task](t, clone, "add", fmt.Sprint("Task ", i)).ID)
	}
	host.Git("pull", "-q", clone.Dir, "main")
	clone.Git("fetch", "-q")

	for i := range 4 {
		name := fmt.Sprint("agent", i)
		w := clone.Worktree(name)
		cli[task](t, w, "--agent", name, "start", ids[2*i])
		cli[task](t, w, "--agent", name, "done", ids[2*i], "--note", "by "+name)
		cli[task](t, w, "--agent", name, "add", "Follow-up of "+name)
		cli[struct{}](t, w, "--agent", name, "remember", "Learnt by "+name)
		cli[struct{}](t, w, "--agent", name, "rm", ids[2*i+1])
		w.Git("push", "-q", "origin", name)
	}
	for i := range 4 {
		name := fmt.Sprint("agent", i)
		host.Git("merge", "--squash", name)
		host.Git("commit", "-q", "-m", "Squash "+name)
		host.Git("branch", "-D", name)
	}
	count := map[string]int{}
	for _, task := range everyTask(t, host) {
		count[task.Status]++
	}
	if len(count) != 2 || count["done"] != 4 || count["open"] != 4 {
		t.Errorf("got %v", count)
	}
}
