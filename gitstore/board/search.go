package board

import (
	"bytes"
	"slices"
	"strings"

	"baton/gitstore/internal/fold"
	"baton/schema"
)

// appendSearchText appends all that a search looks through, folded, a field a line.
func appendSearchText(text []byte, t *schema.Task) []byte {
	add := func(s string) { text = append(fold.Append(text, s), '\n') }
	add(t.Title)
	add(t.Description)
	add(t.Source)
	for _, label := range t.Labels {
		add(label)
	}
	for _, note := range t.Notes {
		add(note.Text)
	}
	return text
}

// searchText is good until the next call. Only a server searches often enough for keeping it to pay.
func (v *view) searchText(e entry) []byte {
	derive := func(t *schema.Task) []byte {
		v.scratch = appendSearchText(v.scratch[:0], t)
		return v.scratch
	}
	if !v.board.opts.Watch || e.local == nil || len(e.Notes) != len(e.local.Task.Notes) {
		return derive(e.Task)
	}
	return e.local.Memo(func(t *schema.Task) []byte { return bytes.Clone(derive(t)) })
}

func (v *view) hasWords(e entry, words []fold.Needle) bool {
	if len(words) == 0 {
		return true
	}
	text := v.searchText(e)
	for _, word := range words {
		if !word.In(text) && !word.Is(e.ID) {
			return false
		}
	}
	return true
}

// keywords are the distinct words of text that carry its meaning, roughly stemmed.
func keywords(text string) []string {
	var words []string
	for _, word := range fold.Words(fold.String(text)) {
		switch word {
		case "a", "an", "the", "of", "to", "in", "on", "for", "and", "or", "is", "it", "with", "that", "this", "be", "at", "by":
			continue
		}
		for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
				word = stem
				break
			}
		}
		words = append(words, word)
	}
	slices.Sort(words)
	return slices.Compact(words)
}
