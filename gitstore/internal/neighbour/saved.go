package neighbour

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
	"baton/schema"
)

// The saved cache has the forks with their rewinds, the commits that were examined,
// the forks of all fetched branches, the list of parsed files, and then each of those.
const savedKind = "baton neighbours 5"

// SavedName is the path of the saved cache.
func (t *Tracker) SavedName() string {
	return filepath.Join(t.graph.repo.StateDir(), "neighbours.cache")
}

// load reads the saved cache, once. All in it follows from commits, so it is never out of date, only behind.
func (t *Tracker) load() {
	if t.loaded {
		return
	}
	t.loaded = true
	parts := codec.Load(t.SavedName(), savedKind)
	if len(parts) < 4 {
		return
	}
	r := parts[0].Open()
	main, pair, found := readTrunk(r), readTrunk(r), map[git.OID][]rewind{}
	key, telling := r.String(), readTrunk(r)
	for range r.Len() {
		commit := git.OID(r.String())
		for range r.Len() {
			one := rewind{r.String(), overlay.Rewind{Kind: overlay.RewindKind(r.Int()), State: r.Task().State}, readFiles(r)}
			if old, _ := t.archive.Read(one.from...); old != nil && old.Task != nil { // git may have pruned it, with the heads that needed it
				one.State.Reason = old.Task.Reason
			}
			found[commit] = append(found[commit], one)
		}
	}
	if !r.OK() {
		return
	}
	t.main, t.pair, t.rewinds.found = main, pair, found
	t.fetched = fetchedForks{key: key, telling: telling, saved: parts[2], all: func() trunk {
		r := parts[2].Open()
		if all := readTrunk(r); r.OK() {
			return all
		}
		return trunk{}
	}}
	t.rewinds.saved = sync.OnceValue(func() string { return parts[1].Open().String() })
	t.copies.mu.Lock()
	defer t.copies.mu.Unlock()
	t.copies.saved = sync.OnceValue(func() map[archive.File]codec.Part {
		saved, files := map[archive.File]codec.Part{}, readFiles(parts[3].Open())
		for i := 0; len(files) == len(parts)-4 && i < len(files); i++ {
			saved[files[i]] = parts[4+i]
		}
		return saved
	})
}

func (t *Tracker) saveIfWorthIt() {
	c := &t.copies
	c.mu.Lock()
	defer c.mu.Unlock()
	const worth = 24 // commits, files and fetched branches read
	spared := t.graph.reads + 3*len(t.rewinds.fresh) + c.parsed
	if t.fetched.saved == "" {
		spared += len(t.fetched.all().forks)
	}
	if !t.loaded || t.latest == nil || spared < worth {
		return
	}
	if _, err := os.Stat(t.graph.repo.GitDir); err != nil {
		return
	}
	if t.fetched.saved == "" {
		t.fetched.saved = codec.Seal(t.fetched.all().write)
	}
	parts := []codec.Part{codec.Seal(t.writeForks), codec.Seal(t.rewinds.writeExamined), t.fetched.saved, ""}
	var files []archive.File
	saved, room := maps.Clone(c.saved()), 2*t.latest.room()
	maps.DeleteFunc(saved, func(file archive.File, _ codec.Part) bool { return c.redacted[layout.Of(file.Path).ID] })
	for file, r := range c.fresh {
		if c.redacted[r.ID] {
			continue
		}
		if r.Task != nil && saved[file] == "" {
			files, parts = append(files, file), append(parts, codec.Seal(func(w *codec.Writer) { w.Record(r) }))
		} else if r.Task != nil {
			files, parts = append(files, file), append(parts, saved[file])
			delete(saved, file)
		}
	}
	for file, part := range saved { // other worktrees may need them
		if len(files) < room {
			files, parts = append(files, file), append(parts, part)
		}
	}
	parts[3] = codec.Seal(func(w *codec.Writer) { writeFiles(w, files) })
	_ = codec.Save(t.SavedName(), savedKind, parts...) // without it the next process is only slower
}

// writeExamined merges the fresh keys into the saved ones.
func (x *rewinds) writeExamined(w *codec.Writer) {
	var all strings.Builder
	saved := x.saved()
	for _, key := range slices.Sorted(maps.Keys(x.fresh)) {
		before := keySize * sort.Search(len(saved)/keySize, func(i int) bool { return saved[i*keySize:][:keySize] > key })
		all.WriteString(saved[:before] + key)
		saved = saved[before:]
	}
	w.String(all.String() + saved)
}

func (t *Tracker) writeForks(w *codec.Writer) {
	t.main.write(w)
	t.pair.write(w)
	w.String(t.fetched.key)
	t.fetched.telling.write(w)
	w.Len(len(t.rewinds.found))
	for commit, rewinds := range t.rewinds.found {
		w.String(string(commit))
		w.Len(len(rewinds))
		for _, r := range rewinds {
			w.String(r.task)
			w.Int(int64(r.Kind))
			r.State.Reason = ""
			w.Task(&schema.Task{State: r.State})
			writeFiles(w, r.from)
		}
	}
}

func (t trunk) write(w *codec.Writer) {
	codec.WriteList(w, t.tips)
	w.Len(len(t.forks))
	for name, f := range t.forks {
		w.String(name)
		for _, ids := range [...][]git.OID{{f.tip, f.tasks, f.baseTasks}, f.bases, f.roots, f.rewinds, f.behind} {
			codec.WriteList(w, ids)
		}
		w.Bool(f.whole)
		w.Strings(f.backward)
		w.Strings(f.reshaped)
		w.Len(len(f.changes))
		for id, c := range f.changes {
			w.String(id)
			writeFiles(w, c.Old)
			writeFiles(w, c.New)
		}
	}
}

func readTrunk(r *codec.Reader) trunk {
	ids := func() []git.OID { return codec.ReadList[git.OID](r) }
	t := trunk{ids(), map[string]*fork{}}
	for range r.Len() {
		name, own := r.String(), append(ids(), "", "", "")
		f := &fork{tip: own[0], tasks: own[1], baseTasks: own[2], bases: ids(), roots: ids(), rewinds: ids(), behind: ids(), whole: r.Bool(), backward: r.Strings(), reshaped: r.Strings()}
		count := r.Len()
		f.changes = make(map[string]archive.Change, count)
		for range count {
			id := r.String()
			f.changes[id] = archive.Change{Old: readFiles(r), New: readFiles(r)}
		}
		t.forks[name] = f
	}
	return t
}

func writeFiles(w *codec.Writer, files []archive.File) {
	w.Len(len(files))
	for _, file := range files {
		w.String(file.Path)
		w.String(string(file.ID))
	}
}

func readFiles(r *codec.Reader) (files []archive.File) {
	for range r.Len() {
		files = append(files, archive.File{Path: r.String(), ID: git.OID(r.String())})
	}
	return files
}
