package cache

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Summary is what is known of a task without unpacking it. It lets a search pass over most of a large board.
type Summary struct {
	ID, Title, Parent string
	InProgress        bool

	unclear bool   // it is outside the trash, and has Unclear lines
	links   uint64 // the linkBit of each dependency
}

// MayDependOn returns a test that holds for every task which depends on id, and for few others.
func MayDependOn(id string) func(*Summary) bool {
	bit := linkBit(id)
	return func(s *Summary) bool { return s.links&bit != 0 }
}

func linkBit(id string) uint64 { return 1 << (crc32.ChecksumIEEE([]byte(id)) % 64) }

// slot is a file that has been checked. Only its record is ever set later.
type slot struct {
	Summary
	kind    layout.Kind // Other if the file cannot be read
	blob    git.OID
	stat    stat
	settled bool
	packed  codec.Part // from the saved cache
	record  atomic.Pointer[record.Record]
}

// gone stands for a file that was listed, and no longer there when it was checked.
var gone = new(slot)

func slotOf(r *record.Record) *slot {
	s := &slot{blob: r.Blob}
	s.record.Store(r)
	if r.Err != nil {
		return s
	}
	s.kind = r.Kind
	if r.Task != nil {
		s.Summary = Summary{ID: r.ID, Title: r.Task.Title, Parent: r.Task.Parent, InProgress: r.Task.Status == schema.InProgress}
		s.unclear = len(r.Task.Unclear) > 0 && !r.Trashed
		for _, id := range r.Task.DependsOn {
			s.links |= linkBit(id)
		}
	}
	return s
}

// disk reads the files of one tasks folder. It is safe for concurrent use.
type disk struct {
	repo *git.Repo
	dir  string
	opts Options
	now  func() time.Time
	// unsaved measures, in files of ordinary size read, the work that saving the cache would spare.
	unsaved atomic.Int64
}

func (d *disk) full(file string) string { return filepath.Join(d.dir, filepath.FromSlash(file)) }

// check returns the slot of a file, given what lstat said of it. earlier is what was known of it, or nil.
func (d *disk) check(file string, earlier *slot, st stat, err error) *slot {
	if err == nil && earlier != nil && earlier.settled && earlier.stat == st {
		return earlier
	}
	settled := st.settled(d.now())
	var data []byte
	if err == nil {
		data, err = readFile(d.full(file), st)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return gone
	} else if err != nil {
		return slotOf(record.Unreadable(file, err))
	}
	var s *slot
	if blob := d.repo.HashBlob(data); earlier != nil && earlier.blob == blob {
		s = &slot{Summary: earlier.Summary, kind: earlier.kind, blob: blob, packed: earlier.packed}
		s.record.Store(earlier.record.Load())
	} else {
		s = slotOf(record.Parse(file, blob, data))
	}
	s.stat, s.settled = st, settled
	if s.savable() {
		d.unsaved.Add(1 + st.size>>13)
	}
	return s
}

// unpack returns the record of a slot. If it has none yet, r reads it into spare.
func (d *disk) unpack(file string, s *slot, r *codec.Reader, spare *record.Record) *record.Record {
	if s.record.Load() == nil {
		spare.File, spare.Place, spare.Blob = file, layout.Of(file), s.blob
		r.Enter(s.packed).Record(spare)
		if !r.OK() {
			d.unsaved.Add(math.MaxInt32) // the saved cache is damaged
			st, err := lstat(d.full(file))
			if spare = d.check(file, nil, st, err).record.Load(); spare == nil {
				spare = record.Unreadable(file, fs.ErrNotExist)
			}
		}
		s.record.CompareAndSwap(nil, spare)
	}
	return s.record.Load()
}

// Bytes returns the content of r's file, or git.ErrStale if that is no longer what r was read from.
func (f *Files) Bytes(r *record.Record) ([]byte, error) {
	d := f.disk
	st, err := lstat(d.full(r.File))
	if err != nil {
		return nil, git.ErrStale
	}
	data, err := readFile(d.full(r.File), st)
	if err != nil || d.repo.HashBlob(data) != r.Blob {
		return nil, git.ErrStale
	}
	return data, nil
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
	data := make([]byte, st.size+1)
	n, err := io.ReadFull(f, data)
	switch {
	case err == nil: // it has grown since its stat
		rest, err := io.ReadAll(io.LimitReader(f, schema.MaxFile))
		return append(data, rest...), err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return data[:n], nil
	}
	return nil, err
}
