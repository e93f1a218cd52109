package index

import (
	"io/fs"
	"time"
)

// stat is what tells a changed file from an unchanged one without reading it.
type stat struct {
	size, mtime, ctime, inode int64
	mode                      fs.FileMode // the type bits only
}

// settled reports whether any later change must give the file other times. A
// change within the same tick of the file system's clock would not.
func (s stat) settled(readAt time.Time) bool {
	tick := 50 * time.Millisecond
	if s.ctime%int64(time.Second) == 0 {
		tick = 3 * time.Second
	}
	return s.ctime < readAt.Add(-tick).UnixNano()
}
