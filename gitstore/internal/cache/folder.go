package cache

import (
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
)

// folder is the files that lie directly in one folder, at one moment.
type folder struct {
	disk   *disk
	prefix string // "" or ending in a slash
	// listing has the files, each followed by a zero byte, and within the prefixes of the sub-folders.
	listing string
	within  []string
	// listedAt is the folder's own stat when it was listed. It is set only if a file that arrives later is
	// sure to change that stat, so that an equal stat proves that the listing still holds.
	listedAt stat
	// initials says with which bytes the files' names begin, so that a search for an id opens few folders.
	initials [256]bool

	// recall returns what was known of the folder's files before.
	recall func() []entry
	opened atomic.Pointer[table]
}

// entry is one file of a folder. Its slot is nil if nothing is known of it.
type entry struct {
	file, id string
	slot     *slot
}

func entryOf(file string) entry {
	name := file[strings.LastIndexByte(file, '/')+1:]
	return entry{file: file, id: strings.TrimSuffix(name, path.Ext(name))}
}

func (a entry) compare(b entry) int {
	if c := strings.Compare(a.id, b.id); c != 0 {
		return c
	}
	return strings.Compare(a.file, b.file)
}

// wanted reports whether a folder's entry is a file to read, or one to complain of.
func wanted(name string, mode fs.FileMode) bool {
	return mode != fs.ModeDir && name[0] != '.' && (layout.IsYAML(path.Ext(name)) || layout.IsStray(name))
}

// listFolder lists a folder. It reuses the listing of old, which may be nil, if the folder is on a local file
// system and its stat has not changed.
func (d *disk) listFolder(prefix string, old *folder, local bool) (*folder, error) {
	f := &folder{disk: d, prefix: prefix, recall: old.knowledge()}
	if own, err := lstat(d.full(prefix)); err == nil && local && own.settled(d.now()) {
		f.listedAt = own
	}
	if old != nil && f.listedAt == old.listedAt && f.listedAt != (stat{}) {
		f.listing, f.within, f.initials = old.listing, old.within, old.initials
		return f, nil
	}
	var listing strings.Builder
	if old != nil {
		listing.Grow(len(old.listing) + 256)
	}
	err := new(lister).each(d.full(prefix), func(name []byte, mode fs.FileMode) {
		if runtime.GOOS == "darwin" { // which opens a file under either form, while git commits this one
			name = norm.NFC.Bytes(name)
		}
		if mode == fs.ModeDir && name[0] != '.' {
			f.within = append(f.within, prefix+string(name)+"/")
		} else if wanted(string(name), mode) {
			f.initials[name[0]] = true
			listing.WriteString(prefix)
			listing.Write(name)
			listing.WriteByte(0)
		}
	})
	f.listing = listing.String()
	if f.listedAt != (stat{}) {
		d.unsaved.Add(int64(len(f.listing) / 4096))
	}
	return f, err
}

// knowledge returns a function that lists f's files with their last known slots, for the next listing of the
// folder to start from. f may be nil.
func (f *folder) knowledge() func() []entry {
	if f == nil {
		return func() []entry { return nil }
	}
	if t := f.opened.Load(); t != nil {
		return t.known
	}
	return f.recall
}

// open returns the folder's table, which is made when it is first needed.
func (f *folder) open() *table {
	if t := f.opened.Load(); t != nil {
		return t
	}
	entries, earlier := entriesOf(f.listing), f.recall()
	slices.SortFunc(entries, entry.compare)
	for i := range entries {
		for len(earlier) > 0 && earlier[0].compare(entries[i]) < 0 {
			earlier = earlier[1:]
		}
		if len(earlier) > 0 && earlier[0].file == entries[i].file {
			entries[i].slot, earlier = earlier[0].slot, earlier[1:]
		}
	}
	f.opened.CompareAndSwap(nil, newTable(f.disk, f.prefix, entries))
	return f.opened.Load()
}

func entriesOf(listing string) []entry {
	entries := make([]entry, 0, strings.Count(listing, "\x00"))
	for file := range strings.SplitSeq(listing, "\x00") {
		if file != "" {
			entries = append(entries, entryOf(file))
		}
	}
	return entries
}

// folderOf returns a folder of records that need no check.
func (d *disk) folderOf(prefix string, records ...*record.Record) *folder {
	entries := make([]entry, len(records))
	for i, r := range records {
		entries[i] = entryOf(r.File)
		entries[i].slot = slotOf(r)
	}
	slices.SortFunc(entries, entry.compare)
	t := newTable(d, prefix, entries)
	for i, e := range entries {
		t.checked[i].Store(e.slot)
	}
	return t.folder(nil)
}

// reread returns f with some files read again, whatever their stat says; f itself if they are as they were.
func (f *folder) reread(files []string) *folder {
	old, differs := f.open(), false
	slices.Sort(files)
	files = slices.Compact(files)
	fresh := make([]entry, len(files))
	earlier := make([]*slot, len(files))
	parallel(len(files), func(i int) {
		fresh[i], earlier[i] = entryOf(files[i]), gone
		if at, ok := slices.BinarySearchFunc(old.entries, fresh[i], entry.compare); ok {
			earlier[i] = old.checked[at].Load()
		}
		st, err := lstat(f.disk.full(files[i]))
		fresh[i].slot = gone
		if wanted(path.Base(files[i]), st.mode) {
			fresh[i].slot = f.disk.check(files[i], earlier[i].unsettled(), st, err)
		}
	})
	for i, e := range fresh {
		differs = differs || e.slot != earlier[i] && !e.slot.sameBytes(earlier[i])
	}
	if !differs {
		return f
	}
	slices.SortFunc(fresh, entry.compare)
	return old.with(fresh).folder(f.within)
}

// unsettled returns s without its stat, so that the next check reads the file whatever its stat says, but need
// not parse the same bytes again. s may be nil.
func (s *slot) unsettled() *slot {
	if s == nil || !s.settled {
		return s
	}
	if r := s.record.Load(); r != nil {
		return slotOf(r)
	}
	return nil
}

func (s *slot) sameBytes(other *slot) bool {
	return other != nil && s.blob != "" && s.blob == other.blob
}
