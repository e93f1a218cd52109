// Package proposal tells how far the changes of some task commits have landed, whichever way a
// git host has merged them, and lays those that have not over the default branch.
package proposal

import (
	"cmp"
	"slices"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// Edit is one task, memory or other file before and after some commits. Either is nil if there was no file.
type Edit struct{ Old, New *record.Record }

// Between lists, by key, what differs between the tasks folders of two commits. only, unless it is nil, picks the keys.
func Between(a *archive.Archive, from, to git.OID, only func(key string) bool) (map[string]Edit, error) {
	before, beforeErr := a.TasksOf(from)
	after, afterErr := a.TasksOf(to)
	files, err := a.Changes(before, after, func(file string) bool { return only == nil || only(layout.Key(file)) })
	if err = cmp.Or(beforeErr, afterErr, err); err != nil {
		return nil, err
	}
	changes := make(map[string]Edit, len(files))
	for key, c := range files {
		if twin, doubled := unchangedTwin(a, after, c); doubled {
			c.Old, c.New = append(c.Old, twin), append(c.New, twin)
		}
		old, oldErr := read(a, c.Old)
		now, err := read(a, c.New)
		if err = cmp.Or(oldErr, err); err != nil {
			return nil, err
		}
		changes[key] = Edit{old, now}
	}
	return changes, nil
}

// unchangedTwin finds the other file of a task that is both in the trash and outside it, where only one has come or gone.
func unchangedTwin(a *archive.Archive, tasks git.OID, c archive.Change) (twin archive.File, doubled bool) {
	changed := slices.Concat(c.Old, c.New)
	place := layout.Of(changed[0].Path)
	if len(changed) > 1 || !place.HasRecord() {
		return twin, false
	}
	twin.Path = layout.ToTrash(changed[0].Path)
	if place.Trashed {
		twin.Path = layout.FromTrash(changed[0].Path)
	}
	twin.ID, _ = a.Blob(tasks, twin.Path) // a folder that cannot be read has none
	return twin, twin.ID != ""
}

func read(a *archive.Archive, files []archive.File) (*record.Record, error) {
	if len(files) != 1 {
		return a.Read(files...)
	}
	r, err := a.Parse(files[0])
	if err == nil && r.Blob == "" { // too large to be read
		r = r.Clone()
		r.Blob = files[0].ID
	}
	return r, err
}

// Versions lists, by key, each version that one of commits has given to what only picks. Nil stands for no file.
func Versions(a *archive.Archive, commits []git.OID, only func(key string) bool) (map[string][]*record.Record, error) {
	versions := map[string][]*record.Record{}
	for _, id := range commits {
		c, err := a.Repo.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		changes, err := Between(a, cmp.Or(c.Parents...), id, only)
		if err != nil {
			return nil, err
		}
		for key, change := range changes {
			versions[key] = append(versions[key], change.New)
		}
	}
	return versions, nil
}

// Same reports whether two records, which may be nil, are the same bytes at the same path.
func Same(a, b *record.Record) bool {
	return a == b || a != nil && b != nil && a.File == b.File && a.Blob == b.Blob
}

// Over returns now, which may be nil, with c laid over it; or now itself if that adds nothing. Where
// both have changed a field, now counts. A result that is neither now nor c.New has no file yet.
func (c Edit) Over(now *record.Record) *record.Record {
	old, ours, theirs := c.Old.Subject(), now.Subject(), c.New.Subject()
	switch {
	case Same(now, c.Old):
		return c.New
	case Same(now, c.New) || ours == nil || theirs == nil || now.Kind != c.New.Kind:
		return now
	}
	was := cmp.Or(old, new(schema.Task))
	task := schema.LayOver(old, ours, theirs).WithNotes(schema.NewNotes(was.Notes, theirs.Notes))
	if !theirs.State.Equal(was.State) && theirs.Supersedes(ours.State) {
		task = task.Clone()
		task.State = theirs.State
	}
	file := c.FileFor(now)
	if task == ours && file == now.File {
		return now
	}
	laid := now.With(task)
	laid.File, laid.Place, laid.Blob, laid.Parts, laid.Namesakes = file, layout.Of(file), c.New.Blob, nil, nil
	return laid
}

// FileFor is where now lies once it has followed c into the trash or out of it.
func (c Edit) FileFor(now *record.Record) string {
	switch moved := c.New.Trashed != (c.Old != nil && c.Old.Trashed); {
	case !moved || now.Trashed == c.New.Trashed:
		return now.File
	case c.New.Trashed:
		return layout.ToTrash(now.File)
	}
	return layout.FromTrash(now.File)
}

// Shows reports whether a later version already has all that c would add to it. version is nil for no file.
func (c Edit) Shows(version *record.Record) bool {
	return (version != nil || c.New == nil) && c.Over(version) == version
}

// After returns the part of c that has not landed. steps are the versions that the proposal went through. If
// one of them is among the landed versions, the result starts from the latest such.
func (c Edit) After(steps, landed []*record.Record) Edit {
	for _, step := range steps {
		isLater := step.Subject() != nil && (c.Old.Subject() == nil || step.Subject().UpdatedAt.After(c.Old.Subject().UpdatedAt))
		if isLater && c.New != nil && slices.ContainsFunc(landed, func(r *record.Record) bool { return Same(r, step) }) {
			c.Old = step
		}
	}
	return c
}

// WentInto is like IsIn, but version may be older than c, and so may have the same values by chance. It
// therefore also requires that version was updated no earlier than c. A change that leaves no time in the
// file, such as a move to the trash, never passes.
func (c Edit) WentInto(version *record.Record) bool {
	if !c.IsIn(version) {
		return false
	} else if c.Old == nil {
		return true
	}
	was, made, has := c.Old.Subject(), c.New.Subject(), version.Subject()
	return was != nil && made != nil && made.UpdatedAt.After(was.UpdatedAt) && !has.UpdatedAt.Before(made.UpdatedAt)
}

// IsIn reports whether c can be dropped in favour of version: version shows c, and no value of c would be
// lost. A take or a hand-back does not count as lost if a later state has followed it.
func (c Edit) IsIn(version *record.Record) bool {
	if Same(version, c.New) {
		return true
	}
	ours, theirs := version.Subject(), c.New.Subject().Clone()
	if ours == nil || theirs == nil || !c.Shows(version) {
		return false
	}
	if c.Old == nil { // so version can only have come from this filing
		return true
	}
	if theirs.Status == schema.Open || theirs.Status == schema.InProgress {
		theirs.State = ours.State
	}
	merged := schema.MergeTasks(c.Old.Subject(), ours, theirs)
	return len(schema.Changes(ours, merged))+len(schema.NewNotes(ours.Notes, merged.Notes)) == 0
}
