package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/internal/graph"
	"baton/schema"
	"baton/schema/phrase"
)

// An item that was imported earlier is compared, part by part, with its task and with what the source had then.
// What only the source has changed arrives. What both have changed stays, and so does all but the notes of a task
// that someone is working on. Such a clash is reported by each import until the two agree.

// Update brings a task that was imported earlier up to date.
type Update struct {
	// From is the source's copy, under the task's id.
	From *Incoming
	// Moves means that the task gets From's state, or goes into the trash or out of it as From says.
	Moves bool

	fields []*schema.Field
	notes  []schema.Note
	// base is what the source had for each part when the task last agreed with it, and next the same after the update.
	base, next fieldMarks
	arrival    *arrival
}

// Apply returns a copy of task with all of u but the state.
func (u *Update) Apply(task *schema.Task) *schema.Task {
	task = task.WithNotes(u.notes).Clone()
	for _, f := range u.fields {
		f.Copy(task, &u.From.Task)
	}
	if slices.ContainsFunc(u.fields, func(f *schema.Field) bool { return f.Key == "criteria" || f.Key == "met" }) {
		task.Met = slices.DeleteFunc(slices.Clone(task.Met), func(text string) bool { return !slices.Contains(task.Criteria, text) })
	}
	task.Source, task.Receipt, task.SourceMarks = u.From.Source, u.From.Receipt, u.next.String()
	return task
}

// Arrived says what an import has changed in a task.
type Arrived struct {
	ID    string `json:"task_id"`
	OldID string `json:"old_id,omitempty"`
	Title string `json:"title"`
	// Fields has the keys of what has changed.
	Fields []string `json:"fields"`
}

// updateKnown plans the updates, and returns the living tasks of the board as they will then be.
func (im *importer) updateKnown() map[string]*schema.Task {
	var updates []*Update
	for _, a := range im.arrivals {
		if a.known && !im.list.KeepIDs {
			updates = append(updates, im.compare(a))
		}
	}
	board := im.withoutCycles(updates)
	for _, u := range updates {
		im.addUpdate(u)
	}
	im.reportMissing()
	return board
}

func (im *importer) compare(a *arrival) *Update {
	task, trashed := im.board.Tasks[a.ID], im.board.Trashed[a.ID]
	a.CreatedAt, a.CreatedBy = cmp.Or(a.CreatedAt, task.CreatedAt), cmp.Or(a.CreatedBy, task.CreatedBy)
	im.complete(a, task.CreatedAt)
	a.fit(im.list.Format)
	here, there := marksOf(task, trashed), a.marks()
	keys := im.toldKeys(task)
	u := &Update{From: &a.Incoming, arrival: a, base: im.baseOf(task, here, there, keys)}
	u.next = maps.Clone(u.base)
	if there.isOlder(u.base) {
		a.Source = task.Source
		a.Remark(LeftAsItIs, "%s was imported from a later copy than this", a.ID)
		return u
	}

	if there[notesKey] != u.base[notesKey] && a.Notes != nil && (!trashed || here[stateKey] == u.base[stateKey]) {
		u.notes, u.next[notesKey] = lackedBy(task, a.Notes), there[notesKey]
	}
	stays := im.whyItStays(task, here[stateKey] != u.base[stateKey])
	isEdited := slices.ContainsFunc(followed, func(f *schema.Field) bool { return here[f.Key] != u.base[f.Key] && here[f.Key] != there[f.Key] })
	var clashes []string
	for _, key := range keys {
		switch {
		case there[key] == u.base[key]:
		case there[key] == here[key]:
			u.next[key] = there[key]
		case stays != "" || here[key] != u.base[key] || key == stateKey && a.Deleted != nil && isEdited:
			clashes = append(clashes, a.say(key))
		case key == stateKey:
			u.Moves, u.next[key] = true, there[key]
		default:
			u.fields, u.next[key] = append(u.fields, followed[slices.IndexFunc(followed, func(f *schema.Field) bool { return f.Key == key })]), there[key]
		}
	}
	if clashes != nil {
		a.Remark(LeftAsItIs, "%s %s, and the source has %s", a.ID, cmp.Or(stays, "was changed here"), strings.Join(clashes, ", "))
	}
	if u.next.String() != u.base.String() {
		u.next[editedKey] = cmp.Or(there[editedKey], u.base[editedKey])
	}
	return u
}

// toldKeys lists the keys of the parts of a task that the list tells.
func (im *importer) toldKeys(task *schema.Task) []string {
	keys := []string{stateKey}
	for _, f := range followed {
		keys = append(keys, f.Key)
	}
	hasOwnText := task.Description != "" && !strings.HasPrefix(task.Description, keptHeading)
	return slices.DeleteFunc(keys, func(key string) bool {
		return slices.Contains(im.list.Lacks, key) && (key != "description" || hasOwnText) && (key != "depends_on" || !im.list.InOrder)
	})
}

// baseOf returns the marks of what the source had when task was last imported. A task from before there were
// marks had that when it was filed. If history does not show it, each difference is a clash.
func (im *importer) baseOf(task *schema.Task, here, there fieldMarks, keys []string) fieldMarks {
	if task.SourceMarks != "" {
		return parseMarks(task.SourceMarks)
	}
	base := maps.Clone(here)
	for _, key := range keys {
		if here[key] != there[key] {
			base[key] = "unknown"
		}
	}
	if maps.Equal(base, here) && here[notesKey] == there[notesKey] { // and so history need not be asked
		return base
	}
	if first, trashed := im.board.First(task.ID); first != nil && first.Version == 1 {
		return marksOf(first, trashed)
	}
	return base
}

