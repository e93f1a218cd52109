package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonEntry is Baton, with some members, in the object under a key of a JSON file, which may have comments and trailing commas.
type jsonEntry struct {
	key     string
	members []string
	// schema, if set, is the "$schema" of a new file, which the client would otherwise add.
	schema string
}

func inJSON(key string, members ...string) jsonEntry { return jsonEntry{key: key, members: members} }

func parseObject(text []byte) (hujson.Value, *hujson.Object, error) {
	root, err := hujson.Parse(text)
	if err != nil {
		return root, nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok {
		return root, nil, errors.New("it does not hold a JSON object")
	}
	return root, top, nil
}

// openJSON is parseObject for a file that is to gain something, and may be empty.
func openJSON(text []byte, eol string) (root hujson.Value, top *hujson.Object, l layout, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + eol)
	}
	if root, top, err = parseObject(text); err == nil {
		l = layout{eol, indentOf(top)}
	}
	return root, top, l, err
}

// childOf returns the object or list under name, which is empty if obj had none.
func childOf[T hujson.ValueTrimmed](l layout, obj *hujson.Object, depth int, name string, empty T) (T, error) {
	if member(obj, name) == nil {
		l.add(obj, depth, name, empty)
	}
	child, ok := member(obj, name).(T)
	if !ok {
		return child, fmt.Errorf("%q is not %s", name, map[hujson.Kind]string{'{': "an object", '[': "a list"}[empty.Kind()])
	}
	return child, nil
}

func (e jsonEntry) add(text []byte, eol string) ([]byte, error) {
	root, top, l, err := openJSON(text, eol)
	if err != nil {
		return nil, err
	}
	if e.schema != "" && len(top.Members) == 0 {
		l.add(top, 1, "$schema", hujson.String(e.schema))
	}
	servers, err := childOf(l, top, 1, e.key, &hujson.Object{})
	if err != nil || member(servers, "baton") != nil {
		return nil, err
	}
	l.add(servers, 2, "baton", l.format("{"+strings.Join(e.members, ",")+"}", 2))
	return root.Pack(), nil
}

func (e jsonEntry) isIn(text []byte) bool {
	_, top, _ := parseObject(text) // what cannot be read has none
	servers, _ := member(top, e.key).(*hujson.Object)
	return member(servers, "baton") != nil && sameJSON(member(servers, "baton"), "{"+strings.Join(e.members, ",")+"}")
}

func (e jsonEntry) hollow() string { return `{"` + e.key + `": {}}` + "\n" }

// sameJSON reports whether value is text but for white space. One with a comment is not.
func sameJSON(value hujson.ValueTrimmed, text string) bool {
	var a, b bytes.Buffer
	return json.Compact(&a, hujson.Value{Value: value}.Pack()) == nil && json.Compact(&b, []byte(text)) == nil && a.String() == b.String()
}

func (e jsonEntry) remove(text []byte) ([]byte, error) {
	root, top, err := parseObject(text)
	servers, _ := member(top, e.key).(*hujson.Object)
	if member(servers, "baton") == nil {
		return nil, err
	}
	removeMember(servers, "baton")
	dropIfEmpty(top, e.key)
	if e.schema != "" && len(top.Members) == 1 {
		removeMember(top, "$schema")
	}
	return packRest(root, top), nil
}

func dropIfEmpty(obj *hujson.Object, name string) {
	if child, ok := member(obj, name).(*hujson.Object); ok && len(child.Members) == 0 && child.AfterExtra.IsStandard() {
		removeMember(obj, name)
	}
}

// packRest is empty if nothing is left.
func packRest(root hujson.Value, top *hujson.Object) []byte {
	if len(top.Members) == 0 && root.IsStandard() {
		return []byte{}
	}
	return root.Pack()
}

func removeMember(obj *hujson.Object, name string) {
	for i, m := range slices.Backward(obj.Members) {
		if literal, ok := m.Name.Value.(hujson.Literal); !ok || literal.String() != name {
			continue
		}
		next := &obj.AfterExtra
		if i+1 < len(obj.Members) {
			next = &obj.Members[i+1].Name.BeforeExtra
		}
		keepComments(m.Name.BeforeExtra, next)
		if i > 0 && i+1 == len(obj.Members) && m.Value.AfterExtra != nil && obj.Members[i-1].Value.AfterExtra == nil {
			obj.Members[i-1].Value.AfterExtra = hujson.Extra{} // the trailing comma stays
		}
		obj.Members = slices.Delete(obj.Members, i, i+1)
	}
}

