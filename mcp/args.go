package mcp

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

// param is one argument of a tool.
type param struct {
	name string
	// into receives the value: a *string, *int, *bool, *time.Duration (seconds),
	// *[]string, *wire.Numbers, *rank or *plan.
	into any
	doc  string
	// enum lists the usual values. The board reads other spellings too.
	enum     string
	required bool
	// field is the board's name for it, where that is another.
	field string
	// filler is a default that clients send unasked, and so counts as not given.
	filler int
	hidden bool     // from the schema
	common bool     // to all tools
	shows  []string // in the lean profile, which of a plan's arguments the schema has

	sent           bool // it was in the call, if only as null
	given          bool // and it had a value
	wordForNothing bool // or it had a word like "null"
}

// rank is a priority that the schema presents as an integer. Names are read too.
type rank string

func (p param) schema() jsonSchema {
	var s jsonSchema
	switch p.into.(type) {
	case *time.Duration, *rank:
		s.Type = "integer"
	case *wire.Numbers:
		s = jsonSchema{Type: "array", Items: &jsonSchema{Type: "integer"}}
	case *plan:
		s = jsonSchema{Type: "array", Items: plannedSchema(p.shows)}
	default:
		s = typeSchema(reflect.TypeOf(p.into).Elem())
	}
	s.Description, s.Enum = p.doc, strings.Fields(p.enum)
	return s
}

// decode fills params from a JSON object, whose owner is what errors call it.
// It goes on after a bad value, so that even a refusal knows who is calling.
func decode(owner string, raw json.RawMessage, params []param) error {
	if !utf8.Valid(raw) {
		return wire.Invalid("", "the arguments are not valid UTF-8")
	}
	var values map[string]json.RawMessage
	if raw = wire.Unwrap(raw, '{'); !wire.Empty(raw) && json.Unmarshal(raw, &values) != nil {
		return wire.Invalid("", "%s takes a JSON object of named arguments", owner)
	}
	var first error
	for i := range params {
		p := &params[i]
		if value, ok := values[p.name]; ok {
			first = cmp.Or(first, p.read(value))
			delete(values, p.name)
		}
	}
	if unknown := slices.Sorted(maps.Keys(values)); len(unknown) > 0 {
		name := phrase.Clip(unknown[0], 60)
		return wire.Invalid(name, "%s has no argument %q; it takes %s", owner, name, names(params))
	}
	return first
}

func (p *param) read(raw json.RawMessage) (err error) {
	p.sent = true
	if meansNothing(raw) {
		p.wordForNothing = true
		return nil
	}
	switch into := p.into.(type) {
	case *rank:
		p.given, err = wire.Read(p.name, raw, (*string)(into))
	case *plan:
		err = into.read(raw)
		p.given = len(*into) > 0
	case *int:
		p.given, err = wire.Read(p.name, raw, into)
		p.given = p.given && *into != p.filler
	default:
		p.given, err = wire.Read(p.name, raw, into)
	}
	return err
}

// meansNothing reports whether raw is a word that models send for what they mean to leave out, alone or as
// a list's one entry. There a lower-case none is a name like any other, since no language writes nothing so.
func meansNothing(raw json.RawMessage) bool {
	if len(raw) > 40 || string(raw) == "null" {
		return false
	}
	word := strings.Trim(string(raw), "[]\"'\\ \t\r\n")
	return slices.Contains([]string{"null", "none", "undefined", "nil", "<nil>"}, strings.ToLower(word)) && (raw[0] != '[' || word != "none")
}

// plan is the tasks argument of task_create.
type plan []board.Planned

func plannedParams(t *board.Planned) []param {
	return append([]param{{name: "key", into: &t.Key}}, newTaskParams(&t.Fields)...)
}

func plannedSchema(shows []string) *jsonSchema {
	params := plannedParams(&board.Planned{})
	if shows != nil {
		params = thin(params, append([]string{"key"}, shows...))
	}
	for i := range params {
		params[i].doc, params[i].required = "", params[i].name == "title"
	}
	return objectSchema(params)
}

func (p *plan) read(raw json.RawMessage) error {
	var entries []json.RawMessage
	if !wire.Empty(raw) && json.Unmarshal(wire.Unwrap(raw, '['), &entries) != nil {
		return wire.Invalid("tasks", `tasks must be a list of tasks, such as [{"key": "a", "title": "…"}]`)
	}
	// One past the limit is enough for the board to refuse the plan.
	*p = make(plan, min(len(entries), schema.MaxList+1))
	for i := range *p {
		if err := decode("a task", entries[i], plannedParams(&(*p)[i])); err != nil {
			return wire.Invalid("tasks", "task %d of the plan: %v", i+1, err)
		}
	}
	return nil
}

// names lists the arguments that the schema shows.
func names(params []param) string {
	var list []string
	for _, p := range params {
		if !p.hidden {
			list = append(list, p.name)
		}
	}
	return strings.Join(list, ", ")
}

// fieldParams lists the arguments that set a task's fields, but for the rare ones and those in except.
func fieldParams(f *board.Fields, except ...string) (params []param) {
	for _, a := range schema.Arguments {
		if !a.Rare && !slices.Contains(except, a.Name) {
			params = append(params, param{name: a.Name, into: a.Of(f), doc: a.Doc})
		}
	}
	return params
}

func metParam(into *[]string) param {
	return param{name: "met", into: (*wire.Numbers)(into), doc: "The criteria that now hold, counted from 1"}
}
