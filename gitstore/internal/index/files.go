package index

import (
	"iter"
	"maps"
	"slices"
	"sync/atomic"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
	"baton/schema/phrase"
)

// Files is the tasks folder at one moment. Each file is checked on disk when it is first asked for, and is the
// same ever after. A search finds a file by what the index has of it, and so may miss an uncommitted edit until
// [Files.Sweep] has been called. Files is safe for concurrent use.
type Files struct {
	*state
	// laid has, by id, entries from elsewhere that take the place of those on disk.
	laid map[string][]entry
	// inTree means that the files are those of a tree, and not on disk.
	inTree bool
}

// Of returns Files that hold records from elsewhere, such as a commit.
func Of(records []*record.Record) *Files {
	s := new(disk).emptyState()
	for _, r := range records {
		s.put(entryOf(r, r.Blob))
	}
	s.swept.Store(true)
	return &Files{state: s}
}

func entryOf(r *record.Record, committed git.OID) entry {
	e := entry{file: r.File, committed: committed, blob: r.Blob, record: new(atomic.Pointer[record.Record])}
	e.record.Store(r)
	return e
}

// With returns f with some records from elsewhere in the place of the files at their paths. Nil takes a file
// away. [Files.Having] does not know of them.
func (f *Files) With(records map[string]*record.Record) *Files {
	with := &Files{f.state, map[string][]entry{}, f.inTree}
	for file, r := range records {
		e := entry{file: file, committed: with.at(file).committed}
		if r != nil {
			e = entryOf(r, e.committed)
		}
		with.laid[idOf(file)] = replace(with.of(idOf(file)), e)
	}
	return with
}

// InTree returns the files that another tasks folder has. It parses only those that differ from f's.
func (f *Files) InTree(tree git.OID, parse func(file string, blob git.OID) (*record.Record, error)) (*Files, error) {
	f.Sweep()
	diff, err := f.disk.repo.Diff(f.tree, tree)
	if err != nil {
		return nil, err
	}
	blobs := map[string]git.OID{}
	for _, edit := range f.Edits() {
		blobs[edit.Path] = edit.Old
	}
	for _, d := range diff {
		blobs[d.Path] = d.New
	}
	s := f.copyFor(tree)
	for file, blob := range blobs {
		if !wanted(file) {
			continue
		} else if blob == "" {
			s.put(entry{file: file})
			continue
		}
		r, err := parse(file, blob)
		if err != nil {
			return nil, err
		}
		s.put(entryOf(r, blob))
	}
	s.unlisted = nil
	s.swept.Store(true)
	return &Files{state: s, inTree: true}, nil
}

// Sweep checks every file, on all cores.
func (f *Files) Sweep() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sweep()
}

