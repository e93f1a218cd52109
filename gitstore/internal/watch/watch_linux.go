package watch

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

// Watcher watches folders. The zero value is ready; it is not safe for concurrent use.
type Watcher struct {
	fd     int
	labels map[int32]string // nil until fd is open
	buf    []byte
}

// Add watches dir, not its sub-folders, and reports whether it can.
func (w *Watcher) Add(dir, label string) bool {
	if !Local(dir) {
		return false
	}
	if w.labels == nil {
		fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
		if err != nil {
			return false
		}
		w.fd, w.labels, w.buf = fd, map[int32]string{}, make([]byte, 16<<10)
	}
	const changes = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
	wd, err := unix.InotifyAddWatch(w.fd, dir, changes|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	if err == nil {
		w.labels[int32(wd)] = label
	}
	return err == nil
}

// Local reports whether only this kernel changes dir. Network and shared-folder
// file systems send no events for what others do, and may not keep a folder's times.
func Local(dir string) bool {
	const zfs, bcachefs = 0x2FC12FC1, 0xCA451A4E
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC,
		unix.OVERLAYFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfs, bcachefs:
		return true
	}
	return false
}

// Drain returns the changes to files since the last call. complete is false if
// events were lost or a folder came, went or moved: then the caller must look
// at everything, and Add its folders again.
func (w *Watcher) Drain() (events []Event, complete bool) {
	if w.labels == nil {
		return nil, false
	}
	complete = true
	for {
		n, err := unix.Read(w.fd, w.buf)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n == 0 {
			return events, complete && errors.Is(err, unix.EAGAIN)
		}
		for rest := w.buf[:n]; len(rest) >= unix.SizeofInotifyEvent; {
			wd, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(rest[12:]))
			name := bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00")
			rest = rest[end:]
			if mask&unix.IN_IGNORED != 0 {
				delete(w.labels, wd)
			}
			if len(name) == 0 || mask&unix.IN_ISDIR != 0 {
				complete = false
			} else if complete {
				events = append(events, Event{w.labels[wd], string(name)})
			}
		}
	}
}

// Close stops watching.
func (w *Watcher) Close() {
	if w.labels != nil {
		_ = unix.Close(w.fd) // nothing was written through it
		w.labels = nil
	}
}
