package history_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"baton/gitstore/gittest"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func TestCompareListsWhatABranchChangedSinceItLeftItsBase(t *testing.T) {
	host := gittest.New(t)
	file := func(repo *gittest.Repo, id string) {
		repo.Write(".tasks/"+id+".yaml", "title: Some task\n")
		repo.Commit("File " + id)
	}
	file(host, "shared")
	clone := host.Clone()
	file(host, "fetched")
	clone.Git("fetch")
	file(clone, "unpushed")
	for branch, start := range map[string]string{"local": "main", "upstream": "origin/main"} {
		clone.Git("switch", "--no-track", "-c", branch, start)
		file(clone, "from-"+branch)
	}
	clone.Git("switch", "--orphan", "unrelated")
	file(clone, "apart")
	clone.Git("switch", "main")

	repo, err := git.Open(clone.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() })
	for name, c := range map[string]struct {
		base, head string
		wantBase   string
		wantIDs    []string
		wantErr    error
	}{
		"the default branch":        {wantBase: "origin/main", wantIDs: []string{"unpushed"}},
		"a branch off it":           {head: "local", wantBase: "main", wantIDs: []string{"from-local"}},
		"a branch off its upstream": {head: "upstream", wantBase: "origin/main", wantIDs: []string{"from-upstream"}},
		"a named base":              {base: "origin/main", head: "local", wantBase: "origin/main", wantIDs: []string{"from-local", "unpushed"}},
		"no shared history":         {head: "unrelated", wantErr: history.ErrNoBase},
		"an option for a name":      {head: "--all", wantErr: history.ErrRevision},
	} {
		span, err := history.Of(repo).Compare(t.Context(), c.base, c.head)
		switch {
		case !errors.Is(err, c.wantErr):
			t.Errorf("%s: got the error %v, want %v", name, err, c.wantErr)
		case err == nil && (span.Base != c.wantBase || !slices.Equal(span.IDs, c.wantIDs)):
			t.Errorf("%s: got %v since %s, want %v since %s", name, span.IDs, span.Base, c.wantIDs, c.wantBase)
		}
	}
}
