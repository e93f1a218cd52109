package neighbour

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/proposal"
	"baton/gitstore/internal/record"
)

// ProposalKey, in a branch's section of git's config, marks one that `baton propose` has made.
// Git takes the mark along when the branch is renamed, and away when it is deleted.
const ProposalKey = "batonProposal"

// Proposal is a marked branch without code. Until its changes land they count as the default branch's, where they were made.
type Proposal struct {
	Branch string
	Commit git.OID
	// Open has, by key, its changes that the upstream has not had.
	Open map[string]proposal.Change
	// Landed means that the upstream has had them all. Commits that cancel each other out must themselves be merged.
	Landed bool
}

// findProposals looks among heads, and returns the tips of the proposals that are open.
func (t *Tracker) findProposals(s *Set, heads []*head, trunk []git.OID) (tips []git.OID) {
	s.proposed = map[string]proposal.Change{}
	for _, h := range heads {
		if !h.marked || s.standIn {
			continue
		}
		if err := t.examine(s, h, trunk); err != nil {
			s.failed(h.name, err)
		}
	}
	for _, p := range s.Proposals {
		if !p.Landed {
			tips = append(tips, p.Commit)
		}
	}
	return tips
}

func (t *Tracker) examine(s *Set, h *head, trunk []git.OID) error {
	whole, err := t.graph.diverge([]git.OID{h.commit}, trunk)
	if err != nil || len(whole.bases) == 0 {
		return err
	}
	base := whole.bases[0].id
	if code, err := t.differInCode(base, h.commit); err != nil || code {
		return err
	}
	changes, err := proposal.Between(t.archive, base, h.commit, nil)
	if err != nil {
		return err
	}
	maps.DeleteFunc(changes, func(_ string, c proposal.Change) bool { return cmp.Or(c.New, c.Old).Kind == layout.Other })
	cancelsOut := len(changes) == 0 && len(whole.ours) > 0
	// What a branch has once had stays landed, also if it is changed back there.
	lacking := func(tip git.OID) error {
		since, err := t.graph.diverge([]git.OID{h.commit}, []git.OID{tip})
		versions, readErr := proposal.Versions(t.archive, idsOf(since.theirs), func(key string) bool { _, ok := changes[key]; return ok })
		maps.DeleteFunc(changes, func(key string, c proposal.Change) bool { return slices.ContainsFunc(versions[key], c.Shows) })
		return cmp.Or(err, readErr)
	}
	if err := lacking(trunk[len(trunk)-1]); err != nil {
		return err
	}
	if len(changes) > 0 && t.isClosed(h.name) {
		s.closed = append(s.closed, h.name)
		return nil
	}
	s.Proposals = append(s.Proposals, Proposal{h.name, h.commit, maps.Clone(changes), len(changes) == 0 && !cancelsOut})
	if len(trunk) > 1 {
		err = lacking(trunk[0])
	}
	maps.Copy(s.proposed, changes)
	return err
}

// isClosed reports whether a branch was pushed, and the host has deleted it since, as it does after a merge.
func (t *Tracker) isClosed(branch string) bool {
	follows, _ := t.archive.Repo.Config("branch." + branch + ".merge") // a config that cannot be read has failed the call
	return follows == heads+branch && PushedTo(t.archive.Repo, branch) == ""
}

// Closed names the proposals that the host has closed without some of their changes. They are branches like any other.
func (s *Set) Closed() []string { return s.closed }

func (t *Tracker) differInCode(a, b git.OID) (bool, error) {
	from, fromErr := t.archive.Repo.ReadCommit(a)
	to, err := t.archive.Repo.ReadCommit(b)
	if err = cmp.Or(fromErr, err); err != nil {
		return false, err
	}
	diff, err := t.archive.Repo.Diff(from.Tree, to.Tree)
	return slices.ContainsFunc(diff, func(c git.Change) bool { return !strings.HasPrefix(c.Path, layout.Path("")) }), err
}

// Proposed has, by key, the proposals' changes that neither the default branch nor its upstream has had.
func (s *Set) Proposed() map[string]proposal.Change { return s.proposed }

// withProposed is the default branch's copy of a task, as it would be if nothing had been moved to a proposal.
func (s *Set) withProposed(id string, c overlay.Copy) overlay.Copy {
	change, ok := s.proposed[id]
	if !ok {
		return c
	}
	var now *record.Record
	if c.Task != nil {
		now = &record.Record{File: c.File, Place: layout.Of(c.File), Blob: git.OID(c.Blob), Task: c.Task}
	}
	return copyOf(change.Over(now))
}
