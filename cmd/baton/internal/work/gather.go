package work

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"baton/gitstore/board"
	"baton/schema/phrase"
)

// Gathering is the branch on which a run gathers work. No other run uses it until Close, and nobody lands it.
type Gathering struct {
	Branch string

	clone *Clone
	lock  lock
	// mu guards what follows, which the run's landings change too.
	mu sync.Mutex
	// followed is the default branch as it was at the last update.
	followed string
	// bare is the branch's last commit of which it is known that nothing had been gathered by then.
	bare string
}

// Gather reserves a branch for a run.
func (c *Clone) Gather(ctx context.Context, branch string) (*Gathering, error) {
	if _, err := c.git.run("check-ref-format", heads+branch); err != nil || strings.HasPrefix(branch, "-") || branch == "HEAD" {
		return nil, refusal(board.Invalid, "%q cannot be the name of a branch", phrase.Clip(branch, 80))
	}
	if _, err := c.git.run("var", "GIT_COMMITTER_IDENT"); err != nil {
		return nil, refusal(board.Invalid, "git does not know who you are, so the agents' work could not be committed; set user.name and user.email with `git config`")
	}
	held, err := c.lock(ctx, heads+branch, 0)
	if errors.Is(err, ErrInUse) {
		return nil, refusal(board.Conflict, "another run is gathering work on %s, or it is being landed; wait for that, or give --into another branch", branch)
	}
	return &Gathering{Branch: branch, clone: c, lock: held}, err
}

// Update gives the branch all that the default branch has. It is made anew if it does not exist or has landed.
// A long-lived branch stays as it is.
func (g *Gathering) Update(ctx context.Context) error {
	turn, err := g.clone.lock(ctx, "landing on "+g.Branch, forever)
	if err != nil {
		return err
	}
	defer turn.release()
	return g.update(ctx, turn)
}

// IsBehind reports whether the default branch has moved since the last update.
func (g *Gathering) IsBehind(site board.Site) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.followed != defaultTips(site)
}

func defaultTips(site board.Site) string { return site.Tip(site.Default) + site.Tip(site.Upstream) }

// BehindWarning is for an update that has failed in the middle of a run. It is "" for no error.
func BehindWarning(err error) string {
	if err == nil {
		return ""
	}
	return "the run goes on without the default branch's latest commits: " + err.Error()
}

func (g *Gathering) update(ctx context.Context, turn lock) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	site, err := g.clone.Site(ctx)
	if err != nil {
		return err
	}
	g.followed = defaultTips(site)
	// Where the two have parted, the upstream has what teammates have landed, and the local branch the newest tasks.
	for _, from := range phrase.Names([]string{site.Upstream, site.Default}) {
		for err = errMoved; errors.Is(err, errMoved); {
			err = g.takeIn(ctx, turn, from)
		}
		if err != nil {
			break
		}
	}
	return err
}

// takeIn gives the branch all that another has.
func (g *Gathering) takeIn(ctx context.Context, turn lock, from string) error {
	c := g.clone
	site, err := c.Site(ctx)
	if err != nil {
		return err
	}
	base, old := Base{from, site.Tip(from)}, site.Tip(g.Branch)
	switch {
	case old != "" && !site.HasBranch(g.Branch):
		return refusal(board.Invalid, "%s is not a local branch; give --into a name without the remote's", g.Branch)
	case base.Commit == "" || g.Branch == site.Default || old != "" && (site.IsLongLived(g.Branch) || c.git.contains(old, base.Commit)):
		return nil
	}
	next := base.Commit
	if old == "" && g.Branch != DefaultRunBranch { // which each clone has its own of
		next = cmp.Or(site.Tip(remoteOf(site)+"/"+g.Branch), next)
	} else if old != "" {
		if next, err = g.withBase(ctx, site, base); err != nil {
			return err
		}
	}
	if err := c.move(ctx, turn, g.Branch, old, next, "baton run: up to date with "+base.Name); err != nil {
		return err
	}
	if next == base.Commit || old != "" && old == g.bare {
		g.bare = next
	}
	return nil
}

