package cache

import (
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"

	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
)

const (
	diskKind = "baton tasks 2"
	diskName = "baton/tasks.cache" // in the worktree's git folder, so that it goes when the worktree does
)

// Cold reports whether the next Refresh is likely to read every file.
func (c *Cache) Cold() bool {
	_, err := lstat(filepath.Join(c.repo.GitDir, diskName))
	return !c.scanned && err != nil
}

// load reads the saved cache, once. A new worktree starts from another's: its
// files have other stats, but mostly the same bytes, and so need no parsing.
func (c *Cache) load() {
	if c.folders != nil || c.loadFrom(filepath.Join(c.repo.GitDir, diskName)) {
		return
	}
	c.folders = []*folder{}
	others, _ := filepath.Glob(filepath.Join(c.repo.CommonDir, "worktrees", "*", diskName))
	if slices.ContainsFunc(append([]string{filepath.Join(c.repo.CommonDir, diskName)}, others...), c.loadFrom) {
		for _, f := range c.folders {
			f.listedAt = stat{}
		}
		for s := range c.slots() {
			s.settled = false
		}
	}
}

func (c *Cache) loadFrom(name string) bool {
	open := codec.Open
	if c.opts.Map {
		open = codec.Map
	}
	r := open(name, diskKind)
	if r == nil {
		return false
	}
	folders := make([]*folder, r.Len())
	for i := range folders {
		f := &folder{prefix: r.String(), listedAt: readStat(r), slots: make([]*slot, r.Len())}
		slots := make([]slot, len(f.slots))
		for j := range slots {
			slots[j] = slot{path: r.String(), title: r.String(), stat: readStat(r), settled: r.Bool(), packed: r.Part()}
			f.slots[j] = &slots[j]
		}
		folders[i] = f
	}
	if r.OK() {
		c.folders = folders
	}
	return r.OK()
}

func readStat(r *codec.Reader) stat {
	return stat{size: r.Int(), mtime: r.Int(), ctime: r.Int(), inode: r.Int(), mode: fs.FileMode(r.Int())}
}

func writeStat(w *codec.Writer, st stat) {
	for _, n := range [...]int64{st.size, st.mtime, st.ctime, st.inode, int64(st.mode)} {
		w.Int(n)
	}
}

// unpack gives every slot its file, on all cores. One that is damaged is read again.
func (c *Cache) unpack() {
	var batches [][]*slot
	for _, f := range c.folders {
		batches = slices.AppendSeq(batches, slices.Chunk(f.slots, 1024))
	}
	var damaged atomic.Bool
	c.parallel(len(batches), func(i int) {
		var r codec.Reader
		var files []File
		for j, s := range batches[i] {
			if s.file != nil || s.path == "" {
				continue
			}
			if files == nil {
				files = make([]File, len(batches[i]))
				r.Expect(len(batches[i]))
			}
			if s.file = &files[j]; !s.unpack(&r) {
				damaged.Store(true)
				s.file, s.packed = nil, ""
				c.readOne(job{slot: s, stat: s.stat})
			}
		}
	})
	if damaged.Load() {
		c.unsaved += c.size()
	}
}

func (s *slot) unpack(r *codec.Reader) bool {
	r.Enter(s.packed)
	f := s.file
	f.Path, f.Place, f.Blob = s.path, layout.Of(s.path), git.OID(r.String())
	switch f.Kind {
	case layout.Task:
		f.Task = r.Task()
	case layout.Memory:
		f.Memory = r.Memory()
	default:
		f.Deletion = r.Deletion()
	}
	return r.OK()
}

func (f *File) pack(w *codec.Writer) {
	w.String(string(f.Blob))
	switch f.Kind {
	case layout.Task:
		w.Task(f.Task)
	case layout.Memory:
		w.Memory(f.Memory)
	default:
		w.Deletion(f.Deletion)
	}
}

// blob is "" for a slot that is empty or damaged.
func (s *slot) blob() git.OID {
	if s.file != nil {
		return s.file.Blob
	}
	var r codec.Reader
	r.Enter(s.packed)
	return git.OID(r.String())
}

// savable reports whether s goes into the saved cache. Faults and the config are few, and read afresh.
func (s *slot) savable() bool {
	return s.packed != "" || s.file != nil && s.file.Err == nil && s.file.Kind != layout.Config
}

// saveIfWorthIt rewrites the cache once reading the changed files costs each
// process a fair share of what rewriting costs one.
func (c *Cache) saveIfWorthIt() {
	if c.unsaved < max(16, c.size()/400) {
		return
	}
	size := 64
	for s := range c.slots() {
		if s.savable() {
			size += int(s.stat.size) + len(s.title) + 64
		}
	}
	w := codec.NewWriter(diskKind, size)
	w.Len(len(c.folders))
	for _, f := range c.folders {
		f.save(w)
	}
	c.unsaved = 0
	if _, err := lstat(c.repo.GitDir); err == nil { // not for a worktree that has been removed
		_ = w.Save(filepath.Join(c.repo.GitDir, diskName)) // without it the next process is only slower
	}
}

func (f *folder) save(w *codec.Writer) {
	slots, listedAt := make([]*slot, 0, len(f.slots)), f.listedAt
	for _, s := range f.slots {
		if s.savable() {
			slots = append(slots, s)
		} else if s.path != "" {
			listedAt = stat{} // only a listing will find it again
		}
	}
	w.String(f.prefix)
	writeStat(w, listedAt)
	w.Len(len(slots))
	for _, s := range slots {
		w.String(s.path)
		w.String(s.title)
		writeStat(w, s.stat)
		if w.Bool(s.settled); s.packed != "" {
			w.Copy(s.packed)
		} else {
			w.Part(s.file.pack)
		}
	}
}
