package importer

import (
	"cmp"
	"fmt"
	"strings"

	"baton/schema"
	"baton/schema/phrase"
)

// nthID is the nth id tried for something that wants id: id, id-2, id-3 and so on.
func nthID(id string, n int) string {
	const longest = 200 // bytes, which leaves room for a number
	if !schema.PortableID(id) || len(id) > longest {
		id = "imported"
	}
	if n == 1 {
		return id
	}
	return fmt.Sprintf("%s-%d", id, n)
}

// identifyOwn is identify for Baton's own export. A task is known if the one
// with its id has its title or its time of creation.
func (im *importer) identifyOwn() {
	im.taken = map[string]bool{}
	// By the id they wanted. Letter case does not tell files apart everywhere.
	candidates := map[string][]*schema.Task{}
	for _, e := range im.board.Tasks {
		id := strings.ToLower(e.ID)
		im.taken[id], candidates[id] = true, append(candidates[id], e)
		if i := strings.LastIndexByte(id, '-'); i > 0 && strings.Trim(id[i+1:], "0123456789") == "" {
			candidates[id[:i]] = append(candidates[id[:i]], e)
		}
	}
	for _, m := range im.board.Memories {
		im.taken[strings.ToLower(m.ID)] = true
	}
	wanted := map[string]bool{}
	marks, earlier := make([]mark, len(im.arrivals)), &earlierList{}
	for i, a := range im.arrivals {
		id := strings.ToLower(nthID(a.OldID, 1))
		marks[i] = mark{id, phrase.Clip(cmp.Or(phrase.UnlessBlank(a.Title), untitled), 100), millis(a.CreatedAt), ""}
		if !wanted[id] {
			for _, t := range candidates[id] {
				earlier.ids, earlier.marks = append(earlier.ids, t.ID), append(earlier.marks, mark{id, phrase.Clip(t.Title, 100), millis(t.CreatedAt), ""})
			}
		}
		wanted[id] = true
	}
	for _, m := range earlier.match(im.arrivals, marks, []clue{clues[0], {source: true, title: true}, {source: true, created: true}}) {
		im.arrivals[m.arrival].ID, im.arrivals[m.arrival].known = earlier.ids[m.task], true
	}
	tried := map[string]int{}
	for i, a := range im.arrivals {
		for id := marks[i].source; a.ID == ""; {
			tried[id]++
			if next := nthID(a.OldID, tried[id]); (tried[id] == 1 || !wanted[strings.ToLower(next)]) && im.reserve(next) {
				a.ID = next
			}
		}
		if !a.known && a.ID != a.OldID {
			a.Source = cmp.Or(a.Source, a.source)
			a.Remark(DoubledID, "the id is taken or cannot name a file, so the task is %s", a.ID)
		}
	}
}

// reserve takes id if it is free.
func (im *importer) reserve(id string) bool {
	if im.taken[strings.ToLower(id)] || im.board.Taken(id) {
		return false
	}
	im.taken[strings.ToLower(id)] = true
	return true
}
