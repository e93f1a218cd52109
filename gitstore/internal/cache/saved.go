package cache

import (
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
)

// The saved cache has three parts for each folder: its listing, its slots and its
// records. Each record is sealed by itself, so that one can be read without the rest.
const (
	savedKind = "baton tasks 3"
	savedName = "baton/tasks.cache" // in the worktree's git folder, so that it goes when the worktree does
)

// SavedName is the path of the saved cache of the worktree with that git folder.
func SavedName(gitDir string) string { return filepath.Join(gitDir, savedName) }

// Cold reports whether the next Files are likely to parse every file that they are asked for.
func (c *Cache) Cold() bool {
	_, err := lstat(SavedName(c.repo.GitDir))
	return c.latest == nil && err != nil
}

// load reads the saved cache. A new worktree starts from another's: its files
// have other stats, but mostly the same bytes, and so need no parsing.
func (c *Cache) load() map[string]*folder {
	parts := codec.Load(SavedName(c.repo.GitDir), savedKind, c.opts.Map)
	own := parts != nil
	if !own {
		others, _ := filepath.Glob(filepath.Join(c.repo.CommonDir, "worktrees", "*", savedName))
		for others = append(others, filepath.Join(c.repo.CommonDir, savedName)); parts == nil && len(others) > 0; others = others[:len(others)-1] {
			parts = codec.Load(others[len(others)-1], savedKind, c.opts.Map)
		}
	}
	folders := map[string]*folder{}
	for ; len(parts) >= 3; parts = parts[3:] {
		r, slots, records := parts[0].Open(), parts[1], parts[2]
		f := &folder{prefix: r.String(), listedAt: readStat(r), listing: r.String(), within: r.Strings()}
		for _, initial := range []byte(r.String()) {
			f.initials[initial] = true
		}
		if !own {
			f.listedAt = stat{}
		}
		f.recall = func() []entry { return readSlots(entriesOf(f.listing), slots.Open(), records, own) }
		if r.OK() {
			folders[f.prefix] = f
		}
	}
	return folders
}

// readSlots gives entries their slots. Their stats count only if they are this worktree's own.
func readSlots(entries []entry, r *codec.Reader, records codec.Part, own bool) []entry {
	slots := make([]slot, len(entries))
	for i := range entries {
		size := r.Int()
		if size == 0 || size > int64(len(records)) {
			continue
		}
		s := &slots[i]
		s.packed, records = records[:size], records[size:]
		s.kind, s.blob, s.stat, s.settled = layout.Kind(r.Int()), git.OID(r.String()), readStat(r), r.Bool() && own
		s.Summary = Summary{ID: entries[i].id, Title: r.String(), Parent: r.String(), InProgress: r.Bool(), unclear: r.Bool(), links: uint64(r.Int())}
		entries[i].slot = s
	}
	if !r.OK() {
		return nil
	}
	return entries
}

// savable reports whether s goes into the saved cache. Unreadable files and the config are few, and read afresh.
func (s *slot) savable() bool { return s.kind != layout.Other && s.kind != layout.Config }

// saveIfWorthIt rewrites the cache once reading the changed files costs each
// process a fair share of what rewriting costs one.
func (c *Cache) saveIfWorthIt() {
	files := c.latest
	if files == nil || !files.allChecked.Load() || c.unsaved.Load() < int64(max(16, files.size()/400)) {
		return
	}
	damaged := c.unsaved.Swap(0) >= math.MaxInt32
	parts := make([]codec.Part, 3*len(files.folders))
	parallel(len(files.folders), func(i int) { copy(parts[3*i:], files.folders[i].pack(damaged)) })
	if _, err := lstat(c.repo.GitDir); err == nil { // not for a worktree that has been removed
		_ = codec.Save(SavedName(c.repo.GitDir), savedKind, parts...) // without it the next process is only slower
	}
}

// pack returns the folder's three parts. With anew it copies no record from the saved cache.
func (f *folder) pack(anew bool) []codec.Part {
	t := f.open()
	var listing strings.Builder
	records := make([]string, 0, len(t.entries))
	slots := codec.Seal(func(w *codec.Writer) {
		for i, e := range t.entries {
			listing.WriteString(e.file + "\x00")
			s := t.slot(i)
			packed := s.packed
			if s.savable() && (packed == "" || anew) {
				if r := t.record(i); r.Err == nil && r.Blob == s.blob {
					packed = codec.Seal(func(w *codec.Writer) { w.Record(r) })
				}
			}
			w.Int(int64(len(packed)))
			if packed != "" {
				records = append(records, string(packed))
				s.write(w)
			}
		}
	})
	var initials []byte
	for initial, used := range &f.initials {
		if used {
			initials = append(initials, byte(initial))
		}
	}
	head := codec.Seal(func(w *codec.Writer) {
		w.String(f.prefix)
		writeStat(w, f.listedAt)
		w.String(listing.String())
		w.Strings(f.within)
		w.String(string(initials))
	})
	return []codec.Part{head, slots, codec.Part(strings.Join(records, ""))}
}

func (s *slot) write(w *codec.Writer) {
	w.Int(int64(s.kind))
	w.String(string(s.blob))
	writeStat(w, s.stat)
	w.Bool(s.settled)
	w.String(s.Title)
	w.String(s.Parent)
	w.Bool(s.InProgress)
	w.Bool(s.unclear)
	w.Int(int64(s.links))
}

func readStat(r *codec.Reader) stat {
	return stat{size: r.Int(), mtime: r.Int(), ctime: r.Int(), inode: r.Int(), mode: fs.FileMode(r.Int())}
}

func writeStat(w *codec.Writer, st stat) {
	for _, n := range [...]int64{st.size, st.mtime, st.ctime, st.inode, int64(st.mode)} {
		w.Int(n)
	}
}
