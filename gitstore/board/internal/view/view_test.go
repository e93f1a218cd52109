package view

import (
	"os"
	"testing"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/permit"
	"baton/gitstore/gittest"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/store"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

// noon is the time at which every test looks at its board.
var noon = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)

// files maps the path of each task below .tasks, without its ending, to the fields that it has besides a title.
type files map[string]string

// viewOf commits some tasks to a new repository, and returns the board as the agent ada sees it.
func viewOf(t *testing.T, tasks files) *View {
	t.Helper()
	repo := gittest.New(t)
	for name, fields := range tasks {
		repo.Write(".tasks/"+name+".yaml", "title: Some task\n"+fields+"\n")
	}
	repo.Commit("Plan")
	s, err := store.Open(repo.Dir, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	snap, err := s.View(t.Context(), (*store.Snapshot).Sweep)
	if err != nil {
		t.Fatal(err)
	}
	if problems := snap.Problems(); problems != nil {
		t.Fatalf("the tasks cannot be read: %v", problems)
	}
	return &View{
		Permit:   &permit.Permit{Caller: access.Caller{Owner: true}, Agent: "ada", Zone: time.UTC},
		Resolver: newResolver(snap, nil, new(live.Seen), func() *live.Branches { return new(live.Branches) }),
		Now:      noon,
		Presence: new(live.Presence),
		Branches: func() *live.Branches { return new(live.Branches) },
	}
}

func entry(t *testing.T, v *View, id string) Entry {
	t.Helper()
	e, ok := v.Entry(id)
	if !ok {
		t.Fatalf("there is no task %s", id)
	}
	return e
}
