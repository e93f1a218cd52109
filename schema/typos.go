package schema

import (
	"fmt"
	"slices"
	"sync"
)

// TaskProblems finds the misspelt keys in a task's file, but for those that [Task.Unclear] has.
func TaskProblems(data []byte) []Problem {
	d, _ := new(stored).read(data)
	return d.typos(foldedTaskKeys())
}

// ConfigProblems is TaskProblems for the config.
func ConfigProblems(data []byte) []Problem {
	d, c, _ := readConfig(data)
	return d.typos(foldedKeys(c.fields()))
}

// typos finds none in a file that cannot be read, for which d is nil.
func (d *document) typos(keys []foldedKey) (found []Problem) {
	for i := 0; d != nil && i < len(d.entries); i++ {
		if e := d.entries[i]; !e.known && e.about == "" && meantKey(e.name, keys) != "" {
			message := fmt.Sprintf("the key %s has no effect; did you mean %s?", excerpt(e.name), meantKey(e.name, keys))
			found = append(found, Problem{Kind: "slip", Line: e.key.Line, Message: message, Warning: true})
		}
	}
	return found
}

// foldedKey is a field's key, with the form in which it is compared.
type foldedKey struct{ key, folded string }

func foldedKeys(fields []field) (keys []foldedKey) {
	for _, f := range fields {
		keys = append(keys, foldedKey{f.key, fold(f.key)})
	}
	return keys
}

// Nobody types a proof, so no key is taken for a misspelling of it.
var foldedTaskKeys = sync.OnceValue(func() []foldedKey {
	return slices.DeleteFunc(foldedKeys(new(Task).fields()), func(k foldedKey) bool { return k.key == "proof" })
})

// meantKey is the field that an unknown key misspells, or "".
func meantKey(typed string, keys []foldedKey) string {
	typed = fold(typed)
	for _, k := range keys {
		// Short words are too often one letter from another real word.
		if len(k.folded) >= 5 && withinOneTypo(typed, k.folded) {
			return k.key
		}
	}
	return ""
}

// withinOneTypo allows one letter more, less or wrong, or two swapped.
func withinOneTypo(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	return swapped || a[1:] == b || a == b[1:] || a[1:] == b[1:]
}
