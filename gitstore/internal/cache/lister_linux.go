package cache

import (
	"bytes"
	"encoding/binary"
	"io/fs"

	"golang.org/x/sys/unix"
)

// lister lists folders without allocating for each entry, which costs as much as the listing.
type lister struct{ buf [8 << 10]byte }

// each visits the entries of a folder. A name is good only during its visit.
func (l *lister) each(path string, visit func(name []byte, mode fs.FileMode)) error {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	for {
		n, err := unix.Getdents(fd, l.buf[:])
		if n <= 0 || err != nil {
			return err
		}
		for rest := l.buf[:n]; len(rest) > 0; { // of linux_dirent64; see getdents(2)
			size, kind := binary.NativeEndian.Uint16(rest[16:]), rest[18]
			name, _, _ := bytes.Cut(rest[19:size], []byte{0})
			rest = rest[size:]
			if string(name) == "." || string(name) == ".." {
				continue
			}
			var st stat
			if kind != unix.DT_REG {
				st, _ = statAt(fd, string(name))
			}
			visit(name, st.mode)
		}
	}
}
