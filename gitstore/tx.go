package gitstore

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"baton/gitstore/internal/cache"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// shardAfter is how many task files may sit at the top before new ones go into
// sub-folders, which keeps the trees that each commit rewrites small.
const shardAfter = 200

// Tx stages one commit. Its Snapshot is the files before it, and does not show what is staged.
type Tx struct {
	*Snapshot
	store   *Store
	message Message
	dryRun  bool
	report  func(done, total int)
	setUp   bool // add the boilerplate even if nothing else is staged

	staged   map[string][]byte      // by path; nil removes the file
	read     map[string]original    // the files that staged changes are based on
	working  map[string]*workingDoc // by id
	adopted  []git.File
	adoptees []string
	newIDs   map[string]bool
	newAtTop int
}

// original is a file as it was on disk.
type original struct {
	*cache.File
	data []byte
}

// workingDoc is where a task or memory stands within the transaction.
type workingDoc struct {
	path string
	data []byte // nil if it is new
}

func (s *Store) newTx(snap *Snapshot) *Tx {
	return &Tx{Snapshot: snap, store: s, staged: map[string][]byte{}, read: map[string]original{}, working: map[string]*workingDoc{}, newIDs: map[string]bool{}}
}

// Describe sets the commit's message.
func (tx *Tx) Describe(m Message) { tx.message = m }

// DryRun makes Update stop short of committing.
func (tx *Tx) DryRun() { tx.dryRun = true }

// Progress has report told how many of the commit's files have been written.
func (tx *Tx) Progress(report func(done, total int)) { tx.report = report }

// IsDryRun reports whether DryRun was called.
func (tx *Tx) IsDryRun() bool { return tx.dryRun }

// NewID returns an id that nothing here or on a neighbour has.
func (tx *Tx) NewID() string {
	for {
		id := schema.NewID()
		if !tx.newIDs[id] && !tx.taken(id) {
			tx.newIDs[id] = true
			return id
		}
	}
}

func (tx *Tx) taken(id string) bool {
	onDisk := func(path string) bool {
		_, err := os.Lstat(filepath.Join(tx.repo.Root, repoPath(path)))
		return err == nil
	}
	return tx.Task(id) != nil || tx.Memory(id) != nil || tx.Unreadable(id) != nil || tx.CopiesOf(id) != nil ||
		tx.partial && slices.ContainsFunc(usualPaths(id), onDisk)
}

// Put stages a task, new or changed. It changes only the lines that it must.
func (tx *Tx) Put(t *schema.Task) error {
	doc, err := tx.open(t.ID, tx.Task(t.ID))
	if err != nil {
		return err
	}
	if doc.path == "" {
		if doc.path = t.ID + ".yaml"; tx.atTop+tx.newAtTop >= shardAfter || layout.Of(doc.path).Kind != layout.Task {
			doc.path = layout.Sharded(doc.path)
		} else {
			tx.newAtTop++
		}
	}
	if doc.data, err = schema.RenderTask(doc.data, t); err != nil {
		return err
	}
	return tx.stage(doc.path, doc.data)
}

// PutMemory stages a memory, new or changed.
func (tx *Tx) PutMemory(m *schema.Memory) error {
	doc, err := tx.open(m.ID, tx.Memory(m.ID))
	if err != nil {
		return err
	}
	if doc.path == "" {
		doc.path = layout.MemoryDir + m.ID + ".yaml"
	}
	if doc.data, err = schema.RenderMemory(m); err != nil {
		return err
	}
	return tx.stage(doc.path, doc.data)
}

// Adopt brings in the file of a task that only a neighbour has. It is committed
// first, unchanged and at the same path, which keeps a later rebase clean.
func (tx *Tx) Adopt(c *Copy) error {
	data, err := tx.repo.ReadBlob(c.Blob, schema.MaxFile)
	if err != nil {
		return err
	}
	tx.working[c.Task.ID] = &workingDoc{c.File, data}
	tx.adopted = append(tx.adopted, git.File{Path: repoPath(c.File), Data: data})
	tx.adoptees = append(tx.adoptees, c.Task.ID)
	return tx.stage(c.File, data)
}

// Trash moves a task or memory, which may have been staged just now, to the trash.
func (tx *Tx) Trash(id string) error { return tx.move(id, true, layout.ToTrash) }

// Restore moves a task or memory out of the trash.
func (tx *Tx) Restore(id string) error { return tx.move(id, false, layout.FromTrash) }

func (tx *Tx) move(id string, trashed bool, to func(string) string) error {
	r := tx.Task(id)
	if r == nil {
		r = tx.Memory(id)
	}
	doc, err := tx.open(id, r)
	switch {
	case err != nil:
		return err
	case doc.path == "":
		return fmt.Errorf("there is no file for %s", id)
	case layout.Of(doc.path).Trashed == trashed:
		return nil
	}
	tx.staged[doc.path] = nil
	doc.path = to(doc.path)
	return tx.stage(doc.path, doc.data)
}

// LogDeletion stages the log file of a deletion.
func (tx *Tx) LogDeletion(d *schema.Deletion) error {
	data, err := schema.RenderDeletion(d)
	if err != nil {
		return err
	}
	return tx.stage(layout.LogDir+d.ID+".yaml", data)
}

// PutConfig stages the config, and with it the files that every board has.
func (tx *Tx) PutConfig(c schema.Config) error {
	tx.setUp = true
	path, old, err := layout.ConfigFile, defaultConfig(), error(nil)
	if f := tx.configFile; f != nil {
		if f.Err != nil {
			return fmt.Errorf("%w; mend it first", problemOf(f))
		}
		if old, err = tx.bytesOf(f); err != nil {
			return err
		}
		path = f.Path
	}
	c.Format = schema.Format
	data, err := schema.RenderConfig(old, c)
	if err != nil || tx.configFile != nil && string(data) == string(old) {
		return err
	}
	return tx.stage(path, data)
}

// open returns the working copy of id, whose record r may be nil. Of several
// files with that id it keeps the first, holding their merge.
func (tx *Tx) open(id string, r *Record) (*workingDoc, error) {
	if doc := tx.working[id]; doc != nil {
		return doc, nil
	}
	if !schema.ValidID(id) {
		return nil, fmt.Errorf("%q cannot be an id", id)
	}
	doc := new(workingDoc)
	if p := tx.Unreadable(id); p != nil && r == nil {
		return nil, fmt.Errorf("%w; mend it first", p)
	}
	for i := 0; r != nil && i < len(r.files); i++ {
		f := r.files[i]
		data, err := tx.bytesOf(f)
		switch {
		case err != nil:
			return nil, err
		case i == 0:
			doc.path, doc.data = f.Path, data
			continue
		case r.Task != nil:
			if doc.data, err = schema.Merge(id, nil, doc.data, data); err != nil {
				return nil, err
			}
		}
		tx.staged[f.Path], tx.staged[doc.path] = nil, doc.data
	}
	tx.working[id] = doc
	return doc, nil
}

func (tx *Tx) bytesOf(f *cache.File) ([]byte, error) {
	data, err := tx.store.files.Bytes(f)
	tx.read[f.Path] = original{f, data}
	return data, err
}

func (tx *Tx) stage(path string, data []byte) error {
	if f := tx.others[path]; f != nil && f.Err != nil {
		return fmt.Errorf("%w; that file is in the way, so mend or move it first", problemOf(f))
	}
	tx.staged[path] = data
	return nil
}
