package git

import (
	"cmp"
	"errors"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"baton/gitstore/internal/failpoint"
	"baton/gitstore/internal/inuse"
)

// A file outlasts a power cut only once both its contents and its folder have been synced.

// syncLater takes over a file that has just been written.
func (s *scratch) syncLater(f *os.File) error {
	full := len(s.unsynced) >= packThreshold
	if full && syncsFilesystems {
		s.many = true
		return f.Close()
	}
	s.unsynced = append(s.unsynced, f)
	if full {
		return s.wait()
	}
	return nil
}

// wait syncs what is due. The files are synced side by side, so that the disk can serve them with one flush.
func (s *scratch) wait() (err error) {
	if s.many {
		s.many, err = false, cmp.Or(syncFilesystem(s.unsynced[0]), failpoint.Hit("synced all"))
	}
	var beside errgroup.Group
	for _, f := range s.unsynced {
		beside.Go(func() error { return errors.Join(syncFile(f), failpoint.Hit("synced "+f.Name()), f.Close()) })
	}
	s.unsynced = nil
	return errors.Join(err, beside.Wait())
}

// changed notes folders for syncFolders.
func (s *scratch) changed(folders ...string) {
	for _, dir := range folders {
		s.folders[dir] = true
	}
}

// syncFolders is wait, and also puts every move so far on disk.
func (s *scratch) syncFolders() error {
	if len(s.folders) == 0 || runtime.GOOS == "windows" { // which cannot open a folder for that
		return s.wait()
	}
	for dir := range s.folders {
		f, err := inuse.OpenFile(dir, os.O_RDONLY, 0)
		if err == nil {
			s.unsynced = append(s.unsynced, f)
		} else if !absent(err) {
			return err
		}
		delete(s.folders, dir)
		if len(s.unsynced) >= packThreshold {
			if err := s.wait(); err != nil {
				return err
			}
		}
	}
	return cmp.Or(s.wait(), emptyDriveCache(s.dir))
}

// emptyDriveCache does on macOS what fsync does elsewhere. It takes tens of milliseconds, and so is done once for many files.
func emptyDriveCache(anyPath string) error {
	if runtime.GOOS != "darwin" {
		return nil
	}
	f, err := os.Open(anyPath)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
