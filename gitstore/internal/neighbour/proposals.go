package neighbour

import (
	"cmp"
	"maps"
	"slices"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/proposal"
	"baton/gitstore/internal/record"
)

// The keys, in a branch's section of git's config, that mark one which `baton propose` has made, and that name the
// last commit which it put there. Git takes them along when the branch is renamed, and away when it is deleted.
const ProposalKey, ProposedKey = "batonProposal", "batonProposed"

// mark is what git knows of a proposal besides its branch. It is the zero value for any other branch.
type mark struct {
	isSet bool
	// proposed is the commit under ProposedKey, and pushed the host's copy of the branch.
	proposed, pushed git.OID
	// closed means that the branch was pushed and the host has deleted it since, as it does after a merge.
	closed bool
}

// markOf takes what cannot be read for missing. A config like that fails the call elsewhere.
func markOf(repo *git.Repo, branch string) mark {
	hex, _ := repo.Config("branch." + branch + "." + ProposedKey)
	follows, _ := repo.Config("branch." + branch + ".merge")
	m := mark{isSet: true}
	m.proposed, _ = git.ParseOID(hex)
	if name := PushedTo(repo, branch); name != "" {
		ref, _ := repo.Ref(remotes + name)
		m.pushed = ref.Commit
	}
	m.closed = m.pushed == "" && follows == heads+branch
	return m
}

// Proposal is a marked branch. Until its changes land they count as the default branch's, where they were made.
type Proposal struct {
	Branch string
	// Local is where the branch stands, and Tip the same with what a reviewer has added on the host.
	Local, Tip git.OID
	// Diverged means that the branch and the host's copy each have commits that the other lacks.
	Diverged bool
	// Commit is the last that counts. That is Tip, but on a branch that has gained code, only what was proposed counts.
	Commit git.OID
	// Base is where it left the default branch.
	Base git.OID
	// Open has, by key, its changes that the upstream has not had.
	Open map[string]proposal.Edit
	// Landed means that the upstream has had them all. Commits that cancel each other out must themselves be merged.
	Landed  bool
	HasCode bool
}

// findProposals looks among heads, and returns the tips of the proposals that are open.
func (t *Tracker) findProposals(s *Set, heads []*head, trunk []git.OID) (tips []git.OID) {
	s.proposed = map[string]proposal.Edit{}
	for _, h := range heads {
		if !h.proposal.isSet || s.standIn {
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

// locate finds the commits of a proposal. Its Base is "" if none of them counts.
func (t *Tracker) locate(h *head, trunk []git.OID) (p Proposal, err error) {
	p = Proposal{Branch: h.name, Local: h.commit, Tip: h.commit}
	if pushed := h.proposal.pushed; pushed != "" {
		copies, err := t.graph.diverge([]git.OID{h.commit}, []git.OID{pushed})
		if err != nil {
			return p, err
		}
		p.Diverged = len(copies.ours) > 0 && len(copies.theirs) > 0
		if len(copies.ours) == 0 {
			p.Tip = pushed
		}
	}
	whole, err := t.graph.diverge([]git.OID{p.Tip}, trunk)
	if err != nil || len(whole.bases) == 0 {
		return p, err
	}
	p.Commit, p.Base = p.Tip, whole.bases[0].id
	if p.HasCode, _, err = t.archive.Differ(p.Base, p.Tip); !p.HasCode {
		return p, err
	}
	p.Commit = h.proposal.proposed
	if !slices.Contains(idsOf(whole.ours), p.Commit) {
		return Proposal{}, nil
	}
	part, err := t.graph.diverge([]git.OID{p.Commit}, trunk)
	if err != nil || len(part.bases) == 0 {
		return Proposal{}, err
	}
	p.Base = part.bases[0].id
	return p, nil
}

func (t *Tracker) examine(s *Set, h *head, trunk []git.OID) error {
	p, err := t.locate(h, trunk)
	if err != nil || p.Base == "" {
		return err
	}
	changes, err := proposal.Between(t.archive, p.Base, p.Commit, nil)
	if err != nil {
		return err
	}
	maps.DeleteFunc(changes, func(_ string, c proposal.Edit) bool { return cmp.Or(c.New, c.Old).Kind == layout.Other })
	cancelsOut := len(changes) == 0 && p.Base != p.Commit
	if err := t.dropLanded(changes, p.Commit, trunk[len(trunk)-1]); err != nil {
		return err
	}
	if len(changes) > 0 && h.proposal.closed {
		s.closed = append(s.closed, h.name)
		return nil
	}
	p.Open, p.Landed = maps.Clone(changes), len(changes) == 0 && !cancelsOut
	s.Proposals = append(s.Proposals, p)
	if len(trunk) > 1 {
		err = t.dropLanded(changes, p.Commit, trunk[0])
	}
	maps.Copy(s.proposed, changes)
	return err
}

// dropLanded takes out of changes, which are a proposal's, what the branch at target has had. That stays
// landed, also if it is changed back there. Where it has had an earlier version, the change starts from that.
func (t *Tracker) dropLanded(changes map[string]proposal.Edit, tip, target git.OID) error {
	since, err := t.graph.diverge([]git.OID{tip}, []git.OID{target})
	if err != nil {
		return err
	}
	landed, err := proposal.Versions(t.archive, firstParents(since.theirs, target), func(key string) bool { _, ok := changes[key]; return ok })
	if err != nil || len(landed) == 0 {
		return err
	}
	proposed, err := proposal.Versions(t.archive, idsOf(since.ours), func(key string) bool { return landed[key] != nil })
	for key, versions := range landed {
		c := changes[key].After(proposed[key], versions)
		changes[key] = c
		if slices.ContainsFunc(versions, c.Shows) {
			delete(changes, key)
		}
	}
	return err
}

// firstParents lists those of commits that were a branch's tip on its way to target. The others are on branches that it has merged.
func firstParents(commits []*node, target git.OID) (line []git.OID) {
	byID := map[git.OID]*node{}
	for _, n := range commits {
		byID[n.id] = n
	}
	for n := byID[target]; n != nil; n = byID[cmp.Or(idsOf(n.parents)...)] {
		line = append(line, n.id)
	}
	return line
}

// Closed names the proposals that the host has closed without some of their changes. They are branches like any other.
func (s *Set) Closed() []string { return s.closed }

// Proposed has, by key, the proposals' changes that neither the default branch nor its upstream has had.
func (s *Set) Proposed() map[string]proposal.Edit { return s.proposed }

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
