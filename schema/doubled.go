package schema

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"gopkg.in/yaml.v3"
)

// A merge by line doubles a key that two branches have added in different places. The task must stay on the board.

func alreadySet(key string, line int) string {
	return fmt.Sprintf("%s is already set on line %d; keep one", excerpt(key), line)
}

// undouble returns a task's file with each key once, and what was wrong. Two lists are united. Of two values that
// disagree the first counts, and the other becomes a comment. ok is false if the file cannot be read that way either.
func undouble(id string, data []byte) (once []byte, problems []Problem, ok bool) {
	d, err := parseDocument(data)
	if err != nil || d.isFlow() {
		return nil, nil, false
	}
	united := &stored{Task: Task{ID: id}, noComments: hasOtherComments(d.root)}
	fields := united.fields()
	for pair := range slices.Chunk(d.root.Content, 2) {
		e := entry{name: resolve(pair[0]).Value, key: pair[0], value: pair[1]}
		if i := fieldIndex(fields, e.name); i >= 0 {
			e.name, e.known = fields[i].key, true
		}
		d.entries = append(d.entries, e)
	}
	l, firsts, grown := newLayout(d), map[string]entry{}, map[string]bool{}
	for n, e := range d.entries {
		first, repeated := firsts[e.name]
		if !repeated {
			firsts[e.name] = e
			continue
		}
		p := Problem{Kind: "slip", Line: e.key.Line, Message: alreadySet(e.name, first.key.Line), Warning: true, Fixable: true}
		switch {
		case flowText(first.value) == flowText(e.value):
			l.remove(l.spans[n])
		case e.known && fields[fieldIndex(fields, e.name)].unite(first.value, e.value):
			grown[e.name] = true
			l.remove(l.spans[n])
		default:
			p.Kind, p.Warning, p.Fixable = "unclear", !bearsOnReadiness(e.name), false
			l.commentOut(l.spans[n])
		}
		problems = append(problems, p)
	}
	once, err = l.bytes()
	f, readErr := readPlainTask(id, once)
	if err != nil || readErr != nil {
		return nil, nil, false
	}
	want := *f.stored
	for i, field := range want.fields() {
		if grown[field.key] {
			field.set(fields[i])
		}
	}
	once, err = f.render(&want)
	return once, problems, err == nil
}

// unite adds values to f, and reports whether it could: f is a list, or records the changes to a zone.
func (f field) unite(values ...*yaml.Node) bool {
	for _, value := range values {
		said := field{f.key, reflect.New(f.value().Type()).Interface()}
		if said.read(resolve(value)) != nil {
			return false
		}
		switch p := f.ptr.(type) {
		case *[]string:
			_, added := mergeSets(nil, *p, *said.ptr.(*[]string))
			*p = append(*p, added...)
		case *[]Receipt:
			_, added := mergeSets(nil, *p, *said.ptr.(*[]Receipt))
			*p = append(*p, added...)
		case *[]Note:
			*p = uniteNotes(*p, *said.ptr.(*[]Note))
		case *int:
			*p = max(*p, *said.ptr.(*int))
		case *version:
			*p = max(*p, *said.ptr.(*version))
		case *time.Time:
			*p = Later(*p, *said.ptr.(*time.Time))
		default:
			return false
		}
	}
	return f.key != "since" && f.key != "created_at"
}
