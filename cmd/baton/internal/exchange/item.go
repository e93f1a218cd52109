package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/gitstore/importer"
	"baton/schema"
)

// item is a task being read. Its methods turn a tool's words into Baton's, and
// keep and report those that they cannot.
type item struct{ *importer.Incoming }

func (l *list) add(where, id string) item {
	in := &importer.Incoming{OldID: id, Where: where}
	in.Status = schema.Open
	l.Tasks = append(l.Tasks, in)
	return item{in}
}

// section adds a part to the description.
func (it item) section(heading, text string) {
	if text = strings.TrimLeft(strings.TrimRightFunc(text, invisible), "\n"); text == "" {
		return
	}
	if it.Description != "" {
		it.Description += "\n\n"
	}
	if heading != "" {
		it.Description += "## " + heading + "\n\n"
	}
	it.Description += text
}

// deleted is the ending of a task that goes to the trash.
const deleted = "deleted"

// statusOf reads the words that tools have for a status. ending is a resolution, deleted or "". It reports whether it knows this word.
func statusOf(text string) (status schema.Status, ending string, known bool) {
	switch squash(text) {
	case "": // a tick, or some other sign
		return schema.Done, "", isYes(text)
	case "notdone", "ready", "backlog", "planned", "reopened", "unstarted", "selectedfordevelopment":
		return schema.Open, "", true
	case "hooked", "review", "inreview", "codereview", "testing", "active":
		return schema.InProgress, "", true
	case "deferred", "postponed", "waiting", "draft", "pinned", "triage":
		return schema.Blocked, "", true
	case "tombstone", "deleted", "archived", "archive":
		return schema.Open, deleted, true
	}
	if resolution := schema.ResolutionOf(squash(text)); resolution != "" {
		return schema.Done, resolution, true
	}
	status, err := schema.ParseStatus(squash(text))
	return status, "", err == nil
}

// setStatus blocks a task whose status it does not know, since that may be no work to hand out.
func (it item) setStatus(text string) {
	status, ending, known := statusOf(text)
	_, notOurs := schema.ParseStatus(text)
	switch {
	case text == "":
	case !known:
		it.holdBack("its status was " + text)
		it.Remark(importer.UnknownStatus, "%q", text)
	case status == schema.Blocked && squash(text) != "blocked":
		it.holdBack(strings.ToLower(trimSigns(text)))
	default:
		it.Status = status
		if ending == deleted {
			it.Deleted = &schema.Deleted{}
		} else {
			it.Resolution = ending
		}
		if notOurs != nil && squash(text) != ending || ending == deleted {
			it.Keep("status", text)
		}
	}
}

// setOriginal makes a task that has ended the duplicate of another. Of one that has not, it only keeps the link.
func (it item) setOriginal(oldID string) {
	if oldID != "" && it.Status == schema.Done && it.DuplicateOf == "" {
		it.Resolution, it.DuplicateOf = schema.Duplicate, oldID
	} else {
		it.Keep("duplicate of", oldID)
	}
}

// setDeferral reads the time before which a task is not ready. Where a status says the same, the time alone decides.
func (it item) setDeferral(text string) {
	if text == "" {
		return
	}
	until, err := schema.ParseDue(text, time.UTC)
	it.DeferUntil = until
	if err != nil {
		it.holdBack("deferred until " + text)
	} else if it.Status == schema.Blocked && it.Reason == "deferred" {
		it.Status, it.Reason = schema.Open, ""
	}
}

// holdBack keeps a task that would be open from being handed out.
func (it item) holdBack(reason string) {
	if it.Status == schema.Open && it.Deleted == nil {
		it.Status, it.Reason = schema.Blocked, reason
	}
}

// setAssignees assigns it to the first.
func (it item) setAssignees(names []string) {
	if len(names) > 0 {
		it.setOwner(strings.TrimPrefix(names[0], "@"))
		it.Keep("further assignees", strings.Join(names[1:], ", "))
	}
}

// addType makes a label of an issue's type, unless that says nothing.
func (it item) addType(name string) {
	if name != "" && !slices.Contains([]string{"task", "subtask"}, squash(name)) {
		it.Labels = append(it.Labels, name)
	}
}

// setOwner assigns it, and gives the assignee the field that the status has for one.
func (it item) setOwner(name string) {
	it.Assignee = name
	switch it.Status {
	case schema.InProgress, schema.Blocked:
		it.Owner = name
	case schema.Done:
		it.DoneBy = name
	case schema.Open:
	}
}

func (it item) setPriority(text string) {
	if text == "" || squash(text) == "nopriority" || squash(text) == "none" {
		return
	}
	var err error
	if it.Priority, err = schema.ParsePriority(cmp.Or(trimSigns(text), text)); err != nil {
		it.reject("priority", text, err)
	}
}

func (it item) setDue(text string) {
	// Read as in a task's file: a time without a zone stays a clock time.
	if err := it.Due.UnmarshalText([]byte(text)); err != nil {
		it.reject("due", text, err)
	}
}

// time reads a timestamp, which is in UTC unless it has an offset.
func (it item) time(key, text string) time.Time {
	at, err := schema.ParseDue(text, time.UTC)
	if err != nil {
		it.reject(key, text, err)
	}
	return at.At
}

// reject keeps a value that could not be read.
func (it item) reject(key, text string, why error) {
	it.Keep(key, text)
	it.Remark(importer.UnreadableValue, "%s: %v", key, why)
}

// readNotes reads comments, whichever of the usual names their parts have.
func (it item) readNotes(comments []any) {
	for _, comment := range comments {
		r, ok := asRecord(comment)
		if !ok {
			it.Notes = append(it.Notes, schema.Note{Text: show(comment)})
			continue
		}
		note := schema.Note{At: it.time("comment's time", r.word("at", "createdat")), By: r.word("by", "author"), Text: r.text("text", "body", "content")}
		r.drop("id", "issueid")
		for key, value := range r.rest() {
			note.Text += fmt.Sprintf("\n%s: %s", key, value)
		}
		it.Notes = append(it.Notes, note)
	}
}

// keepRest reads the keys that mean the same in any tool, and keeps what no field took.
func (it item) keepRest(r record) {
	it.section(criteriaHeading, strings.Join(r.texts(columns["criteria"]...), "\n"))
	it.setDeferral(isoTime(r.word("deferuntil", "deferreduntil", "snoozeduntil")))
	for key, value := range r.rest() {
		it.Keep(key, value)
	}
}