// of returns the entries of the files that have id for their name, once they have been checked.
func (f *Files) of(id string) []entry {
	if entries, ok := f.laid[id]; ok {
		return entries
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.swept.Load() && !f.checked[id] {
		f.checked[id] = true
		f.check(f.entriesOf(id))
	}
	return f.entriesOf(id)
}

func (f *Files) at(file string) entry { return entryFor(file, f.of(idOf(file))) }

// At returns the record of one file, or nil.
func (f *Files) At(file string) *record.Record { return f.disk.recordOf(f.at(file)) }

// Task returns the task with this id, which may be in the trash, or nil.
func (f *Files) Task(id string) *record.Record {
	if unpacked := f.base.unpacked.Load(); unpacked != nil && f.swept.Load() && f.recent[id] == nil && f.laid[id] == nil {
		if r := unpacked.byID[id]; r != nil {
			return r
		}
	}
	return f.disk.unite(f.of(id), layout.Task)
}

// Memory returns the memory with this id, which may be in the trash, or nil.
func (f *Files) Memory(id string) *record.Record { return f.disk.unite(f.of(id), layout.Memory) }

// Unreadable returns a task's or memory's file with this id that cannot be read, or nil.
func (f *Files) Unreadable(id string) *record.Record {
	for _, e := range f.of(id) {
		if r := f.disk.recordOf(e); r != nil && r.Err != nil && r.HasRecord() {
			return r
		}
	}
	return nil
}

// Bytes returns the content of r's file, or git.ErrStale if that is no longer what r was read from.
func (f *Files) Bytes(r *record.Record) ([]byte, error) {
	if f.inTree {
		return f.disk.repo.ReadBlob(r.Blob, schema.MaxFile)
	}
	st, err := lstat(f.disk.full(r.File))
	if err != nil {
		return nil, git.ErrStale
	}
	data, err := readFile(f.disk.full(r.File), st)
	if err != nil || f.disk.repo.HashBlob(data) != r.Blob {
		return nil, git.ErrStale
	}
	return data, nil
}

// Having lists the ids of the files that have at least some number of terms, and perhaps of a few others.
func (f *Files) Having(atLeast int, terms ...Term) (ids []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range f.having(atLeast, terms...) {
		ids = append(ids, idOf(e.file))
	}
	return slices.Compact(ids)
}

// mayHave is Having for one term, with the ids of all that is laid over the files.
func (f *Files) mayHave(term Term) []string {
	return frequent(slices.AppendSeq(f.Having(1, term), maps.Keys(f.laid)), 1)
}

// records lists the record of each file that has one of ids for its name.
func (f *Files) records(ids []string) (records []*record.Record) {
	for _, id := range ids {
		for _, e := range f.of(id) {
			if r := f.disk.recordOf(e); r != nil {
				records = append(records, r)
			}
		}
	}
	return records
}

// Tasks yields every task, those in the trash too, in no order.
func (f *Files) Tasks() iter.Seq[*record.Record] { return f.tasks(f.base.tasks) }

// Unfinished is Tasks without most of those that are done or in the trash, which on an old board are nearly all.
func (f *Files) Unfinished() iter.Seq[*record.Record] { return f.tasks(f.base.unfinished) }

func (f *Files) tasks(inBase func() *taskSet) iter.Seq[*record.Record] {
	f.Sweep()
	return func(yield func(*record.Record) bool) {
		tasks, outdated := inBase(), map[*record.Record]bool{}
		newer := frequent(slices.AppendSeq(slices.Collect(maps.Keys(f.recent)), maps.Keys(f.laid)), 1)
		for _, id := range newer {
			outdated[tasks.byID[id]] = true
		}
		for _, r := range tasks.list {
			if !outdated[r] && !yield(r) {
				return
			}
		}
		for _, id := range newer {
			if r := f.Task(id); r != nil && !yield(r) {
				return
			}
		}
	}
}

// Memories yields every memory, those in the trash too, in no order.
func (f *Files) Memories() iter.Seq[*record.Record] { return f.ofKind(layout.Memory) }

// Deletions yields the deletion log, in no order.
func (f *Files) Deletions() iter.Seq[*record.Record] { return f.ofKind(layout.Deletion) }

func (f *Files) ofKind(kind layout.Kind) iter.Seq[*record.Record] {
	return func(yield func(*record.Record) bool) {
		for _, id := range f.mayHave(ofKind(kind)) {
			if r := f.disk.unite(f.of(id), kind); r != nil && !yield(r) {
				return
			}
		}
	}
}

// All yields the record of every single file, of whatever kind, readable or not.
func (f *Files) All() iter.Seq[*record.Record] {
	f.Sweep()
	return slices.Values(f.records(f.IDs("")))
}

// IDs lists the name of each file that begins with prefix, in any letter case. It reads none.
func (f *Files) IDs(prefix string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	ids := slices.AppendSeq(slices.Collect(maps.Keys(f.recent)), maps.Keys(f.laid))
	ids = slices.DeleteFunc(ids, func(id string) bool { return !phrase.HasPrefixFold(id, prefix) })
	for row := range f.base.size() {
		if id := idOf(f.base.entry(row).file); phrase.HasPrefixFold(id, prefix) {
			ids = append(ids, id)
		}
	}
	return frequent(ids, 1)
}

// Config returns the config's record, or nil.
func (f *Files) Config() (config *record.Record) {
	for _, r := range f.records(f.mayHave(ofKind(layout.Config))) {
		if r.Kind == layout.Config && (config == nil || r.File == layout.ConfigFile) {
			config = r
		}
	}
	return config
}

// TasksAtTop counts the task files that lie in no sub-folder.
func (f *Files) TasksAtTop() (count int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range f.in("") {
		if layout.IsTask(e.file) {
			count++
		}
	}
	return count
}

// Problems lists the files and lines that cannot be read, and the files that share an id.
func (f *Files) Problems() (problems []schema.Problem) {
	ids := f.mayHave(toMend)
	for _, r := range append(f.records(ids), f.unlisted...) {
		if r.Err != nil || !r.Trashed {
			problems = append(problems, r.Problems()...)
		}
	}
	for _, id := range ids {
		for _, r := range []*record.Record{f.Task(id), f.Memory(id)} {
			if r != nil && r.Parts != nil {
				problems = append(problems, r.Problem())
			}
		}
	}
	return problems
}
