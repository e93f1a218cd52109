package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"baton/gitstore/internal/inuse"
)

// An editor takes no lock, so it may save a file between the last look at it and the rename.
// A write therefore sets the old file aside and looks at it again there. If it has changed,
// it is put back, and the write starts anew.

// displaced is a file of the work tree that was set aside, with the bytes that it should have.
type displaced struct {
	aside string
	data  []byte
}

// replace moves a scratch file over old, or with from == "" removes old, until rollback.
// It returns where the old file is now, or "" if it is gone.
func (s *scratch) replace(from, to string, old workFile) (aside string, err error) {
	undo := func() error { return inuse.Remove(to) }
	if old.info == nil {
		err = s.move(from, to)
	} else {
		// The old file itself comes back, even when the disk is full.
		aside, err = s.setAside(from, to)
		undo = func() (err error) {
			if aside == "" {
				if aside, err = s.create(old.data, old.info.Mode().Perm()); err != nil {
					return err
				}
				_ = os.Chtimes(aside, old.info.ModTime(), old.info.ModTime())
			}
			return s.move(aside, to)
		}
	}
	if err == nil {
		s.undo = append(s.undo, undo)
	}
	return aside, err
}

// setAside moves the file at to into the scratch folder, and returns its path there. Unless from is "", that
// file takes its place, in one step where the system can swap two files.
func (s *scratch) setAside(from, to string) (aside string, err error) {
	s.changed(filepath.Dir(to))
	aside = s.unused() + retiredSuffix
	switch {
	case from == "" && os.Rename(to, aside) == nil:
	case from != "" && exchange(from, to) == nil:
		if os.Rename(from, aside) != nil {
			return from, nil
		}
		delete(s.litter, from)
	case from == "":
		return s.retire(to), inuse.Remove(to)
	default:
		return s.retire(to), s.move(from, to)
	}
	s.retired = append(s.retired, aside)
	return aside, nil
}

// place is replace for a file of the work tree. It answers ErrStale if someone has saved that file meanwhile.
func (s *scratch) place(f *target, to string) error {
	if f.was.info == nil {
		// Unlike a rename, a link replaces nothing.
		if err := link(f.staged, to); errors.Is(err, fs.ErrExist) {
			return ErrStale
		} else if err == nil {
			s.changed(filepath.Dir(to))
			s.undo = append(s.undo, unlessSaved(f, to, func() error { return inuse.Remove(to) }))
			delete(s.litter, f.staged)
			return os.Remove(f.staged)
		}
	}
	aside, err := s.replace(f.staged, to, f.was)
	if absent(err) {
		return ErrStale
	} else if err != nil {
		return err
	}
	s.undo[len(s.undo)-1] = unlessSaved(f, to, s.undo[len(s.undo)-1])
	if aside == "" {
		return nil
	}
	old := displaced{aside, f.was.data}
	s.displaced = append(s.displaced, old)
	return old.check()
}

// unlessSaved keeps undo from overwriting what someone has saved since the write placed f.
func unlessSaved(f *target, path string, undo func() error) func() error {
	return func() error {
		if data, err := readFile(path); err == nil && !bytes.Equal(data, f.data) {
			return nil
		}
		return undo()
	}
}

// checkDisplaced looks once more, for an editor that was opening a file as it was set aside.
func (s *scratch) checkDisplaced() error {
	for _, old := range s.displaced {
		if err := old.check(); err != nil {
			return err
		}
	}
	return nil
}

func (d displaced) check() error {
	f, err := inuse.OpenFile(d.aside, os.O_RDONLY, 0)
	if absent(err) { // it had been moved away
		return ErrStale
	} else if err != nil {
		return err
	}
	defer discard(f.Close)
	if beingWritten(f) {
		return ErrStale
	}
	data, err := io.ReadAll(io.LimitReader(f, int64(len(d.data))+1))
	if err == nil && !bytes.Equal(data, d.data) {
		return ErrStale
	}
	return err
}
