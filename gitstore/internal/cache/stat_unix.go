//go:build unix

package cache

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// statIn is lstat relative to an open folder, which spares the kernel the path.
func statIn(dir *os.File, local bool) func(name string) (stat, error) {
	fd := int(dir.Fd())
	if local {
		return func(name string) (stat, error) { return localStatAt(fd, name) }
	}
	return func(name string) (stat, error) { return statAt(fd, name) }
}

func lstat(path string) (stat, error) { return statAt(unix.AT_FDCWD, path) }

func statAt(fd int, name string) (stat, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stat{}, err
	}
	return statOf(&st), nil
}

func statOf(st *unix.Stat_t) stat {
	s := stat{size: st.Size, mtime: st.Mtim.Nano(), ctime: st.Ctim.Nano(), inode: int64(st.Ino), mode: fs.ModeIrregular}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		s.mode = 0
	case unix.S_IFDIR:
		s.mode = fs.ModeDir
	case unix.S_IFLNK:
		s.mode = fs.ModeSymlink
	}
	return s
}
