package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/schema"
	"baton/schema/phrase"
)

// Ids alone cannot tell what is new, since two lists may use the same ones. A list at the same path is the earlier one if at
// least half of the items that match have more in common than an id. One at another path is, if items have the same id,
// title and time of creation, or more than half of the shorter list has the same id and title.
//
// Within it, items are paired with tasks one to one: by id and title, then by title alone, then by id alone. The last two also
// need the same time of creation, if the item has one. A link to an id that the list lacks finds a task from another
// list of that format, if just one has the id and that list shares no id with this one.

// An imported task's receipt records two things that no edit here changes: its
// key is the title that the item last had, and its request is the path of the list.
// With the source and the time of creation, that tells what is already imported.
// Ids alone cannot: two lists may use the same ones, and some lists have none.

// mark is what an item is recognised by.
type mark struct {
	source, title string
	created       int64 // in milliseconds; 0 if not known
	// gist tells items apart that have the same id and title.
	gist string
}

// isOfAnotherDay allows for two exports that give local times in different zones.
func (m mark) isOfAnotherDay(other mark) bool {
	const widest = 26 * time.Hour
	return m.created != 0 && (time.Duration(m.created-other.created)*time.Millisecond).Abs() > widest
}

func gistOf(m fieldMarks) string { return m[stateKey] + " " + m["description"] + " " + m["due"] }

func titleHash(format, title string) string {
	return schema.NewReceipt("import\x00"+format+"\x00"+phrase.OneLine(title), nil).KeyHash()
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// clue says which parts of two marks must be equal.
type clue struct{ source, title, created, gist bool }

// clues are tried in this order, each on all the items that are still unmatched.
var clues = [...]clue{
	{source: true, title: true, created: true},
	{source: true, title: true, gist: true},
	{source: true, title: true},
	{title: true, created: true},  // renumbered or moved
	{source: true, created: true}, // retitled
	{title: true},
	{source: true},
}

// applies reports whether c may match an item with the mark m. Where it has a
// time of creation, an id or a title alone is not enough: lists reuse both.
func (c clue) applies(m mark) bool {
	return c.source && c.title && !c.created || c.created == (m.created != 0)
}

func (c clue) of(m mark) (key mark) {
	if c.source {
		key.source = m.source
	}
	if c.title {
		key.title = m.title
	}
	if c.created {
		key.created = m.created
	}
	if c.gist {
		key.gist = m.gist
	}
	return key
}

// earlierList is the tasks that came from one list.
type earlierList struct {
	ids   []string
	marks []mark
	// dated has for each task whether its time of creation is its source's, and not that of the import.
	dated []bool
	// same means that the list being imported is this one, or a copy of it.
	same bool
}

// match pairs an arrival with a task, by their positions.
type match struct {
	arrival, task int
	by            clue
}

// match pairs the arrivals that are not yet known with l's tasks, one to one.
func (l *earlierList) match(arrivals []*arrival, marks []mark, by []clue) []match {
	var matches []match
	paired, used := make([]bool, len(arrivals)), make([]bool, len(l.ids))
	for _, c := range by {
		if len(matches) == min(len(arrivals), len(l.ids)) {
			break
		}
		waiting := map[mark][]int{}
		for t, m := range l.marks {
			if !used[t] {
				waiting[c.of(m)] = append(waiting[c.of(m)], t)
			}
		}
		for i, m := range marks { // those that a clue cannot tell apart pair up in the order of the list
			if queue := waiting[c.of(m)]; len(queue) > 0 && !paired[i] && !arrivals[i].known && c.applies(m) {
				matches, waiting[c.of(m)] = append(matches, match{i, queue[0], c}), queue[1:]
				paired[i], used[queue[0]] = true, true
			}
		}
	}
	return matches
}

// isSameList judges by the matches whether a list with some marks is an earlier one.
func (l *earlierList) isSameList(matches []match, marks []mark, samePath bool) bool {
	var sure, alike, loose, onlyID int
	for _, m := range matches {
		switch c := m.by; {
		case c == clues[0]:
			sure++
		case l.dated[m.task] && marks[m.arrival].isOfAnotherDay(l.marks[m.task]): // another item, however alike
			onlyID++
		case c.source && c.title:
			alike++
		case c.title || c.created:
			loose++
		default:
			onlyID++
		}
	}
	if samePath {
		return sure+alike+loose >= max(onlyID, 1)
	}
	return sure > loose+onlyID || 2*(sure+alike) > min(len(marks), len(l.ids))
}

// mayBeAnother reports whether the list may be only like l, as two plans from one template are. At another path
// any item of l that it lacks or words differently is a sign of that. At the same path it takes a plan with several new titles.
func (im *importer) mayBeAnother(l *earlierList, matches []match, samePath bool) bool {
	retitled := 0
	for _, m := range matches {
		if !m.by.title {
			retitled++
		}
	}
	if samePath {
		return im.list.LooseIDs && im.list.InOrder && retitled > 1
	}
	return (im.list.LooseIDs || im.list.RowNumbers) && (retitled > 0 || len(matches) < len(l.ids))
}

// earlierLists groups the tasks that were imported from this format by the request in their receipts.
func (im *importer) earlierLists() map[string]*earlierList {
	var tasks []*schema.Task
	for _, e := range im.board.Tasks {
		if e.Receipt != "" && strings.HasPrefix(e.Source, im.list.Format+":") {
			tasks = append(tasks, e)
		}
	}
	slices.SortFunc(tasks, schema.ByAge)
	lists := map[string]*earlierList{}
	for _, t := range tasks {
		title, name, _ := strings.Cut(string(t.Receipt), ".")
		if lists[name] == nil {
			lists[name] = &earlierList{}
		}
		l := lists[name]
		// An import's own times have fractions of a second. Few sources' have, and those tell when they were changed too.
		l.dated = append(l.dated, t.CreatedAt.Nanosecond() == 0 || parseMarks(t.SourceMarks)[editedKey] != "")
		l.ids, l.marks = append(l.ids, t.ID), append(l.marks, mark{t.Source, title, millis(t.CreatedAt), gistOf(parseMarks(t.SourceMarks))})
	}
	return lists
}

// listName names the nth different list that was imported from this path. It is the same in every clone.
func (im *importer) listName(n int) string {
	origin := im.list.Origin
	if real, err := filepath.EvalSymlinks(origin); err == nil && origin != "" {
		origin = real
	}
	if rel, err := filepath.Rel(im.board.Root, origin); err == nil && filepath.IsLocal(rel) {
		origin = rel
	}
	origin = cmp.Or(im.list.Name, origin)
	_, name, _ := strings.Cut(string(schema.NewReceipt("", fmt.Appendf(nil, "%s\x00%d", filepath.ToSlash(origin), n))), ".")
	return name
}

// identify gives each arrival the id of the task that it became earlier, or a new id and a receipt.
func (im *importer) identify() {
	lists, own := im.earlierLists(), ""
	marks := im.marksOfArrivals(lists)
	recognise := func(l *earlierList, samePath bool) int {
		im.lists = append(im.lists, l)
		matches := l.match(im.arrivals, marks, clues[:])
		if l.same = l.isSameList(matches, marks, samePath); !l.same {
			return 0
		}
		if !im.list.Same && im.mayBeAnother(l, matches, samePath) {
			if l.same = !im.list.Separate; !l.same {
				return 0
			}
			im.inDoubt = true
		}
		for _, m := range matches {
			// A number that has passed to other work must not bring along what was done under it.
			task := im.board.Tasks[l.ids[m.task]]
			if a := im.arrivals[m.arrival]; m.by.title || !im.list.LooseIDs || task.Status == cmp.Or(a.Status, schema.Open) && !im.board.Trashed[task.ID] && lackedBy(&a.Task, task.Notes) == nil {
				a.ID, a.known = task.ID, true
			}
		}
		return len(matches)
	}
	// Of the lists that this path has had, the one with most titles in common is asked first.
	var names []string
	common := map[string]int{}
	for name := im.listName(0); lists[name] != nil; name = im.listName(len(names)) {
		names, common[name] = append(names, name), len(lists[name].match(im.arrivals, marks, []clue{{title: true}, {title: true, created: true}}))
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(common[b], common[a]) })
	for _, name := range names {
		if recognise(lists[name], true) > 0 {
			own = cmp.Or(own, name)
		}
		delete(lists, name)
	}
	own = cmp.Or(own, im.listName(len(names)))
	copied := 0
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		isOurs := im.board.Project == "" || im.board.Tasks[lists[name].ids[0]].Project == im.board.Project
		if !im.list.Separate && im.list.Name == "" && isOurs {
			copied += recognise(lists[name], false)
		}
	}
	if copied > 0 {
		im.report.Problems = append(im.report.Problems, Problem{Kind: Guessed, Detail: fmt.Sprintf(
			"this looks like a copy of a list imported from another path, so %s counted as imported; if it is another list, import it with --separate", phrase.Plural(copied, "item"))})
	}
	given := map[string]bool{}
	for _, a := range im.arrivals {
		list := own
		if a.known {
			_, list, _ = strings.Cut(string(im.board.Tasks[a.ID].Receipt), ".")
		} else {
			a.ID = im.newID(a, given)
		}
		a.Receipt = schema.Receipt(titleHash(im.list.Format, a.Title) + "." + list)
	}
}

