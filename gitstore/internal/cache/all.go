package cache

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// The methods here look at every file.

// Check checks every file, on all cores.
func (f *Files) Check() {
	f.checking.Do(func() {
		var reporting sync.Mutex
		done, before := 0, f.disk.unsaved.Load()
		parallel(len(f.folders), func(i int) {
			t := f.folders[i].open()
			t.totals()
			reporting.Lock()
			defer reporting.Unlock()
			const slow = 500 // files read
			done += len(t.entries)
			if f.disk.opts.Progress != nil && f.disk.unsaved.Load()-before > slow {
				f.disk.opts.Progress(done, f.size())
			}
		})
		f.allChecked.Store(true)
	})
}

// size counts the files.
func (f *Files) size() (n int) {
	for _, dir := range f.folders {
		n += len(dir.open().entries)
	}
	return n
}

func (f *Files) findDoubled() map[idKind]*record.Record {
	f.Check()
	doubled := map[idKind]*record.Record{}
	for _, dir := range f.folders {
		t := dir.open()
		for i := 0; i < len(t.entries) && !t.totals().shard; i++ {
			id, kind, files := t.entries[i].id, t.slot(i).kind, 0
			for other, j := range f.withID(id) {
				if other.slot(j).kind == kind {
					files++
				}
			}
			if files > 1 && (kind == layout.Task || kind == layout.Memory) {
				doubled[idKind{id, kind}] = f.find(id, kind)
			}
		}
	}
	return doubled
}

// Tasks yields every task, those in the trash too, in no order.
func (f *Files) Tasks() iter.Seq[*record.Record] {
	return func(yield func(*record.Record) bool) {
		doubled := f.doubled()
		f.unpacking.Do(func() { parallel(len(f.folders), func(i int) { f.folders[i].open().records() }) })
		for _, dir := range f.folders {
			for _, r := range dir.open().records() {
				if len(doubled) > 0 {
					r = unlessPart(r, doubled)
				}
				if r != nil && !yield(r) {
					return
				}
			}
		}
	}
}

// unlessPart makes several files with one id count once. For the first of them it returns the united record,
// and for the others nil. Any other r is returned as it is.
func unlessPart(r *record.Record, doubled map[idKind]*record.Record) *record.Record {
	united := cmp.Or(doubled[idKind{r.ID, r.Kind}], r)
	if united.File != r.File {
		return nil
	}
	return united
}

// Summaries yields the summary of every task file. Two may have one id.
func (f *Files) Summaries() iter.Seq[*Summary] {
	return func(yield func(*Summary) bool) {
		f.Check()
		for _, dir := range f.folders {
			t := dir.open()
			for i := range t.entries {
				if s := t.slot(i); s.kind == layout.Task && !yield(&s.Summary) {
					return
				}
			}
		}
	}
}

// Notable is Summaries for only the files that name a parent or are in progress, which are mostly few.
func (f *Files) Notable() iter.Seq[*Summary] {
	f.Check()
	var all []*Summary
	for _, dir := range f.folders {
		all = append(all, dir.open().totals().notable...)
	}
	return slices.Values(all)
}

// Memories yields every memory, those in the trash too, in no order.
func (f *Files) Memories() iter.Seq[*record.Record] { return f.ofKind(layout.Memory) }

// Deletions yields the deletion log, in no order.
func (f *Files) Deletions() iter.Seq[*record.Record] { return f.ofKind(layout.Deletion) }

func (f *Files) ofKind(kind layout.Kind) iter.Seq[*record.Record] {
	return func(yield func(*record.Record) bool) {
		for _, dir := range f.folders {
			for i := 0; layout.Of(dir.prefix+"any.yaml").Kind == kind && i < len(dir.open().entries); i++ {
				r := dir.open().record(i)
				if r == nil || r.Err != nil {
					continue
				}
				if kind == layout.Memory {
					r = unlessPart(r, f.doubled())
				}
				if r != nil && !yield(r) {
					return
				}
			}
		}
	}
}

// All yields the record of every single file, of whatever kind, readable or not.
func (f *Files) All() iter.Seq[*record.Record] {
	return func(yield func(*record.Record) bool) {
		for _, dir := range f.folders {
			for i := range dir.open().entries {
				if r := dir.open().record(i); r != nil && !yield(r) {
					return
				}
			}
		}
	}
}

// Problems lists the files and lines that cannot be read, and the files that share an id.
func (f *Files) Problems() (problems []schema.Problem) {
	for _, r := range f.doubled() {
		problems = append(problems, r.Problem())
	}
	for _, dir := range f.folders {
		for _, r := range dir.open().totals().toMend {
			problems = append(problems, r.Problems()...)
		}
	}
	return problems
}

// Digests returns the sum of [layout.Digest] over each folder's files, by prefix.
func (f *Files) Digests() map[string]uint64 {
	f.Check()
	digests := make(map[string]uint64, len(f.folders))
	for _, dir := range f.folders {
		digests[dir.prefix] = dir.open().totals().digest
	}
	return digests
}

// Blobs returns the blob id of each file in one folder. It is "" for one that cannot be read.
func (f *Files) Blobs(prefix string) map[string]git.OID {
	blobs := map[string]git.OID{}
	if dir := f.byPrefix()[prefix]; dir != nil {
		for i, e := range dir.open().entries {
			if s := dir.open().slot(i); s != gone {
				blobs[e.file] = s.blob
			}
		}
	}
	return blobs
}
