package cache

import (
	"strings"

	"baton/gitstore/internal/layout"
)

// Findings are what a Survey found.
type Findings struct {
	// Matches has the id of each task whose title matches, and may have some whose title did until lately.
	Matches []string
	// Faulty means that a file cannot be read, or that two may share an id.
	Faulty bool
}

// Survey checks every file as Refresh does, but unpacks none, and leaves it to the
// next Refresh or Reread to return them. It leaves a core free until busy is closed.
// If it returns nil, it could not do that, and only a Refresh will tell why.
func (c *Cache) Survey(busy <-chan struct{}, matches func(title string) bool) *Findings {
	if c.told { // a scan would lose changes that callers wait for
		return nil
	}
	found := new(Findings)
	c.busy = busy
	defer func() { c.busy = nil }()
	look := func(s *slot) {
		if s.title != "" && matches(s.title) {
			found.Matches = append(found.Matches, layout.Of(s.path).ID)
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
		return nil
	}
	for s := range c.slots() {
		if s.packed == "" {
			found.Faulty = found.Faulty || s.file.Err != nil
			look(s)
		}
	}
	found.Faulty = found.Faulty || c.doubled()
	return found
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
