// Package cache keeps the parsed files of one worktree's tasks folder up to
// date. The files are the only truth: an entry is used only while the file's
// stat, or else its bytes, show it to be the same.
package cache

import (
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/watch"
)

// Options configures a Cache.
type Options struct {
	Watch    bool // follow changes instead of checking each file at every call
	Map      bool // map the saved cache, for good, instead of copying it
	Progress func(done, total int)
}

// Cache is not safe for concurrent use, but for Peek and Bytes, which use none of its state.
type Cache struct {
	repo *git.Repo
	dir  string
	opts Options
	now  func() time.Time

	folders []*folder // nil until loaded
	scanned bool
	told    bool // callers know the files, and so all are unpacked
	unsaved int  // files read since the cache was loaded or saved

	// busy, until it is closed, keeps one core free for the caller's other work.
	busy <-chan struct{}

	watcher  *watch.Watcher // nil unless asked for
	watching bool           // every folder is watched
	dirInode int64
}

// Change is a file that came, went or changed; Old or New may be nil.
type Change struct{ Old, New *File }

// New returns the cache of repo's worktree. It touches no file.
func New(repo *git.Repo, opts Options) *Cache {
	c := &Cache{repo: repo, dir: filepath.Join(repo.Root, layout.Dir), opts: opts, now: time.Now}
	if opts.Watch {
		c.watcher = new(watch.Watcher)
	}
	return c
}

// Refresh returns what has changed on disk since the last call; the first returns every file.
func (c *Cache) Refresh() ([]Change, error) {
	if c.watching {
		events, complete := c.watcher.Drain()
		if st, err := lstat(c.dir); complete && err == nil && st.inode == c.dirInode {
			paths := make([]string, len(events))
			for i, e := range events {
				paths[i] = e.Label + e.Name
			}
			return c.Reread(paths), nil
		}
	}
	changes, err := c.scan()
	if err != nil {
		return nil, err
	}
	if c.watcher != nil {
		c.saveIfWorthIt() // a server may be killed long before it closes
	}
	return c.tell(changes), nil
}

// tell returns changes, or every file if callers know of none yet.
func (c *Cache) tell(changes []Change) []Change {
	if c.told {
		return changes
	}
	c.told = true
	c.unpack()
	changes = make([]Change, 0, c.size())
	for s := range c.slots() {
		changes = append(changes, Change{New: s.file})
	}
	return changes
}

// Distrust makes the next Refresh look at every file.
func (c *Cache) Distrust() { c.watching = false }

// Reread is Refresh for just these paths, whatever their stat says. A Refresh or Survey must come first.
func (c *Cache) Reread(paths []string) []Change {
	var changes []Change
	var jobs []job
	byPrefix, seen := c.byPrefix(), make(map[string]bool, len(paths))
	for _, name := range paths {
		if seen[name] {
			continue
		}
		seen[name] = true
		prefix, _ := path.Split(name)
		f := byPrefix[prefix]
		if f == nil {
			f = &folder{prefix: prefix}
			byPrefix[prefix], c.folders = f, append(c.folders, f)
		}
		s := f.find(name)
		f.listedAt = stat{}
		if st, err := lstat(c.full(name)); err == nil && wanted(name, st) {
			if s == nil {
				s = f.add(name)
			}
			jobs = append(jobs, job{slot: s, stat: st})
		} else if s != nil {
			changes = append(changes, Change{Old: s.drop()})
		}
	}
	return c.tell(append(changes, c.read(jobs)...))
}

// Bytes returns f's content, or git.ErrStale if the file is no longer what f was read from.
func (c *Cache) Bytes(f *File) ([]byte, error) {
	st, err := lstat(c.full(f.Path))
	if err != nil {
		return nil, git.ErrStale
	}
	data, err := readFile(c.full(f.Path), st)
	if err != nil || c.repo.HashBlob(data) != f.Blob {
		return nil, git.ErrStale
	}
	return data, nil
}

// Close saves the cache if that will spare the next process some work.
func (c *Cache) Close() {
	c.saveIfWorthIt()
	if c.watcher != nil {
		c.watcher.Close()
		c.watching = false
	}
}

func (c *Cache) full(path string) string { return filepath.Join(c.dir, filepath.FromSlash(path)) }

// wanted reports whether an entry is a file to read, or a link to complain of.
func wanted(path string, st stat) bool {
	return st.mode != fs.ModeDir && layout.Of(path).Kind != layout.Other || st.mode == fs.ModeSymlink && filepath.Ext(path) == ""
}
