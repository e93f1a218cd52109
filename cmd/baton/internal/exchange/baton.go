package exchange

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"baton/gitstore/board"
	"baton/gitstore/importer"
	"baton/schema"
)

// A line of an export is a task with its file's keys, or {"memory": {…}}.
// One from the trash also has "deleted": true and the keys of schema.Deleted.
// One whose file has comments or other keys also has that whole file, and a task those keys.
const memoryKey, textKey = "memory", "file_text"

// isOwnKey reports whether a line uses a key for something else than a task's file does.
func isOwnKey(key string) bool {
	own := []string{memoryKey, squash(textKey), "deleted", "deletionid", "deletedat", "deletedby", "deletedreason"}
	for field := range taskKeys() {
		own = append(own, squash(field))
	}
	return slices.Contains(own, squash(key))
}

// ExportLines yields the lines of an export, which Read gives back without loss.
func ExportLines(dump board.Dump) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		for _, it := range dump.Items {
			if !yield(exportLine(it.Task, it.Deleted, beyondFields(dump.Texts[it.ID]))) {
				return
			}
		}
		for _, m := range dump.Memories {
			if !yield(exportLine(map[string]schema.Memory{memoryKey: m.Memory}, m.Deleted, beyondFields(dump.Texts[m.ID]))) {
				return
			}
		}
	}
}

// beyondFields has the keys that a line needs for a file with that text, which may be "".
func beyondFields(text string) map[string]json.RawMessage {
	if text == "" {
		return nil
	}
	keys := map[string]json.RawMessage{}
	for key, value := range schema.OtherKeys([]byte(text)) {
		if !isOwnKey(key) {
			keys[key] = value
		}
	}
	keys[textKey], _ = json.Marshal(text) // a text cannot fail
	return keys
}

func exportLine(value any, deleted *schema.Deleted, more map[string]json.RawMessage) (json.RawMessage, error) {
	objects := []any{value}
	if deleted != nil {
		objects = append(objects, struct {
			Is bool `json:"deleted"`
			*schema.Deleted
		}{true, deleted})
	}
	if more != nil {
		objects = append(objects, more)
	}
	var members [][]byte
	for _, object := range objects {
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(object); err != nil {
			return nil, err
		}
		members = append(members, out.Bytes()[len("{"):out.Len()-len("}\n")])
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// taskKeys are the keys of a task's file.
var taskKeys = sync.OnceValue(func() map[string]json.RawMessage {
	var s struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(schema.TaskJSONSchema(), &s) // embedded, and tested there
	return s.Properties
})

// readBaton reads one line of an export.
func (l *list) readBaton(where string, r record) {
	var deleted *schema.Deleted
	if r.word("deleted") == "true" {
		at, _ := schema.ParseDue(r.word("deletedat"), time.UTC) // the item matters, not when it went
		deleted = &schema.Deleted{ID: r.word("deletionid"), At: at.At, By: r.text("deletedby"), Reason: r.text("deletedreason")}
	}
	r.drop("ready", "lapsed", "overdue", "waitsfor", "elsewhere", "file") // what `baton list --json` adds
	text, _ := r.take(squash(textKey)).(string)
	for key := range beyondFields(text) {
		r.drop(squash(key))
	}
	if r.has(memoryKey) && !r.has("title") {
		m := importer.IncomingMemory{Where: where, Deleted: deleted, Text: text}
		respellTime(r[memoryKey].value, "created_at")
		if err := convert(r.take(memoryKey), &m.Memory); err != nil {
			l.skip(importer.Unreadable, where, "%v", err)
			return
		}
		l.Memories = append(l.Memories, m)
		return
	}
	fields := map[string]any{}
	for key := range taskKeys() {
		if name := squash(key); r.has(name) {
			fields[key] = r[name].value
			r.drop(name)
		}
	}
	notes, _ := fields["notes"].([]any)
	for _, note := range notes {
		respellTime(note, "at")
	}
	var task schema.Task
	err := convert(fields, &task)
	if err == nil && task.ID == "" && task.Title == "" {
		err = errors.New("it has neither an id nor a title")
	}
	if err != nil {
		l.skip(importer.Unreadable, where, "%v", err)
		return
	}
	it := l.add(where, task.ID)
	it.Task, it.Deleted, it.Text = task, deleted, text
	it.keepRest(r)
}

// respellTime lets a nested time have the spellings that a task's own may have.
func respellTime(value any, key string) {
	object, _ := value.(map[string]any)
	if at, err := schema.ParseDue(show(object[key]), time.UTC); err == nil && !at.IsZero() {
		object[key] = at.At
	}
}

// convert reads a decoded JSON value into the type that knows its keys.
func convert(value, into any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
