package cache

import (
	"io/fs"
	"os"
	"strings"

	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/layout"
)

// Glimpse is some of the files, read without the cache.
type Glimpse struct {
	Files []Change
	AtTop int // task files outside any sub-folder, read or not
}

// Peek reads the config, and unless prefix is "" the tasks and memories whose id
// begins with it, in any letter case. It leaves the cache as it is, and returns
// nil if the folders are not all plainly readable.
func (c *Cache) Peek(prefix string) *Glimpse {
	if st, err := lstat(c.dir); err != nil || st.mode != fs.ModeDir {
		return nil
	}
	g := new(Glimpse)
	for folders := []string{""}; len(folders) > 0; folders = folders[1:] {
		entries, err := readDir(c.full(folders[0]))
		if err != nil {
			return nil
		}
		for _, e := range entries {
			name, atTop := e.Name(), folders[0] == ""
			if e.IsDir() && name[0] != '.' && prefix != "" {
				folders = append(folders, folders[0]+name+"/")
			}
			if e.IsDir() || !atTop && !hasPrefixFold(name, prefix) {
				continue
			}
			path := folders[0] + name
			place := layout.Of(path)
			if atTop && place.Kind == layout.Task {
				g.AtTop++
			}
			if place.Kind != layout.Config && (!place.HasRecord() || prefix == "" || !hasPrefixFold(place.ID, prefix)) {
				continue
			}
			st, err := lstat(c.full(path))
			s := &slot{path: path}
			if c.readOne(job{s, st, err}); s.file != nil {
				g.Files = append(g.Files, Change{New: s.file})
			}
		}
	}
	return g
}

// readDir is os.ReadDir without the sorting.
func readDir(path string) ([]fs.DirEntry, error) {
	dir, err := inuse.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.ReadDir(-1)
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
