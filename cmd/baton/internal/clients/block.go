package clients

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// block is lines of Baton's between two marks, at the end of a text file unless the user has moved them.
type block struct{ begin, end, body string }

// find returns where the marks start and end, or -1.
func (b block) find(text []byte) (start, end int, err error) {
	start, end = bytes.Index(text, []byte(b.begin)), bytes.Index(text, []byte(b.end))
	if start >= 0 != (end >= 0) || end < start || bytes.Count(text, []byte(b.begin)) > 1 {
		return -1, -1, fmt.Errorf("its lines %q and %q are not one pair", b.begin, b.end)
	}
	return start, end + len(b.end), nil
}

func (b block) add(text []byte, eol string) ([]byte, error) {
	lines := []byte(strings.ReplaceAll(b.begin+"\n"+b.body+b.end, "\n", eol))
	switch start, end, err := b.find(text); {
	case err != nil || start >= 0 && hasInOrder(text[start:end], b.body): // however a formatter has laid it out, or whatever the user has added
		return nil, err
	case start >= 0:
		return slices.Concat(text[:start], lines, text[end:]), nil
	case len(text) > 0:
		text = append(text, eol...)
	}
	return slices.Concat(text, lines, []byte(eol)), nil
}

// hasInOrder reports whether text has all of some words, perhaps with others between them.
func hasInOrder(text []byte, words string) bool {
	wanted := strings.Fields(words)
	for word := range bytes.FieldsSeq(text) {
		if len(wanted) > 0 && wanted[0] == string(word) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// remove also takes the line end before and after the block, which came with it.
func (b block) remove(text []byte) ([]byte, error) {
	start, end, err := b.find(text)
	if err != nil || start < 0 {
		return nil, err
	}
	eol := []byte("\n")
	if bytes.HasPrefix(text[start+len(b.begin):], []byte("\r")) {
		eol = []byte("\r\n")
	}
	before, after := bytes.TrimSuffix(text[:start], eol), bytes.TrimPrefix(text[end:], eol)
	if len(after) > 0 && !bytes.HasSuffix(before, eol) {
		before = text[:start] // two of the user's lines must not be joined
	}
	return append([]byte{}, slices.Concat(before, after)...), nil
}

func (b block) isIn(text []byte) bool {
	start, end, err := b.find(text)
	return err == nil && start >= 0 && slices.Equal(strings.Fields(string(text[start:end])), strings.Fields(b.begin+"\n"+b.body+b.end))
}

func (block) hollow() string { return "" }
