package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// People type task files from memory of other tools. What they plainly mean is read. Any other
// line stays as it is, and is reported; where it may bear on readiness, the task is not offered.

// otherNames are the keys, folded, that other tools have for a field. Each counts where the field's own is absent.
var otherNames = map[string]string{
	"name": "title", "summary": "title", "state": "status", "deadline": "due_at",
	"body": "description", "desc": "description", "details": "description",
	"tags": "labels", "tag": "labels", "label": "labels",
	"blockedby": "depends_on", "dependencies": "depends_on", "depends": "depends_on", "deps": "depends_on",
	"acceptancecriteria": "criteria", "assignedto": "assignee", "deferreduntil": "defer_until", "defer": "defer_until",
}

// statusFlags are the keys that give a status with "true". It is "" for those that name none of Baton's.
var statusFlags = map[string]Status{
	"done": Done, "completed": Done, "complete": Done, "finished": Done, "closed": Done, "blocked": Blocked,
	"cancelled": Done, "canceled": Done, "archived": "", "draft": "",
}

func bearsOnReadiness(key string) bool {
	return key == "status" || key == "owner" || key == "depends_on" || key == "parent" || key == "defer_until"
}

// read fills s from a file.
func (s *stored) read(data []byte) (*document, error) {
	d, err := parseDocument(data)
	if err != nil {
		return nil, err
	}
	t := &s.Task
	s.noComments = hasOtherComments(d.root)
	// Without these a task could not be named, kept to its project, or given a note.
	if err := d.read(s.fields(), func(key string) bool { return !slices.Contains([]string{"title", "project", "notes", "comments"}, key) }); err != nil {
		return nil, err
	}
	t.readCancellation(d)
	for _, read := range []func(*entry){func(e *entry) { t.readOtherName(d, e) }, t.readStatusFlag, noteTypo} {
		for i := range d.entries {
			if e := &d.entries[i]; !e.known && e.about == "" {
				read(e)
			}
		}
	}
	if i := slices.IndexFunc(d.entries, func(e entry) bool { return e.about == "status" }); i >= 0 && t.Status == "" {
		e := d.entries[i]
		t.Status, t.Reason = Blocked, cmp.Or(t.Reason, "its file says "+excerpt(e.key.Value+": "+flowText(e.value)))
	}
	t.checkResolution(d)
	t.fillDefaults()
	s.inZones = d.inZones()
	t.Unclear, t.Annotated = append(d.doubts(), d.cutTexts()...), d.isAnnotated()
	return d, nil
}

func (e *entry) keepAsTyped(about, doubt string) { e.known, e.about, e.doubt = false, about, doubt }

func (t *Task) readOtherName(d *document, e *entry) {
	key := otherNames[fold(e.name)]
	if key == "" || isNull(resolve(e.value)) {
		return
	}
	i := fieldIndex(t.fields(), key)
	have, said := t.fields()[i], new(Task).fields()[i]
	switch err, own := said.read(resolve(e.value)), d.line(key); {
	case own == 0 && err == nil:
		have.set(said)
		e.name, e.known = key, true
	case key == "title":
	case err != nil:
		e.keepAsTyped(key, err.Error())
	case have.covers(said):
		e.keepAsTyped(key, "")
	default:
		e.keepAsTyped(key, fmt.Sprintf("it has no effect, since %s is set on line %d; keep one", key, own))
	}
}

func (t *Task) readStatusFlag(e *entry) {
	status, isFlag := statusFlags[fold(e.name)]
	value := resolve(e.value)
	word := strings.ToLower(value.Value)
	switch {
	case !isFlag || isNull(value) || value.Kind == yaml.ScalarNode && slices.Contains([]string{"false", "no", "n", "0", ""}, word):
	case status != "" && status == t.Status:
		e.keepAsTyped("status", "")
	case status == "" || !slices.Contains([]string{"true", "yes", "y", "x", "1"}, word):
		e.keepAsTyped("status", "it is not plain which status this means; use status, with open, in_progress, blocked or done")
	case t.Status != "":
		e.keepAsTyped("status", fmt.Sprintf("the status is %s; write \"status: %s\" if that is meant, and remove this line", t.Status, status))
	default:
		t.Status, t.Resolution = status, cmp.Or(t.Resolution, ResolutionOf(e.name))
		e.keepAsTyped("status", "")
	}
}

// readCancellation reads a status such as "cancelled".
func (t *Task) readCancellation(d *document) {
	if i := d.find("status"); i >= 0 && !d.entries[i].known && ResolutionOf(resolve(d.entries[i].value).Value) != "" {
		t.Status, t.Resolution = Done, ResolutionOf(resolve(d.entries[i].value).Value)
		d.entries[i].keepAsTyped("status", "")
	}
}

// checkResolution keeps as typed, and without effect, a resolution or an original that is not part of the state.
// A file from before these keys may use them for anything.
func (t *Task) checkResolution(d *document) {
	ignore := func(key, about string) {
		if i := d.find(key); i >= 0 {
			d.entries[i].keepAsTyped(about, "")
		}
	}
	if i := d.find("resolution"); i >= 0 && !d.entries[i].known || t.Resolution != "" && ResolutionOf(t.Resolution) == "" {
		ignore("resolution", "resolution")
	} else if t.Resolution != "" && t.Status != Done {
		ignore("resolution", "status") // or it would count again with the next finish
	}
	t.Resolution = ResolutionOf(t.Resolution)
	if t.Status != Done {
		t.Resolution = ""
	}
	if t.Resolution != Duplicate {
		t.DuplicateOf = ""
		ignore("duplicate_of", "duplicate_of")
	}
}

func noteTypo(e *entry) {
	if key := meantKey(e.name, foldedTaskKeys()); bearsOnReadiness(key) && key != "owner" {
		e.keepAsTyped(key, "this key has no effect; did you mean "+key+"?")
	}
}

func (d *document) doubts() (found []Problem) {
	for _, e := range d.entries {
		if e.doubt == "" {
			continue
		}
		p := Problem{Kind: "unclear", Line: e.key.Line, Message: resolve(e.key).Value + ": " + e.doubt, Warning: !bearsOnReadiness(e.about)}
		if !p.Warning {
			p.Message += " (the task is not offered until this is mended)"
		}
		found = append(found, p)
	}
	return found
}

// yieldsTo reports whether e, which is kept as typed, would contradict a new value of f. It then becomes a comment.
func (e entry) yieldsTo(f field) bool {
	return e.about == f.key && (e.name == f.key || f.empty() || bearsOnReadiness(f.key))
}
