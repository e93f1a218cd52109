// Package index knows the files of one worktree's tasks folder, so that a call costs what it changes and not
// what the board holds.
//
// The index is keyed by the tree that HEAD has for the folder. [Index.Refresh] brings it up to date by reading
// three kinds of file: those in which the old tree and the new one differ, those in a folder that someone else
// has changed, and those that were known to have uncommitted changes. Any other file was as committed when it
// was last seen, so only an uncommitted edit in place can be unknown. [Files] looks for such an edit before it
// returns a file.
//
// The files are the only truth. Without its saved copy, the index is only slower.
package index

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"time"

	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/watch"
	"baton/schema"
)

// Options configures an Index.
type Options struct {
	// Watch follows the changes to the files, so that no call has to look for them.
	Watch bool
	// Progress, if set, is told how far a slow reading of many files has come.
	Progress func(done, total int)
}

// Index hands out [Files]. It is not safe for concurrent use, but they are.
type Index struct {
	// Secrets lists the texts that have been redacted. They are not saved.
	Secrets func() schema.Secrets

	*disk
	latest *Files
	loaded []*codec.Tail // of the saved files

	watcher  watch.Watcher
	watching bool // every folder is watched
}

// New returns the index of repo's worktree. It touches no file.
func New(repo *git.Repo, opts Options) *Index {
	return &Index{Secrets: func() schema.Secrets { return nil }, disk: &disk{repo: repo, dir: filepath.Join(repo.Root, layout.Dir), opts: opts, now: time.Now}}
}

// Refresh returns the files as they are now. tree is the tasks folder of HEAD, or "" if that has none.
// While a watcher sees no change, the result is the same Files.
func (x *Index) Refresh(tree git.OID) (*Files, error) {
	if x.latest == nil {
		x.latest = &Files{state: x.load()}
	}
	if changed := x.changes(); x.watching {
		return x.Reread(tree, changed)
	}
	s, err := x.latest.advance(tree)
	if err != nil { // git may have pruned the old tree
		s, err = x.emptyState().advance(tree)
	}
	if err != nil { // HEAD's tree is damaged or cannot be fetched, which must not hide the files
		s, _ = x.emptyState().advance("")
	}
	s.check(s.having(1, edited))
	watching := x.opts.Watch
	if err := s.listFolders(func(prefix string) { watching = watching && x.watcher.Add(x.full(prefix), prefix) }); err != nil {
		return nil, err
	}
	x.watching = watching && len(s.folders) > 0 && s.unlisted == nil
	if x.opts.Watch {
		s.sweep()
	}
	return x.publish(s), nil
}

// Reread is Refresh for a caller that knows which files have changed since the last one.
func (x *Index) Reread(tree git.OID, changed []string) (*Files, error) {
	changed = slices.DeleteFunc(append(x.changes(), changed...), func(file string) bool { return !wanted(file) })
	if len(changed) == 0 && tree == x.latest.tree {
		return x.latest, nil
	}
	s, err := x.latest.advance(tree)
	if err != nil {
		x.Distrust()
		return x.Refresh(tree)
	}
	touched := map[string]bool{}
	for _, file := range changed {
		touched[prefixOf(file)] = true
		if _, known := s.folders[prefixOf(file)]; !known { // making its folder has changed the one above
			touched[prefixOf(path.Dir(file))] = true
		}
	}
	for prefix := range touched { // with its present stat, this change will not look like someone else's
		st, _ := lstat(x.full(prefix)) // a folder that is gone has no stat
		s.folders[prefix] = folder{stat: st}
	}
	s.discover(changed)
	s.swept.Store(x.latest.swept.Load())
	return x.publish(s), nil
}

// publish makes s the latest state.
func (x *Index) publish(s *state) *Files {
	if s.base.size() == 0 {
		x.save(s) // at once, since others may be about to read every file too, and a server may never close
	} else if s.isTimeToFold() {
		s.fold()
	}
	if x.opts.Watch {
		s.base.tasks() // which makes it quick to look one up
	}
	x.latest = &Files{state: s}
	return x.latest
}

// changes lists the files that the watcher has seen change. If it may have missed some, it ends the watching.
func (x *Index) changes() (files []string) {
	if !x.watching {
		return nil
	}
	events, complete := x.watcher.Drain()
	for _, e := range events {
		files = append(files, e.Label+e.Name)
	}
	st, err := lstat(x.dir) // a watch does not see the whole worktree being replaced
	x.watching = complete && err == nil && st.inode == x.latest.folders[""].inode
	return files
}

// advance returns a copy of s for another tree, in which no file counts as checked.
func (s *state) advance(tree git.OID) (*state, error) {
	diff, err := s.disk.repo.Diff(s.tree, tree)
	if err != nil {
		return nil, err
	}
	next := s.copyFor(tree)
	var changed []entry
	for _, d := range diff {
		if wanted(d.Path) {
			e := next.entryAt(d.Path)
			e.committed = d.New
			changed = append(changed, e)
		}
	}
	for _, e := range s.disk.checkAll(changed) {
		next.put(e)
	}
	return next, nil
}

// copyFor returns a state that names another tree, and still has the entries of s.
func (s *state) copyFor(tree git.OID) *state {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := &state{
		disk: s.disk, tree: tree, folders: maps.Clone(s.folders), unlisted: s.unlisted, base: s.base, unsaved: s.unsaved || tree != s.tree,
		recent: maps.Clone(s.recent), terms: make(map[Term][]string, len(s.terms)), checked: map[string]bool{},
	}
	for term, ids := range s.terms {
		next.terms[term] = slices.Clip(ids) // so that neither state appends to the other's list
	}
	return next
}

// Distrust makes the next Refresh look at every file.
func (x *Index) Distrust() { x.watching = false }

// Close releases the files, and stops watching. With save it saves what this process has learnt.
func (x *Index) Close(save bool) {
	if save && x.latest != nil {
		x.save(x.latest.copyFor(x.latest.tree)) // a copy, since others may still read the files
	}
	for _, tail := range x.loaded {
		tail.Close()
	}
	x.watcher.Close()
	x.watching = false
}
