package git

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// newBuffer returns memory that is valid until free. A large one comes from the kernel with
// its pages in place: on the heap it would fault page by page, and start the collector.
func newBuffer(size int) (buf []byte, free func()) {
	if size >= 256<<10 {
		buf, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE)
		if err == nil {
			return buf, func() { _ = syscall.Munmap(buf) }
		}
	}
	return make([]byte, size), func() {}
}

const syncsFilesystems = true

func syncFilesystem(f *os.File) error { return os.NewSyscallError("syncfs", unix.Syncfs(int(f.Fd()))) }

// exchange swaps two files in one step.
func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