// newID is the same in every clone for an item with a time of creation, so that two people who import one
// export file one task.
func (im *importer) newID(a *arrival, given map[string]bool) string {
	id := schema.IDFor(fmt.Sprint(im.board.Project, " ", a.source, " ", millis(a.CreatedAt)))
	if a.CreatedAt.IsZero() || given[id] || im.board.Taken(id) {
		id = im.board.NewID()
	}
	given[id] = true
	return id
}

// marksOfArrivals gives each arrival its mark, or the one that it formerly had if a task of some lists has that.
func (im *importer) marksOfArrivals(lists map[string]*earlierList) []mark {
	stored, by := map[mark]bool{}, clue{source: true, title: true}
	for _, l := range lists {
		for _, m := range l.marks {
			stored[by.of(m)] = true
		}
	}
	marks := make([]mark, len(im.arrivals))
	for i, a := range im.arrivals {
		marks[i] = mark{a.source, titleHash(im.list.Format, a.Title), millis(a.CreatedAt), ""}
		if len(lists) == 0 {
			continue
		}
		marks[i].gist = gistOf(a.marksWhenFitted(im.list.Format))
		former := mark{im.sourceFor(a.Formerly.OldID), titleHash(im.list.Format, a.Formerly.Title), marks[i].created, marks[i].gist}
		if stored[by.of(former)] && !stored[by.of(marks[i])] {
			marks[i] = former
		}
	}
	return marks
}
