package proposal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Replay makes changes again on top of another commit, as a rebase with the merge driver would. It stores nothing.
type Replay struct {
	archive *archive.Archive
	tasks   git.OID
	made    map[string]version // by key
}

// version is a record with its bytes. Both are nil for no file.
type version struct {
	record *record.Record
	data   []byte
}

// Onto starts a replay at a commit.
func Onto(a *archive.Archive, commit git.OID) (*Replay, error) {
	tasks, err := a.TasksOf(commit)
	return &Replay{a, tasks, map[string]version{}}, err
}

// Apply makes one change, and returns the files that this writes or removes.
func (r *Replay) Apply(key string, c Edit) (files []git.File, err error) {
	now, err := r.current(key, cmp.Or(c.New, c.Old))
	if err != nil {
		return nil, err
	}
	next, err := r.merge(c, now)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be merged with its upstream's: %w", cmp.Or(c.New, c.Old).Path(), err)
	}
	r.made[key] = next
	if now.record != nil && next.record != nil && now.record.File == next.record.File && bytes.Equal(now.data, next.data) {
		return nil, nil
	}
	if now.record != nil {
		for _, part := range now.record.Files() {
			files = append(files, git.File{Path: part.Path(), Remove: true})
		}
	}
	if next.record != nil {
		files = append(files, git.File{Path: next.record.Path(), Data: next.data})
	}
	return files, nil
}

// Has reports whether the version that the replay has reached has a change already.
func (r *Replay) Has(key string, c Edit) bool {
	now, err := r.current(key, cmp.Or(c.New, c.Old))
	return err == nil && c.IsIn(now.record) // Apply reports the error
}

// current is the version that the replay has reached of what like is one of.
func (r *Replay) current(key string, like *record.Record) (version, error) {
	if v, ok := r.made[key]; ok {
		return v, nil
	}
	tree, err := r.archive.Tree(r.tasks)
	files := tree.Find(like.ID, layout.Task, layout.Memory)
	if !like.HasRecord() {
		var blob git.OID
		if blob, err = r.archive.Blob(r.tasks, like.File); blob != "" {
			files = []archive.File{{Path: like.File, ID: blob}}
		} else {
			files = nil
		}
	}
	found, readErr := read(r.archive, files)
	if err = cmp.Or(err, readErr); err != nil {
		return version{}, err
	}
	return r.stored(found)
}

// stored reads the bytes of a record, which may be nil, from a commit. Those of a doubled task are its files' merge.
func (r *Replay) stored(found *record.Record) (v version, err error) {
	v.record = found
	if found == nil {
		return v, nil
	}
	for i, part := range found.Files() {
		data, err := r.archive.Repo.ReadBlob(part.Blob, schema.MaxImport)
		if err == nil && i > 0 {
			data, err = schema.Merge(found.ID, nil, v.data, data)
		}
		v.data = data
		if err != nil {
			return v, err
		}
	}
	return v, nil
}

func (r *Replay) merge(c Edit, now version) (version, error) {
	old, oldErr := r.stored(c.Old)
	theirs, err := r.stored(c.New)
	switch err = cmp.Or(oldErr, err); {
	case err != nil:
		return now, err
	case now.record == nil || c.Old != nil && now.record.File == c.Old.File && bytes.Equal(now.data, old.data):
		return theirs, nil
	case c.New == nil || now.record.File == c.New.File && bytes.Equal(now.data, theirs.data):
		return now, nil // a file that has changed since is not removed
	}
	var data []byte
	if c.New.Kind == layout.Task {
		data, err = schema.Merge(c.New.ID, old.data, now.data, theirs.data)
	} else if c.New.Kind == layout.Config {
		data, err = schema.MergeConfig(old.data, now.data, theirs.data)
	} else if data = now.data; bytes.Equal(now.data, old.data) {
		data = theirs.data
	} else if !bytes.Equal(theirs.data, old.data) && !bytes.Equal(theirs.data, now.data) {
		err = errors.New("both have changed it")
	}
	return version{record.Parse(c.FileFor(now.record), "", data), data}, err
}
