package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/watch"
)

// visit is what a scan finds in one folder. Nothing is changed until it is applied.
type visit struct {
	*folder
	slots    []*slot
	listedAt stat
	within   []string // its sub-folders
	jobs     []job    // the files that are new or may have changed
	gone     []*slot
	moved    int // slots that were not where the listing has them
	err      error
}

// scan looks at every file's stat.
func (c *Cache) scan() ([]Change, error) {
	c.load()
	visits, err := c.walk()
	if err != nil {
		c.watching = false
		return nil, err
	}
	var changes []Change
	drop := func(slots []*slot) {
		for _, s := range slots {
			if s.path != "" {
				changes = append(changes, Change{Old: s.drop()})
			}
		}
	}
	var jobs []job
	left := c.byPrefix()
	c.folders, c.scanned = make([]*folder, len(visits)), true
	for i, v := range visits {
		c.folders[i] = &folder{prefix: v.prefix, slots: v.slots, listedAt: v.listedAt}
		delete(left, v.prefix)
		drop(v.gone)
		jobs = append(jobs, v.jobs...)
		if v.listedAt != (stat{}) { // saving ends the search for them, which costs far less than reading a file
			c.unsaved += v.moved / 32
		}
	}
	for _, f := range left {
		drop(f.slots)
	}
	return append(changes, c.read(jobs)...), nil
}

// walk visits the folders, a level at a time.
func (c *Cache) walk() ([]*visit, error) {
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
	var visits []*visit
	known, local := c.byPrefix(), watch.Local(c.dir)
	plan := func(prefix string) {
		if known[prefix] == nil {
			known[prefix] = &folder{prefix: prefix}
		}
		visits = append(visits, &visit{folder: known[prefix]})
	}
	plan("")
	for done := 0; done < len(visits); {
		level := visits[done:]
		done = len(visits)
		for _, v := range level { // before it is read, so that nothing falls in between
			c.watching = c.watching && c.watcher.Add(c.full(v.prefix), v.prefix)
		}
		c.parallel(len(level), func(i int) { level[i].err = level[i].run(c.full(level[i].prefix), local, c.now()) })
		for _, v := range level {
			if v.err != nil {
				c.watching = false
				v.fail()
			}
			for _, name := range v.within {
				plan(v.prefix + name + "/")
			}
		}
	}
	return visits, visits[0].err
}

// fail makes the folder's fault stand in for its files.
func (v *visit) fail() {
	s, gone := &slot{path: strings.TrimSuffix(v.prefix, "/")}, v.folder.slots
	if len(gone) == 1 && gone[0].path == s.path { // a fault that lasts is no change
		s, gone = gone[0], nil
	}
	*v = visit{folder: v.folder, err: v.err, slots: []*slot{s}, jobs: []job{{slot: s, err: v.err}}, gone: gone}
}

// run compares the folder at path with its slots. On a local file system it lists
// the folder only if that has changed itself.
func (v *visit) run(path string, local bool, now time.Time) error {
	var own stat
	if local {
		if own, _ = lstat(path); !own.settled(now) {
			own = stat{}
		}
	}
	dir, err := inuse.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	lstat := statIn(dir, local)
	if own != (stat{}) && own == v.folder.listedAt {
		v.slots, v.listedAt = v.folder.slots, own
		return v.recheck(lstat)
	}
	names, err := dir.Readdirnames(-1)
	if err == nil {
		err = v.match(names, lstat)
	}
	if len(v.within) == 0 {
		v.listedAt = own
	}
	return err
}

func (v *visit) recheck(lstat func(name string) (stat, error)) error {
	for _, s := range v.slots {
		if s.path == "" {
			continue
		}
		switch st, err := lstat(s.path[len(v.prefix):]); {
		case errors.Is(err, fs.ErrNotExist):
			v.gone = append(v.gone, s)
		case err != nil:
			return err
		default:
			v.check(s, st)
		}
	}
	return nil
}

func (v *visit) check(s *slot, st stat) {
	if !s.settled || s.stat != st {
		v.jobs = append(v.jobs, job{slot: s, stat: st})
	}
}

// match pairs a listing with the slots. Names that are not in their old order wait until the end.
func (v *visit) match(names []string, lstat func(name string) (stat, error)) error {
	known, key := v.folder.slots, []byte(v.prefix)
	var strays []int
	v.slots = make([]*slot, 0, len(names))
	for _, name := range names {
		if name[0] == '.' {
			continue
		}
		if runtime.GOOS == "darwin" { // which opens a file under either form, while git commits this one
			name = norm.NFC.String(name)
		}
		key = append(key[:len(v.prefix)], name...)
		switch st, err := lstat(name); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case st.mode == fs.ModeDir:
			v.within = append(v.within, name)
		case len(known) > 0 && known[0].path == string(key) && (known[0].stat.mode == st.mode || wanted(string(key), st)):
			v.check(known[0], st)
			v.slots, known = append(v.slots, known[0]), known[1:]
		case wanted(string(key), st):
			strays, v.slots = append(strays, len(v.slots)), append(v.slots, &slot{path: string(key), stat: st})
		}
	}
	rest := make(map[string]*slot, len(known))
	for _, s := range known {
		rest[s.path] = s
	}
	for _, i := range strays {
		found := v.slots[i]
		if old := rest[found.path]; old != nil {
			delete(rest, found.path)
			v.slots[i], v.moved = old, v.moved+1
		}
		v.check(v.slots[i], found.stat)
	}
	for _, s := range rest {
		v.gone = append(v.gone, s)
	}
	return nil
}
