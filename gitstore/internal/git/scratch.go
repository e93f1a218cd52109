package git

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"baton/gitstore/internal/inuse"
)

// scratch makes a write's files out of sight, moves them into place, and can move them back.
// All that needs disk space happens before the first move, except for the index.
type scratch struct {
	dir, prefix string
	sharing     sharing
	made        int
	litter      map[string]bool
	unsynced    []*os.File
	many        bool            // more files wait for a sync than unsynced has
	folders     map[string]bool // whose entries have changed since they were synced
	displaced   []displaced
	retired     []string
	sweeping    sync.WaitGroup
	undo        []func() error
	frees       []func()
}

func (r *Repo) scratchDir() string { return r.statePath("tmp") }

func (r *Repo) newScratch(config settings) (*scratch, error) {
	s := &scratch{
		dir:     r.scratchDir(),
		prefix:  rand.Text()[:8] + "-", // a killed writer's git may still be at work in here
		sharing: parseSharing(config["core.sharedrepository"]),
		litter:  map[string]bool{},
		folders: map[string]bool{},
	}
	left, err := os.ReadDir(s.dir) // what the last writer retired, or all it made if it was killed before it had a journal
	if len(left) > 0 {
		s.sweeping.Go(func() {
			for _, e := range left {
				_ = os.RemoveAll(filepath.Join(s.dir, e.Name()))
			}
		})
	}
	if absent(err) {
		_, err = makeDirs(s.dir, s.sharing)
	}
	return s, err
}

// name returns an unused path, which close removes.
func (s *scratch) name() string {
	path := s.unused()
	s.litter[path] = true
	return path
}

func (s *scratch) unused() string {
	s.made++
	return filepath.Join(s.dir, s.prefix+strconv.Itoa(s.made))
}

const retiredSuffix = ".old"

// retire gives a second name to a file that is about to be replaced, and returns that name, or "" if it
// cannot. The replacement then frees no blocks, which can wait for the disk. The next write removes the second
// name while it does other work.
func (s *scratch) retire(path string) string {
	second := s.unused() + retiredSuffix
	if link(path, second) != nil {
		return ""
	}
	s.retired = append(s.retired, second)
	return second
}

// buffer returns memory that is valid until close.
func (s *scratch) buffer(size int) []byte {
	buf, free := newBuffer(size)
	s.frees = append(s.frees, free)
	return buf
}

// create writes a new file, which is on disk after wait.
func (s *scratch) create(data []byte, perm fs.FileMode) (string, error) {
	path := s.name()
	f, err := inuse.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return "", err
	}
	if _, err = f.Write(data); err != nil {
		return path, errors.Join(err, f.Close())
	}
	return path, s.syncLater(f)
}

// createForGit is create for a file that ends up in the git directory.
func (s *scratch) createForGit(data []byte, perm fs.FileMode) (string, error) {
	path, err := s.create(data, perm)
	if err == nil {
		err = s.sharing.apply(path)
	}
	return path, err
}

// move puts a scratch file in place for good, and makes the folders that it needs.
func (s *scratch) move(from, to string) error {
	err := moveFile(from, to)
	if absent(err) {
		if _, err = s.makeDirs(filepath.Dir(to), s.sharing); err == nil {
			err = moveFile(from, to)
		}
	}
	if err == nil {
		delete(s.litter, from)
		s.changed(filepath.Dir(to))
	}
	return err
}

// makeWorkDirs makes a folder of the work tree, until rollback.
func (s *scratch) makeWorkDirs(dir string) error {
	made, err := s.makeDirs(dir, sharing{})
	for _, dir := range made {
		s.undo = append(s.undo, func() error {
			_ = os.Remove(dir) // it stays if someone else has put a file there
			return nil
		})
	}
	return err
}

func (s *scratch) makeDirs(dir string, shared sharing) ([]string, error) {
	made, err := makeDirs(dir, shared)
	for _, dir := range made {
		s.changed(filepath.Dir(dir))
	}
	return made, err
}

// keep makes the moves so far final.
func (s *scratch) keep() { s.undo = nil }

// rollback takes back the moves that are not final.
func (s *scratch) rollback() (err error) {
	for _, undo := range slices.Backward(s.undo) {
		err = errors.Join(err, undo())
	}
	s.undo = nil
	return err
}

func (s *scratch) close() {
	for _, f := range s.unsynced {
		discard(f.Close)
	}
	for _, free := range s.frees {
		free()
	}
	for path := range s.litter {
		_ = os.Remove(path)
	}
	s.sweeping.Wait()
	if s.made > 2*packThreshold { // a folder that was once large stays slow to list
		for _, path := range s.retired {
			_ = os.Remove(path)
		}
		_ = os.Remove(s.dir)
	}
}

// makeDirs makes dir and its missing parents, and returns those it made, outermost first.
func makeDirs(dir string, shared sharing) (made []string, err error) {
	if exists(dir) || dir == filepath.Dir(dir) {
		return nil, nil
	}
	if made, err = makeDirs(filepath.Dir(dir), shared); err != nil {
		return made, err
	}
	if err := os.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
		return made, nil
	} else if err != nil {
		return made, err
	}
	_ = shared.apply(dir) // some filesystems have no permissions
	return append(made, dir), nil
}

// besideName is the temporary file for a destination on another filesystem than the scratch folder.
func besideName(path string) string { return filepath.Join(filepath.Dir(path), ".baton.tmp") }

// moveFile replaces to in one step, also across filesystems.
func moveFile(from, to string) error {
	err := inuse.Rename(from, to)
	if !crossesDevices(err) {
		return err
	}
	data, info, err := readFileInfo(from)
	if err != nil {
		return err
	}
	beside := besideName(to)
	_ = os.Remove(beside)
	f, err := inuse.OpenFile(beside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	_ = f.Chmod(info.Mode().Perm())
	if err = errors.Join(err, syncFile(f), f.Close()); err == nil {
		err = inuse.Rename(beside, to)
	}
	if err != nil {
		_ = os.Remove(beside)
		return err
	}
	_ = os.Remove(from)
	return nil
}
