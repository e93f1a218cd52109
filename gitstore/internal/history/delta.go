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
	changes   map[string]archive.Change // by id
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
	changes, err := h.Changes(trees[1], trees[0], func(file string) bool {
		place := layout.Of(file)
		return place.Kind == layout.Deletion || place.HasRecord() && cmp.Or(only, place.ID) == place.ID
	})
	d := &Delta{history: h, new: trees[0], old: trees[1], merged: trees[2:], changes: changes}
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		c := changes[key]
		if layout.Of(cmp.Or(slices.Concat(c.New, c.Old)...).Path).HasRecord() {
			d.IDs = append(d.IDs, key)
		} else if c.Old == nil {
			d.logs = append(d.logs, c.New...)
		}
	}
	return d, err
}

// Edit reads one of d.IDs.
func (d *Delta) Edit(id string) (Edit, error) {
	files := make([][]archive.File, 2+len(d.merged))
	files[0], files[1] = d.changes[id].Old, d.changes[id].New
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
