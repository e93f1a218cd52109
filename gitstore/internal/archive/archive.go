// Package archive reads the tasks folder out of commits.
package archive

import (
	"cmp"
	"errors"
	"slices"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/recent"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Archive remembers what it has read lately. It is safe for concurrent use.
type Archive struct {
	Repo *git.Repo

	folders recent.Cache[File, *Folder]
	records recent.Cache[File, *record.Record]
}

// File is a file or a folder in a commit, with its path below the tasks folder.
type File struct {
	Path string
	ID   git.OID
}

// New returns an archive of repo.
func New(repo *git.Repo) *Archive {
	return &Archive{Repo: repo, folders: recent.Cache[File, *Folder]{Room: 48}, records: recent.Cache[File, *record.Record]{Room: 128}}
}

// TasksOf returns the id of a commit's tasks folder; "" if it has none, or commit is "".
func (a *Archive) TasksOf(commit git.OID) (git.OID, error) {
	if commit == "" {
		return "", nil
	}
	c, err := a.Repo.ReadCommit(commit)
	if err != nil {
		return "", err
	}
	e, err := a.Repo.Lookup(c.Tree, layout.Dir)
	if !e.IsDir() {
		return "", err
	}
	return e.ID, err
}

// Differ tells where the trees of two commits differ. from may be "".
func (a *Archive) Differ(from, to git.OID) (code, tasks bool, err error) {
	var rest [2][]git.TreeEntry
	var folders [2]git.TreeEntry
	for i, id := range []git.OID{from, to} {
		if id == "" {
			continue
		}
		commit, err := a.Repo.ReadCommit(id)
		if err == nil {
			rest[i], err = a.Repo.ReadTree(commit.Tree)
		}
		if err != nil {
			return false, false, err
		}
		if at := slices.IndexFunc(rest[i], func(e git.TreeEntry) bool { return e.Name == layout.Dir }); at >= 0 {
			folders[i] = rest[i][at]
			rest[i] = slices.Delete(rest[i], at, at+1)
		}
	}
	return !slices.Equal(rest[0], rest[1]), folders[0] != folders[1], nil
}

// Parse returns the record of one file.
func (a *Archive) Parse(file File) (*record.Record, error) {
	if r, ok := a.records.Get(file); ok {
		return r, nil
	}
	data, err := a.Repo.ReadBlob(file.ID, schema.MaxFile)
	if errors.Is(err, git.ErrTooLarge) {
		return record.Unreadable(file.Path, record.ErrTooLarge), nil
	} else if err != nil {
		return nil, err
	}
	r := record.Parse(file.Path, file.ID, data)
	a.records.Put(file, r)
	return r, nil
}

// Read returns what some files with one id say together: the tasks among them, or
// else the memories, or else why one cannot be read. It is nil for no files.
func (a *Archive) Read(files ...File) (*record.Record, error) {
	var tasks, memories []*record.Record
	var unreadable *record.Record
	for _, file := range files {
		switch r, err := a.Parse(file); {
		case err != nil:
			return nil, err
		case r.Err != nil:
			unreadable = r
		case r.Task != nil:
			tasks = append(tasks, r)
		default:
			memories = append(memories, r)
		}
	}
	return cmp.Or(record.Unite(tasks), record.Unite(memories), unreadable), nil
}

// Config returns the config in a tasks folder, or nil if it has none.
func (a *Archive) Config(tasks git.OID) (*record.Record, error) {
	top, err := a.Folder(File{"", tasks})
	if err != nil {
		return nil, err
	}
	var config *File
	for file := range top.Files() {
		if layout.Of(file.Path).Kind == layout.Config && (config == nil || file.Path == layout.ConfigFile) {
			config = &file
		}
	}
	if config == nil {
		return nil, nil
	}
	return a.Parse(*config)
}
