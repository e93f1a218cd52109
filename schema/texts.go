package schema

import (
	"iter"
	"slices"
	"strings"
)

// Record is a *Task, a *Memory or a *Deletion.
type Record interface{ fields() []field }

// Texts yields each text that somebody has given r, with the key that it is under. Ids are not among them.
func Texts(r Record) iter.Seq2[string, *string] {
	return func(yield func(string, *string) bool) {
		for _, f := range r.fields() {
			var texts []*string
			switch p := f.ptr.(type) {
			case *string:
				texts = []*string{p}
			case *[]string:
				for i := range *p {
					texts = append(texts, &(*p)[i])
				}
			case *[]Note:
				for i := range *p {
					texts = append(texts, &(*p)[i].Text, &(*p)[i].By)
				}
			}
			isID := slices.Contains([]string{"id", "ids", "parent", "depends_on", "task", "receipt", "source_marks", "resolution", "duplicate_of", "discovered_from", "work_task", "comment_task"}, f.key)
			for _, text := range texts {
				if !isID && *text != "" && !yield(f.key, text) {
					return
				}
			}
		}
	}
}

// Has reports whether one of r's Texts contains part.
func Has(r Record, part string) bool {
	for _, text := range Texts(r) {
		if strings.Contains(*text, part) {
			return true
		}
	}
	return false
}
