// Package codec is the binary form of the caches. Reading one costs a small
// fraction of parsing YAML, because its strings are used in place.
package codec

import (
	"encoding/binary"
	"time"
	"unsafe"
)

// bytesOf shares s's memory, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Writer builds a cache file, or a Part of one.
type Writer struct{ buf []byte }

// Size is how many bytes have been written.
func (w *Writer) Size() int { return len(w.buf) }

// Text returns what has been written. It shares the writer's memory, to which a writer only ever appends.
func (w *Writer) Text() string { return unsafe.String(unsafe.SliceData(w.buf), len(w.buf)) }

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
}

// Read returns a reader of what a Writer has written.
func Read(text string) Reader { return Reader{buf: text} }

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

// Time reads what Writer.Time wrote.
func (r *Reader) Time() time.Time {
	if !r.Bool() {
		return time.Time{}
	}
	return time.Unix(r.Int(), r.Int()).UTC()
}
