package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// reader parses a file of one kind, for checking what an edit wrote.
type reader func(data []byte) (*document, []field, error)

// readerOf reads files of the kind that blank returns an empty record of.
func readerOf(blank func() Record) reader {
	return func(data []byte) (d *document, fields []field, err error) {
		switch r := blank().(type) {
		case *Task:
			file := &stored{Task: *r}
			d, err = file.read(data)
			return d, file.fields(), err
		case *Config:
			d, *r, err = readConfig(data)
			return d, r.fields(), err
		default:
			d, err = readRecord(data, r.fields())
			return d, r.fields(), err
		}
	}
}

// editRecord changes the file old, which d and was were read from, so that it reads as want.
func editRecord(old []byte, d *document, was, want []field, read reader) ([]byte, error) {
	if slices.EqualFunc(was, want, field.equal) {
		return old, nil
	}
	if err := checkFields(want); err != nil {
		return nil, err
	}
	unknown := d.unknown()
	for n, f := range want {
		for _, e := range d.entries {
			if e.yieldsTo(f) && !f.equal(was[n]) {
				delete(unknown, e.name)
			}
		}
	}
	return d.edit(old, want, unknown, read, func(l *layout) { l.setFields(was, want) })
}

// edit applies change to the file old, which d was read from, and returns the first result that reads as
// want with these unknown keys. It tries the lines as they are; then with quotes in place of blocks; then,
// for flow style and aliases, which have no lines of their own to change, on a copy with one key to a line.
//
// A parsed file takes fifty times its size. So each try reads its own, and none is kept while a result is checked.
func (d *document) edit(old []byte, want []field, unknown map[string]string, read reader, change func(*layout)) ([]byte, error) {
	try := func(l *layout) ([]byte, error) {
		change(l)
		out, err := l.bytes()
		if err != nil {
			return nil, err
		}
		again, got, err := read(out)
		if err != nil || !slices.EqualFunc(got, want, field.equal) || !again.hasUnknown(unknown) {
			return nil, errLayout
		}
		return out, nil
	}
	if !d.isFlow() {
		if out, err := try(newLayout(d)); !errors.Is(err, errLayout) {
			return out, err
		}
		quoted, err := layoutOf(old, read)
		if err != nil {
			return nil, err
		}
		quoted.noBlocks = true
		if out, err := try(quoted); !errors.Is(err, errLayout) {
			return out, err
		}
	}
	l, err := layoutOf(old, read)
	if err != nil {
		return nil, err
	}
	data, err := l.flattened()
	if err != nil {
		return nil, err
	}
	if l, err = layoutOf(data, read); err != nil {
		return nil, err
	}
	l.flat = true
	return try(l)
}

func layoutOf(data []byte, read reader) (*layout, error) {
	d, _, err := read(data)
	if err != nil {
		return nil, errLayout
	}
	return newLayout(d), nil
}

var errLayout = errors.New(`the file can't be changed without losing something; rewrite it as plain "key: value" lines`)

func (d *document) isFlow() bool { return d.root != nil && d.root.Style&yaml.FlowStyle != 0 }

// flattened returns the file with each entry on one line, below its comments.
func (l *layout) flattened() ([]byte, error) {
	var b strings.Builder
	comments := l.comments()
	for i, e := range l.entries {
		b.WriteString(commentLines("", comments[i]) + flowEntry("", e))
	}
	b.WriteString(commentLines("", comments[len(l.entries)]))
	l.replace(span{0, len(l.lines)}, b.String())
	return l.bytes()
}

func flowEntry(indent string, e entry) string {
	return strings.TrimSuffix(fmt.Sprintf("%s%s: %s", indent, flowKey(e.key, "\n"+indent), flowText(e.value)), " ") + "\n"
}

