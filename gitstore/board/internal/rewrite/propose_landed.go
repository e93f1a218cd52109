package rewrite

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/proposal"
	"baton/gitstore/internal/record"
	"baton/schema"
	"baton/schema/phrase"
)

// movedCommit is one of the default branch's own commits.
type movedCommit struct {
	*git.Commit
	changes map[string]proposal.Edit
	// files are what it writes on top of the proposal. They are nil if it moves as it is.
	files []git.File
}

// readCommits lists those from fork up to tip, oldest first. The last merge stands for all that came before it.
func (p *proposing) readCommits(tip, fork git.OID) (commits []movedCommit, err error) {
	for id := tip; id != fork; {
		c, err := p.past.Repo.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		id = fork
		if len(c.Parents) == 1 {
			id = c.Parents[0]
		}
		changes, err := proposal.Between(p.past.Archive, id, c.ID, nil)
		if err != nil {
			return nil, err
		}
		commits = append(commits, movedCommit{Commit: c, changes: changes})
	}
	slices.Reverse(commits)
	return commits, nil
}

// copiesProposal reports whether c only brings in a proposal's version of a file, for the next commit to change.
// It is not proposed again, since a review may have turned that version down.
func (c movedCommit) copiesProposal() bool {
	own, _ := message.Parse(c.Message)
	return own.Verb == "adopt" && !slices.ContainsFunc(slices.Collect(maps.Values(c.changes)), func(change proposal.Edit) bool { return change.Old == nil })
}

// wentInto reports whether one of versions, which are by key, has c's change to key.
// A deletion's log file has a name of its own, so where that has landed, the whole commit has.
func (c movedCommit) wentInto(versions map[string][]*record.Record, key string) bool {
	for other, change := range c.changes {
		isLog := change.New != nil && change.New.Kind == layout.Deletion && len(c.Parents) == 1
		if (other == key || isLog) && slices.ContainsFunc(versions[other], change.WentInto) {
			return true
		}
	}
	return false
}

// outdated returns the commits of an open proposal if it must be made again on top of the upstream, and otherwise nil. That is when the upstream
// has had one of its changes, or has changed what the commits in joining change. One with code is left to its author.
func (p *proposing) outdated(ctx context.Context, open neighbour.Proposal, joining []movedCommit) ([]movedCommit, error) {
	fork, err := p.past.Fork(ctx, open.Tip, p.upstream.Commit)
	if err != nil || open.HasCode {
		return nil, err
	}
	commits, err := p.readCommits(open.Tip, fork)
	versions, readErr := p.versionsOf(ctx, slices.Concat(commits, joining), open.Tip, p.upstream.Commit)
	for _, c := range joining {
		for key, change := range c.changes {
			if cmp.Or(change.New, change.Old).HasRecord() && versions[key] != nil {
				return commits, nil
			}
		}
	}
	for _, c := range commits {
		for key, change := range c.changes {
			if cmp.Or(change.New, change.Old).HasRecord() && c.wentInto(versions, key) {
				return commits, nil
			}
		}
	}
	return nil, cmp.Or(err, readErr)
}

// sharedWith lists what both the commits and an open proposal change, unless they only write the same file,
// and the proposal's new tasks that the commits link to.
func sharedWith(moved []movedCommit, open neighbour.Proposal) (shared []string) {
	for _, c := range moved {
		for key, change := range c.changes {
			if theirs, both := open.Open[key]; both && !proposal.Same(theirs.New, change.New) {
				shared = append(shared, cmp.Or(change.New, change.Old).ID)
			}
			task := cmp.Or(change.New.Subject(), new(schema.Task))
			for _, id := range append([]string{task.Parent}, task.DependsOn...) {
				if theirs, proposed := open.Open[id]; proposed && theirs.Old == nil {
					shared = append(shared, id)
				}
			}
		}
	}
	slices.Sort(shared)
	return slices.Compact(shared)
}

