package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// A lean result is plain text that says what is new to the caller, and echoes nothing.

// briefer is a result that the lean profile can give.
type briefer interface{ brief(*page) }

// page is a lean result while it is written.
type page struct {
	*call
	strings.Builder
}

// say adds a line. The further lines of a user's text are indented, so that none can pass for Baton's own.
func (p *page) say(format string, args ...any) {
	p.WriteString(strings.ReplaceAll(strings.TrimRight(fmt.Sprintf(format, args...), " \r\n"), "\n", "\n  ") + "\n")
}

func (p *page) sayIf(label, text string) {
	if text != "" {
		p.say("%s: %s", label, text)
	}
}

// leanText words res, or the refusal if there is one, with the notices last.
func (c *call) leanText(res result, refusal *board.Error) string {
	body, notices, e := &page{call: c}, &page{call: c}, res.common()
	if b, ok := res.(briefer); ok {
		b.brief(body)
	} else {
		body.say("%s", strings.TrimSpace(refusal.Message+". "+nextCall(refusal)))
	}
	for _, loss := range e.Lost {
		if loss.Task != "" {
			notices.say("Stop: %s.", loss)
		} else {
			notices.say("%s is no longer reserved for you.", loss.Path)
		}
	}
	for _, change := range e.Changed {
		notices.WriteString(change.String() + "\n")
	}
	if e.NewsMore+e.InboxMore > 0 {
		notices.say("There is more news: call recall_context before you go on.")
	}
	for _, m := range e.Inbox {
		notices.say("Message from %s: %s", m.From, m.Text)
	}
	for _, warning := range append(e.Warnings[:min(len(e.Warnings), 10)], e.PersistError) {
		notices.sayIf("Warning", prefix(warning, 1000))
	}
	text, told := body.String(), notices.String()
	if room := maxResult - len(told) - 100; len(text) > room {
		text = prefix(text, room) + "…\n(That was cut. The files under .tasks/ have everything.)\n"
	}
	return strings.TrimSuffix(text+told, "\n")
}

func nextCall(refusal *board.Error) string {
	switch {
	case refusal.Field == "replaces":
		return "recall_context shows the ids of memories."
	case refusal.Code == board.NotFound:
		return "Call task_list."
	case refusal.Code == board.Held:
		return "For a note alone, call task_update without status; for other work, task_pull."
	case refusal.Code == board.Invalid, refusal.Code == board.TooLarge, refusal.Code == board.BadTimezone:
		return "Nothing was changed; call again with that mended."
	}
	return ""
}

// standing is what sets a task apart from one that is ready, in a few words.
func standing(it board.Item) (words []string) {
	switch {
	case it.Deleted != nil:
		words = append(words, "deleted")
	case it.Lapsed:
		words = append(words, "lapsed")
	case it.Status == schema.InProgress:
		words = append(words, strings.TrimSuffix("held by "+it.Owner, " by "))
	case it.Review() != nil:
		words = append(words, "in review")
	case it.SentBack():
		words = append(words, "sent back")
	case it.Status != schema.Open:
		words = append(words, cmp.Or(it.Resolution, string(it.Status)))
	case it.Deferred:
		words = append(words, "deferred")
	case len(it.WaitsFor()) > 0:
		words = append(words, "waiting")
	case !it.Ready():
		words = append(words, "for "+cmp.Or(it.Assignee, "taking by id"))
	}
	if it.Finish.IsDoubtful() && it.Review() != nil {
		words = append(words, string(it.Finish.Verdict))
	}
	if it.Elsewhere != nil {
		words = append(words, "on "+it.Elsewhere.String())
	}
	if it.Priority != 0 {
		words = append(words, it.Priority.String())
	}
	if it.Overdue {
		words = append(words, "overdue")
	}
	return words
}

func inBrackets(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return " [" + phrase.OneLine(strings.Join(words, ", ")) + "]"
}

// row is one task in a line of about 72 characters.
func row(it board.Item) string {
	rest := inBrackets(standing(it))
	return it.ID + " " + phrase.Clip(phrase.OneLine(it.Title), max(24, 68-len(it.ID)-utf8.RuneCountInString(rest))) + rest
}

// task says all that a task asks for.
func (p *page) task(it board.Item) {
	p.sayIf("Description", it.Description)
	p.criteria("Criteria", it.Checklist())
	p.sayIf("Paths", strings.Join(it.Paths, ", "))
	p.sayIf("Due", it.Due.String())
}

func (p *page) criteria(label string, list []schema.Criterion) {
	label += ":"
	for i, c := range list {
		label += "\n" + c.Line(i+1)
	}
	if list != nil {
		p.say("%s", label)
	}
}

// notes gives the first and the latest: the caller can read the others.
func (p *page) notes(id string, notes []schema.Note, most int) {
	for i, n := range notes {
		if omitted := len(notes) - most; omitted <= 0 || i == 0 || i > omitted {
			p.say("%s: %s", strings.TrimSuffix("Note"+n.Origin()+", "+phrase.Ago(n.At, time.Now()), ", "), n.Text)
		} else if i == 1 {
			p.say("(%s: task_list with task_id %s)", phrase.Plural(omitted, "more note"), id)
		}
	}
}

