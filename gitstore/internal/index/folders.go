package index

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/watch"
)

// folder is a folder whose files all have entries.
type folder struct {
	// stat is the folder's own when it was listed, or last written to by Baton. If settled is true, a file that comes or goes is sure to change it.
	stat
	settled bool
	// within has the prefixes of its sub-folders.
	within []string
}

// wanted reports whether a file is one to read, or one to complain of. Names that begin with a dot are editors' and git's.
func wanted(file string) bool {
	return file[0] != '.' && !strings.Contains(file, "/.") && (layout.IsYAML(path.Ext(file)) || layout.IsStray(path.Base(file)))
}

// listFolders finds the files that have come, gone or been replaced. It lists only the folders whose stat has changed.
// before is called first for each folder, so that a watch can begin with nothing falling in between.
func (s *state) listFolders(before func(prefix string)) error {
	var queue, found []string
	switch st, err := lstat(s.disk.dir); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return fmt.Errorf("read %s: %w", s.disk.dir, err)
	case st.mode != fs.ModeDir:
		return fmt.Errorf("%s is a link or a file, and Baton keeps tasks only in a real folder of that name; move it away", s.disk.dir)
	default:
		queue = []string{""}
	}
	old, local := s.folders, watch.Local(s.disk.dir)
	s.folders, s.unlisted = map[string]folder{}, nil
	for ; len(queue) > 0; queue = queue[1:] {
		prefix := queue[0]
		before(prefix)
		st, err := lstat(s.disk.full(prefix))
		f := old[prefix]
		if !f.settled || f.stat != st {
			if f.stat != st { // git and most editors change a file by replacing it
				s.check(s.in(prefix))
			}
			f = folder{stat: st, settled: err == nil && local && st.settled(s.disk.now())}
			var files []string
			files, f.within, err = s.disk.list(prefix)
			found, s.unsaved = append(found, s.setListing(prefix, files)...), s.unsaved || f.settled
		}
		if err == nil {
			s.folders[prefix], queue = f, append(queue, f.within...)
		} else if prefix != "" {
			s.unlisted = append(s.unlisted, record.Unreadable(strings.TrimSuffix(prefix, "/"), err))
		} else {
			return fmt.Errorf("read %s: %w", s.disk.dir, err)
		}
	}
	for prefix := range old {
		if _, stays := s.folders[prefix]; !stays {
			s.setListing(prefix, nil)
		}
	}
	s.discover(found)
	return nil
}

// setListing records that a folder has no files but these, and returns those of them that are new.
func (s *state) setListing(prefix string, files []string) []string {
	isNew := make(map[string]bool, len(files))
	for _, file := range files {
		isNew[file] = true
	}
	for _, e := range s.in(prefix) {
		if !isNew[e.file] {
			s.put(entry{file: e.file, committed: e.committed})
		}
		delete(isNew, e.file)
	}
	return slices.Collect(maps.Keys(isNew))
}

// in lists the files that lie directly in a folder.
func (s *state) in(prefix string) []entry {
	return slices.DeleteFunc(s.having(1, inFolder(prefix)), func(e entry) bool { return !e.present() || prefixOf(e.file) != prefix })
}

func prefixOf(file string) string { return file[:strings.LastIndexByte(file, '/')+1] }

// list returns the wanted files and the sub-folders of one folder.
func (d *disk) list(prefix string) (files, within []string, err error) {
	dir, err := inuse.OpenFile(d.full(prefix), os.O_RDONLY, 0)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = dir.Close() }()
	entries, err := dir.ReadDir(-1) // unlike os.ReadDir, it does not sort
	for _, e := range entries {
		name := e.Name()
		if runtime.GOOS == "darwin" { // macOS opens a file under either form of its name, and git commits this one
			name = norm.NFC.String(name)
		}
		if e.IsDir() && name[0] != '.' {
			within = append(within, prefix+name+"/")
		} else if wanted(name) {
			files = append(files, prefix+name)
		}
	}
	return files, within, err
}
