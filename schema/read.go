package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// readRecord parses a file into fields. Those it has no key for stay as they are.
func readRecord(data []byte, fields []field) (*document, error) {
	d, err := parseDocument(data)
	if err != nil {
		return nil, err
	}
	return d, d.read(fields, nil)
}

// read keeps an unreadable value as an entry in doubt if forgives, which may be nil, holds for its key.
func (d *document) read(fields []field, forgives func(key string) bool) (err error) {
	if d.root != nil {
		d.entries, err = readMapping(d.root, fields, forgives)
	}
	return err
}

func readMapping(mapping *yaml.Node, fields []field, forgives func(key string) bool) ([]entry, error) {
	entries := make([]entry, 0, len(mapping.Content)/2)
	lines := make(map[string]int, cap(entries))
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := resolve(pair[0])
		e := entry{name: key.Value, key: pair[0], value: pair[1]}
		if key.Kind != yaml.ScalarNode || key.Tag == "!!merge" {
			return nil, errorAt(e.key.Line, `a key must be a plain word; write out what "<<", "?" or brackets stand for`)
		}
		i := fieldIndex(fields, e.name)
		if i >= 0 {
			e.name, e.known = fields[i].key, true
		}
		if first, twice := lines[e.name]; twice {
			return nil, &ParseError{Line: e.key.Line, Cause: alreadySet(e.name, first), doubled: true}
		}
		lines[e.name] = e.key.Line
		entries = append(entries, e)
		if !e.known {
			continue
		}
		if err := fields[i].read(resolve(e.value)); errors.Is(err, errNoProof) {
			entries[len(entries)-1].keepAsTyped(e.name, "")
		} else if err != nil && forgives != nil && forgives(e.name) {
			entries[len(entries)-1].keepAsTyped(e.name, err.Error())
		} else if err != nil {
			if _, placed := errors.AsType[*ParseError](err); placed {
				return nil, err
			}
			return nil, errorAt(e.key.Line, "%s: %v", e.name, err)
		}
	}
	return entries, nil
}

// fieldIndex finds the field that a key names, however it is spelled: due_at, Due-At, dueAt.
func fieldIndex(fields []field, key string) int {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.key == key }); i >= 0 {
		return i
	}
	if key = fold(key); key == "due" || key == "duedate" {
		key = "dueat"
	}
	return slices.IndexFunc(fields, func(f field) bool { return isFolded(f.key, key) })
}

// isFolded reports whether folded is a field's key without its underscores. It is asked for every pair
// of a field and an unknown key, so it builds no text.
func isFolded(key, folded string) bool {
	for _, letter := range []byte(key) {
		if folded != "" && folded[0] == letter {
			folded = folded[1:]
		} else if letter != '_' {
			return false
		}
	}
	return folded == ""
}

// read sets f from a value in a file.
func (f field) read(n *yaml.Node) (err error) {
	// "title: null" is a title; for any other key it means that there is no value.
	if isNull(n) && f.key != "title" && f.key != "text" && f.key != "content" {
		return nil
	}
	switch p := f.ptr.(type) {
	case *[]string:
		if f.key == "criteria" || f.key == "met" || f.key == "dropped_criteria" {
			*p, err = readSentences(n)
		} else {
			*p, err = readList[string](n)
		}
	case *[]Check:
		*p, err = readChecks(n)
	case **Proof:
		*p, err = readProof(n)
	case *[]Receipt:
		*p, err = readList[Receipt](n)
	case *[]Note:
		*p, err = readNotes(n)
	default:
		var text string
		if text, err = readText(n); err == nil {
			err = f.parse(text)
		}
	}
	return err
}

