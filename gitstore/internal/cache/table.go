package cache

import (
	"cmp"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/watch"
)

// table is a folder's files in order, each checked at most once.
type table struct {
	disk   *disk
	prefix string
	// entries have what was known of each file before, and checked what is known now.
	entries []entry
	checked []atomic.Pointer[slot]

	// totals checks every file, and records unpacks them all and lists the readable tasks.
	totals  func() totals
	records func() []*record.Record
	// places has each id's first file. It is made with records, whose callers look up many.
	places atomic.Pointer[map[string]int]
}

// totals is what a pass over a folder's checked files finds.
type totals struct {
	toMend  []*record.Record
	notable []*Summary
	digest  uint64
	// shard means that each id is there once and begins with the folder's name, so that no other shard has it.
	shard bool
}

func newTable(d *disk, prefix string, entries []entry) *table {
	t := &table{disk: d, prefix: prefix, entries: entries, checked: make([]atomic.Pointer[slot], len(entries))}
	t.totals, t.records = sync.OnceValue(t.addUp), sync.OnceValue(t.unpackAll)
	return t
}

// first is the place of the first file with an id, if there is one.
func (t *table) first(id string) int {
	if places := t.places.Load(); places != nil {
		return (*places)[id]
	}
	return sort.Search(len(t.entries), func(i int) bool { return t.entries[i].id >= id })
}

// inRanges calls do for parts of the table, on all cores if it is large.
func (t *table) inRanges(do func(from, to int)) {
	const size = 1024
	parallel((len(t.entries)+size-1)/size, func(i int) { do(i*size, min(i*size+size, len(t.entries))) })
}

func (t *table) unpackAll() []*record.Record {
	t.inRanges(t.unpackRange)
	tasks, places := make([]*record.Record, 0, len(t.entries)), make(map[string]int, len(t.entries))
	for i, e := range slices.Backward(t.entries) {
		places[e.id] = i
		if t.slot(i).kind == layout.Task && t.record(i).Task != nil {
			tasks = append(tasks, t.record(i))
		}
	}
	slices.Reverse(tasks) // into the order in which they lie in memory
	t.places.Store(&places)
	return tasks
}

func (t *table) addUp() totals {
	t.inRanges(t.checkRange)
	sum := totals{shard: len(t.prefix) == len("a/")}
	for i, e := range t.entries {
		s := t.slot(i)
		if s == gone {
			continue
		}
		if s.kind == layout.Other || s.kind == layout.Config || s.unclear {
			sum.toMend = append(sum.toMend, t.record(i))
		}
		if s.Parent != "" || s.InProgress {
			sum.notable = append(sum.notable, &s.Summary)
		}
		sum.digest += layout.Digest(e.file[strings.LastIndexByte(e.file, '/')+1:], string(s.blob))
		sum.shard = sum.shard && e.id[0] == t.prefix[0] && (i == 0 || e.id != t.entries[i-1].id)
	}
	return sum
}

// slot checks the ith file, unless that has been done.
func (t *table) slot(i int) *slot {
	if t.checked[i].Load() == nil {
		st, err := lstat(t.disk.full(t.entries[i].file))
		t.check(i, st, err)
	}
	return t.checked[i].Load()
}

func (t *table) check(i int, st stat, err error) {
	t.checked[i].CompareAndSwap(nil, t.disk.check(t.entries[i].file, t.entries[i].slot, st, err))
}

// checkRange is slot for many files. It opens the folder, which spares the kernel each file's path.
func (t *table) checkRange(from, to int) {
	for from < to && t.checked[from].Load() != nil {
		from++
	}
	if from == to {
		return
	}
	dir, err := inuse.OpenFile(t.disk.full(t.prefix), os.O_RDONLY, 0)
	if err != nil {
		return // slot finds out why
	}
	defer func() { _ = dir.Close() }()
	lstat := statIn(dir, watch.Local(dir.Name()))
	for i := from; i < to; i++ {
		if t.checked[i].Load() == nil {
			st, err := lstat(t.entries[i].file[len(t.prefix):])
			t.check(i, st, err)
		}
	}
}

// record unpacks the ith file, unless that has been done. It is nil if the file has gone.
func (t *table) record(i int) *record.Record {
	s := t.slot(i)
	if r := s.record.Load(); r != nil || s == gone {
		return r
	}
	return t.disk.unpack(t.entries[i].file, s, new(codec.Reader), new(record.Record))
}

// unpackRange is record for many files, whose values it lays side by side in memory.
func (t *table) unpackRange(from, to int) {
	var r codec.Reader
	var spare []record.Record
	for i := from; i < to; i++ {
		if s := t.slot(i); s != gone && s.record.Load() == nil {
			if spare == nil {
				spare = make([]record.Record, to-i)
				r.Expect(to - i)
			}
			t.disk.unpack(t.entries[i].file, s, &r, &spare[0])
			spare = spare[1:]
		}
	}
}

// known lists the latest that is known of each file.
func (t *table) known() []entry {
	entries := slices.Clone(t.entries)
	for i := range entries {
		entries[i].slot = cmp.Or(t.checked[i].Load(), entries[i].slot)
	}
	return entries
}

// with returns a table in which the files of fresh, which are in order and checked, replace or join those of t.
func (t *table) with(fresh []entry) *table {
	entries := make([]entry, 0, len(t.entries)+len(fresh))
	checked := make([]*slot, 0, cap(entries))
	for i := 0; i < len(t.entries) || len(fresh) > 0; {
		if len(fresh) == 0 || i < len(t.entries) && t.entries[i].compare(fresh[0]) < 0 {
			entries, checked = append(entries, t.entries[i]), append(checked, t.checked[i].Load())
			i++
			continue
		}
		if i < len(t.entries) && t.entries[i].file == fresh[0].file {
			i++
		}
		if fresh[0].slot != gone {
			entries, checked = append(entries, fresh[0]), append(checked, fresh[0].slot)
		}
		fresh = fresh[1:]
	}
	next := newTable(t.disk, t.prefix, entries)
	for i, s := range checked {
		next.checked[i].Store(s)
	}
	return next
}

// folder returns a folder of t's files, which the next Refresh will list again.
func (t *table) folder(within []string) *folder {
	f := &folder{disk: t.disk, prefix: t.prefix, within: within}
	for _, e := range t.entries {
		f.initials[e.id[0]] = true
	}
	f.opened.Store(t)
	return f
}
