package cache

import (
	"strings"

	"baton/gitstore/internal/layout"
)

// Survey checks every file as Refresh does, but unpacks none, and leaves it to the
// next Refresh or Reread to return them. found has the id of each task whose title
// matches, and may have some whose title did until lately. clean means that every
// file can be read, and that no two share an id. It leaves a core free until busy is closed.
func (c *Cache) Survey(busy <-chan struct{}, matches func(title string) bool) (found []string, clean bool) {
	if c.told { // a scan would lose changes that callers wait for
		return nil, false
	}
	c.busy = busy
	defer func() { c.busy = nil }()
	look := func(s *slot) {
		if s.title != "" && matches(s.title) {
			found = append(found, layout.Of(s.path).ID)
		}
	}
	// What can use only one core comes first.
	c.load()
	for s := range c.slots() {
		if s.packed != "" {
			look(s)
		}
	}
	if _, err := c.scan(); err != nil {
		return nil, false
	}
	for s := range c.slots() {
		if s.packed != "" {
			continue
		}
		if s.file.Err != nil {
			return nil, false
		}
		look(s)
	}
	return found, !c.doubled()
}

// doubled reports whether two tasks or memories may share an id. An id has only
// one sharded path, so of two such files one lies elsewhere, as few do.
func (c *Cache) doubled() bool {
	elsewhere := map[string]bool{}
	for s := range c.slots() {
		if layout.IsSharded(s.path) {
			continue
		}
		if place := layout.Of(s.path); place.HasRecord() {
			if elsewhere[place.ID] {
				return true
			}
			elsewhere[place.ID] = true
		}
	}
	for s := range c.slots() {
		if len(elsewhere) > 0 && layout.IsSharded(s.path) && elsewhere[strings.TrimSuffix(s.path[2:], ".yaml")] {
			return true
		}
	}
	return false
}
