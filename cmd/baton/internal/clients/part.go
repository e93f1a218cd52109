package clients

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Part is one thing that Baton puts in one of a client's files.
type Part struct {
	// File is from the top of the repository.
	File string
	// What is "entry", "permissions", "hooks" or "instructions".
	What string

	entry entry
	// outdated are other forms that Baton has written, which entry replaces.
	outdated []entry
	// lean is the part that takes this one's place in a file which has one of its forms.
	lean    *Part
	grammar grammar
}

// forms lists what Baton may have written for p.
func (p Part) forms() []entry { return append([]entry{p.entry}, p.outdated...) }

// entry is Baton's part of one kind of file.
type entry interface {
	// add returns text, whose lines end in eol, with the entry; or nil if there is nothing to do.
	add(text []byte, eol string) ([]byte, error)
	// remove returns text without it, or nil if it has none. What is left of a file that held nothing else is empty.
	remove(text []byte) ([]byte, error)
	// isIn reports whether text has the entry just as Baton writes it, but for white space.
	isIn(text []byte) bool
	// hollow is a file that the client accepts, with nothing in it.
	hollow() string
}

const byteOrderMark = "\ufeff"

// Install returns the file with the part in it, up to date. old is the file as it is, empty if there is none.
func (p Part) Install(old []byte) (data []byte, changed bool, err error) {
	if !utf8.Valid(old) {
		return nil, false, errors.New("it is not UTF-8 text")
	}
	text := bytes.TrimPrefix(old, []byte(byteOrderMark))
	if err := p.grammar.check(text); err != nil {
		return old, false, err
	}
	if p.lean != nil && written(text, p.forms()) == nil && written(text, p.lean.forms()) != nil {
		return p.lean.Install(old)
	}
	mark, eol := old[:len(old)-len(text)], "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		eol = "\r\n"
	}
	if was := written(text, p.outdated); was != nil && written(text, []entry{p.entry}) == nil {
		if text, err = was.remove(bytes.Clone(text)); err != nil {
			return old, false, err
		}
	}
	added, err := p.entry.add(bytes.Clone(text), eol)
	if err != nil || added == nil {
		return old, false, err
	}
	return slices.Concat(mark, added), true, nil
}

// written returns the one of forms that text has, or nil.
func written(text []byte, forms []entry) entry {
	for _, form := range forms {
		if form.isIn(text) {
			return form
		}
	}
	return nil
}

// Remove returns the file without the part, or nil if nothing else was in it. A part that the user has edited is an error.
func (p Part) Remove(old []byte) (data []byte, changed bool, err error) {
	text := bytes.TrimPrefix(old, []byte(byteOrderMark))
	if !bytes.Contains(text, []byte("baton")) {
		return old, false, nil
	}
	rest, err := p.entry.remove(bytes.Clone(text))
	switch {
	case err != nil || rest == nil:
		return old, false, err
	case written(text, slices.Concat(p.forms(), cmp.Or(p.lean, &p).forms())) == nil:
		return old, false, fmt.Errorf("somebody has edited Baton's %s; take that out by hand", p.What)
	case len(bytes.TrimSpace(rest)) == 0:
		return nil, true, nil
	}
	return slices.Concat(old[:len(old)-len(text)], rest), true, nil
}

// Example is the file with nothing but the part in it.
func (p Part) Example() string {
	data, _, _ := p.Install(nil) // there is nothing to misread
	return string(data)
}

// IsHollow reports whether a file, which may be empty, has neither the part nor anything else.
func (p Part) IsHollow(file []byte) bool {
	with, added, _ := p.Install(file) // what cannot be read has something
	rest, _, _ := p.Remove(with)
	return added && rest == nil && !bytes.Contains(file, []byte("baton"))
}

// Hollow is the file with nothing in it, or nil for a file that is named after Baton.
func (p Part) Hollow() []byte {
	if strings.HasPrefix(path.Base(p.File), "baton.") {
		return nil
	}
	return []byte(p.entry.hollow())
}
