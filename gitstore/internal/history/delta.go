package history

import (
	"cmp"
	"maps"
	"slices"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// filesOf lists the files of those kinds that have an id in a tasks folder.
func (h *History) filesOf(tasks git.OID, id string, kinds ...layout.Kind) ([]archive.File, error) {
	tree, err := h.Tree(tasks)
	return tree.Find(id, kinds...), err
}

// recordID is the id of the task or memory at a path below the tasks folder.
func recordID(path string) (string, bool) {
	place := layout.Of(path)
	return place.ID, place.Kind == layout.Task || place.Kind == layout.Memory
}

// Delta is the difference between two commits' tasks folders. It reads a file only when asked.
type Delta struct {
	// IDs are the tasks and memories whose files differ, sorted.
	IDs []string

	history   *History
	old, new  git.OID
	changes   map[string][]git.FileDiff // by id
	merged    []git.OID                 // the tasks folders of a merge's other parents
	logs      []archive.File            // of the deletions between the two
	deletions map[string]*schema.Deletion
}

// Edit is one task or memory before and after; either is nil if it had no file.
type Edit struct {
	ID       string
	Old, New *record.Record
	// Merged is what a merge's other parents have.
	Merged []*record.Record
	// Deletion is the latest between Old and New that names it, or nil.
	Deletion *schema.Deletion
}

// delta compares a commit with the first of parents. Unless only is "", it lists no other id.
func (h *History) delta(parents []git.OID, commit git.OID, only string) (*Delta, error) {
	trees := make([]git.OID, 1+max(len(parents), 1))
	for i, id := range slices.Concat([]git.OID{commit}, parents) {
		var err error
		if trees[i], err = h.TasksOf(id); err != nil {
			return nil, err
		}
	}
	d := &Delta{history: h, new: trees[0], old: trees[1], merged: trees[2:], changes: map[string][]git.FileDiff{}}
	changes, err := h.Repo.Diff(d.old, d.new)
	for _, c := range changes {
		if id, ok := recordID(c.Path); ok && cmp.Or(only, id) == id {
			d.changes[id] = append(d.changes[id], c)
		} else if c.Old == "" && layout.Of(c.Path).Kind == layout.Deletion {
			d.logs = append(d.logs, archive.File{Path: c.Path, ID: c.New})
		}
	}
	d.IDs = slices.Sorted(maps.Keys(d.changes))
	return d, err
}

// Edit reads one of d.IDs.
func (d *Delta) Edit(id string) (Edit, error) {
	files := make([][]archive.File, 2+len(d.merged))
	for _, c := range d.changes[id] {
		for side, blob := range []git.OID{c.Old, c.New} {
			if blob != "" {
				files[side] = append(files[side], archive.File{Path: c.Path, ID: blob})
			}
		}
	}
	var sides []*record.Record
	for side, tree := range slices.Concat([]git.OID{d.old, d.new}, d.merged) {
		var p *record.Record
		var err error
		// A file that came or went may have had a double, which only a search of all folders finds.
		if files[side] == nil {
			files[side], err = d.history.filesOf(tree, id, layout.Task, layout.Memory)
		}
		if err == nil {
			p, err = d.history.Read(files[side]...)
		}
		if err != nil {
			return Edit{}, err
		}
		sides = append(sides, p)
	}
	err := d.readDeletions()
	return Edit{ID: id, Old: sides[0], New: sides[1], Merged: sides[2:], Deletion: d.deletions[id]}, err
}

func (d *Delta) readDeletions() error {
	for ; len(d.logs) > 0; d.logs = d.logs[1:] {
		f, err := d.history.Parse(d.logs[0])
		if err != nil {
			return err
		} else if f.Err != nil {
			continue
		}
		if d.deletions == nil {
			d.deletions = map[string]*schema.Deletion{}
		}
		for _, id := range f.Deletion.IDs {
			if old := d.deletions[id]; old == nil || f.Deletion.At.After(old.At) {
				d.deletions[id] = f.Deletion
			}
		}
	}
	return nil
}

// Knows reports whether the later commit has the log file of a deletion.
func (d *Delta) Knows(deletion string) bool {
	files, _ := d.history.filesOf(d.new, deletion, layout.Deletion) // a folder that can't be read has none
	return len(files) > 0
}

// Settings lists the changes to the config.
func (d *Delta) Settings() ([]schema.FieldChange, error) {
	configs := [2]schema.Config{{Format: 1}, {Format: 1}}
	for i, tasks := range []git.OID{d.old, d.new} {
		switch r, err := d.history.Config(tasks); {
		case err != nil:
			return nil, err
		case r != nil && r.Err != nil:
			return nil, r.Problem()
		case r != nil:
			configs[i] = *r.Config
		}
	}
	return schema.ConfigChanges(configs[0], configs[1]), nil
}
