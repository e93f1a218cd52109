package view

import (
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Entry is one task as this checkout shows it: its own file, combined with what the clone's other heads say.
type Entry struct {
	*schema.Task
	Local   *record.Record // nil if only other heads have the task
	Heads   *overlay.Task  // never nil; empty if this checkout's file is all there is to know
	Deleted bool
}

var uncontested = new(overlay.Task)

func (e Entry) Unfinished() bool { return !e.Deleted && e.Status != schema.Done }

// pending reports whether e is unfinished, or finished only on a branch that has not been merged.
func (e Entry) pending() bool { return e.Unfinished() || e.Unlanded() }

// Unlanded reports whether e is finished only on another branch, which has not been merged.
func (e Entry) Unlanded() bool {
	return !e.Deleted && e.Status == schema.Done && e.Heads.Elsewhere && !e.Heads.Landed
}

// Remote reports whether e's state is another machine's.
func (e Entry) Remote() bool { return e.Heads.Machine != "" }

// FromAnotherClone reports whether e's state is another machine's, or one that only a fetched branch has.
func (e Entry) FromAnotherClone() bool { return e.Remote() || e.Heads.OnlyFetched() }

func FileEntry(r *record.Record) Entry {
	if r == nil {
		return Entry{Heads: uncontested}
	}
	return Entry{r.Task, r, uncontested, r.Trashed}
}

// Elsewhere says on which branch or machine e has its state or was deleted. It is nil if this checkout's own
// file says the same.
func (e Entry) Elsewhere() *answer.Elsewhere {
	switch t := e.Heads; {
	case e.Local != nil && e.Local.Trashed:
	case e.Deleted:
		return &answer.Elsewhere{Branch: t.DeletedOn, Only: e.Local == nil}
	case t.Elsewhere:
		return &answer.Elsewhere{Branch: t.Branch, Machine: t.Machine, Only: e.Local == nil}
	}
	return nil
}

func (e Entry) path() string {
	if e.Local != nil {
		return e.Local.Path()
	}
	return layout.Path(e.Heads.Source.File)
}

// Where is " on BRANCH" if e's state is another head's.
func (e Entry) Where() string {
	if there := e.Elsewhere(); there != nil {
		return " on " + there.String()
	}
	return ""
}

// RequireLiving refuses a deleted task, saying how to get it back.
func (v *View) RequireLiving(field string, e Entry) error {
	switch {
	case !e.Deleted:
		return nil
	case e.Heads.DeletedOn != "":
		return answer.Errorf(answer.NotFound, field, "%s was deleted on %s%s", e.ID, e.Heads.DeletedOn, v.Advice("; to work on it, merge that branch and restore it"))
	}
	return answer.Errorf(answer.NotFound, field, "%s is in the trash; restore it first", e.ID)
}

// Text returns e's file, without what has been redacted: this checkout's, or else that of the head which has it.
func (v *View) Text(e Entry) ([]byte, error) {
	if e.Local != nil {
		return v.FileText(e.Local)
	}
	data, err := v.Snap.History().Repo.ReadBlob(git.OID(e.Heads.Source.Blob), schema.MaxFile)
	if err != nil {
		return nil, err
	}
	return record.Without(v.Snap.Secrets(), e.Heads.Source.File, data)
}

// FileText is Text for any of this checkout's records.
func (v *View) FileText(r *record.Record) ([]byte, error) {
	data, err := v.Snap.Bytes(r)
	if err != nil {
		return nil, err
	}
	return record.Without(v.Snap.Secrets(), r.File, data)
}
