package view

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

// Baton remembers what each agent has seen of a task, its sight, as a list of marks. A mark is a hash of one
// fact, such as the title or one note. News is every present fact whose mark is not in that list.

// briefing has the fields that say what is wanted of a holder.
var briefing = []struct {
	key string
	of  func(*schema.Task) []string
}{
	{"title", func(t *schema.Task) []string { return []string{t.Title} }},
	{"description", func(t *schema.Task) []string { return []string{t.Description} }},
	{"criteria", func(t *schema.Task) []string { return slices.Concat(t.Criteria, t.Met) }},
	{"depends_on", func(t *schema.Task) []string { return t.DependsOn }},
}

// fact is one field of a task, a note by another than the caller, or a trouble with a related task.
type fact struct {
	mark string
	key  string
	// branch is set for a value that only an unmerged branch has.
	branch string
	task   *schema.Task
	note   schema.Note
	text   string // of a trouble
}

// markOf returns the mark of a fact. It has only a hash of the values, so that a redacted text does not live
// on in it.
func markOf(key string, values ...string) string {
	return key + ":" + Digest(values...)
}

// Digest returns a short hash of some texts.
func Digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:5])
}

func (v *View) factsOf(e Entry) (facts []fact) {
	for _, f := range briefing {
		facts = append(facts, fact{mark: markOf(f.key, f.of(e.Task)...), key: f.key, task: e.Task})
	}
	for _, h := range e.Heads.Others {
		for _, f := range briefing {
			if f.key == "criteria" { // those that a holder is shown must bind it, and these do not
				continue
			}
			if h.Own || h.Fetched || h.Task == nil || h.Base.Task == nil || slices.Equal(f.of(h.Task), f.of(h.Base.Task)) || slices.Equal(f.of(h.Task), f.of(e.Task)) {
				continue
			}
			facts = append(facts, fact{mark: markOf("their "+f.key, f.of(h.Task)...), key: f.key, branch: h.Name, task: h.Task})
		}
	}
	facts = append(facts, v.relatedFacts(e.Task)...)
	for _, n := range schema.Said(e.Notes) {
		if !v.Is(n.By) {
			facts = append(facts, fact{mark: markOfNote(n), key: "notes", note: n})
		}
	}
	return facts
}

// Marks returns the marks of all present facts of e, for a caller that is being shown the whole task.
func (v *View) Marks(e Entry) (marks []string) {
	for _, f := range v.factsOf(e) {
		marks = append(marks, f.mark)
	}
	return marks
}

// MarksBeforeSendingBack returns what whoever has finished e is taken to have seen: the notes up to the finish,
// and the fields but for the criteria. The news then has all later notes, and shows which criteria are unmet.
func (v *View) MarksBeforeSendingBack(e Entry) (marks []string) {
	for _, f := range v.factsOf(e) {
		if f.key != "notes" && (f.key != "criteria" || e.Criteria == nil) {
			marks = append(marks, f.mark)
		}
	}
	for _, n := range e.Notes {
		if !n.At.After(e.Since) {
			marks = append(marks, markOfNote(n))
		}
	}
	return marks
}

func markOfNote(n schema.Note) string { return markOf("n", fmt.Sprint(n.At.UnixMilli()), n.By, n.Text) }

// AfterOwnEdit updates an agent's marks for a change from before to after that it has made itself, so that its
// own change is not news to it.
func (v *View) AfterOwnEdit(marks []string, before, after *schema.Task) []string {
	if marks == nil {
		return nil
	}
	marks = slices.Clone(marks)
	for _, f := range briefing {
		if !slices.Equal(f.of(before), f.of(after)) {
			marks = slices.DeleteFunc(marks, func(mark string) bool { return strings.HasPrefix(mark, f.key+":") })
			marks = append(marks, markOf(f.key, f.of(after)...))
		}
	}
	had := v.relatedFacts(before)
	for _, f := range v.relatedFacts(after) {
		if !slices.Contains(had, f) {
			marks = append(marks, f.mark)
		}
	}
	return marks
}

// News is what an agent is told of one task that it holds, has blocked, or has had sent back.
type News struct {
	// Changes has first what is in force here, and then what each unmerged branch has.
	Changes []answer.TaskNews
	// Marks and Asking are the agent's sight of the task once it has been told.
	Marks  []string
	Asking bool
}