// withBase returns a commit that has both the branch and base. That is base itself if the branch has landed,
// unless it is checked out and could not be fast-forwarded there.
func (g *Gathering) withBase(ctx context.Context, site board.Site, base Base) (string, error) {
	c := g.clone
	landing, err := c.Board.Landing(ctx, c.Call, g.Branch, base.Commit)
	if err != nil {
		return "", err
	}
	if landing.Fork == landing.Tip || worktreeOf(site.Worktrees, g.Branch).Root == "" && c.hasLanded(landing.Tip, base.Commit, landing.Tasks) {
		return base.Commit, nil
	}
	tree, conflicts, err := c.mergeOnto(base.Commit, landing)
	if conflicts != nil && c.hasParted(site) {
		if _, between, _ := c.git.mergedTree(site.Tip(site.Default), site.Tip(site.Upstream)); between != nil { // else the advice below holds
			return "", refusal(board.Conflict, "%s conflicts with %s in %s; pull on %[1]s first", site.Default, site.Upstream, phrase.Some(between))
		}
	}
	if err != nil || conflicts != nil {
		return "", cmp.Or(err, refusal(board.Conflict, "%s conflicts with %s in %s; merge that into it yourself, with `git switch %s && git merge %s`",
			g.Branch, base.Name, phrase.Some(conflicts), phrase.ShellWord(g.Branch), phrase.ShellWord(base.Name)))
	}
	return c.git.commitMerge(tree, mergeMessage(base.Name, g.Branch), landing.Tip, base.Commit)
}

// ClearGathered deletes the branches of tasks that a kill has left after their work was gathered.
func (g *Gathering) ClearGathered(ctx context.Context, site board.Site) {
	c := g.clone
	out, _ := c.git.run("for-each-ref", "--merged", heads+g.Branch, "--format=%(refname:lstrip=2)", heads+taskPrefix) // they are only clutter
	for _, branch := range strings.Fields(out) {
		landing, err := c.Board.Landing(ctx, c.Call, branch, cmp.Or(site.Tip(site.Default), site.Tip(site.Upstream)))
		if err != nil || len(landing.Tasks) == 0 || !IsBranchOf(branch, landing.Tasks[len(landing.Tasks)-1].ID) || worktreeOf(site.Worktrees, branch).Root != "" {
			continue
		}
		if c.deleteBranch(g.lock, site, branch, landing.Tip) {
			_ = c.Board.Cleared(ctx, c.Call, board.ClearedRequest{Branch: branch, Into: g.Branch}) // at worst it is searched for lost work
		}
	}
}

// HasWork reports whether the branch has anything that the default branch lacks.
func (g *Gathering) HasWork(site board.Site) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	tip := site.Tip(g.Branch)
	has := func(branch string) bool { return site.Tip(branch) != "" && g.clone.git.contains(site.Tip(branch), tip) }
	return site.HasBranch(g.Branch) && tip != g.bare && !has(site.Default) && !has(site.Upstream)
}

// Close frees the branch. The usual one is deleted if nothing has been gathered on it, and nothing waits to be.
func (g *Gathering) Close(ctx context.Context) {
	defer g.lock.release()
	site, err := g.clone.Site(context.WithoutCancel(ctx))
	needs := func(w board.Worktree) bool {
		return w.Branch == g.Branch || w.Workplace != nil && w.Workplace.Run == g.Branch
	}
	isNeeded := slices.ContainsFunc(site.Worktrees, needs) || slices.ContainsFunc(site.Deserted, func(p board.Workplace) bool { return p.Run == g.Branch })
	if err == nil && g.Branch == DefaultRunBranch && site.HasBranch(g.Branch) && !g.HasWork(site) && !isNeeded {
		g.clone.deleteBranch(g.lock, site, g.Branch, site.Tip(g.Branch))
	}
}
