// Package codec is the binary form of the caches. Reading one costs a small
// fraction of parsing YAML, because its strings are used in place.
package codec

import (
	"encoding/binary"
	"time"
	"unsafe"

	"baton/schema"
)

// bytesOf shares s's memory, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Writer builds a cache file, or a Part of one.
type Writer struct{ buf []byte }

// Int appends n.
func (w *Writer) Int(n int64) { w.buf = binary.AppendVarint(w.buf, n) }

// Len appends a count.
func (w *Writer) Len(n int) { w.buf = binary.AppendUvarint(w.buf, uint64(n)) }

// Bool appends b.
func (w *Writer) Bool(b bool) {
	if b {
		w.Len(1)
	} else {
		w.Len(0)
	}
}

// String appends s.
func (w *Writer) String(s string) {
	w.Len(len(s))
	w.buf = append(w.buf, s...)
}

// Time appends t, which reads back in UTC.
func (w *Writer) Time(t time.Time) {
	w.Bool(!t.IsZero())
	if !t.IsZero() {
		w.Int(t.Unix())
		w.Int(int64(t.Nanosecond()))
	}
}

// Reader reads a cache file. Past a fault it returns zero values, and OK is false.
type Reader struct {
	buf string
	bad bool

	tasks   slab[schema.Task]
	notes   slab[schema.Note]
	strings slab[string]
}

// slab hands out small slices from large ones, which spares the allocator and
// lays values that are read in order side by side.
type slab[T any] struct {
	free []T
	step int // the least that is allocated at once
}

func (s *slab[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if len(s.free) < n {
		s.free = make([]T, max(n, s.step))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

// OK reports whether all was read without a fault.
func (r *Reader) OK() bool { return !r.bad && len(r.buf) == 0 }

// Int reads what Writer.Int wrote.
func (r *Reader) Int() int64 {
	n, size := binary.Varint(bytesOf(r.buf))
	if size <= 0 {
		r.buf, r.bad = "", true
		return 0
	}
	r.buf = r.buf[size:]
	return n
}

// Len reads a count, which is never more than the bytes that are left.
func (r *Reader) Len() int {
	if len(r.buf) > 0 && r.buf[0] < 0x80 && int(r.buf[0]) < len(r.buf) { // most are one byte
		n := r.buf[0]
		r.buf = r.buf[1:]
		return int(n)
	}
	n, size := binary.Uvarint(bytesOf(r.buf))
	if size <= 0 || n > uint64(len(r.buf)-size) {
		r.buf, r.bad = "", true
		return 0
	}
	r.buf = r.buf[size:]
	return int(n)
}

// Bool reads what Writer.Bool wrote.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// String reads a string that shares the file's memory, which nothing changes.
func (r *Reader) String() string {
	n := r.Len()
	s := r.buf[:n]
	r.buf = r.buf[n:]
	return s
}

// Expect makes room for n tasks at once. It is for a Reader that will read many Parts.
func (r *Reader) Expect(n int) {
	r.tasks.free, r.notes.step, r.strings.step = make([]schema.Task, n), min(n, 128), min(n, 128)
}

// Time reads what Writer.Time wrote.
func (r *Reader) Time() time.Time {
	if !r.Bool() {
		return time.Time{}
	}
	return time.Unix(r.Int(), r.Int()).UTC()
}
