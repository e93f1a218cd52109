package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"baton/gitstore/importer"
	"baton/schema"
)

func item(oldID, parent string, dependsOn ...string) *importer.Incoming {
	return &importer.Incoming{OldID: oldID, Task: schema.Task{Title: "Item " + oldID, Parent: parent, DependsOn: dependsOn}}
}

// linksOf imports items into an empty board, and describes the links that result by their old ids.
func linksOf(items []*importer.Incoming) (links []string, plan *importer.Plan) {
	var ids int
	plan, _ = importer.Make( // on an empty board nothing is in doubt
		importer.List{Format: "beads", Tasks: items}, importer.Target{
			Taken: func(string) bool { return false },
			NewID: func() string { ids++; return fmt.Sprint("t", ids) },
			Now:   time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC),
		})
	oldIDs := map[string]string{}
	for _, task := range plan.Tasks {
		oldIDs[task.ID] = task.OldID
	}
	for _, task := range plan.Tasks {
		if task.Parent != "" {
			links = append(links, task.OldID+" in "+oldIDs[task.Parent])
		}
		for _, id := range task.DependsOn {
			links = append(links, task.OldID+" after "+oldIDs[id])
		}
	}
	return links, plan
}

func TestALinkThatABoardCannotHoldIsReportedAndKeptAsText(t *testing.T) {
	type items = []*importer.Incoming
	for name, c := range map[string]struct {
		items items
		links []string
		// The item from loses its link to the item to, for this reason.
		from, to string
		reason   importer.ProblemKind
	}{
		"a dependency on a missing item": {items{item("x-1", "", "x-9", "x-2"), item("x-2", "")}, []string{"x-1 after x-2"}, "x-1", "x-9", importer.DanglingLink},
		"a missing parent":               {items{item("x-1", "x-9")}, nil, "x-1", "x-9", importer.DanglingLink},
		"a dependency on itself":         {items{item("x-1", "", "x-1")}, nil, "x-1", "x-1", importer.CyclicLink},
		"its own parent":                 {items{item("x-1", "x-1")}, nil, "x-1", "x-1", importer.CyclicLink},
		"a dependency on its parent":     {items{item("x-1", ""), item("x-2", "x-1", "x-1")}, []string{"x-2 in x-1"}, "x-2", "x-1", importer.CyclicLink},
		"a ring of three": {
			items{item("x-1", "", "x-2"), item("x-2", "", "x-3"), item("x-3", "", "x-1")},
			[]string{"x-1 after x-2", "x-2 after x-3"}, "x-3", "x-1", importer.CyclicLink,
		},
	} {
		t.Run(name, func(t *testing.T) {
			links, plan := linksOf(c.items)
			if !slices.Equal(links, c.links) {
				t.Errorf("the links are %q, want %q", links, c.links)
			}
			if p := plan.Problems; len(p) != 1 || p[0].Kind != c.reason || p[0].OldID != c.from {
				t.Errorf("the problems are %+v, want one of the kind %s about %s", p, c.reason, c.from)
			}
			for _, task := range plan.Tasks {
				if kept := strings.Contains(task.Description, c.to); kept != (task.OldID == c.from) {
					t.Errorf("the description of %s is %q", task.OldID, task.Description)
				}
			}
		})
	}
}
