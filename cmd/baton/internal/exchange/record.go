package exchange

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"

	"baton/schema"
)

// record is an object of another tool's JSON or YAML. Such objects vary too
// much for a struct: a number may be a string and a list one value, and keys
// that no reader knows must be kept. Each method takes the first of its keys
// that has a value, so that what is left is what no field took.
type record map[string]property // by squashed key

type property struct {
	key   string // as it was spelled
	value any    // as encoding/json decodes it, numbers being json.Number
}

func asRecord(value any) (record, bool) {
	object, ok := value.(map[string]any)
	r := make(record, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		name := squash(key)
		if strings.HasPrefix(key, "_") {
			name = "_" + name
		}
		if r.has(name) {
			name += "'" + key // no reader asks for this, so it is kept
		}
		r[name] = property{key, object[key]}
	}
	return r, ok
}

func (r record) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { _, ok := r[key]; return ok })
}

func (r record) hasAll(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !r.has(key) })
}

// peek is word, but takes nothing.
func (r record) peek(key string) string { return trim(show(r[key].value)) }

// flag reports whether one of the keys is true. It takes nothing.
func (r record) flag(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return isYes(r.peek(key)) })
}

func isYes(word string) bool {
	return slices.Contains([]string{"true", "yes", "y", "x", "1", "✓", "✔", "✅", "☑", "checked"}, strings.TrimSuffix(strings.ToLower(word), "\ufe0f"))
}

func (r record) drop(keys ...string) {
	for _, key := range keys {
		delete(r, key)
	}
}

func (r record) take(keys ...string) any {
	for _, key := range keys {
		if value := r[key].value; !empty(value) {
			delete(r, key)
			return value
		}
	}
	return nil
}

func (r record) text(keys ...string) string { return show(r.take(keys...)) }

func (r record) word(keys ...string) string { return trim(r.text(keys...)) }

func (r record) list(keys ...string) []any {
	switch value := r.take(keys...).(type) {
	case nil:
		return nil
	case []any:
		return slices.DeleteFunc(value, empty)
	default:
		return []any{value}
	}
}

// words reads a list of names, which may also be one text with commas.
func (r record) words(keys ...string) []string {
	var words []string
	switch value := r.take(keys...).(type) {
	case []any:
		for _, entry := range value {
			words = append(words, show(entry))
		}
	case map[string]any:
		words = []string{show(value)}
	default:
		words = strings.Split(show(value), ",")
	}
	for i, word := range words {
		words[i] = trim(word)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// rest yields the keys that have not been taken, in order, with their values as text.
func (r record) rest() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, name := range slices.Sorted(maps.Keys(r)) {
			if p := r[name]; !empty(p.value) && !yield(p.key, show(p.value)) {
				return
			}
		}
	}
}

func empty(value any) bool {
	switch v := value.(type) {
	case string:
		return trim(v) == ""
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return value == nil
}

// show returns text as it is, and anything else as JSON.
func show(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case json.Number:
		return strings.TrimSuffix(v.String(), ".0") // some programs know only floats
	}
	data, _ := schema.JSON(value) // it was decoded from JSON, or is made of strings
	return string(data)
}
