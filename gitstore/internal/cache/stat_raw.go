//go:build linux && (amd64 || arm64)

package cache

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// localStatAt is statAt for a file system that answers at once. It allocates
// nothing and does not tell the scheduler, which adds up over a large board.
func localStatAt(fd int, name string) (stat, error) {
	var text [64]byte
	if copy(text[:], name) == len(text) { // no room for the final zero
		return statAt(fd, name)
	}
	var st unix.Stat_t
	if _, _, errno := unix.RawSyscall6(unix.SYS_NEWFSTATAT, uintptr(fd), uintptr(unsafe.Pointer(&text)), uintptr(unsafe.Pointer(&st)), unix.AT_SYMLINK_NOFOLLOW, 0, 0); errno != 0 {
		return stat{}, errno
	}
	return statOf(&st), nil
}
