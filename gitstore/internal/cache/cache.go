// Package cache reads one worktree's tasks folder lazily. A file goes through three
// stages, each only when a caller needs it:
//
//  1. listed: its name is known;
//  2. checked: its stat, or else its bytes, have been compared with what was known
//     of it, and it has a [Summary];
//  3. unpacked: it has its record.
//
// The files are the only truth. What is known of them, from an earlier call or from
// the saved cache, only spares listing a folder and parsing a file.
package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/watch"
)

// Options configures a Cache.
type Options struct {
	Watch    bool // follow changes instead of checking each file at every call
	Map      bool // map the saved cache, for good, instead of copying it
	Progress func(done, total int)
}

// Cache hands out [Files]. It is not safe for concurrent use, but they are.
type Cache struct {
	*disk
	latest *Files

	watcher  *watch.Watcher // nil unless asked for
	watching bool           // every folder is watched
	dirInode int64
}

// New returns the cache of repo's worktree. It touches no file.
func New(repo *git.Repo, opts Options) *Cache {
	c := &Cache{disk: &disk{repo: repo, dir: filepath.Join(repo.Root, layout.Dir), opts: opts, now: time.Now}}
	if opts.Watch {
		c.watcher = new(watch.Watcher)
	}
	return c
}

// Refresh returns the files as they are now. While a watcher sees no change, it is the same Files.
func (c *Cache) Refresh() (*Files, error) {
	if c.watching {
		events, complete := c.watcher.Drain()
		if st, err := lstat(c.dir); complete && err == nil && st.inode == c.dirInode {
			changed := make([]string, len(events))
			for i, e := range events {
				changed[i] = e.Label + e.Name
			}
			return c.Reread(changed), nil
		}
	}
	folders, err := c.list()
	if err != nil {
		c.watching = false
		return nil, err
	}
	c.latest = newFiles(c.disk, folders)
	if c.opts.Watch {
		c.latest.Check()
		c.saveIfWorthIt() // a server may be killed long before it closes
	}
	return c.latest, nil
}

// list lists the folders, from the top down.
func (c *Cache) list() (folders []*folder, err error) {
	st, err := lstat(c.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.watching = false
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", c.dir, err)
	case st.mode != fs.ModeDir:
		return nil, fmt.Errorf("%s is a link or a file, and Baton keeps tasks only in a real folder of that name; move it away", c.dir)
	}
	c.dirInode, c.watching = st.inode, c.watcher != nil
	known, local := c.known(), watch.Local(c.dir)
	for level := []string{""}; len(level) > 0; {
		for _, prefix := range level { // before it is listed, so that nothing falls in between
			c.watching = c.watching && c.watcher.Add(c.full(prefix), prefix)
		}
		found, errs := make([]*folder, len(level)), make([]error, len(level))
		parallel(len(level), func(i int) { found[i], errs[i] = c.listFolder(level[i], known[level[i]], local) })
		level = nil
		for i, f := range found {
			if errs[i] != nil && f.prefix == "" {
				return nil, fmt.Errorf("read %s: %w", c.dir, errs[i])
			} else if errs[i] != nil {
				c.watching, f = false, c.folderOf(f.prefix, record.Unreadable(strings.TrimSuffix(f.prefix, "/"), errs[i]))
			}
			folders, level = append(folders, f), append(level, f.within...)
		}
	}
	return folders, nil
}

// known returns the folders of the last call, or else of the saved cache, by prefix.
func (c *Cache) known() map[string]*folder {
	if c.latest != nil {
		return c.latest.byPrefix()
	}
	return c.load()
}

// Reread is Refresh for a caller that knows which files have changed since the last one.
func (c *Cache) Reread(files []string) *Files {
	changed := map[string][]string{}
	for _, file := range files {
		prefix, _ := path.Split(file)
		changed[prefix] = append(changed[prefix], file)
	}
	folders, differs := c.latest.byPrefix(), false
	for prefix, files := range changed {
		old := folders[prefix]
		if old == nil {
			old = c.folderOf(prefix)
		}
		if next := old.reread(files); next != old {
			folders[prefix], differs = next, true
		}
	}
	if differs {
		c.latest = newFiles(c.disk, slices.Collect(maps.Values(folders)))
	}
	return c.latest
}

// Distrust makes the next Refresh look at every file.
func (c *Cache) Distrust() { c.watching = false }

// Close stops watching. With save it saves the cache, if that will spare the next process some work.
func (c *Cache) Close(save bool) {
	if save {
		c.saveIfWorthIt()
	}
	if c.watcher != nil {
		c.watcher.Close()
		c.watching = false
	}
}

// parallel calls do for 0 to n-1, on all cores.
func parallel(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
