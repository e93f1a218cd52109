package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// OtherChanges lists what differs between two files and is in neither [Changes] nor [NewNotes]: keys that
// Baton does not know, comments, and a since or lease that changed by itself. old may be empty.
func OtherChanges(old, now []byte, blank func() Record) (changes []FieldChange) {
	was, is := otherValues(old, blank), otherValues(now, blank)
	if was[stateKey] != is[stateKey] {
		maps.DeleteFunc(was, followsState)
		maps.DeleteFunc(is, followsState)
	}
	keys := maps.Clone(was)
	maps.Copy(keys, is)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if was[key] != is[key] {
			changes = append(changes, FieldChange{key, was[key], is[key]})
		}
	}
	return changes
}

const stateKey = "state"

func followsState(key, _ string) bool { return key == stateKey || key == "since" || key == "lease" }

// otherValues is empty for a file that cannot be read.
func otherValues(data []byte, blank func() Record) map[string]string {
	values := map[string]string{}
	d, fields, err := readerOf(blank)(data)
	if err != nil || len(data) == 0 {
		return values
	}
	add := func(key, text string) { values[key] = strings.TrimPrefix(values[key]+"\n"+text, "\n") }
	for key, value := range d.unknown() {
		add("key "+key, cmp.Or(value, "(empty)"))
	}
	for _, text := range slices.Sorted(maps.Keys(newLayout(d).commentSet())) {
		add("comments", text)
	}
	for _, f := range fields {
		switch _, isNotes := f.ptr.(*[]Note); {
		case f.empty():
		case f.key == "since" || f.key == "lease":
			add(f.key, f.text())
		case f.key == "status" || f.key == "owner" || f.key == "reason" || f.key == "resolution":
			add(stateKey, f.text())
		case isNotes:
			for _, note := range noteNodes(d.entries[d.find(f.key)].value) {
				_, isSentence := sentence(note)
				entries, _ := readMapping(note, new(Note).fields(), nil)
				for _, e := range entries {
					if !e.known && !isSentence {
						add("a note's key "+e.name, flowText(e.value))
					}
				}
			}
		}
	}
	return values
}

// isAnnotated reports whether d has a comment or a key that Baton does not know, also in a note.
func (d *document) isAnnotated() bool {
	var hasComment func(n *yaml.Node) bool
	hasComment = func(n *yaml.Node) bool {
		return n.HeadComment+n.LineComment+n.FootComment != "" || slices.ContainsFunc(n.Content, hasComment)
	}
	hasOtherKey := func(note *yaml.Node) bool {
		for i := 0; note.Kind == yaml.MappingNode && i < len(note.Content); i += 2 {
			if key := note.Content[i].Value; key != "at" && key != "by" && key != "text" {
				return true
			}
		}
		return false
	}
	isOther := func(e entry) bool { return !e.known || slices.ContainsFunc(e.value.Content, hasOtherKey) }
	return d.hasOuterComment || d.root != nil && hasComment(d.root) || slices.ContainsFunc(d.entries, isOther)
}

// IsAnnotatedMemory is [Task.Annotated] for a memory's file.
func IsAnnotatedMemory(data []byte) bool {
	d, err := readRecord(data, new(Memory).fields())
	return err == nil && d.isAnnotated()
}

// OtherKeys returns, as JSON, the values of the keys in a task's file that are no field.
func OtherKeys(data []byte) map[string]json.RawMessage {
	f, err := readTask("", data)
	if err != nil {
		return nil
	}
	values, fields := map[string]json.RawMessage{}, f.task.fields()
	for _, e := range f.doc.entries {
		if e.known || fieldIndex(fields, e.name) >= 0 {
			continue
		}
		var value any
		err := e.value.Decode(&value)
		encoded, jsonErr := json.Marshal(value)
		if err != nil || jsonErr != nil { // YAML can say more than JSON, such as a key that is a number
			encoded, _ = json.Marshal(flowText(e.value))
		}
		values[e.name] = encoded
	}
	return values
}