// keepComments moves those above something that is removed, which may be about the one before, to what follows.
func keepComments(above hujson.Extra, next *hujson.Extra) {
	if comments := bytes.TrimRight(above, " \t\r\n"); len(comments) > 0 && (bytes.ContainsRune(*next, '\n') || !bytes.Contains(comments, []byte("//"))) {
		*next = slices.Concat(hujson.Extra(comments), *next)
	} else if len(comments) > 0 {
		*next = slices.Concat(above, *next)
	}
}

// member returns the value under name, or nil. Of several, JSON parsers keep the last.
func member(obj *hujson.Object, name string) hujson.ValueTrimmed {
	if obj == nil {
		return nil
	}
	for _, m := range slices.Backward(obj.Members) {
		if literal, ok := m.Name.Value.(hujson.Literal); ok && literal.String() == name {
			return m.Value.Value
		}
	}
	return nil
}

// layout is how a file ends and indents its lines.
type layout struct{ eol, indent string }

func indentOf(top *hujson.Object) string {
	if len(top.Members) > 0 {
		before := top.Members[0].Name.BeforeExtra
		if i := bytes.LastIndexByte(before, '\n'); i >= 0 && len(bytes.TrimSpace(before[i:])) == 0 {
			return string(before[i+1:])
		}
	}
	return "  "
}

func (l layout) line(depth int) string { return l.eol + strings.Repeat(l.indent, depth) }

// format lays out a value of Baton's own that starts at depth, as Prettier would: one member to a line, and a short
// list of words on one.
func (l layout) format(text string, depth int) hujson.ValueTrimmed {
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(text), strings.Repeat(l.indent, depth), l.indent) // it is valid
	text = regexp.MustCompile(`\[[^{\[\]]*(\$\{\w+\}[^{\[\]]*)*\]`).ReplaceAllStringFunc(indented.String(), func(list string) string {
		return "[" + strings.Join(strings.Fields(strings.Trim(list, "[]")), " ") + "]"
	})
	value, _ := hujson.Parse([]byte(strings.ReplaceAll(text, "\n", l.eol)))
	return value.Value
}

// add appends a member at depth, below the comments that end obj.
func (l layout) add(obj *hujson.Object, depth int, name string, value hujson.ValueTrimmed) {
	m := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value}}
	m.Name.BeforeExtra, obj.AfterExtra = l.opening(obj.AfterExtra, len(obj.Members), depth)
	if n := len(obj.Members); n > 0 && obj.Members[n-1].Value.AfterExtra != nil {
		m.Value.AfterExtra = hujson.Extra{} // which is how hujson records a trailing comma
	}
	obj.Members = append(obj.Members, m)
}

// opening splits what ends an object or list with count entries around a new last one. The user's white space stays at the end.
func (l layout) opening(end hujson.Extra, count, depth int) (before, after hujson.Extra) {
	comments := bytes.TrimRight(end, " \t\r\n")
	after = end[len(comments):]
	if count == 0 && len(end) == 0 {
		after = hujson.Extra(l.line(depth - 1))
	}
	return hujson.Extra(string(comments) + l.line(depth)), after
}

// grammar is how much beyond JSON a client reads. It passes over a file that has more, and mostly says nothing.
type grammar uint8

const (
	anyGrammar grammar = iota
	noTrailingCommas
	strictJSON
)

// check returns an error if the client would reject a file that Baton can read.
func (g grammar) check(text []byte) error {
	root, err := hujson.Parse(text)
	if g == anyGrammar || err != nil {
		return nil
	}
	for v := range root.All() {
		var last *hujson.Value
		if obj, ok := v.Value.(*hujson.Object); ok && len(obj.Members) > 0 {
			last = &obj.Members[len(obj.Members)-1].Value
		} else if list, ok := v.Value.(*hujson.Array); ok && len(list.Elements) > 0 {
			last = &list.Elements[len(list.Elements)-1]
		}
		if last != nil && last.AfterExtra != nil {
			return fmt.Errorf("line %d ends a list with a comma, for which the client rejects the whole file", 1+bytes.Count(text[:last.EndOffset], []byte("\n")))
		}
	}
	if g == strictJSON && !root.IsStandard() {
		return errors.New("it has a comment, for which the client rejects the whole file")
	}
	return nil
}
