package neighbour

import (
	"cmp"
	"sync"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/record"
)

// changesBetween lists, by id, the tasks whose files differ between two tasks folders.
// Without added it leaves out those that the first does not have at all, which is faster.
func changesBetween(a *archive.Archive, from, to git.OID, added bool) (map[string]archive.Change, error) {
	changes, err := a.Changes(from, to, layout.IsTask)
	var before, after archive.Tree
	for id, c := range changes {
		switch {
		case c.Old == nil && !added:
			delete(changes, id)
		case c.Old == nil || c.New == nil: // a file that came or went may have a double, which only a search finds
			if before == nil {
				var beforeErr, afterErr error
				before, beforeErr = a.Tree(from)
				after, afterErr = a.Tree(to)
				if err := cmp.Or(beforeErr, afterErr); err != nil {
					return nil, err
				}
			}
			changes[id] = archive.Change{Old: before.Find(id, layout.Task), New: after.Find(id, layout.Task)}
		}
	}
	return changes, err
}

// copyOf returns r as the rule takes it. r may be nil, or a file that cannot be read, which its own checkout reports.
func copyOf(r *record.Record) overlay.Copy {
	if r == nil || r.Task == nil {
		return overlay.Copy{}
	}
	return overlay.Copy{Task: r.Task, Trashed: r.Trashed, File: r.File, Blob: string(r.Blob)}
}

// copies parses the heads' files, each once for the whole clone. It is safe for concurrent use.
type copies struct {
	archive *archive.Archive

	mu sync.Mutex
	// fresh has what was used since the last sweep, and stale what was used before that.
	fresh, stale map[archive.File]*record.Record
	saved        func() map[archive.File]codec.Part
	// redacted has the tasks of which some copy has had a text taken out. Older ones may have it, so none is saved.
	redacted map[string]bool
	parsed   int // since the cache was saved
}

// read returns what the files of one task say. here, which may be nil, spares parsing the same bytes again.
func (c *copies) read(files []archive.File, here *record.Record) (overlay.Copy, error) {
	var tasks []*record.Record
	for _, file := range files {
		r := here
		if r == nil || r.Parts != nil || r.File != file.Path || r.Blob != file.ID {
			var err error
			if r, err = c.record(file); err != nil {
				return overlay.Copy{}, err
			}
		}
		if r.Task != nil {
			tasks = append(tasks, r)
		}
		if r.Redacted() {
			c.mu.Lock()
			c.redacted[r.ID] = true
			c.mu.Unlock()
		}
	}
	return copyOf(record.Unite(tasks)), nil
}

func (c *copies) record(file archive.File) (r *record.Record, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r = cmp.Or(c.fresh[file], c.stale[file]); r == nil {
		r = &record.Record{File: file.Path, Place: layout.Of(file.Path), Blob: file.ID}
		packed := c.saved()[file].Open()
		packed.Record(r)
		if !packed.OK() {
			if r, err = c.archive.Parse(file); err != nil {
				return nil, err
			}
			c.parsed++
		}
	}
	c.fresh[file] = r
	return r, nil
}

// sweep forgets what has long gone unused, once there are more than room records.
func (c *copies) sweep(room int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.fresh) > room {
		c.fresh, c.stale = map[archive.File]*record.Record{}, c.fresh
	}
}
