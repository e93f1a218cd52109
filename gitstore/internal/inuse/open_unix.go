//go:build unix

package inuse

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// OpenFile is [os.OpenFile] without the five system calls that offer the file to the poller.
func OpenFile(path string, flag int, perm fs.FileMode) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, flag|syscall.O_CLOEXEC, uint32(perm))
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}
