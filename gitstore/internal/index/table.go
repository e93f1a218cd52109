package index

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"io/fs"
	"iter"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// table is entries in order of id, in the form in which they are saved. It is searched and read in place, so
// that loading it costs little more than its checksum.
type table struct {
	disk *disk
	// stamp is random, and tells this table from any other.
	stamp string
	// secretsLeftOut counts the texts that had been redacted when it was saved.
	secretsLeftOut int
	// rows has the entries end to end, and starts where each begins, in four bytes.
	rows, starts string
	// postings has a term and a row that has it, in four bytes each, for every such pair in order.
	postings string
	// packed has the rows' records end to end, and offsets where each begins and the last one ends. Each record is sealed by
	// itself, so that it can be read without the rest. A table that was not loaded has neither.
	packed            *codec.Tail
	offsets           string
	records           []atomic.Pointer[record.Record]
	tasks, unfinished func() *taskSet
	// unpacked is the larger of those two that has been made. A pass over the tasks looks up many in it.
	unpacked atomic.Pointer[taskSet]
}

// taskSet is some of a table's tasks, in the order in which they lie in memory, and by id.
type taskSet struct {
	list []*record.Record
	byID map[string]*record.Record
}

func (t *table) ready() *table {
	t.records = make([]atomic.Pointer[record.Record], t.size())
	t.tasks = sync.OnceValue(func() *taskSet { return t.tasksWith(ofKind(layout.Task)) })
	t.unfinished = sync.OnceValue(func() *taskSet { return t.tasksWith(unfinished) })
	return t
}

// tableOf returns a table of some entries, which it sorts. It has no postings yet.
func (d *disk) tableOf(entries []entry) *table {
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(idOf(a.file), idOf(b.file)), cmp.Compare(a.file, b.file))
	})
	parallel(len(entries), func(i int) { d.recordOf(entries[i]) })
	var rows codec.Writer
	var starts []byte
	for _, e := range entries {
		starts = binary.BigEndian.AppendUint32(starts, uint32(rows.Size()))
		writeEntry(&rows, e)
	}
	t := (&table{disk: d, stamp: rand.Text(), rows: rows.Text(), starts: string(starts)}).ready()
	for i, e := range entries {
		t.records[i].Store(d.recordOf(e))
	}
	return t
}

// post fills in the postings.
func (t *table) post() {
	var adding sync.Mutex
	pairs := make([]uint64, 0, 12*t.size()) // about as many as tasks have terms
	parallel(t.size(), func(row int) {
		e := t.entry(row)
		terms := t.disk.termsOf(e, row > 0 && idOf(t.entry(row-1).file) == idOf(e.file))
		adding.Lock()
		defer adding.Unlock()
		for _, term := range terms {
			pairs = append(pairs, uint64(term)<<32|uint64(row))
		}
	})
	slices.Sort(pairs)
	var postings strings.Builder
	postings.Grow(8 * len(pairs))
	for _, pair := range slices.Compact(pairs) {
		postings.Write(binary.BigEndian.AppendUint64(make([]byte, 0, 8), pair))
	}
	t.postings = postings.String()
}

// pack returns what packed and offsets are to hold. It leaves out the config, the files that cannot be read and
// those that have a redacted text. Those are few, and each process reads them afresh.
func (t *table) pack(secrets schema.Secrets) (packed codec.Part, offsets string) {
	t.packed.ReadAll()
	var all strings.Builder
	ends := make([]byte, 4)
	for row := range t.size() {
		e := t.entry(row)
		if r := t.disk.recordOf(e); r != nil && r.Err == nil && r.Kind != layout.Config && r.Blob == e.blob {
			part := string(codec.Seal(func(w *codec.Writer) { w.Record(r) }))
			if !slices.ContainsFunc(secrets, func(s schema.Secret) bool { return s.In(part) }) {
				all.WriteString(part)
			}
		}
		ends = binary.BigEndian.AppendUint32(ends, uint32(all.Len()))
	}
	return codec.Part(all.String()), string(ends)
}

func writeEntry(w *codec.Writer, e entry) {
	w.String(e.file)
	w.String(string(e.committed))
	w.String(string(e.blob))
	writeStat(w, e.stat)
	w.Bool(e.present())
}

func (t *table) entry(row int) entry {
	r := codec.Read(t.rows[numberAt(t.starts, row):])
	e := entry{file: r.String(), committed: git.OID(r.String()), blob: git.OID(r.String()), stat: readStat(&r)}
	if r.Bool() {
		e.record = &t.records[row]
	}
	if t.offsets != "" {
		e.packed = span{t.packed, numberAt(t.offsets, row), numberAt(t.offsets, row+1)}
	}
	return e
}

func writeStat(w *codec.Writer, st stat) {
	for _, n := range [...]int64{st.size, st.mtime, st.ctime, st.inode, int64(st.mode)} {
		w.Int(n)
	}
}

func readStat(r *codec.Reader) stat {
	return stat{size: r.Int(), mtime: r.Int(), ctime: r.Int(), inode: r.Int(), mode: fs.FileMode(r.Int())}
}

// numberAt reads the ith of the four-byte numbers in s.
func numberAt(s string, i int) uint32 { return binary.BigEndian.Uint32([]byte(s[4*i : 4*i+4])) }

func (t *table) size() int { return len(t.starts) / 4 }

// rowsWith yields the rows that have a term, in order.
func (t *table) rowsWith(term Term) iter.Seq[int] {
	return func(yield func(int) bool) {
		count := len(t.postings) / 8
		i := sort.Search(count, func(i int) bool { return Term(numberAt(t.postings, 2*i)) >= term })
		for i < count && Term(numberAt(t.postings, 2*i)) == term && yield(int(numberAt(t.postings, 2*i+1))) {
			i++
		}
	}
}

func (t *table) entriesOf(id string) (entries []entry) {
	for row := range t.rowsWith(named(id)) {
		if e := t.entry(row); idOf(e.file) == id {
			entries = append(entries, e)
		}
	}
	return entries
}

// tasksWith unpacks the tasks that have a term, and those that need mending. Several files with one id count once.
func (t *table) tasksWith(term Term) *taskSet {
	rows := slices.Collect(t.rowsWith(term))
	if len(rows) > t.size()/4 {
		t.packed.ReadAll()
	}
	parallel(len(rows), func(i int) { t.disk.recordOf(t.entry(rows[i])) })
	tasks := &taskSet{byID: make(map[string]*record.Record, len(rows))}
	add := func(r *record.Record) {
		if r != nil && r.Task != nil && tasks.byID[r.ID] == nil {
			tasks.list, tasks.byID[r.ID] = append(tasks.list, r), r
		}
	}
	for row := range t.rowsWith(toMend) {
		add(t.disk.unite(t.entriesOf(idOf(t.entry(row).file)), layout.Task))
	}
	for _, row := range rows {
		add(t.records[row].Load())
	}
	if old := t.unpacked.Load(); old == nil || len(old.list) < len(tasks.list) {
		t.unpacked.Store(tasks)
	}
	return tasks
}

// stale lists the entries whose files do not have the stat that they had.
func (t *table) stale() (entries []entry) {
	same := make([]bool, t.size())
	if dir, err := inuse.OpenFile(t.disk.dir, os.O_RDONLY, 0); err == nil {
		lstat := statIn(dir)
		parallel(len(same), func(row int) {
			e := t.entry(row)
			st, err := lstat(e.file)
			same[row] = err == nil && st == e.stat
		})
		_ = dir.Close() // nothing was written through it
	}
	for row := range same {
		if !same[row] {
			entries = append(entries, t.entry(row))
		}
	}
	return entries
}
