package cache

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema/phrase"
)

// Files is the tasks folder at one moment. Each file is read when it is first
// asked for, and is the same ever after. It is safe for concurrent use.
type Files struct {
	disk      *disk
	folders   []*folder
	byInitial [256][]*folder

	checking, unpacking sync.Once
	allChecked          atomic.Bool
	// doubled has the records that unite several files.
	doubled func() map[idKind]*record.Record
}

type idKind struct {
	id   string
	kind layout.Kind
}

func newFiles(d *disk, folders []*folder) *Files {
	slices.SortFunc(folders, func(a, b *folder) int { return strings.Compare(a.prefix, b.prefix) })
	f := &Files{disk: d, folders: folders}
	for _, dir := range folders {
		for initial, used := range &dir.initials {
			if used {
				f.byInitial[initial] = append(f.byInitial[initial], dir)
			}
		}
	}
	f.doubled = sync.OnceValue(f.findDoubled)
	return f
}

// Of returns Files that hold records from elsewhere, such as a commit.
func Of(records []*record.Record) *Files {
	byPrefix := map[string][]*record.Record{}
	for _, r := range records {
		prefix, _ := path.Split(r.File)
		byPrefix[prefix] = append(byPrefix[prefix], r)
	}
	var folders []*folder
	d := new(disk)
	for prefix, records := range byPrefix {
		folders = append(folders, d.folderOf(prefix, records...))
	}
	return newFiles(d, folders)
}

// With returns f with some records from elsewhere in the place of the files at their paths. Nil takes a file away.
func (f *Files) With(records map[string]*record.Record) *Files {
	fresh := map[string][]entry{}
	for file, r := range records {
		e := entryOf(file)
		e.slot = gone
		if r != nil {
			e.slot = slotOf(r)
		}
		prefix, _ := path.Split(file)
		fresh[prefix] = append(fresh[prefix], e)
	}
	folders := f.byPrefix()
	for prefix, entries := range fresh {
		slices.SortFunc(entries, entry.compare)
		dir := cmp.Or(folders[prefix], f.disk.folderOf(prefix))
		folders[prefix] = dir.open().with(entries).folder(dir.within)
	}
	return newFiles(f.disk, slices.Collect(maps.Values(folders)))
}

func (f *Files) byPrefix() map[string]*folder {
	folders := make(map[string]*folder, len(f.folders))
	for _, dir := range f.folders {
		folders[dir.prefix] = dir
	}
	return folders
}

// withID yields the place of each file that has id for its name.
func (f *Files) withID(id string) iter.Seq2[*table, int] {
	return func(yield func(*table, int) bool) {
		if id == "" {
			return
		}
		for _, dir := range f.byInitial[id[0]] {
			t := dir.open()
			for i := t.first(id); i < len(t.entries) && t.entries[i].id == id; i++ {
				if !yield(t, i) {
					return
				}
			}
		}
	}
}

func (f *Files) find(id string, kind layout.Kind) *record.Record {
	found := make([]*record.Record, 0, 1)
	for t, i := range f.withID(id) {
		if r := t.record(i); r != nil && r.Kind == kind && r.Err == nil {
			found = append(found, r)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return record.Unite(slices.Clone(found)) // which keeps found off the heap
}

// Task returns the task with this id, which may be in the trash, or nil.
func (f *Files) Task(id string) *record.Record { return f.find(id, layout.Task) }

// Memory returns the memory with this id, which may be in the trash, or nil.
func (f *Files) Memory(id string) *record.Record { return f.find(id, layout.Memory) }

// Unreadable returns a task's or memory's file with this id that cannot be read, or nil.
func (f *Files) Unreadable(id string) *record.Record {
	for t, i := range f.withID(id) {
		if s := t.slot(i); s != gone && s.kind == layout.Other && t.record(i).HasRecord() {
			return t.record(i)
		}
	}
	return nil
}

// Has reports whether some file has id for its name.
func (f *Files) Has(id string) bool {
	for t, i := range f.withID(id) {
		if t.slot(i) != gone {
			return true
		}
	}
	return false
}

// Empty reports whether there is no file at all.
func (f *Files) Empty() bool {
	return !slices.ContainsFunc(f.folders, func(dir *folder) bool { return dir.initials != [256]bool{} })
}

// At returns the record of one file, or nil.
func (f *Files) At(file string) *record.Record {
	for t, i := range f.withID(entryOf(file).id) {
		if t.entries[i].file == file {
			return t.record(i)
		}
	}
	return nil
}

// Top returns the config, or nil, and how many task files lie beside it.
func (f *Files) Top() (config *record.Record, tasks int) {
	if len(f.folders) == 0 || f.folders[0].prefix != "" {
		return nil, 0
	}
	t := f.folders[0].open()
	for i, e := range t.entries {
		if kind := layout.Of(e.file).Kind; kind == layout.Task {
			tasks++
		} else if kind == layout.Config && (config == nil || e.file == layout.ConfigFile) {
			config = t.record(i)
		}
	}
	return config, tasks
}

// IDs yields the name of each file that begins with prefix, in any letter case. It reads none.
func (f *Files) IDs(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, dir := range f.folders {
			if first := prefix[0]; first < utf8.RuneSelf && !dir.initials[unicode.ToLower(rune(first))] && !dir.initials[unicode.ToUpper(rune(first))] {
				continue
			}
			for _, e := range dir.open().entries {
				if phrase.HasPrefixFold(e.id, prefix) && !yield(e.id) {
					return
				}
			}
		}
	}
}
