package brief

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/schema/phrase"
)

// tokens estimates what a model counts: four ASCII characters, or one other, to a token.
func tokens(s string) int {
	quarters := 0
	for _, r := range s {
		quarters++
		if r >= utf8.RuneSelf {
			quarters += 3
		}
	}
	return (quarters + 3) / 4
}

// tellRecalled puts items into words within budget tokens. It shortens texts before it
// drops an item, and drops the holds last.
func tellRecalled(v *view.View, items []Recollection, around surroundings, total, budget int) Recalled {
	t := teller{View: v, surroundings: around, total: total, room: 4 * budget, told: map[[3]int]string{}}
	for {
		for _, d := range []detail{{6000, 100}, {2000, 40}, {800, 20}, {800, 10}, {300, 10}, {300, 4}, {120, 3}, {40, 1}} {
			t.write(items, d)
			if t.text.Len() <= t.room && tokens(t.text.String()) <= budget || len(items) == 0 {
				return Recalled{Items: items, Omitted: total - len(items), Text: t.text.String()}
			}
			if last := items[len(items)-1].Why; d.notes <= 4 && last != "hold" && last != "behind" {
				break
			}
		}
		items = items[:len(items)-1-len(items)/20]
	}
}

// teller writes one text after another, until one fits.
type teller struct {
	*view.View
	surroundings
	total int
	room  int               // in bytes: a longer text is sure to be over budget
	told  map[[3]int]string // by an item's position, and detail
	text  bytes.Buffer
}

// write stops early once it is out of room.
func (t *teller) write(items []Recollection, d detail) {
	t.text.Reset()
	branch := phrase.Clip(view.BranchName(t.Snap.Branch), 60)
	if t.Person {
		// A start-up hook calls as the person, but an agent reads the answer.
		fmt.Fprintf(&t.text, "Baton's task board, on %s.\n", branch)
	} else {
		fmt.Fprintf(&t.text, "You are %s, on %s.\n", t.Agent, branch)
	}
	for _, remark := range t.remarks {
		fmt.Fprintf(&t.text, "Warning: %s\n", phrase.Clip(remark, max(d.width, 300)))
	}
	for _, section := range [][2]string{
		{"behind", "Behind that code"}, {"hold", "In progress"}, {"memory", "Remembered"}, {"match", "Matching tasks"},
		{"blocked", "Blocked"}, {"overdue", "Overdue"}, {"ready", "Ready to take"},
	} {
		lead := "\n" + section[1] + ":\n- "
		for i := 0; i < len(items) && t.text.Len() <= t.room; i++ {
			r, key := &items[i], [3]int{i, d.width, d.notes}
			if r.Why != section[0] {
				continue
			}
			if r.Text = t.told[key]; r.Text == "" {
				r.Text = t.tellOne(*r, d)
				t.told[key] = r.Text
			}
			for _, part := range [...]string{lead, r.Text, "\n"} {
				t.text.WriteString(part)
			}
			lead = "- "
		}
	}
	switch omitted := t.total - len(items); {
	case t.total == 0 && anyUnfinished(t.View):
		t.text.WriteString("\nNothing is held here or ready: the unfinished tasks are held by others, wait for other tasks, or are on unmerged branches.\n")
	case t.total == 0:
		t.text.WriteString("\nNothing is in progress, blocked, ready or remembered.\n")
	case omitted > 0:
		fmt.Fprintf(&t.text, "\n%d more not shown.\n", omitted)
	}
}

func anyUnfinished(v *view.View) bool {
	for e := range v.Pending() {
		if e.Unfinished() {
			return true
		}
	}
	return false
}

func (t *teller) tellOne(r Recollection, d detail) string {
	short := func(s string) string { return phrase.Clip(phrase.OneLine(phrase.Clip(s, 2*d.width)), d.width) }
	if m := r.Memory; m != nil {
		text := fmt.Sprintf("%s (%s %s)", strings.TrimSpace(d.short(m.Content)), m.Kind, m.ID)
		if len(m.Paths) > 0 {
			text += " for " + short(phrase.Some(m.Paths))
		}
		return text
	}
	it := r.Item
	text := it.ID + " " + phrase.Clip(short(it.Title), 200)
	if it.Priority != 0 {
		text += ", priority " + it.Priority.String()
	}
	if !it.Due.IsZero() {
		text += ", due " + it.Due.String()
	}
	switch r.Why {
	case "blocked":
		text += ": " + phrase.Clip(short(it.Reason), 300)
	case "match", "overdue":
		text += strings.TrimSuffix(fmt.Sprintf(" (%s %s", it.Status, it.Owner), " ") + ")"
	case "hold":
		return text + "\n  " + strings.Join(append([]string{tellHolder(t.View, it)}, t.tellWork(it, d)...), "\n  ")
	case "behind":
		return strings.Join(append([]string{text + " (" + cmp.Or(it.Resolution, string(it.Status)) + ")"}, t.tellWork(it, d)...), "\n  ")
	}
	if it.SentBack() {
		text += ", sent back: " + phrase.Clip(short(it.Reason), 300)
	}
	if it.Elsewhere != nil {
		text += " [on " + short(it.Elsewhere.String()) + "]"
	}
	return text
}

func tellHolder(v *view.View, it *answer.Item) (line string) {
	switch {
	case it.Owner == live.Human:
		line = "held by a person"
	case v.PersonsHold(view.Entry{Task: it.Task}):
		line = "held by " + it.Owner + ", a person"
	case it.Elsewhere != nil && it.Elsewhere.Machine != "":
		line = "held by " + it.Owner
	case it.Owner == v.Agent:
		line = "held by you, " + it.Owner
	case it.Owner == "":
		line = "in progress, with no owner"
	default:
		line = fmt.Sprintf("held by %s; if that was you, go on as agent %q", it.Owner, it.Owner)
	}
	if it.Elsewhere != nil {
		line += ", on " + it.Elsewhere.String()
	}
	if ago := phrase.Ago(it.Since, v.Now); ago != "" {
		line += "; taken " + ago
	}
	if it.Lapsed {
		line += "; the hold has lapsed, so take it again to go on"
	}
	return line
}
