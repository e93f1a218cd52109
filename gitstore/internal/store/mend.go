package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Revive stages the file of a task or memory that this checkout lacks, as history has it.
func (tx *Tx) Revive(ctx context.Context, p *record.Record) error {
	doc, err := tx.open(p.ID, nil)
	if err != nil {
		return err
	}
	doc.path = p.File
	if doc.data, err = tx.repo.ReadBlob(p.Blob, schema.MaxFile); err != nil {
		return err
	}
	if p.Task != nil && !p.Task.Equal(record.Parse(p.File, p.Blob, doc.data).Task) {
		if doc.data, err = schema.RenderTask(doc.data, p.Task); err != nil {
			return err
		}
	}
	return cmp.Or(tx.stage(doc.path, doc.data), tx.reviveConfig(ctx))
}

// reviveConfig brings back the config if it went with the tasks: the default
// one, which the write would put in its place, has no projects and no remote.
func (tx *Tx) reviveConfig(ctx context.Context) error {
	if tx.ConfigFile != nil || tx.staged[layout.ConfigFile] != nil || tx.head.Commit == "" {
		return nil
	}
	tx.staged[layout.ConfigFile] = defaultConfig()
	path, tip := layout.Path(layout.ConfigFile), tx.head.Commit.String()
	removal, err := tx.repo.Run(ctx, git.Command{Args: []string{"rev-list", "--max-count=1", tip, "--", path}})
	if err != nil || len(removal) == 0 {
		return err
	}
	for _, commit := range []string{tip, strings.TrimSpace(string(removal)) + "^"} {
		data, err := tx.repo.Run(ctx, git.Command{Args: []string{"cat-file", "blob", commit + ":" + path}})
		if _, absent := errors.AsType[*git.ExitError](err); !absent {
			tx.staged[layout.ConfigFile] = data
			return err
		}
	}
	return nil
}

// Unite stages one file, holding their merge, in the place of all that have an id. It has nothing of other tasks.
func (tx *Tx) Unite(id string) error {
	_, err := tx.open(id, tx.Record(id))
	return err
}

// rename gives a deleted task a name that no file has.
func (tx *Tx) rename(r *record.Record) error {
	data, err := tx.bytesOf(r)
	id := r.ID
	for n := 2; tx.Taken(id) || tx.newIDs[id]; n++ {
		id = fmt.Sprint(r.ID, "-", n)
	}
	to := path.Join(path.Dir(r.File), id+".yaml")
	tx.newIDs[id], tx.moved[to], tx.staged[r.File], tx.staged[to] = true, true, nil, data
	return err
}

// Quote stages a task's file, which need not be readable, as [schema.Quote] corrects it, and returns its task.
func (tx *Tx) Quote(file string) (*schema.Task, error) {
	r := tx.At(layout.Below(file))
	data, err := tx.bytesOf(r)
	if err != nil {
		return nil, err
	}
	data = schema.Quote(data)
	tx.working[r.ID], tx.staged[r.File] = &workingDoc{r.File, data}, data
	return schema.ParseTask(r.ID, data)
}

// LayOut stages in zones the tasks' files that are not, and returns how many. It passes over those
// that git does not have as they are, unless they are staged already.
func (tx *Tx) LayOut() (count int, err error) {
	for r := range tx.Tasks() {
		data, staged := tx.staged[r.File]
		if !staged && tx.Committed(r) == r.Blob {
			if data, err = tx.bytesOf(r.Files()[0]); err != nil {
				return 0, err
			}
		}
		// A file that cannot be laid out reads and merges as before.
		if laid, err := schema.LayOut(data); err == nil && string(laid) != string(data) {
			tx.staged[r.File] = laid
			count++
		}
	}
	return count, nil
}

// moveStraysBack stages what a merge has put into a task's file in the files of the tasks that it is about.
// If one of those is gone, the lines stay where they are, as comments.
func (tx *Tx) moveStraysBack(id string, doc *workingDoc) error {
	strays, rest, err := schema.Misplaced(id, doc.data)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(strays, func(stray *schema.Task) bool { return tx.Task(stray.ID) == nil }) {
		strays = nil
		if rest, err = schema.RenderTask(doc.data, tx.Task(id).Task); err != nil {
			return err
		}
	}
	doc.data, tx.staged[doc.path] = rest, rest
	for _, stray := range strays {
		home, err := tx.open(stray.ID, tx.Task(stray.ID))
		if err != nil {
			return err
		}
		task, err := schema.ParseTask(stray.ID, home.data)
		if err != nil {
			return err
		}
		task = task.With(stray)
		task.Version++
		if err := tx.Put(task); err != nil {
			return err
		}
	}
	return nil
}
