package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"baton/schema"
)

// fieldMarks has a short hash of each part of a task that a later import may change, by key. An empty part has
// none. A task keeps those of its source, so that in any clone, and after any squash, an import can tell a
// change here from one at the source.
type fieldMarks map[string]string

// The keys of the marks that are not for a field of followed.
const (
	stateKey = "status"
	notesKey = "notes"
	// editedKey has no hash, but when the source was last changed, in seconds.
	editedKey = "at"
)

// followed lists the fields that follow the source.
var followed = slices.DeleteFunc(slices.Clone(schema.Fields), func(f *schema.Field) bool {
	return !slices.Contains([]string{"title", "priority", "due", "defer_until", "assignee", "labels", "depends_on", "parent", "paths", "description", "criteria", "met"}, f.Key)
})

func marksOf(t *schema.Task, trashed bool) fieldMarks {
	m, empty := fieldMarks{}, new(schema.Task)
	for _, f := range followed {
		if f.Same(t, empty) {
			continue
		}
		switch value := f.Of(t).(type) {
		case *string: // a formatter may change the white space
			m[f.Key] = shortHash(strings.Fields(*value))
		case *[]string:
			m[f.Key] = shortHash(slices.Sorted(slices.Values(*value)))
		default:
			m[f.Key] = shortHash(value)
		}
	}
	if trashed {
		m[stateKey] = "deleted"
	} else if cmp.Or(t.Status, schema.Open) != schema.Open || t.SentBack() {
		// The lease tells an agent's hold from one that the source has under the same name.
		m[stateKey] = shortHash([]string{string(t.Status), t.Resolution, t.Owner, t.Reason, t.Lease.String()})
	}
	if len(t.Notes) > 0 {
		m[notesKey] = shortHash(t.Notes)
	}
	return m
}

func (a *arrival) marks() fieldMarks {
	m := marksOf(&a.Task, a.Deleted != nil)
	if !a.edited.IsZero() {
		m[editedKey] = strconv.FormatInt(a.edited.Unix(), 10)
	}
	return m
}

// marksWhenFitted is for an arrival that has not been fitted yet, and leaves it so.
func (a *arrival) marksWhenFitted(format string) fieldMarks {
	fitted := *a
	fitted.Task, fitted.kept, fitted.problems = *a.Clone(), slices.Clip(a.kept), nil
	fitted.fit(format)
	return fitted.marks()
}

func shortHash(value any) string {
	data, _ := schema.JSON(value) // every field of a task can be JSON
	return fmt.Sprintf("%.3x", sha256.Sum256(data))
}

func (m fieldMarks) String() string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if m[key] != "" {
			words = append(words, key+"="+m[key])
		}
	}
	return strings.Join(words, " ")
}

func parseMarks(text string) fieldMarks {
	m := fieldMarks{}
	for word := range strings.FieldsSeq(text) {
		key, mark, _ := strings.Cut(word, "=")
		m[key] = mark
	}
	return m
}

// isOlder reports whether m is of an earlier copy of the source than other.
func (m fieldMarks) isOlder(other fieldMarks) bool {
	ours, err := strconv.ParseInt(m[editedKey], 10, 64)
	theirs, otherErr := strconv.ParseInt(other[editedKey], 10, 64)
	return err == nil && otherErr == nil && ours < theirs
}
