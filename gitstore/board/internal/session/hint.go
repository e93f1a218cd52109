package session

import (
	"fmt"
	"maps"
	"slices"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/store"
	"baton/schema/phrase"
)

// hints are for what a client has done to its server without the agent's knowing. Each is given once.
func (s *Session) hints(v *view.View) []string {
	if !s.opts.Watch || s.Person || s.Caller.Token != "" || s.Confined() {
		return nil
	}
	hints := s.worktreeHint(v)
	if !s.authorChecked.Swap(true) && s.checkout.Anonymous() {
		hints = append(hints, "git finds no user.name here, so the commit's author is Baton. If the user has one, their client keeps a variable "+
			"such as XDG_CONFIG_HOME from this server; they can run `baton init --check`")
	}
	return hints
}

// worktreeHint is for an agent that has moved into a worktree while its client kept the server where it was. It names,
// once each, the linked worktrees in which no agent is known to work. A server that was started in one leaves out those that were there.
func (s *Session) worktreeHint(v *view.View) []string {
	if s.Placed {
		return nil
	}
	trees, _ := s.home.Worktrees() // the write stands without the hint
	agents := slices.Collect(maps.Values(v.Presence.Agents))
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, w := range trees[min(1, len(trees)):] {
		if !s.hinted[w.Root] && w.Root != s.Root() && !slices.ContainsFunc(agents, func(a live.Agent) bool { return a.Checkout == w.Root }) {
			names = append(names, w.Root)
		}
		s.hinted[w.Root] = true
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("this went to %s, where the server was started. If you now work in %s, pass that as worktree, with agent %q, so that your commits go there",
		view.BranchName(v.Snap.Branch), phrase.Some(names), s.Agent)}
}

// unremarkable returns the worktrees of which a server gives no hint.
func unremarkable(home *store.Store) map[string]bool {
	roots := map[string]bool{}
	if trees, _ := home.Worktrees(); len(trees) > 0 && trees[0].Root != home.Root() {
		for _, w := range trees {
			roots[w.Root] = true
		}
	}
	return roots
}
