package index

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// disk reads the files of one tasks folder. It is safe for concurrent use.
type disk struct {
	repo *git.Repo
	dir  string
	opts Options
	now  func() time.Time
	// baseUnsaved is set if the saved base table is not the one in use, or is damaged.
	baseUnsaved atomic.Bool
}

func (d *disk) full(file string) string { return filepath.Join(d.dir, filepath.FromSlash(file)) }

// checkAll is check for many entries, on all cores.
func (d *disk) checkAll(entries []entry) []entry {
	const slow = 500 // files read
	var reporting sync.Mutex
	done, fresh := 0, make([]entry, len(entries))
	parallel(len(entries), func(i int) {
		fresh[i] = d.check(entries[i])
		reporting.Lock()
		defer reporting.Unlock()
		if done++; d.opts.Progress != nil && len(entries) > slow {
			d.opts.Progress(done, len(entries))
		}
	})
	return fresh
}

// check returns the entry of a file as it is now. It reads the file only if its stat has changed, and parses it
// only if its bytes have. A file that was absent stays so: on macOS, the old name of one that was renamed to
// another letter case still opens it.
func (d *disk) check(old entry) entry {
	e := entry{file: old.file, committed: old.committed}
	if !old.present() {
		return e
	}
	st, err := lstat(d.full(e.file))
	if err == nil && st == old.stat {
		return old
	}
	e.file = strings.Clone(e.file) // or the record would keep a whole table in memory
	settled := st.settled(d.now())
	var data []byte
	if err == nil {
		data, err = readFile(d.full(e.file), st)
	}
	if errors.Is(err, fs.ErrNotExist) || st.mode == fs.ModeDir {
		return e
	}
	e.record = new(atomic.Pointer[record.Record])
	if err != nil {
		e.record.Store(record.Unreadable(e.file, err))
		return e
	}
	e.blob = d.repo.HashBlob(data)
	if r := old.record.Load(); e.blob == old.blob && (r == nil || r.Blob == e.blob) {
		e.record, e.packed = old.record, old.packed
	} else {
		e.record.Store(record.Parse(e.file, e.blob, data))
	}
	if settled {
		e.stat = st
	}
	return e
}

// recordOf unpacks an entry's record, or reads the file again if it cannot. It is nil if there is no file.
func (d *disk) recordOf(e entry) *record.Record {
	if !e.present() {
		return nil
	} else if r := e.record.Load(); r != nil {
		return r
	}
	r, packed := &record.Record{File: e.file, Place: layout.Of(e.file), Blob: e.blob}, e.packed.read().Open()
	packed.Record(r)
	if !packed.OK() {
		if e.packed.from != e.packed.to {
			d.baseUnsaved.Store(true)
		}
		r = d.recordOf(d.check(entry{file: e.file, record: e.record}))
	}
	e.record.CompareAndSwap(nil, r)
	return e.record.Load()
}

// unite returns what the readable files of one kind among entries say together, or nil.
func (d *disk) unite(entries []entry, kind layout.Kind) *record.Record {
	var found []*record.Record
	for _, e := range entries {
		if r := d.recordOf(e); r != nil && r.Kind == kind && r.Err == nil {
			found = append(found, r)
		}
	}
	return record.Unite(found)
}

// readFile reads a regular file of at most the size limit.
func readFile(name string, st stat) ([]byte, error) {
	switch {
	case st.mode == fs.ModeSymlink:
		return nil, errors.New("it is a symbolic link, which Baton does not follow; put the file itself here")
	case st.mode != 0:
		return nil, errors.New("it is not a regular file")
	case st.size > schema.MaxFile:
		return nil, record.ErrTooLarge
	}
	f, err := inuse.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, schema.MaxFile+1))
}

// parallel calls do for 0 to n-1, on all cores if that is worth it.
func parallel(n int, do func(i int)) {
	const batch = 64
	var next atomic.Int64
	work := func() {
		for from := 0; from < n; {
			from = int(next.Add(batch)) - batch
			for i := from; i < min(from+batch, n); i++ {
				do(i)
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(n/batch, runtime.GOMAXPROCS(0)-1) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
