package board

import (
	"context"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/schema"
	"baton/schema/phrase"
)

// RestoreRequest brings tasks and memories back from the trash: those with
// IDs, or all that one deletion took.
type RestoreRequest struct {
	IDs        []string
	DeletionID string
	// DryRun reports what would come back, and changes nothing.
	DryRun bool
}

// Restore brings things back from the trash, as they were.
func (b *Board) Restore(ctx context.Context, call Call, req RestoreRequest) (Moved, error) {
	return b.move(ctx, call, func(c *change.Change, res *Moved) (asked batch, err error) {
		switch byID, byDeletion := len(phrase.Names(req.IDs)) > 0, !phrase.Blank(req.DeletionID); {
		case byID == byDeletion:
			err = answer.Errorf(Invalid, "id", "give either a task's id or a deletion's id")
		case byID:
			asked, err = findBatch(c.View, req.IDs)
		default:
			asked, err = deletedBy(c, strings.TrimSpace(req.DeletionID), res)
		}
		if err != nil {
			return asked, err
		}
		if req.DryRun {
			c.Files.DryRun()
		}
		return asked, stageRestoration(c, asked, res)
	})
}

func stageRestoration(c *change.Change, asked batch, res *Moved) error {
	var coming batch
	var ids []string
	for _, e := range asked.tasks {
		if e.Heads.DeletedOn != "" {
			return c.RequireLiving("id", e)
		}
		if e.Deleted {
			coming.tasks, ids = append(coming.tasks, e), append(ids, e.ID)
		}
	}
	for _, r := range asked.memories {
		if r.Trashed {
			coming.memories, ids = append(coming.memories, r), append(ids, r.Memory.ID)
		}
	}
	for _, id := range ids {
		if err := c.Restore(id); err != nil {
			return err
		}
	}
	res.Count = len(ids)
	describeBatch(c, "restore", "", coming)
	return nil
}

// deletedBy lists what a deletion took, less what a later one took again.
func deletedBy(c *change.Change, id string, res *Moved) (batch, error) {
	var fits []*schema.Deletion
	for r := range c.Snap.Deletions() {
		d := r.Deletion
		if d.ID == id || c.Prefixes && strings.HasPrefix(d.ID, id) {
			fits = append(fits, d)
		}
	}
	unknown := answer.Errorf(NotFound, "deletion_id", "there is no deletion %q; list the deleted tasks to find its id", phrase.Clip(id, 80))
	if len(fits) == 0 {
		return batch{}, unknown
	}
	if len(fits) > 1 {
		return batch{}, answer.Errorf(Invalid, "deletion_id", "%q fits %d deletions; give more of the id", id, len(fits))
	}
	d := fits[0]
	var ids, again, gone []string
	for _, id := range d.IDs {
		project, ok := c.ProjectOf(id)
		switch {
		case !ok && !c.Confined():
			gone = append(gone, id)
		case !ok || !c.Sees(project):
		case c.Deletions()[id] != d:
			again = append(again, id)
		default:
			ids = append(ids, id)
		}
	}
	if len(ids)+len(again)+len(gone) == 0 {
		return batch{}, unknown
	}
	if len(again) > 0 {
		c.Warnf("deleted again later, and left as they are: %s", phrase.Some(again))
	}
	if len(gone) > 0 {
		c.Warnf("no readable file is left of %s; `baton recover` looks for them in history", phrase.Some(gone))
	}
	res.DeletionID = d.ID
	if len(ids) == 0 {
		return batch{}, nil
	}
	return findBatch(c.View, ids)
}