// setFields changes the entries whose fields differ. A new key goes below the
// one that it follows in a new file of that layout.
func (l *layout) setFields(was, want []field) {
	if l.inZones() {
		was, want = byZone(was), byZone(want)
	}
	place := l.end
	if len(l.spans) > 0 {
		place = l.spans[0].start
	}
	for n, f := range want {
		i := l.find(f.key)
		if i >= 0 {
			place = l.spans[i].end
		}
		if f.equal(was[n]) {
			continue
		}
		for j, e := range l.entries {
			if e.yieldsTo(f) {
				l.commentOut(l.spans[j])
			}
		}
		switch absent := i < 0 || !l.entries[i].known; {
		case absent && f.empty():
		case absent:
			e := emitter{noBlocks: l.noBlocks}
			e.entry(l.indent, f)
			l.insert(place, string(e.out))
		case f.empty():
			l.remove(l.spans[i])
		case l.addChecks(i, was[n], f):
		case !l.setItems(i, was[n], f):
			l.setValue(i, was[n], f)
		}
	}
}

// setValue writes entry i anew, keeping the spelling of its key and its comments.
func (l *layout) setValue(i int, was, f field) {
	s, old := l.spans[i], l.entries[i]
	comments, onKeyLine := l.commentsIn(s), ""
	if len(comments) > 0 && comments[0].line == s.start {
		onKeyLine, comments = comments[0].text, comments[1:]
	}
	key, _, _ := strings.Cut(l.lines[s.start], ":")
	e := emitter{noBlocks: l.noBlocks}
	e.write(commentLines(l.indent, comments), key, ":")
	if _, isNotes := f.ptr.(*[]Note); !isNotes {
		e.value(l.indent, f, onKeyLine)
		l.replace(s, string(e.out))
		return
	}
	// Notes may have keys of their own that Baton doesn't know.
	e.write(onKeyLine, "\n")
	nodes := noteNodes(old.value)
	have, _ := was.items()
	want, _ := f.items()
	for n, kept := range matchItems(have, want) {
		if kept >= 0 && nodes[kept].Kind == yaml.MappingNode {
			e.write(l.indent, "  - ", flowText(nodes[kept]), "\n")
		} else {
			e.item(l.indent+"  ", want[n])
		}
	}
	l.replace(s, string(e.out))
}

// setItems changes only the entries that differ, if entry i is a list with a dash for each.
func (l *layout) setItems(i int, was, f field) bool {
	list := l.entries[i].value
	want, isList := f.items()
	if !isList || list.Kind != yaml.SequenceNode || list.Style&yaml.FlowStyle != 0 {
		return false
	}
	var dashes []int
	for n := l.spans[i].start + 1; n < l.spans[i].end; n++ {
		if strings.HasPrefix(strings.TrimLeft(l.lines[n], " "), "-") && (dashes == nil || indentOf(l.lines[n]) == indentOf(l.lines[dashes[0]])) {
			dashes = append(dashes, n)
		}
	}
	if len(dashes) != len(list.Content) {
		return false
	}
	indent := l.lines[dashes[0]][:indentOf(l.lines[dashes[0]])]
	dashes = append(dashes, l.spans[i].end)
	var spans []span
	for n, item := range list.Content {
		if !isBlank(resolve(item)) {
			spans = append(spans, l.spanOf(item, dashes[n], dashes[n+1]))
		}
	}
	have, _ := was.items()
	place, next := dashes[0], 0
	for n, kept := range matchItems(have, want) {
		if kept < 0 {
			e := emitter{noBlocks: l.noBlocks}
			e.item(indent, want[n])
			l.insert(place, string(e.out))
			continue
		}
		for _, gone := range spans[next:kept] {
			l.remove(gone)
		}
		place, next = spans[kept].end, kept+1
	}
	for _, gone := range spans[next:] {
		l.remove(gone)
	}
	return true
}

// matchItems returns, for each wanted item, the index of an equal one in have
// or -1. The indexes rise, so the matched items can stay where they are.
func matchItems(have, want []field) []int {
	identity := func(f field) noteID {
		if n, ok := f.ptr.(*Note); ok {
			return n.id()
		}
		return noteID{text: f.text()}
	}
	places := make(map[noteID][]int, len(have))
	for i, f := range have {
		places[identity(f)] = append(places[identity(f)], i)
	}
	matches, next := make([]int, len(want)), 0
	for i, f := range want {
		candidates := places[identity(f)]
		matches[i] = -1
		if at, _ := slices.BinarySearch(candidates, next); at < len(candidates) && f.equal(have[candidates[at]]) {
			matches[i], next = candidates[at], candidates[at]+1
		}
	}
	return matches
}
