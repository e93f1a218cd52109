package git

import (
	"cmp"
	"context"
	"os"
	"path"

	"baton/gitstore/internal/failpoint"
)

// land moves the files, the index and the ref, in that order: with the ref ahead
// of the index, the user's next commit would undo the write.
func (w *write) land(ctx context.Context) error {
	if err := w.placeFiles(); err != nil {
		return err
	}
	if len(w.files) > 0 {
		if err := w.writeIndex(ctx); err != nil {
			return err
		}
	}
	if err := cmp.Or(failpoint.Hit("index"), w.scratch.checkDisplaced()); err != nil {
		return err
	}
	if w.commits() {
		if err := w.moveRef(ctx); err != nil {
			return err
		}
		_ = failpoint.Hit("ref")
		w.dropOldKeep()
		w.acknowledge()
		for _, id := range w.built.edited {
			w.repo.recent.Forget(string(id))
		}
		for id, o := range w.built.objects {
			w.repo.remember(id, o)
		}
	}
	w.scratch.keep()
	w.keepQuiet()
	for _, f := range w.files { // like git, leave no empty folder
		for dir := path.Dir(f.path); f.id == "" && dir != "." && os.Remove(w.repo.workPath(dir)) == nil; {
			dir = path.Dir(dir)
			w.scratch.changed(w.repo.workPath(dir))
		}
	}
	return nil
}

// placeFiles removes last, so that a file that is being moved is never in neither place.
func (w *write) placeFiles() error {
	ready := map[string]bool{}
	for _, removing := range []bool{false, true} {
		for i, f := range w.files {
			if f.leave || f.id == f.was.id || removing != (f.id == "") {
				continue
			}
			w.report(len(w.files) + i)
			if dir := path.Dir(f.path); !ready[dir] {
				ready[dir] = true
				if err := w.scratch.makeWorkDirs(w.repo.workPath(dir)); err != nil {
					return err
				}
			}
			if err := w.scratch.place(f, w.repo.workPath(f.path)); err != nil {
				return err
			}
			if err := failpoint.Hit("file"); err != nil {
				return err
			}
		}
	}
	return failpoint.Hit("files")
}