// dropLanded leaves the commits as they are if they are the only ones to touch their files. Otherwise
// it makes their changes again on top of p.onto, but for those that it or the upstream has had.
func (p *proposing) dropLanded(ctx context.Context) error {
	versions, err := p.versionsOf(ctx, p.moved, cmp.Or(p.rebuilt, p.local.Commit), p.upstream.Commit, p.onto)
	if err != nil {
		return err
	}
	hasEffect := p.local.Rewound || slices.ContainsFunc(p.moved, func(c movedCommit) bool { return len(c.changes) > 0 })
	if hasEffect && len(versions) == 0 && !p.Extended && !slices.ContainsFunc(p.moved, movedCommit.copiesProposal) {
		return nil
	}
	carried, err := p.carried(ctx, versions)
	replay, replayErr := proposal.Onto(p.past.Archive, p.onto)
	if err = cmp.Or(err, replayErr); err != nil {
		return err
	}
	// Once a change has been kept, the later ones build on it, though the upstream may have had their values too.
	kept, squashed := map[string]bool{}, p.squashed(versions)
	for i := range p.moved {
		c := &p.moved[i]
		var landed []string
		for _, key := range slices.Sorted(maps.Keys(c.changes)) {
			isOwn := i >= p.inherited
			isCarried := isOwn && i < carried[key] || i < squashed[key]
			if isOwn && c.copiesProposal() || !kept[key] && (isCarried || c.wentInto(versions, key) || replay.Has(key, c.changes[key])) {
				landed = append(landed, key)
				continue
			}
			files, err := replay.Apply(key, c.changes[key])
			if err != nil {
				return answer.Errorf(answer.Conflict, "", "%v; run `git pull --rebase`, settle that, and propose again", err)
			}
			c.files, kept[key] = append(c.files, files...), true
		}
		for _, key := range landed {
			delete(c.changes, key)
		}
	}
	p.moved = slices.DeleteFunc(p.moved, func(c movedCommit) bool { return c.files == nil })
	p.Commits = len(p.moved)
	return nil
}

// versionsOf lists the versions that the commits of tips, which since lacks, have given to what moved changes.
func (p *proposing) versionsOf(ctx context.Context, moved []movedCommit, since git.OID, tips ...git.OID) (map[string][]*record.Record, error) {
	var ids []git.OID
	for _, tip := range slices.Compact(tips) {
		commits, err := p.past.Commits(ctx, tip, since)
		if err != nil {
			return nil, err
		}
		for _, c := range commits {
			ids = append(ids, c.ID)
		}
	}
	keys := map[string]bool{}
	for _, c := range moved {
		for key := range c.changes {
			keys[key] = true
		}
	}
	return proposal.Versions(p.past.Archive, ids, func(key string) bool { return keys[key] })
}

// squashed counts, for each task, the commits up to the last whose very version has landed. That version has all before it.
func (p *proposing) squashed(versions map[string][]*record.Record) map[string]int {
	counts := map[string]int{}
	for i, c := range p.moved {
		for key, change := range c.changes {
			if slices.ContainsFunc(versions[key], func(r *record.Record) bool { return proposal.Same(r, change.New) && change.WentInto(r) }) {
				counts[key] = i + 1
			}
		}
	}
	return counts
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
			if proposal.Same(p.past.TaskAt(tip, key), p.past.TaskAt(fork.String(), key)) {
				continue // the branch has not gone on, so the same version upstream may be there by chance
			}
			counts[key] = max(counts[key], 1+slices.IndexFunc(p.moved, func(c movedCommit) bool { return c.ID == fork }))
		}
		err = cmp.Or(err, forkErr)
	}
	return counts, err
}

// build stores the commits that are made again, and returns the proposal's tip.
func (p *proposing) build(ctx context.Context, repo *git.Repo) (git.OID, error) {
	if p.moved[0].files == nil {
		return p.local.Commit, nil
	}
	tip := p.onto
	style, err := p.v.Snap.Style()
	for i := 0; err == nil && i < len(p.moved); i++ {
		c, like, text := p.moved[i], p.moved[i].Commit, p.moved[i].Message
		if len(c.Parents) > 1 {
			like, text = nil, message.Message{Verb: "adopt", Subject: "what " + p.From + " had up to " + phrase.Commit(c.ID.String()), Agent: p.v.Agent}.Text(style)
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