// parse sets a field that is not a list from text.
func (f field) parse(text string) (err error) {
	if p, ok := f.ptr.(*string); ok {
		*p = text
		return nil
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	switch p := f.ptr.(type) {
	case *Status:
		*p, err = ParseStatus(text)
	case *MemoryKind:
		*p, err = ParseMemoryKind(text)
	case *Priority:
		*p, err = ParsePriority(text)
	case *Due:
		// To be due some day is no date. To be deferred until then is not the same as to be ready.
		unset := slices.Contains([]string{"", "n/a", "none"}, fold(text)) || f.key == "due_at" && slices.Contains([]string{"?", "tbd", "tba", "never", "someday"}, fold(text))
		if !unset {
			err = p.UnmarshalText([]byte(text))
		}
	case *time.Time:
		*p, err = parseTime(text)
	case *time.Duration:
		*p, err = ParseDuration(text)
	case *int:
		*p, err = parseCount(text)
	case *bool:
		if *p = slices.Contains([]string{"true", "yes", "on"}, fold(text)); !*p && !slices.Contains([]string{"false", "no", "off"}, fold(text)) {
			err = fmt.Errorf("%s is neither true nor false", excerpt(text))
		}
	case *version:
		*(*int)(p), err = parseCount(text)
	}
	return err
}

func parseCount(text string) (int, error) {
	n, err := parseInteger(text)
	if err == nil && n < 0 {
		return 0, fmt.Errorf("%d is negative; count from 1", n)
	}
	return n, err
}

// readText returns a scalar as it was typed: 1.10 and no are text like any other.
func readText(n *yaml.Node) (string, error) {
	switch {
	case n.Kind != yaml.ScalarNode:
		return "", errors.New(`expected one value, not a list or keys; put quotes around text, or "|" before several lines`)
	case n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!"):
		return "", fmt.Errorf("YAML reads %s as a tag; put quotes around the text", excerpt(n.Tag))
	}
	return n.Value, nil
}

// readList also takes a single value, and unquoted values with commas between them.
func readList[T ~string](n *yaml.Node) ([]T, error) {
	var list []T
	if n.Kind != yaml.SequenceNode {
		text, err := readText(n)
		if err != nil {
			return nil, errors.New("expected a list, like [a, b]")
		}
		quoted := n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
		for _, item := range strings.FieldsFunc(text, func(r rune) bool { return !quoted && (r == ',' || r == '\n') }) {
			if item = strings.TrimSpace(item); item != "" {
				list = append(list, T(item))
			}
		}
		return list, nil
	}
	for _, item := range n.Content {
		if item = resolve(item); isBlank(item) {
			continue
		}
		text, ok := sentence(item)
		if !ok {
			var err error
			if text, err = readText(item); err != nil {
				return nil, err
			}
		}
		list = append(list, T(text))
	}
	return list, nil
}

func isBlank(n *yaml.Node) bool { return isNull(n) && n.Value == "" }

// sentence recovers a list entry such as "- area: api", which YAML takes for a key and a value.
func sentence(n *yaml.Node) (string, bool) {
	if n.Kind != yaml.MappingNode || len(n.Content) != 2 || n.Content[0].Kind != yaml.ScalarNode || n.Content[1].Kind != yaml.ScalarNode {
		return "", false
	}
	return strings.TrimSuffix(n.Content[0].Value+": "+n.Content[1].Value, " "), true
}

func readNotes(n *yaml.Node) ([]Note, error) {
	var notes []Note
	for _, item := range noteNodes(n) {
		note, err := readNote(item)
		if err != nil {
			return nil, err
		}
		notes = append(notes, note)
	}
	return notes, nil
}

// noteNodes returns one node for each note. A single note needs no list around it.
func noteNodes(n *yaml.Node) []*yaml.Node {
	if n = resolve(n); n.Kind != yaml.SequenceNode {
		if isNull(n) || n.Kind == yaml.ScalarNode && n.Value == "" {
			return nil
		}
		return []*yaml.Node{n}
	}
	var nodes []*yaml.Node
	for _, item := range n.Content {
		if item = resolve(item); !isBlank(item) {
			nodes = append(nodes, item)
		}
	}
	return nodes
}

func readNote(n *yaml.Node) (note Note, err error) {
	if n.Kind != yaml.MappingNode {
		if note.Text, err = readText(n); err != nil {
			return note, errorAt(n.Line, "notes: %v", err)
		}
		return note, nil
	}
	if text, ok := sentence(n); ok && fieldIndex(note.fields(), n.Content[0].Value) < 0 {
		return Note{Text: text}, nil
	}
	entries, err := readMapping(n, note.fields(), nil)
	if err == nil && !slices.ContainsFunc(entries, func(e entry) bool { return e.name == "text" }) {
		err = errorAt(n.Line, `a note needs a "text" key`)
	}
	return note, err
}
