package cache

import (
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"
)

// job is a file to read into its slot, which is empty if the file is new.
type job struct {
	slot *slot
	stat stat
	err  error // from looking at it
}

// read reads files on all cores, parsing only those whose bytes are new.
func (c *Cache) read(jobs []job) []Change {
	var done atomic.Int64
	var reporting sync.Mutex
	all := make([]Change, len(jobs))
	c.parallel(len(jobs), func(i int) {
		all[i].Old = jobs[i].slot.file
		c.readOne(jobs[i])
		all[i].New = jobs[i].slot.file
		if n := int(done.Add(1)); c.opts.Progress != nil && len(jobs) >= 2000 && (n%250 == 0 || n == len(jobs)) {
			reporting.Lock()
			defer reporting.Unlock()
			c.opts.Progress(int(done.Load()), len(jobs))
		}
	})
	changes := all[:0]
	for i, change := range all {
		if jobs[i].slot.savable() {
			c.unsaved++
		}
		if change.Old != change.New {
			changes = append(changes, change)
		}
	}
	return changes
}

// readOne brings j's slot up to date, or drops it if the file has gone.
func (c *Cache) readOne(j job) {
	s := j.slot
	s.stat, s.settled = j.stat, j.stat.settled(c.now())
	data, err := []byte(nil), j.err
	if err == nil {
		data, err = readFile(c.full(s.path), j.stat)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.drop()
	case err != nil:
		s.settled = false
		if f := Unreadable(s.path, err); s.file == nil || s.file.Err == nil || s.file.Err.Error() != f.Err.Error() {
			s.set(f)
		}
	default:
		if blob := c.repo.HashBlob(data); blob != s.blob() {
			s.set(Parse(s.path, blob, data))
		}
	}
}

func (s *slot) set(f *File) {
	if s.file, s.packed, s.title = f, "", ""; f.Err == nil && f.Task != nil {
		s.title = f.Task.Title
	}
}

// parallel calls do for 0 to n-1, on all cores.
func (c *Cache) parallel(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var helpers sync.WaitGroup
	finished := make(chan struct{})
	for i := range min(n, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(func() {
			if i == 0 && c.busy != nil {
				select {
				case <-c.busy:
				case <-finished:
				}
			}
			work()
		})
	}
	work()
	close(finished)
	helpers.Wait()
}
