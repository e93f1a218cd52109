package simulation

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/board/internal/boardtest"
	"baton/schema"
)

func (w *world) itemsOf(a *agent) map[string]board.Item {
	items := map[string]board.Item{}
	w.withBoard(a, func(b *board.Board) {
		list, err := boardtest.Items(w.t, b)
		w.must(err)
		for _, it := range list {
			items[it.ID] = it
		}
	})
	return items
}

// holds reports whether it, from a's own board, is a's to work on.
func holds(a *agent, it board.Item) bool {
	return it.Task != nil && it.Held() && it.Owner == a.name && !it.Lapsed && it.Deleted == nil && machineOf(it) == ""
}

func machineOf(it board.Item) string { return cmp.Or(it.Elsewhere, new(board.Elsewhere)).Machine }

func describe(it board.Item) string {
	if it.Task == nil {
		return "missing"
	}
	return fmt.Sprintf("%s %s%s since %s, lapsed %v, deleted %v, from %v", it.Status, it.Owner, it.DoneBy, it.Since.Format("15:04:05.000"), it.Lapsed, it.Deleted != nil, it.Elsewhere)
}

// check checks the promises that hold within one clone. With hear, its agents first get their notices.
func (w *world) check(c *clone, hear bool) {
	for _, a := range c.agents {
		if hear {
			w.hear(a)
		}
	}
	first, firstBy := map[string]board.Item{}, map[string]*agent{}
	for _, a := range c.agents {
		items := w.itemsOf(a)
		for _, id := range w.tasks {
			it := items[id]
			if _, believes := a.holds[id]; believes && hear && !holds(a, it) {
				w.breaks("%s was not told that it lost %s, which is %s", a, id, describe(it))
			}
			if it.Task == nil {
				continue
			}
			if since, told := a.lost[id]; told && holds(a, it) && !it.Since.After(since) {
				w.breaks("%s holds %s, which it was told it lost: %s", a, id, describe(it))
			}
			if other := first[id]; other.Task != nil && (!other.State.Equal(it.State) || other.Lapsed != it.Lapsed && other.Deleted == nil && it.Deleted == nil) {
				w.breaks("the checkouts disagree on %s:\n%s: %s\n%s: %s", id, firstBy[id], describe(other), a, describe(it))
			}
			if first[id].Task == nil || it.Deleted == nil {
				first[id], firstBy[id] = it, a
			}
		}
		w.checkRedacted(a, items)
		for _, note := range slices.Sorted(maps.Keys(c.notes)) {
			it := items[c.notes[note]]
			if it.Task == nil && a == c.agents[0] && strings.HasPrefix(c.notes[note], "t") || it.Task != nil && !slices.ContainsFunc(it.Notes, func(n schema.Note) bool { return n.Text == note }) {
				w.breaks("%s lacks the note %s on %s", a, note, c.notes[note])
			}
		}
	}
}

// checkRedacted requires that a checkout which has a redaction serves its text nowhere.
func (w *world) checkRedacted(a *agent, items map[string]board.Item) {
	for _, secret := range slices.Sorted(maps.Keys(a.clone.redacted)) {
		if _, err := os.Stat(a.Path(a.clone.redacted[secret])); err != nil {
			continue
		}
		if served := boardtest.Describe(slices.Collect(maps.Values(items))) + w.logOf(a); strings.Contains(served, secret) {
			w.breaks("%s is served %s:\n%s", a, secret, served)
		}
	}
}

// logOf has a line for each event, without its commit.
func (w *world) logOf(a *agent) (text string) {
	w.withBoard(a, func(b *board.Board) {
		page, err := b.History(w.t.Context(), board.Call{Caller: access.Caller{Owner: true}}, board.HistoryRequest{})
		w.must(err)
		for _, ev := range page.Events {
			ev.Commit = ""
			line, err := json.Marshal(ev)
			w.must(err)
			text += string(line) + "\n"
		}
	})
	return text
}

func (w *world) hear(a *agent) {
	var lost []board.Loss
	w.withBoard(a, func(b *board.Board) { lost = b.Notices(w.t.Context(), a.call()).Lost })
	for _, l := range lost {
		w.say("  %s is told that it lost %s", a, l.Task)
		if it := w.itemsOf(a)[l.Task]; holds(a, it) {
			w.breaks("%s is told that it lost %s, which is %s", a, l.Task, describe(it))
		}
		if since, believed := a.holds[l.Task]; believed {
			a.lost[l.Task] = since
		}
		delete(a.holds, l.Task)
		delete(a.ousted, l.Task)
	}
}

// checkHolders requires that no two agents believe they hold one task, once their clones have heard from the remote.
func (w *world) checkHolders() {
	for _, id := range w.tasks {
		believers := func() []*agent {
			return slices.DeleteFunc(slices.Clone(w.agents), func(a *agent) bool { _, believes := a.holds[id]; return !believes })
		}
		for round := 0; round < 2 && len(believers()) > 1; round++ {
			for _, a := range believers() {
				w.sync(a)
				w.hear(a)
			}
		}
		if both := believers(); len(both) > 1 {
			w.breaks("%s has the holders %v", id, both)
		}
	}
}
