package store

import (
	"fmt"
	"slices"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// shardAfter is how many task files may sit at the top before new ones go into
// sub-folders, which keeps the trees that each commit rewrites small.
const shardAfter = 200

// Tx stages one commit. Its Snapshot is the files before it, and does not show what is staged.
type Tx struct {
	*Snapshot
	store   *Store
	message message.Message
	config  schema.Config // as it will be
	dryRun  bool
	report  func(done, total int)
	after   []func(Written) error
	setUp   bool // add the boilerplate even if nothing else is staged

	staged    map[string][]byte      // by path; nil removes the file
	read      map[string]original    // the files that staged changes are based on
	working   map[string]*workingDoc // by id
	moved     map[string]bool        // the paths that files have been moved to
	rewritten bool                   // the files are staged with their hand edits, which are not to be committed by themselves
	adopted   []git.File
	adoptees  []string
	warnings  []string
	newIDs    map[string]bool
	newAtTop  int
}

// original is a file as it was on disk.
type original struct {
	*record.Record
	data []byte
}

// workingDoc is where a task or memory stands within the transaction.
type workingDoc struct {
	path string
	data []byte // nil if it is new
}

func (s *Store) newTx(snap *Snapshot) *Tx {
	return &Tx{Snapshot: snap, store: s, config: snap.Config, staged: map[string][]byte{}, read: map[string]original{}, working: map[string]*workingDoc{}, newIDs: map[string]bool{}, moved: map[string]bool{}}
}

// Describe sets the commit's message.
func (tx *Tx) Describe(m message.Message) { tx.message = m }

// DryRun makes Update stop short of committing.
func (tx *Tx) DryRun() { tx.dryRun = true }

// Progress sets a function that is told how many of the commit's files have been written.
func (tx *Tx) Progress(report func(done, total int)) { tx.report = report }

// Afterwards registers do to be called once the write has succeeded, while the clone's lock is still held. It
// is not called in a dry run. The write stands whatever do returns, and an error becomes a warning.
func (tx *Tx) Afterwards(do func(Written) error) { tx.after = append(tx.after, do) }

// IsDryRun reports whether DryRun was called.
func (tx *Tx) IsDryRun() bool { return tx.dryRun }

// NewID returns an id that nothing here or on a neighbour has.
func (tx *Tx) NewID() string {
	for {
		id := tx.store.opts.NewID()
		if !tx.newIDs[id] && !tx.Taken(id) {
			tx.newIDs[id] = true
			return id
		}
	}
}

// Taken reports whether a file here or on another head has id.
func (tx *Tx) Taken(id string) bool {
	return tx.Record(id) != nil || tx.Unreadable(id) != nil || tx.Heads.Disputed(id)
}

// Put stages a task, new or changed. It changes only the lines that it must.
func (tx *Tx) Put(t *schema.Task) error {
	doc, err := tx.open(t.ID, tx.Task(t.ID))
	if err != nil {
		return err
	}
	if doc.path == "" {
		if doc.path = t.ID + ".yaml"; tx.atTop()+tx.newAtTop >= shardAfter || layout.Of(doc.path).Kind != layout.Task {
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
	if doc.data, err = schema.RenderMemory(doc.data, m); err != nil {
		return err
	}
	return tx.stage(doc.path, doc.data)
}

// StartFromText makes data what the file of a new task or memory is changed from when it is put.
func (tx *Tx) StartFromText(id string, data []byte) error {
	doc, err := tx.open(id, nil)
	if err == nil {
		doc.data = data
	}
	return err
}

// Adopt brings in the file of a task that only another head has. It is committed
// first, unchanged and at the same path, which keeps a later rebase clean.
func (tx *Tx) Adopt(c overlay.Copy) error {
	data, err := tx.repo.ReadBlob(git.OID(c.Blob), schema.MaxFile)
	if err != nil {
		return err
	}
	tx.working[c.ID] = &workingDoc{c.File, data}
	tx.adopt(c.ID, c.File, data)
	return tx.stage(c.File, data)
}

func (tx *Tx) adopt(id, file string, data []byte) {
	tx.adopted = append(tx.adopted, git.File{Path: layout.Path(file), Data: data, Forced: true})
	tx.adoptees, tx.staged[file] = append(tx.adoptees, id), data
}

// Trash moves a task or memory, which may have been staged just now, to the trash.
func (tx *Tx) Trash(id string) error { return tx.move(id, true, layout.ToTrash) }

// Restore moves a task or memory out of the trash.
func (tx *Tx) Restore(id string) error { return tx.move(id, false, layout.FromTrash) }

func (tx *Tx) move(id string, trashed bool, to func(string) string) error {
	doc, err := tx.open(id, tx.Record(id))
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
	tx.moved[doc.path] = true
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
	if f := tx.ConfigFile; f != nil {
		if f.Err != nil {
			return fmt.Errorf("%w; mend it first", f.Problem())
		}
		if old, err = tx.bytesOf(f); err != nil {
			return err
		}
		path = f.File
	} else if slices.Contains(tx.onDisk.Missing(), path) {
		return fmt.Errorf("git tracks %s, but it is missing from the checkout, and a new one would replace it; %s", layout.Path(path), tx.cureForMissing(layout.Path(path)))
	}
	c.Format = schema.Format
	tx.config = c
	data, err := schema.RenderConfig(old, c)
	if err != nil {
		return fmt.Errorf("%s: %w", layout.Path(path), err)
	} else if tx.ConfigFile != nil && string(data) == string(old) {
		return nil
	}
	return tx.stage(path, data)
}

// open returns the working copy of id, whose record r may be nil. Of several
// files with that id it keeps the first, holding their merge.
func (tx *Tx) open(id string, r *record.Record) (doc *workingDoc, err error) {
	if doc := tx.working[id]; doc != nil {
		return doc, nil
	}
	if !schema.ValidID(id) {
		return nil, fmt.Errorf("%q cannot be an id", id)
	}
	doc = new(workingDoc)
	if r != nil {
		doc, err = tx.unite(r)
		if err == nil && r.HasMisplaced() {
			tx.working[id] = doc
			err = tx.moveStraysBack(id, doc)
		}
	} else if bad := tx.Unreadable(id); bad != nil {
		err = fmt.Errorf("%w; mend it first", bad.Problem())
	}
	if err == nil {
		tx.working[id] = doc
	}
	return doc, err
}

func (tx *Tx) unite(r *record.Record) (*workingDoc, error) {
	first, err := tx.bytesOf(r.Files()[0])
	if err != nil {
		return nil, err
	}
	for _, old := range r.Namesakes {
		if err := tx.rename(old); err != nil {
			return nil, err
		}
	}
	doc := &workingDoc{r.File, first}
	for _, part := range r.Files()[1:] {
		data, err := tx.bytesOf(part)
		if err == nil && r.Task != nil {
			doc.data, err = schema.Merge(r.ID, nil, doc.data, data)
		} else if err == nil {
			doc.data, err = schema.RenderMemory(nil, r.Memory)
		}
		if err != nil {
			return nil, err
		}
		tx.staged[part.File], tx.staged[r.File] = nil, doc.data
	}
	return doc, nil
}

func (tx *Tx) bytesOf(f *record.Record) ([]byte, error) {
	data, err := tx.Bytes(f)
	if err != nil {
		return nil, err
	}
	return data, tx.noteRead(f, data)
}

// noteRead records that what is staged for a file is based on these bytes.
func (tx *Tx) noteRead(f *record.Record, data []byte) error {
	if _, isLaid := tx.laid[f.File]; isLaid {
		return tx.adoptLaid(f, data)
	}
	tx.read[f.File] = original{f, data}
	return nil
}

func (tx *Tx) stage(path string, data []byte) error {
	if f := tx.At(path); f != nil && f.Err != nil {
		return fmt.Errorf("%w; that file is in the way, so mend or move it first", f.Problem())
	}
	tx.staged[path] = data
	return nil
}
