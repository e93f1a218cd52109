package cache

import (
	"iter"

	"baton/gitstore/internal/codec"
)

// folder is the files that lie directly in one folder.
type folder struct {
	prefix string // "" or ending in a slash
	// slots are in the order of the last listing, which the next mostly repeats:
	// a scan so finds them without a map. Later arrivals follow.
	slots  []*slot
	byPath map[string]*slot // made when first needed
	// listedAt is the folder's own stat at that listing, if the slots are all of its
	// entries that matter and any later arrival must change it. Otherwise it is zero.
	listedAt stat
}

// slot is a file with what was known when it was read.
type slot struct {
	path    string     // "" once dropped
	title   string     // of a task
	packed  codec.Part // from the saved cache; "" once the bytes have changed
	file    *File      // nil until packed is unpacked
	stat    stat
	settled bool
}

// drop forgets the file, and returns it if it was unpacked.
func (s *slot) drop() (gone *File) {
	gone, *s = s.file, slot{}
	return gone
}

// find returns the slot of path, or nil.
func (f *folder) find(path string) *slot {
	if f.byPath == nil {
		f.byPath = make(map[string]*slot, len(f.slots))
		for _, s := range f.slots {
			f.byPath[s.path] = s
		}
	}
	s := f.byPath[path]
	if s != nil && s.path == "" {
		delete(f.byPath, path)
		return nil
	}
	return s
}

// add returns an empty slot for a path that find has not found.
func (f *folder) add(path string) *slot {
	s := &slot{path: path}
	f.slots, f.byPath[path] = append(f.slots, s), s
	return s
}

func (c *Cache) byPrefix() map[string]*folder {
	folders := make(map[string]*folder, len(c.folders))
	for _, f := range c.folders {
		folders[f.prefix] = f
	}
	return folders
}

func (c *Cache) slots() iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		for _, f := range c.folders {
			for _, s := range f.slots {
				if s.path != "" && !yield(s) {
					return
				}
			}
		}
	}
}

// size is at least the number of files.
func (c *Cache) size() (n int) {
	for _, f := range c.folders {
		n += len(f.slots)
	}
	return n
}
