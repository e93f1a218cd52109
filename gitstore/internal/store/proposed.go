package store

import (
	"cmp"
	"context"
	"errors"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/index"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/proposal"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// `baton propose` takes commits off the default branch, and must not take them off the board. So a snapshot
// of that branch has its files with the proposals laid over them, and a write to such a file adopts it first.

// laidFile is a file that a snapshot shows with a proposal's change, which the work tree does not have.
type laidFile struct {
	change proposal.Edit
	under  *record.Record // what the work tree has; nil for nothing
}

// layProposals returns the default branch's files with what has been proposed, and those by path.
func layProposals(files *index.Files, set *neighbour.Set) (*index.Files, map[string]laidFile) {
	records, laid := map[string]*record.Record{}, map[string]laidFile{}
	for _, c := range set.Proposed() {
		like := cmp.Or(c.New, c.Old)
		under := files.At(like.File)
		if like.HasRecord() {
			under = cmp.Or(files.Task(like.ID), files.Memory(like.ID), files.Unreadable(like.ID))
		}
		r := c.Over(under)
		if r == under || under != nil && len(under.Files())+len(under.Namesakes) > 1 { // a doubled file must be mended first
			continue
		}
		if r != nil && r.Parts != nil { // the proposal has the task in two files, of which this checkout may have one
			for _, part := range r.Parts {
				if files.At(part.File) == nil {
					records[part.File], laid[part.File] = part, laidFile{change: proposal.Edit{New: part}}
				}
			}
			continue
		}
		if under != nil {
			records[under.File] = nil
		}
		if r != nil {
			records[r.File], laid[r.File] = r, laidFile{c, under}
		}
	}
	if len(records) == 0 {
		return files, nil
	}
	return files.With(records), laid
}

// Bytes returns the file of one of the snapshot's records.
func (s *Snapshot) Bytes(r *record.Record) ([]byte, error) {
	f, isLaid := s.laid[r.File]
	if !isLaid {
		return s.Files.Bytes(r)
	} else if r == f.change.New {
		return s.repo.ReadBlob(r.Blob, schema.MaxFile)
	}
	data, err := s.Files.Bytes(f.under)
	if err != nil {
		return nil, err
	} else if r.Memory != nil {
		return schema.RenderMemory(data, r.Memory)
	}
	return schema.RenderTask(data, r.Task)
}

// adoptLaid prepares a change to a file that only a proposal has in this version. The proposal's version is
// committed first, as it is.
func (tx *Tx) adoptLaid(r *record.Record, data []byte) error {
	if under := tx.laid[r.File].under; under != nil {
		onDisk, err := tx.Files.Bytes(under)
		if err != nil {
			return err
		}
		tx.read[under.File] = original{under, onDisk}
		if under.File != r.File {
			tx.adopted, tx.staged[under.File] = append(tx.adopted, git.File{Path: under.Path(), Remove: true}), nil
		}
	}
	tx.adopt(r.ID, r.File, data)
	tx.warnings = append(tx.warnings, r.ID+" has changes in an open proposal; run `baton propose` in the place of your next `git pull`, or a merge may prefer those to this one")
	return nil
}

// History returns a reader of commits for one call. On the default branch, those of its open proposals count as its own.
func (s *Snapshot) History() *history.History {
	h := s.Checkout.History()
	h.Secrets = s.Secrets()
	for _, p := range s.Heads.Proposals {
		if !p.Landed && s.OnDefault() {
			h.Proposed = append(h.Proposed, p.Commit.String())
		}
	}
	return h
}

// proposedConfig is the config that has been proposed, or nil.
func proposedConfig(set *neighbour.Set) *record.Record {
	return set.Proposed()[layout.Key(layout.ConfigFile)].New
}

// unmarkLanded takes the mark from the proposals that have landed, which spares later calls finding that out.
func (s *Store) unmarkLanded(ctx context.Context, set *neighbour.Set) (err error) {
	for _, p := range set.Proposals {
		if p.Landed {
			err = errors.Join(err, s.repo.SetConfig(ctx, "branch."+p.Branch+"."+neighbour.ProposalKey, "false"))
		}
	}
	return err
}
