package schema

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// flowWidth is the longest list that is written on one line.
const flowWidth = 80

// emitter writes fields as YAML. What it writes reads back the same, given
// fields that pass checkFields.
type emitter struct {
	out      []byte
	noBlocks bool // keep all text on one line, for where a block would swallow what follows
}

// renderRecord returns a new file with the fields that are not empty, and those with the keys always.
func renderRecord(fields []field, always ...string) ([]byte, error) {
	if err := checkFields(fields); err != nil {
		return nil, err
	}
	e := emitter{out: make([]byte, 0, sizeHint(fields))}
	for _, f := range fields {
		if !f.empty() {
			e.entry("", f)
		} else if slices.Contains(always, f.key) {
			e.write(f.key, `: ""`, "\n")
		}
	}
	if len(e.out) > MaxFile {
		return nil, errFileTooLarge()
	}
	return e.out, nil
}

// sizeHint is enough room for most files: growing would copy them, and leave up to half of the memory unused.
func sizeHint(fields []field) int {
	size := 384
	for _, f := range fields {
		if text, ok := f.ptr.(*string); ok {
			size += len(*text) + len(*text)/16
		}
	}
	return size
}

func (e *emitter) write(parts ...string) {
	for _, s := range parts {
		e.out = append(e.out, s...)
	}
}

func (e *emitter) entry(indent string, f field) {
	e.write(indent, f.key, ":")
	e.value(indent, f, "")
}

// value writes what follows a key's colon or a list's dash. The comment ends the first line.
func (e *emitter) value(indent string, f field, comment string) {
	if p, ok := f.ptr.(*string); ok {
		e.text(indent, *p, comment)
		return
	}
	items, isList := f.items()
	if !isList {
		e.write(" ", f.text(), comment, "\n")
		return
	}
	if texts, ok := f.ptr.(*[]string); ok {
		if list, fits := flowList(*texts, flowWidth); fits {
			e.write(" ", list, comment, "\n")
			return
		}
	}
	e.write(comment, "\n")
	for _, item := range items {
		if check, ok := item.ptr.(*Check); ok {
			e.check(indent+"  ", *check)
		} else {
			e.item(indent+"  ", item)
		}
	}
}

// flowList puts texts on one line, if they fit in that width.
func flowList(texts []string, width int) (list string, fits bool) {
	for _, s := range texts {
		list += ", " + inline(s, true)
		if len(list) > width {
			return "", false
		}
	}
	return "[" + strings.TrimPrefix(list, ", ") + "]", true
}

// item writes one entry of a block list.
func (e *emitter) item(indent string, item field) {
	e.write(indent, "-")
	note, ok := item.ptr.(*Note)
	if !ok {
		e.value(indent, item, "")
		return
	}
	lead, inner := " ", indent+"  "
	for _, f := range note.fields() {
		if !f.empty() || f.key == "text" {
			e.write(lead, f.key, ":")
			e.value(inner, f, "")
			lead = inner
		}
	}
}

func (e *emitter) text(indent, s, comment string) {
	if e.noBlocks || !fitsBlock(s) {
		e.write(" ", inline(s, false), comment, "\n")
		return
	}
	header := " |-"
	body, ended := strings.CutSuffix(s, "\n")
	if ended {
		header = " |"
	}
	e.write(header, comment, "\n")
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			e.write(indent, "  ", line)
		}
		e.write("\n")
	}
}

// checkFields refuses the values that no file can hold.
func checkFields(fields []field) error {
	for _, f := range fields {
		if err := f.check(); err != nil {
			return fmt.Errorf("%s: %w", f.key, err)
		}
	}
	return nil
}

func (f field) check() error {
	ok := true
	switch p := f.ptr.(type) {
	case *string:
		if !utf8.ValidString(*p) {
			return fmt.Errorf("%s is not valid UTF-8; convert the text first", excerpt(*p))
		}
	case *Note:
		return checkFields(p.fields())
	case *Status:
		parsed, _ := ParseStatus(string(*p))
		ok = parsed == *p
	case *MemoryKind:
		ok = *p == Fact || *p == Decision
	case *time.Time:
		ok = writable(*p)
	case *Due:
		ok = p.IsZero() || p.Kind <= DueLocal && writable(p.At)
	case *time.Duration:
		ok = *p >= 0
	default:
		items, _ := f.items()
		for _, item := range items {
			if err := item.check(); err != nil {
				return err
			}
		}
	}
	if !ok {
		return fmt.Errorf("%s is not a value that a file can hold", excerpt(f.text()))
	}
	return nil
}
