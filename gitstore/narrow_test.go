package gitstore

import (
	"testing"

	"baton/gitstore/gittest"
)

func TestAnIDIsTakenThoughThePartialSnapshotLacksItsFile(t *testing.T) {
	repo := gittest.New(t)
	for _, path := range []string{"top.yaml", "s/sharded.yaml", "trash/g/gone.yml", "memory/fact.yaml"} {
		repo.Write(".tasks/"+path, "title: T\n")
	}
	s, err := Open(repo.Dir, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	_, err = s.Insert(t.Context(), func(string) bool { return false }, func(tx *Tx) error {
		for id, want := range map[string]bool{"top": true, "sharded": true, "gone": true, "fact": true, "free": false} {
			if tx.Task(id) != nil || tx.taken(id) != want {
				t.Errorf("%s: read = %v, taken = %v", id, tx.Task(id) != nil, tx.taken(id))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
