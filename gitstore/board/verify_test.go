package board_test

import (
	"errors"
	"testing"

	"baton/gitstore/board"
	"baton/schema"
)

func TestAFinishNeedsAPassOnTheCodeAsItIs(t *testing.T) {
	t.Parallel()
	edit := func(d *desk) { d.Write("main.go", "package other\n") }
	commit := func(d *desk) { edit(d); d.Commit("Rename the package") }
	for name, c := range map[string]struct {
		before, during, after func(*desk) // the run of the checks
		fails                 bool
		recorded, finishes    bool
	}{
		"a pass":                    {recorded: true, finishes: true},
		"a failure":                 {fails: true},
		"a note after it":           {after: func(d *desk) { d.set("ada", d.add("B"), "", "Later") }, recorded: true, finishes: true},
		"output that a check left":  {during: func(d *desk) { d.Write("coverage.out", "100%\n") }, recorded: true, finishes: true},
		"uncommitted code":          {before: edit},
		"an edit while they ran":    {during: edit},
		"a commit while they ran":   {during: commit},
		"an edit after the checks":  {after: edit, recorded: true},
		"a commit after the checks": {after: commit, recorded: true},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			step := func(do func(*desk)) {
				if do != nil {
					do(d)
				}
			}
			d.Write("main.go", "package main\n")
			d.Write(".tasks/config.yaml", "format: 2\nchecks:\n  unit: go test ./...\n")
			d.Commit("Add the code and its check")
			id := d.add("A")
			d.set("ada", id, "in_progress", "")

			step(c.before)
			verified := ok(d.Verify(t.Context(), owner(), func(schema.Check) bool {
				step(c.during)
				return !c.fails
			}))(t)
			step(c.after)

			equal(t, "recorded", verified.Recorded, c.recorded)
			_, err := d.try("ada", id, board.Fields{Status: "done"})
			if (err == nil) != c.finishes || err != nil && !errors.Is(err, board.ErrUnproven) {
				t.Errorf("the finish gave %v, want it to go through: %v", err, c.finishes)
			}
		})
	}
}