// NewsOf returns as much of what the caller has not seen of e as there is room for. The rest stays news.
func (v *View) NewsOf(e Entry, room *answer.Room) News {
	sight := v.Seen.Agents[v.Agent][e.ID]
	unseen, marks := v.compareWithSight(e)
	news := News{Marks: marks, Asking: sight.Asking && e.Status == schema.Blocked}
	for _, f := range unseen {
		change := v.changeFor(e.ID, f)
		if sight.Asking && e.Status != schema.Blocked && f.branch == "" {
			change.Status = cmp.Or(e.Resolution, string(e.Status))
		}
		if change.Status != "" && e.SentBack() {
			change.SentBackTo = v.BranchOf(e)
		}
		if !room.TakeNews(&change) {
			news.Asking = sight.Asking
			continue
		}
		news.Marks = append(news.Marks, f.mark)
		if at := slices.IndexFunc(news.Changes, func(c answer.TaskNews) bool { return c.Branch == f.branch }); at >= 0 {
			news.Changes[at].Add(change)
		} else if f.branch == "" {
			news.Changes = slices.Insert(news.Changes, 0, change)
		} else {
			news.Changes = append(news.Changes, change)
		}
	}
	if unseen != nil && room.Left == 0 {
		news.Marks = v.Marks(e)
	}
	return news
}

// Unseen names the fields of e that have changed since the caller saw them. digest is the same for as long as
// the news is.
func (v *View) Unseen(e Entry) (fields []string, digest string) {
	unseen, _ := v.compareWithSight(e)
	var marks []string
	for _, f := range unseen {
		fields, marks = append(fields, f.key), append(marks, f.mark)
	}
	return phrase.Names(fields), Digest(marks...)
}

// compareWithSight lists the facts of e that the caller has not seen, and the marks that it is to keep.
// A trouble that is over loses its mark, so that it is news again if it returns.
func (v *View) compareWithSight(e Entry) (unseen []fact, marks []string) {
	sight := v.Seen.Agents[v.Agent][e.ID]
	if sight.Marks == nil || !v.MayRead() || v.Hides(e.Project) || !sight.Asking && (!sight.Holding || !v.OwnHold(e)) {
		return nil, sight.Marks
	}
	seen, current := map[string]bool{}, map[string]bool{}
	for _, mark := range sight.Marks {
		seen[mark] = true
	}
	for _, f := range v.factsOf(e) {
		if !seen[f.mark] && !current[f.mark] {
			unseen = append(unseen, f)
		}
		current[f.mark] = true
	}
	isOver := func(mark string) bool { return !current[mark] && strings.HasPrefix(mark, relatedKey+":") }
	return unseen, slices.DeleteFunc(slices.Clone(sight.Marks), isOver)
}

func (v *View) changeFor(id string, f fact) answer.TaskNews {
	c := answer.TaskNews{Task: id, Branch: f.branch, Fields: []string{f.key}}
	switch f.key {
	case "title":
		c.Title = f.task.Title
	case "description":
		c.Description = f.task.Description
	case "criteria":
		c.Criteria = f.task.Checklist()
	case "depends_on":
		c.DependsOn = v.maskedIDs(f.task.DependsOn)
	case relatedKey:
		c.Related = []string{f.text}
	default:
		c.Notes = []schema.Note{f.note}
	}
	return c
}

// LossOf reports whether the caller believes that it holds a task which it no longer holds. It goes by commits
// only, because the files may say anything while a git command is changing the checkout.
func (v *View) LossOf(id string) (loss answer.Loss, lost bool) {
	sight := v.Seen.Agents[v.Agent][id]
	// The hold may be in a file or on a head that cannot be read.
	if !sight.Holding || v.Hides(sight.Project) || v.Snap.Unreadable(id) != nil || v.Snap.Heads.Problems() != nil {
		return loss, false
	}
	loss = answer.Loss{Task: id, Owner: sight.EndedBy, At: v.Now}
	e, ok := v.Committed(id)
	if ok && !e.Heads.Forfeit && !v.Hides(e.Project) {
		loss.Owner = cmp.Or(loss.Owner, e.DoneBy, e.Owner)
	}
	return loss, !ok || !v.OwnHold(e)
}

// HandedBack reports whether the caller has lately handed e back, and nobody has had it since.
func (v *View) HandedBack(e Entry) bool {
	at := v.Seen.Agents[v.Agent][e.ID].HandedBack
	return !at.IsZero() && at.Equal(e.Since) && v.Now.Sub(at) < live.KeepHandedBack
}
