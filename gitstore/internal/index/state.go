package index

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/record"
)

// entry is what is known of one path.
type entry struct {
	file string
	// committed is the blob that the index's tree has at the path, and blob the one on disk. Either may be "".
	committed, blob git.OID
	// stat is set only if any later change to the file is sure to give it another.
	stat stat
	// record is nil if there is no such file on disk. It holds nil until packed has been unpacked.
	record *atomic.Pointer[record.Record]
	packed span
}

// span is where the saved index has a record. It is empty if that has none.
type span struct {
	tail     *codec.Tail
	from, to uint32
}

func (s span) read() codec.Part {
	if s.from == s.to {
		return ""
	}
	return s.tail.Part(int64(s.from), int64(s.to))
}

func (e entry) present() bool { return e.record != nil }

// isEdited reports whether the file differs from the tree. One that cannot be read counts as different.
func (e entry) isEdited() bool { return e.blob != e.committed || e.present() && e.blob == "" }

// idOf is a file's name without its folder and extension.
func idOf(file string) string {
	name := file[strings.LastIndexByte(file, '/')+1:]
	return strings.TrimSuffix(name, path.Ext(name))
}

// state is the entries for one tree: a table of nearly all, and a map of those that have changed since.
type state struct {
	disk *disk
	tree git.OID
	// folders has the folders that were listed, by prefix, and unlisted the records of those that could not be.
	folders  map[string]folder
	unlisted []*record.Record
	base     *table

	mu sync.Mutex // guards the rest, which no longer changes once swept is set
	// recent has, by id, the entries that take the place of all of base's with that id.
	recent map[string][]entry
	// terms has the ids in recent that have or once had each term.
	terms map[Term][]string
	// checked has the ids whose files have been compared with the disk, and swept means that all have.
	checked map[string]bool
	swept   atomic.Bool
	unsaved bool
}

func (d *disk) emptyState() *state {
	return &state{disk: d, base: d.tableOf(nil), folders: map[string]folder{}, recent: map[string][]entry{}, terms: map[Term][]string{}}
}

// entriesOf returns what is known of the files that have id for their name.
func (s *state) entriesOf(id string) []entry {
	if entries, ok := s.recent[id]; ok {
		return entries
	}
	return s.base.entriesOf(id)
}

func (s *state) entryAt(file string) entry { return entryFor(file, s.entriesOf(idOf(file))) }

// entryFor returns the one of entries that is about file, or else an entry for no such file.
func entryFor(file string, entries []entry) entry {
	for _, e := range entries {
		if e.file == file {
			return e
		}
	}
	return entry{file: file}
}

// replace returns entries with e in the place of the one for its path.
func replace(entries []entry, e entry) []entry {
	return append(slices.DeleteFunc(slices.Clone(entries), func(old entry) bool { return old.file == e.file }), e)
}

func (s *state) put(e entry) {
	id := idOf(e.file)
	s.recent[id], s.unsaved = replace(s.entriesOf(id), e), true
	for _, other := range s.recent[id] {
		for _, term := range s.disk.termsOf(other, len(s.recent[id]) > 1) {
			s.terms[term] = append(s.terms[term], id)
		}
	}
}

// having lists the entries that have at least some number of terms. It may list a few others too.
func (s *state) having(atLeast int, terms ...Term) (found []entry) {
	var rows []int
	var ids []string
	for _, term := range terms {
		rows, ids = slices.AppendSeq(rows, s.base.rowsWith(term)), append(ids, s.terms[term]...)
	}
	for _, row := range frequent(rows, atLeast) {
		if e := s.base.entry(row); s.recent[idOf(e.file)] == nil {
			found = append(found, e)
		}
	}
	for _, id := range frequent(ids, atLeast) {
		found = append(found, s.recent[id]...)
	}
	return found
}

// frequent lists, once each, the values that occur at least n times. It sorts its argument.
func frequent[T cmp.Ordered](values []T, n int) (found []T) {
	slices.Sort(values)
	for i := n - 1; i < len(values); i++ {
		if values[i] == values[i-n+1] {
			found = append(found, values[i])
		}
	}
	return slices.Compact(found)
}

// all lists every entry, in no order.
func (s *state) all() []entry {
	entries := make([]entry, 0, s.base.size()+len(s.recent))
	for row := range s.base.size() {
		if e := s.base.entry(row); s.recent[idOf(e.file)] == nil {
			entries = append(entries, e)
		}
	}
	return append(entries, s.recentEntries()...)
}

func (s *state) recentEntries() []entry {
	return slices.Concat(slices.Collect(maps.Values(s.recent))...)
}

// check compares some entries with the disk.
func (s *state) check(entries []entry) {
	for i, e := range s.disk.checkAll(entries) {
		if e != entries[i] {
			s.put(e)
		}
	}
}

// discover is check for files that may have come or gone. Only this makes an entry present.
func (s *state) discover(files []string) {
	entries := make([]entry, 0, len(files))
	for _, file := range frequent(files, 1) {
		e := s.entryAt(file)
		if !e.present() {
			e = entry{file: file, committed: e.committed, record: new(atomic.Pointer[record.Record])}
		}
		entries = append(entries, e)
	}
	s.check(entries)
}

// sweep checks every file that has not been checked yet.
func (s *state) sweep() {
	if s.swept.Load() {
		return
	}
	suspects := slices.DeleteFunc(s.base.stale(), func(e entry) bool { return s.recent[idOf(e.file)] != nil })
	suspects = append(suspects, s.recentEntries()...)
	s.check(slices.DeleteFunc(suspects, func(e entry) bool { return s.checked[idOf(e.file)] }))
	s.swept.Store(true)
}
