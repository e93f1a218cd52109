package archive

import (
	"iter"
	"slices"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
)

// Folder is one folder of a commit.
type Folder struct {
	Prefix  string          // "" or ending in a slash
	entries []git.TreeEntry // its regular files, by name
	within  []File
}

// Folder reads one folder, whose Path is its prefix.
func (a *Archive) Folder(dir File) (*Folder, error) {
	if f, ok := a.folders.Get(dir); ok {
		return f, nil
	}
	entries, err := a.Repo.ReadTree(dir.ID)
	if err != nil {
		return nil, err
	}
	f := &Folder{Prefix: dir.Path, entries: entries[:0]}
	for _, e := range entries {
		if e.IsRegular() {
			f.entries = append(f.entries, e)
		} else if e.IsDir() && e.Name[0] != '.' {
			f.within = append(f.within, File{dir.Path + e.Name + "/", e.ID})
		}
	}
	a.folders.Put(dir, f)
	return f, nil
}

// Files yields the files in f that Baton reads.
func (f *Folder) Files() iter.Seq[File] { return f.beginningWith("") }

func (f *Folder) beginningWith(start string) iter.Seq[File] {
	return func(yield func(File) bool) {
		if n := len(f.entries); start != "" && (n == 0 || start[0] < f.entries[0].Name[0] || start[0] > f.entries[n-1].Name[0]) {
			return
		}
		i, _ := slices.BinarySearchFunc(f.entries, start, func(e git.TreeEntry, start string) int { return strings.Compare(e.Name, start) })
		for _, e := range f.entries[i:] {
			if !strings.HasPrefix(e.Name, start) || layout.Of(e.Name).Kind != layout.Other && !yield(File{f.Prefix + e.Name, e.ID}) {
				return
			}
		}
	}
}

// Tree is all the folders of one tasks folder.
type Tree []*Folder

// Tree reads a tasks folder.
func (a *Archive) Tree(tasks git.OID) (tree Tree, err error) {
	for todo := []File{{"", tasks}}; len(todo) > 0; todo = todo[1:] {
		f, err := a.Folder(todo[0])
		if err != nil {
			return nil, err
		}
		tree, todo = append(tree, f), append(todo, f.within...)
	}
	return tree, nil
}

// Find lists the files of those kinds that have an id, wherever they lie.
func (t Tree) Find(id string, kinds ...layout.Kind) (files []File) {
	start := id + "."
	for _, f := range t {
		for file := range f.beginningWith(start) {
			if place := layout.Of(file.Path); place.ID == id && slices.Contains(kinds, place.Kind) {
				files = append(files, file)
			}
		}
	}
	return files
}

// Blob returns the blob at a path in a tasks folder, or "".
func (a *Archive) Blob(tasks git.OID, file string) (git.OID, error) {
	e, err := a.Repo.Lookup(tasks, file)
	if !e.IsRegular() {
		return "", err
	}
	return e.ID, err
}
