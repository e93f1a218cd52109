package board

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/proposal"
	"baton/gitstore/internal/record"
)

// movedCommit is one of the default branch's own commits.
type movedCommit struct {
	*git.Commit
	changes map[string]proposal.Change
	// files are what it writes on top of the proposal. They are nil if it moves as it is.
	files []git.File
}

// readCommits lists those from the fork on, oldest first. The last merge stands for all that came before it.
func (p *proposing) readCommits() error {
	for id := p.local.Commit; id != p.fork; {
		c, err := p.past.Repo.ReadCommit(id)
		if err != nil {
			return err
		}
		if id = p.fork; len(c.Parents) == 1 {
			id = c.Parents[0]
		}
		changes, err := proposal.Between(p.past.Archive, id, c.ID, nil)
		if err != nil {
			return err
		}
		p.moved = append(p.moved, movedCommit{Commit: c, changes: changes})
	}
	slices.Reverse(p.moved)
	return nil
}

// sharedWith lists what both the commits and an open proposal change, unless they only write the same file.
func (p *proposing) sharedWith(open neighbour.Proposal) (shared []string) {
	for _, c := range p.moved {
		for key, change := range c.changes {
			if theirs, both := open.Open[key]; both && !proposal.Same(theirs.New, change.New) {
				shared = append(shared, cmp.Or(change.New, change.Old).ID)
			}
		}
	}
	slices.Sort(shared)
	return slices.Compact(shared)
}

// dropLanded leaves the commits as they are if they are the only ones to touch their files. Otherwise
// it makes their changes again on top of p.onto, but for those that it or the upstream has had.
func (p *proposing) dropLanded(ctx context.Context) error {
	versions, err := p.landedVersions(ctx)
	if err != nil {
		return err
	}
	if len(versions) == 0 && !p.Extended && slices.ContainsFunc(p.moved, func(c movedCommit) bool { return len(c.changes) > 0 }) {
		return nil
	}
	carried, err := p.carried(ctx, versions)
	replay, replayErr := proposal.Onto(p.past.Archive, p.onto)
	if err = cmp.Or(err, replayErr); err != nil {
		return err
	}
	// Once a change has been kept, the later ones build on it, though the upstream may have had their values too.
	kept := map[string]bool{}
	for i := range p.moved {
		c := &p.moved[i]
		for _, key := range slices.Sorted(maps.Keys(c.changes)) {
			if !kept[key] && (i < carried[key] || slices.ContainsFunc(versions[key], c.changes[key].IsIn)) {
				delete(c.changes, key)
				continue
			}
			files, err := replay.Apply(key, c.changes[key])
			if err != nil {
				return answer.Errorf(Conflict, "", "%v; run `git pull --rebase`, settle that, and propose again", err)
			}
			c.files, kept[key] = append(c.files, files...), true
		}
	}
	p.moved = slices.DeleteFunc(p.moved, func(c movedCommit) bool { return c.files == nil })
	p.Commits = len(p.moved)
	return nil
}

// landedVersions lists the versions that the upstream and p.onto have given, since the fork, to what the commits change.
func (p *proposing) landedVersions(ctx context.Context) (map[string][]*record.Record, error) {
	var ids []git.OID
	for _, tip := range slices.Compact([]git.OID{p.upstream.Commit, p.onto}) {
		commits, err := p.past.Commits(ctx, tip, p.local.Commit)
		if err != nil {
			return nil, err
		}
		for _, c := range commits {
			ids = append(ids, c.ID)
		}
	}
	keys := map[string]bool{}
	for _, c := range p.moved {
		for key := range c.changes {
			keys[key] = true
		}
	}
	return proposal.Versions(p.past.Archive, ids, func(key string) bool { return keys[key] })
}

// carried counts, for each task, the first commits that a branch was made on top of whose version has landed.
// A squash merge has then brought them along, even where that branch went on to change the same fields.
func (p *proposing) carried(ctx context.Context, versions map[string][]*record.Record) (map[string]int, error) {
	refs, err := p.past.Repo.Refs("refs/heads/")
	var tips []string
	for _, ref := range refs {
		tips = append(tips, ref.Commit.String())
	}
	for _, last := range p.v.Branches().Last {
		tips = append(tips, last.Commit)
	}
	counts := map[string]int{}
	for _, tip := range slices.Compact(slices.Sorted(slices.Values(tips))) {
		var landed []string
		for key, later := range versions {
			theirs := p.past.TaskAt(tip, key)
			if theirs != nil && slices.ContainsFunc(later, func(r *record.Record) bool { return proposal.Same(r, theirs) }) {
				landed = append(landed, key)
			}
		}
		if landed == nil {
			continue
		}
		id, _ := git.ParseOID(tip) // a task has been read from it
		fork, forkErr := p.past.Fork(ctx, id, p.local.Commit)
		for _, key := range landed {
			counts[key] = max(counts[key], 1+slices.IndexFunc(p.moved, func(c movedCommit) bool { return c.ID == fork }))
		}
		err = cmp.Or(err, forkErr)
	}
	return counts, err
}

// build stores the commits that are made again, and returns the proposal's tip.
func (p *proposing) build(ctx context.Context) (git.OID, error) {
	if p.moved[0].files == nil {
		return p.local.Commit, nil
	}
	repo, tip := p.past.Repo, p.onto
	style, err := p.v.Snap.Style()
	for i := 0; err == nil && i < len(p.moved); i++ {
		c, like, text := p.moved[i], p.moved[i].Commit, p.moved[i].Message
		if len(c.Parents) > 1 {
			like, text = nil, message.Message{Verb: "adopt", Subject: "what " + p.From + " had up to " + short(c.ID.String()), Agent: p.v.Agent}.Text(style)
		}
		parent, err := repo.ReadCommit(tip)
		if err != nil {
			return "", err
		}
		tree, err := repo.WithFiles(ctx, parent.Tree, c.files)
		if err != nil {
			return "", err
		}
		if tip, err = repo.Recommit(ctx, like, tree, tip, text, p.v.Now.Local()); err != nil {
			return "", err
		}
	}
	return tip, err
}
