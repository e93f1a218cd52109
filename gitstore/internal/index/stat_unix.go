//go:build unix

package index

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// statIn is lstat relative to an open folder, which spares the kernel the path to it.
func statIn(dir *os.File) func(name string) (stat, error) {
	fd := int(dir.Fd())
	return func(name string) (stat, error) { return statAt(fd, name) }
}

func lstat(path string) (stat, error) { return statAt(unix.AT_FDCWD, path) }

func statAt(fd int, name string) (stat, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stat{}, err
	}
	s := stat{size: st.Size, mtime: st.Mtim.Nano(), ctime: st.Ctim.Nano(), inode: int64(st.Ino), mode: fs.ModeIrregular}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		s.mode = 0
	case unix.S_IFDIR:
		s.mode = fs.ModeDir
	case unix.S_IFLNK:
		s.mode = fs.ModeSymlink
	}
	return s, nil
}
