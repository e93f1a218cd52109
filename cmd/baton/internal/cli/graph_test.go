package cli

import (
	"strconv"
	"strings"
	"testing"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

// A ladder has a number of paths that doubles with each rung, and is as deep as it is long.
func TestAHugeTreeDrawsEachTaskAndFitsTheScreen(t *testing.T) {
	const n = 1000
	items := make([]board.Item, n)
	for i := range items {
		items[i] = board.Item{Task: &schema.Task{ID: strconv.Itoa(i), Title: "Step"}, Readiness: func() (bool, []string) { return false, nil }, Review: func() *board.Review { return nil }}
		items[i].Links = func() []board.Link {
			return []board.Link{{ID: strconv.Itoa((i + 1) % n), Waiting: true}, {ID: strconv.Itoa((i + 2) % n), Waiting: true}}
		}
	}
	var out strings.Builder
	w := terminal.NewWriter(&out, func(string) string { return "80" }) // as the width, and as NO_COLOR
	newGraph(items, wire.IDs(items), false, 0).printTree(w)
	lines, expanded := 0, 0
	for line := range strings.Lines(out.String()) {
		if lines++; !strings.Contains(line, "(") {
			expanded++
		}
		if terminal.Width(line) > 80 {
			t.Fatalf("too wide: %s", line)
		}
	}
	if expanded != n || lines > 3*n {
		t.Errorf("%d tasks were drawn in full, in %d lines", expanded, lines)
	}
}
