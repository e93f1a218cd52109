package codec

import (
	"encoding/binary"
	"io"
	"os"
	"sync/atomic"

	"baton/gitstore/internal/inuse"
)

// Tail is the last Part of a file, which is read only as far as it is needed. It is safe for concurrent use.
type Tail struct {
	file        *os.File
	start, size int64
	whole       atomic.Pointer[Part]
}

// LoadHead is [Load] for a file of two parts, of which it reads only the first. tail is nil if Load would return none.
func LoadHead(path, kind string) (head Part, tail *Tail) {
	file, err := inuse.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return "", nil
	}
	end, _ := file.Seek(0, io.SeekEnd)
	tail = &Tail{file: file}
	// next makes the tail the part that follows, which begins with its size.
	next := func() (ok bool) {
		tail.start += tail.size
		size, n := binary.Uvarint(bytesOf(string(tail.Part(0, min(binary.MaxVarintLen64, max(0, end-tail.start))))))
		tail.start, tail.size = tail.start+int64(n), int64(size)
		return n > 0 && size <= uint64(end-tail.start)
	}
	if next() && tail.Part(0, tail.size) == header(kind) && next() {
		if head = tail.Part(0, tail.size); next() {
			return head, tail
		}
	}
	tail.Close()
	return "", nil
}

// Part returns some of the tail's bytes. It is "" if they cannot be read.
func (t *Tail) Part(from, to int64) Part {
	if whole := t.whole.Load(); whole != nil && to <= int64(len(*whole)) {
		return (*whole)[from:to]
	}
	w := Writer{make([]byte, to-from)}
	if _, err := t.file.ReadAt(w.buf, t.start+from); err != nil {
		return ""
	}
	return Part(w.Text())
}

// ReadAll reads the whole tail at once, for a caller that is about to ask for most of it, and closes the file. t may be nil.
func (t *Tail) ReadAll() {
	if t != nil && t.whole.Load() == nil {
		t.whole.CompareAndSwap(nil, new(t.Part(0, t.size)))
		t.Close()
	}
}

// Close closes the file. t may be nil.
func (t *Tail) Close() {
	if t != nil {
		_ = t.file.Close() // nothing was written through it
	}
}
