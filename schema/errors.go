package schema

import (
	"fmt"
	"strconv"

	"baton/schema/phrase"
)

// LimitError reports a value that is past one of the limits.
type LimitError struct {
	Field string
	Limit int
	Unit  string // "characters", "bytes" or "entries"
}

func (e *LimitError) Error() string {
	limit := fmt.Sprintf("%d %s", e.Limit, e.Unit)
	switch {
	case e.Unit == "bytes" && e.Limit%(1<<20) == 0:
		limit = fmt.Sprintf("%d MiB", e.Limit>>20)
	case e.Unit == "bytes" && e.Limit%(1<<10) == 0:
		limit = fmt.Sprintf("%d KiB", e.Limit>>10)
	}
	return fmt.Sprintf("%s is over the limit of %s; shorten or split it", e.Field, limit)
}

// ParseError reports a file that can't be read.
type ParseError struct {
	Line  int // from 1; 0 if unknown
	Cause string
	// Fixable means that [Quote] makes the file readable.
	Fixable bool
	// doubled means that the cause is a key which is given twice.
	doubled bool
}

func (e *ParseError) Error() string {
	if e.Line == 0 {
		return e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

func errorAt(line int, format string, args ...any) error {
	return &ParseError{Line: line, Cause: fmt.Sprintf(format, args...)}
}

// ZoneError reports an unknown time zone, or a clock time that a
// daylight-saving change skips or repeats.
type ZoneError struct {
	Zone  string
	Cause string // the whole message
}

func (e *ZoneError) Error() string { return e.Cause }

// FormatError reports files written by a newer Baton.
type FormatError struct {
	Format int
}

func (e *FormatError) Error() string {
	return fmt.Sprintf("these tasks are in format %d, and this Baton knows only format %d; upgrade Baton", e.Format, Format)
}

// excerpt quotes a value for a message, which must stay short whatever the value.
func excerpt(s string) string { return strconv.Quote(phrase.Clip(s, 60)) }
