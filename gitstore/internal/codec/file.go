package codec

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"sync"
	"unsafe"

	"baton/gitstore/atomicfile"
)

// build tells this program from other releases, whose parser may read a file
// differently. Unlike a version number it also differs between development builds.
var build = sync.OnceValue(func() int64 {
	name, _ := os.Executable()
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return info.Size()
})

// Part is values under a checksum of their own. A file is a row of Parts, each of
// which costs nothing until it is read, and is no worse than missing if it is damaged.
type Part string

// Seal returns as one Part what write appends.
func Seal(write func(*Writer)) Part {
	w := Writer{make([]byte, 0, 256)}
	write(&w)
	return Part(binary.LittleEndian.AppendUint32(w.buf, crc32.ChecksumIEEE(w.buf)))
}

// Open returns a reader of p. If p is damaged, it reads as empty and is not OK.
func (p Part) Open() *Reader {
	text, ok := p.unseal()
	return &Reader{buf: text, bad: !ok}
}

func (p Part) unseal() (text string, ok bool) {
	end := len(p) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(bytesOf(string(p[:end]))) != binary.LittleEndian.Uint32(bytesOf(string(p[end:]))) {
		return "", false
	}
	return string(p[:end]), true
}

func header(kind string) Part {
	return Seal(func(w *Writer) {
		w.String(kind)
		w.Int(build())
	})
}

// Save replaces the file at path.
func Save(path, kind string, parts ...Part) error {
	size := 128
	for _, p := range parts {
		size += len(p) + binary.MaxVarintLen64
	}
	w := Writer{make([]byte, 0, size)}
	w.String(string(header(kind)))
	for _, p := range parts {
		w.String(string(p))
	}
	return atomicfile.Write(path, w.buf, 0o666)
}

// Load returns no parts if the file is missing, cut short, of another kind or from another
// build.
func Load(path, kind string) (parts []Part) {
	data, _ := os.ReadFile(path)
	r := Reader{buf: unsafe.String(unsafe.SliceData(data), len(data))}
	if Part(r.String()) != header(kind) {
		return nil
	}
	for len(r.buf) > 0 {
		parts = append(parts, Part(r.String()))
	}
	if r.bad {
		return nil
	}
	return parts
}
