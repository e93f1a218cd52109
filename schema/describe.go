package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Field describes one key of a task.
type Field struct {
	Key string
	// Of returns a pointer to the field's value in a task.
	Of func(*Task) any
	// Argument is nil if no call sets the field.
	Argument *Argument

	role role
}

// role says how a field merges.
type role uint8

const (
	content     role = iota // by itself
	state                   // together with the rest of the State
	notes                   // by union
	bookkeeping             // it records changes, and is not itself what anyone changes
)

// IsContent reports whether f is neither part of the state, nor the notes, nor bookkeeping.
func (f *Field) IsContent() bool { return f.role == content }

// IsOfState reports whether a key is part of the state.
func IsOfState(key string) bool {
	return slices.ContainsFunc(Fields, func(f *Field) bool { return f.Key == key && f.role == state })
}

func (f *Field) in(t *Task) field {
	ptr := f.Of(t)
	if ptr == any(&t.Version) {
		ptr = (*version)(&t.Version)
	}
	return field{f.Key, ptr}
}

// Same reports whether a and b have the same value of f.
func (f *Field) Same(a, b *Task) bool { return f.in(a).equal(f.in(b)) }

// Copy gives to the value of f in from. A list is shared.
func (f *Field) Copy(to, from *Task) { f.in(to).set(f.in(from)) }

// Argument says how calls set a field.
type Argument struct {
	// Name is the argument's name in tools and routes: the field's key, unless it is given.
	Name string
	// Order is its place among the arguments. Receipts hash a request in this
	// order and under these names, so both are stored format. New arguments go last.
	Order    int
	hashedAs string
	// Of returns the *string or *[]string in an Input.
	Of   func(*Input) any
	Form Form
	// Limit, unless 0, is the most characters in the value or in each of its entries.
	Limit int
	// NeverEmpty means that the field cannot be cleared.
	NeverEmpty bool
	// Rare arguments are left out of the MCP tools, where every byte is paid for.
	Rare bool
	// Flag, Short, Help and Usual are for the command line, and Doc is for the tools.
	Flag, Short, Help string
	Usual             []string
	Doc               string

	Field *Field
}

// Form says how typed text becomes a field's value.
type Form uint8

// The forms.
const (
	Trimmed Form = iota // without the space around it, and then read as the field's type
	Prose               // as it was typed
	Labels              // names, of which letter case tells no two apart
	Paths               // paths in the repository
	IDs                 // the ids of tasks
)

// Arguments lists the arguments of all fields, by Order.
var Arguments = func() (all []*Argument) {
	for _, f := range Fields {
		if a := f.Argument; a != nil {
			a.Field, a.Name = f, cmp.Or(a.Name, f.Key)
			all = append(all, a)
		}
	}
	slices.SortFunc(all, func(a, b *Argument) int { return cmp.Compare(a.Order, b.Order) })
	return all
}()

// Texts returns what in gives for a: no text, one, or the entries of a list.
func (a *Argument) Texts(in *Input) []string {
	if list, ok := a.Of(in).(*[]string); ok {
		return *list
	}
	if text := *a.Of(in).(*string); text != "" {
		return []string{text}
	}
	return nil
}

// InputOf returns the Input that would give a task the values of t, but for its notes.
func InputOf(t *Task) (in Input) {
	for _, a := range Arguments {
		if list, ok := a.Of(&in).(*[]string); ok {
			*list = *a.Field.Of(t).(*[]string)
		} else {
			*a.Of(&in).(*string) = a.Field.in(t).text()
		}
	}
	return in
}

// Request is what a receipt hashes.
type Request struct {
	// Input has been tidied, and Values holds it as it was read.
	Input  Input
	Values Task
	// Clear has the keys of the fields to empty.
	Clear []string
	// AddLabels and RemoveLabels change the labels that the task has.
	AddLabels, RemoveLabels []string
	// Met and Unmet name the criteria to tick and to untick, and DuplicateOf is an id, all as they were typed.
	Met, Unmet, DuplicateOf []string
	// AddCriteria come after those that the task has.
	AddCriteria []string
}

// MarshalJSON returns the bytes that receipts hash. A date stays as it was
// typed, because a retry may come from another time zone.
func (r Request) MarshalJSON() ([]byte, error) {
	var members [][]byte
	add := func(name string, value any) {
		data, _ := json.Marshal(value) // texts and numbers cannot fail
		members = append(members, fmt.Appendf(nil, "%q:%s", name, data))
	}
	for _, a := range Arguments {
		if len(a.Texts(&r.Input)) == 0 {
			continue
		}
		switch value := a.Field.Of(&r.Values).(type) {
		case *Status:
			add(a.Name, cmp.Or(r.Values.Resolution, string(*value)))
		case *Priority:
			add(a.Name, int(*value))
		default:
			add(cmp.Or(a.hashedAs, a.Name), a.Of(&r.Input))
		}
	}
	for i, list := range [][]string{r.Clear, r.AddLabels, r.RemoveLabels, r.Met, r.Unmet, r.DuplicateOf, r.AddCriteria} {
		if len(list) > 0 {
			add([]string{"clear", "add_labels", "remove_labels", "met", "unmet", "duplicate_of", "add_criteria"}[i], list)
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// Clearable lists the keys of the fields that a call may empty.
func Clearable() (keys []string) {
	for _, a := range Arguments {
		if !a.NeverEmpty {
			keys = append(keys, a.Name)
		}
	}
	return keys
}
