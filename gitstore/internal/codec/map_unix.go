//go:build unix

package codec

import (
	"os"
	"syscall"

	"baton/gitstore/internal/inuse"
)

// mapFile returns nil if the file cannot be read. Caches are only ever replaced
// whole, so the mapping does not change.
func mapFile(path string) []byte {
	f, err := inuse.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil
	}
	data, err := syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err != nil {
		data, _ = os.ReadFile(path)
	}
	return data
}
