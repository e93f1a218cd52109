package index

import (
	"math"
	"os"
	"path/filepath"
	"slices"

	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/schema"
)

// The index is saved in two files of one form. The first has the base table, and is written at a fold. The
// second has the recent entries, and counts only beside the base table whose stamp it bears. Either file is
// true of the tree that it names, so it does not matter which of several processes has saved last.
const (
	savedKind    = "baton tasks 4"
	savedName    = "baton/tasks.cache" // in the worktree's git folder, so that it goes when the worktree does
	recentSuffix = ".recent"
)

// SavedName is the path of the saved index of the worktree with that git folder.
func SavedName(gitDir string) string { return filepath.Join(gitDir, savedName) }

// Cold reports whether the next Refresh is likely to read every file.
func (x *Index) Cold() bool {
	_, err := lstat(SavedName(x.repo.GitDir))
	return x.latest == nil && err != nil
}

// load reads the saved index. A new worktree starts from another's: its files have other stats, but mostly the
// same bytes, and so need no parsing.
func (x *Index) load() *state {
	own := SavedName(x.repo.GitDir)
	s := x.loadFile(own)
	if s == nil {
		others, _ := filepath.Glob(filepath.Join(x.repo.CommonDir, "worktrees", "*", savedName))
		for _, name := range slices.Insert(others, 0, SavedName(x.repo.CommonDir)) {
			if s = x.loadFile(name); s != nil {
				x.baseUnsaved.Store(true)
				return s
			}
		}
		return x.emptyState()
	}
	if recent := x.loadFile(own + recentSuffix); recent != nil && recent.base.stamp == s.base.stamp {
		recent.base.packed.ReadAll()
		for _, e := range recent.all() {
			s.put(e)
		}
		s.tree, s.folders, s.unsaved = recent.tree, recent.folders, false
	}
	return s
}

// loadFile returns nil if the file is missing or damaged.
func (x *Index) loadFile(name string) *state {
	head, packed := codec.LoadHead(name, savedKind)
	r, s := head.Open(), x.emptyState()
	t := &table{disk: x.disk, stamp: r.String(), rows: r.String(), starts: r.String(), postings: r.String(), offsets: r.String(), packed: packed}
	s.base, s.tree = t.ready(), git.OID(r.String())
	t.secretsLeftOut = int(r.Int())
	for range r.Len() {
		prefix := r.String()
		s.folders[prefix] = folder{stat: readStat(r), settled: r.Bool(), within: r.Strings()}
	}
	if !r.OK() {
		packed.Close()
		return nil
	}
	x.loaded = append(x.loaded, packed)
	return s
}

// isTimeToFold weighs two costs: every call loads the recent entries, and a fold writes all entries anew.
func (s *state) isTimeToFold() bool { return len(s.recent) > 16+int(math.Sqrt(float64(s.base.size()))) }

// fold makes one table of all entries.
func (s *state) fold() {
	s.base.packed.ReadAll()
	s.base = s.disk.tableOf(slices.DeleteFunc(s.all(), func(e entry) bool { return !e.present() && e.committed == "" }))
	s.base.post()
	s.recent, s.terms = map[string][]entry{}, map[Term][]string{}
	s.disk.baseUnsaved.Store(true)
}

// save writes what the saved files lack. It writes both anew once another text has been redacted.
func (x *Index) save(s *state) {
	secrets := x.Secrets()
	if s.isTimeToFold() || x.baseUnsaved.Load() || s.base.size() > 0 && len(secrets) > s.base.secretsLeftOut {
		if len(s.recent) > 0 {
			s.fold()
		}
		s.saveTable("", s.base, secrets)
		_ = os.Remove(SavedName(x.repo.GitDir) + recentSuffix) // there may be none
		x.baseUnsaved.Store(false)
		s.base.secretsLeftOut = len(secrets)
	} else if s.unsaved && s.base.size() > 0 { // a board that was never folded is too small to need saving
		s.saveTable(recentSuffix, s.disk.tableOf(s.recentEntries()), secrets)
	}
	s.unsaved = false
}

// saveTable writes one of the two files.
func (s *state) saveTable(suffix string, t *table, secrets schema.Secrets) {
	gitDir := s.disk.repo.GitDir
	if _, err := lstat(gitDir); err != nil { // the worktree has been removed
		return
	}
	packed, offsets := t.pack(secrets)
	head := codec.Seal(func(w *codec.Writer) {
		for _, text := range []string{s.base.stamp, t.rows, t.starts, t.postings, offsets, string(s.tree)} {
			w.String(text)
		}
		w.Int(int64(len(secrets)))
		w.Len(len(s.folders))
		for prefix, f := range s.folders {
			w.String(prefix)
			writeStat(w, f.stat)
			w.Bool(f.settled)
			w.Strings(f.within)
		}
	})
	_ = codec.Save(SavedName(gitDir)+suffix, savedKind, head, packed) // without it the next process is only slower
}
