package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"baton/schema"
	"baton/schema/phrase"
)

// targets finds what an old id stands for.
type targets struct {
	im   *importer
	all  map[string][]*arrival
	best map[nearby]*arrival
	// chosen counts the new links that go to an item although another has its id.
	chosen map[*arrival]int
	// earlier has the tasks imported before, by source; "" where several have one.
	earlier map[string]string
	guessed map[string]bool // the sources in earlier that are another list's
}

// nearby is a set of items with one old id: those nested in one item, or those on one side of the trash.
type nearby struct {
	oldID   string
	within  *arrival
	deleted bool
}

// near lists the sets that a belongs to, the closest last.
func (a *arrival) near(oldID string) []nearby {
	sets := []nearby{{oldID: oldID, deleted: a.Deleted != nil}}
	if a.within != nil {
		sets = append(sets, nearby{oldID: oldID, within: a.within})
	}
	return sets
}

func (im *importer) findTargets() *targets {
	t := &targets{im: im, all: map[string][]*arrival{}, best: map[nearby]*arrival{}, chosen: map[*arrival]int{}, earlier: map[string]string{}, guessed: map[string]bool{}}
	sources := make(map[string]bool, len(im.arrivals))
	for _, a := range im.arrivals {
		t.all[a.OldID], sources[a.source] = append(t.all[a.OldID], a), true
	}
	for _, a := range im.arrivals {
		same := t.all[a.OldID]
		if len(same) == 1 {
			continue
		}
		for _, key := range a.near(a.OldID) {
			if t.best[key] == nil {
				t.best[key] = a
			}
		}
		if a != same[0] && a.OldID != "" && !im.list.KeepIDs {
			a.Remark(DoubledID, "also at %s", same[0].Where)
		}
	}
	// A list that shares no id with this one may be its earlier part. One that does is another list.
	for _, l := range im.lists {
		if !l.same && slices.ContainsFunc(l.marks, func(m mark) bool { return sources[m.source] }) {
			continue
		}
		for i, m := range l.marks {
			switch _, seen := t.earlier[m.source]; {
			case !seen, l.same && t.guessed[m.source]:
				t.earlier[m.source], t.guessed[m.source] = l.ids[i], !l.same
			case t.guessed[m.source]:
				t.earlier[m.source] = ""
			}
		}
	}
	return t
}

// find returns the id of the task that from means by oldID, or "".
func (t *targets) find(from *arrival, oldID string) string {
	switch same := t.all[oldID]; len(same) {
	case 0:
	case 1:
		return same[0].ID
	default:
		target := same[0]
		for _, key := range from.near(oldID) {
			target = cmp.Or(t.best[key], target)
		}
		if !from.known {
			t.chosen[target]++
		}
		return target.ID
	}
	if t.im.board.Tasks[oldID] != nil && t.im.list.KeepIDs {
		return oldID
	}
	source := t.im.sourceFor(oldID)
	if id := t.earlier[source]; id != "" && t.guessed[source] {
		from.Remark(Guessed, "the list lacks %s; its link goes to %s, which had that id in another list", oldID, id)
	}
	return t.earlier[source]
}

// linkArrivals turns old ids into tasks' ids. A link that a board cannot hold is kept in the description.
func (im *importer) linkArrivals() {
	t := im.findTargets()
	im.oldIDs = map[string]string{}
	for _, a := range im.arrivals {
		im.oldIDs[a.ID] = a.OldID
		resolve := func(what, oldID string) string {
			id := t.find(a, oldID)
			im.oldIDs[id] = oldID
			if id == "" {
				a.unlink(DanglingLink, what, oldID)
			}
			return id
		}
		var ids []string
		for _, oldID := range phrase.Names(a.DependsOn) {
			ids = append(ids, resolve("depends on", oldID))
		}
		a.DependsOn = ids
		if a.DuplicateOf != "" {
			a.DuplicateOf = resolve("duplicate of", a.DuplicateOf)
		}
		if a.DiscoveredFrom != "" {
			a.DiscoveredFrom = resolve("discovered from", a.DiscoveredFrom)
		}
		if a.within != nil {
			a.Parent = a.within.ID
		} else if a.Parent = strings.TrimSpace(a.Parent); a.Parent != "" {
			if task := im.board.Tasks[a.ID]; a.known && task.Parent != "" && t.all[a.Parent] == nil && t.earlier[im.sourceFor(a.Parent)] == "" {
				a.Parent = task.Parent // a filtered export may lack the row that tells which item is meant
			} else {
				a.Parent = resolve("parent", a.Parent)
			}
		}
	}
	if im.list.InOrder {
		im.putInOrder()
	}
	for _, a := range im.arrivals {
		if a.DependsOn = phrase.Names(a.DependsOn); len(a.DependsOn) > schema.MaxList {
			for _, id := range a.DependsOn[schema.MaxList:] {
				a.unlink(OverLimit, "depends on", im.oldIDs[id])
			}
			a.DependsOn = a.DependsOn[:schema.MaxList]
		}
		if n := t.chosen[a]; n > 0 {
			detail := fmt.Sprintf("%d items have this id, and this one gets %s to it", len(t.all[a.OldID]), phrase.Plural(n, "link"))
			im.report.Problems = append(im.report.Problems, Problem{Kind: Guessed, Where: a.Where, OldID: a.OldID, Detail: detail})
		}
	}
	// The list's own cycles are broken in the same place each time, whatever the board has of it already.
	im.breakCycles(im.arrivals, nil)
}

func (a *arrival) unlink(kind ProblemKind, what, oldID string) {
	a.Keep(what, oldID)
	a.Remark(kind, "%s %s", what, oldID)
}