// whyItStays ends a sentence about a task that an import must not change, or is "".
func (im *importer) whyItStays(task *schema.Task, moved bool) string {
	switch {
	case im.board.Trashed[task.ID] && moved:
		return "was deleted here"
	case task.Held() && moved:
		return "is held by " + task.Owner
	case im.board.InFlight[task.ID] || im.board.Absent[task.ID]:
		return "is on another branch"
	}
	return ""
}

// say tells what a has for a key, for the report.
func (a *arrival) say(key string) string {
	switch {
	case key == stateKey && a.Deleted != nil:
		return "deleted it"
	case key == stateKey:
		return "the status " + cmp.Or(a.Resolution, string(a.Status))
	case key == "title":
		return fmt.Sprintf("the title %q", phrase.Clip(a.Title, 60))
	case key == "priority":
		return "the priority " + a.Priority.String()
	}
	return "changed " + key
}

// lackedBy returns those of a source's notes that task lacks. It goes by how many an author wrote at one time,
// so a note that has been edited or redacted does not come a second time.
func lackedBy(task *schema.Task, notes []schema.Note) (lacked []schema.Note) {
	type stamp struct {
		at int64
		by string
	}
	surplus := map[stamp]int{}
	for _, n := range notes {
		surplus[stamp{millis(n.At), n.By}]++
	}
	for _, n := range task.Notes {
		surplus[stamp{millis(n.At), n.By}]--
	}
	for _, n := range slices.Backward(schema.NewNotes(task.Notes, notes)) {
		if key := (stamp{millis(n.At), n.By}); surplus[key] > 0 {
			lacked, surplus[key] = append(lacked, n), surplus[key]-1
		}
	}
	slices.Reverse(lacked)
	return lacked
}

// withoutCycles takes the links out of each update that would close a cycle with links that were made here.
// It returns the living tasks as they are after the updates.
func (im *importer) withoutCycles(updates []*Update) map[string]*schema.Task {
	isLink := func(f *schema.Field) bool { return f.Key == "depends_on" || f.Key == "parent" }
	for {
		board := maps.Clone(im.board.Tasks)
		maps.DeleteFunc(board, func(id string, _ *schema.Task) bool { return im.board.Trashed[id] })
		var relinked []string
		for _, u := range updates {
			if id := u.From.ID; board[id] != nil && slices.ContainsFunc(u.fields, isLink) {
				board[id], relinked = u.Apply(board[id]), append(relinked, id)
			}
		}
		knot, again := graph.NewKnots(waitsIn(board, nil).From, relinked...).Found, false
		for _, u := range updates {
			if knot[u.From.ID] != 0 && slices.ContainsFunc(u.fields, isLink) {
				u.fields, again = slices.DeleteFunc(u.fields, isLink), true
				u.next["depends_on"], u.next["parent"] = u.base["depends_on"], u.base["parent"]
				u.From.Remark(LeftAsItIs, "%s keeps its links, since the source's would close a cycle here", u.From.ID)
			}
		}
		if !again {
			return board
		}
	}
}

func (im *importer) addUpdate(u *Update) {
	a, task := u.arrival, im.board.Tasks[u.From.ID]
	isRenumbered := a.Source != task.Source && im.whyItStays(task, true) == ""
	if im.board.Absent[a.ID] || u.next.String() == u.base.String() && !isRenumbered {
		return
	}
	im.plan.Updates = append(im.plan.Updates, u)
	var keys []string
	if u.Moves {
		keys = []string{stateKey}
		im.place(a.ID, "", a.Deleted)
	}
	for _, f := range u.fields {
		keys = append(keys, f.Key)
	}
	if u.notes != nil {
		keys = append(keys, notesKey)
	}
	if a.updated = keys != nil; a.updated {
		im.report.Updated = append(im.report.Updated, Arrived{a.ID, phrase.Clip(a.OldID, 200), u.Apply(task).Title, keys})
	}
}

// reportMissing names the unfinished tasks that came from this list and have no item in it. They stay, since
// the list may be only a part of its source.
func (im *importer) reportMissing() {
	listed, sources, gone := map[string]bool{}, map[string]bool{}, 0
	for _, a := range im.arrivals {
		if listed[a.ID], sources[a.source] = true, true; im.board.Trashed[a.ID] && a.Deleted == nil && !a.updated {
			gone++
		}
	}
	var missing, doubles []string
	for _, l := range im.lists {
		for _, id := range l.ids {
			switch task := im.board.Tasks[id]; {
			case !l.same || listed[id] || im.board.Trashed[id] || task.Status == schema.Done:
			case sources[task.Source] && !im.list.LooseIDs:
				doubles = append(doubles, id)
			default:
				missing = append(missing, id)
			}
		}
	}
	say := func(detail string) {
		im.report.Problems = append(im.report.Problems, Problem{Kind: LeftAsItIs, Detail: detail})
	}
	if missing != nil {
		say("unfinished, and no longer in the list: " + phrase.Some(missing))
	}
	if doubles != nil {
		say("a second task for an item that has one, as when two branches have imported it: " + phrase.Some(doubles))
	}
	if gone > 0 && gone == len(im.arrivals) {
		say("all its tasks are in the trash; `baton restore` brings them back")
	}
}