// taken tells the holder of a task what it needs to work on it.
func (p *page) taken(verb string, it board.Item, b board.Briefing) {
	p.say("%s %s: %s", verb, it.ID, it.Title)
	p.task(it)
	p.sayIf("Before you finish", board.HowToPass(b.Checks))
	if aim := b.PartOf; aim != nil {
		p.say("Part of %s: %s\n%s", aim.ID, aim.Title, aim.Description)
		p.criteria("The parent's criteria (not yours to tick)", aim.Criteria)
	}
	const mostOwn, mostOthers = 3, 10
	notes, own := schema.Said(it.Notes), 0
	for _, n := range notes {
		if n.By == it.Owner {
			own++
		}
	}
	p.notes(it.ID, notes, min(own, mostOwn)+min(len(notes)-own, mostOthers))
	for _, work := range b.Earlier {
		p.say("%s", work)
	}
	for _, h := range b.Handoff {
		for _, n := range h.Notes {
			p.say("From its dependency %s%s: %s", h.ID, n.Origin(), n.Text)
		}
	}
	for _, m := range b.NewMemories {
		p.say("Remembered (%s %s): %s", m.Kind, m.ID, m.Content)
	}
	for _, o := range b.WaitingOn {
		p.say("%s is working in %s.", o.Owner, o.Path)
	}
}

func (r *pullResult) brief(p *page) {
	switch {
	case r.pulled.Item == nil:
		p.say("None: %s", r.Message)
	case r.pulled.Effect == board.Changed:
		p.taken("Took", *r.pulled.Item, r.pulled.Briefing)
	default:
		p.taken("You already hold", *r.pulled.Item, r.pulled.Briefing)
		p.say("Finish it or hand it back first. If another agent took it, pass your own name as agent.")
	}
}

func (r *updateResult) brief(p *page) {
	saved := "Saved"
	if r.updated.Away {
		saved += " on " + r.updated.Branch
	}
	switch it := r.updated.Item; {
	case r.updated.Briefing != nil:
		p.taken("Took", it, *r.updated.Briefing)
	case r.updated.Effect != board.Changed:
		p.say("Already so.")
	case !p.arg("status").given || it.Status == schema.InProgress:
		p.say("%s.", saved)
	case it.SentBack():
		p.say("%s: sent back.", saved)
	default:
		p.say("%s: %s.", saved, cmp.Or(it.Resolution, stateOf(it.Task).Status))
	}
}

func (r *createResult) brief(p *page) {
	verb := "Filed"
	if r.Replayed {
		verb = "You had already filed"
	}
	if r.Task != nil && r.Task.Status != schema.Open {
		p.say("%s %s [%s].", verb, r.Task.ID, r.Task.Status)
	} else if r.Task != nil {
		p.say("%s %s.", verb, r.Task.ID)
	}
	var ids []string
	for _, key := range slices.Sorted(maps.Keys(r.IDs)) {
		ids = append(ids, key+"="+r.IDs[key])
	}
	p.sayIf(verb, strings.Join(ids, " "))
	for _, it := range r.Similar {
		p.say("Similar: %s", row(it.Item))
	}
}

func (r *listResult) brief(p *page) {
	if d := r.detail; d != nil {
		p.say("%s%s: %s", d.Item.ID, inBrackets(standing(d.Item)), d.Item.Title)
		p.task(d.Item)
		for _, c := range d.Item.Revised() {
			p.say("Its branch has changed the %s from:\n%s\nto:\n%s", c.Field, c.Old, c.New)
		}
		p.sayIf("Proof", d.Item.Finish.String())
		p.sayIf("Labels", strings.Join(d.Item.Labels, ", "))
		p.sayIf("Part of", d.Item.Parent)
		p.sayIf("Depends on", strings.Join(d.Item.DependsOn, ", "))
		p.sayIf("Waits for", phrase.Some(d.Item.WaitsFor()))
		for _, part := range d.Children[:min(len(d.Children), defaultLimit)] {
			p.say("Part: %s", row(part))
		}
		p.notes(d.Item.ID, d.Item.Notes, len(d.Item.Notes))
		return
	}
	for _, it := range r.Tasks {
		p.say("%s", row(it.Item))
	}
	if r.Total == 0 {
		p.say("No task fits.")
	} else if r.Total > r.Count {
		p.say("%d more: use query or limit.", r.Total-r.Count)
	}
}

func (r *rememberResult) brief(p *page) {
	if r.Status == "created" {
		p.say("Remembered as %s.", r.Item.ID)
	} else {
		p.say("Already remembered as %s.", r.Item.ID)
	}
	for _, m := range r.Similar {
		p.say("Similar (if outdated, repeat with replaces %s): %s", m.ID, m.Content)
	}
}

func (r *recallResult) brief(p *page) { p.WriteString(r.Text) }
