package cache

import (
	"io/fs"
	"strings"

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
	var lister lister
	for folders := []string{""}; len(folders) > 0; folders = folders[1:] {
		atTop := folders[0] == ""
		err := lister.each(c.full(folders[0]), func(name []byte, isDir bool) {
			if isDir && name[0] != '.' && prefix != "" {
				folders = append(folders, folders[0]+string(name)+"/")
			}
			if !isDir && (atTop || hasPrefixFold(string(name), prefix)) {
				c.glimpse(g, folders[0]+string(name), prefix)
			}
		})
		if err != nil {
			return nil
		}
	}
	return g
}

func (c *Cache) glimpse(g *Glimpse, path, prefix string) {
	place := layout.Of(path)
	if place.Kind == layout.Task && !strings.Contains(path, "/") {
		g.AtTop++
	}
	if place.Kind != layout.Config && (!place.HasRecord() || prefix == "" || !hasPrefixFold(place.ID, prefix)) {
		return
	}
	st, err := lstat(c.full(path))
	s := &slot{path: path}
	if c.readOne(job{s, st, err}); s.file != nil {
		g.Files = append(g.Files, Change{New: s.file})
	}
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
